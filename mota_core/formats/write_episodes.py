"""Writes episodes as JSON Lines."""

from collections.abc import Iterable

import msgspec

from mota_core.game.floor import Floor


def episode_line(floor: Floor, steps: Iterable[tuple[int, int, str]], **fields: str | None) -> bytes:
    """`steps` holds each turn's node, the HP after it, and who chose it."""
    actions = []
    for index, hp, actor in steps:
        node = floor.nodes[index]
        usual = {"level": node.at.level, "choice": node.choice, "actor": actor != "agent" and actor}
        action = {"x": node.at.x, "y": node.at.y, "kind": node.kind, "hp": hp}
        actions.append(action | {key: value for key, value in usual.items() if value})
    given = {key: value for key, value in fields.items() if value}
    return msgspec.json.encode({"floor": floor.name, **given, "actions": actions}) + b"\n"
