"""Writes episodes as JSON Lines."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from msgspec.json import encode

from mota_core.formats.floors.write_drawn import write_drawn
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor, Goal
from mota_core.game.pieces import Action


class EpisodeWriter:
    """Writes one line for each episode. The line includes the floor if the drawn format can hold it."""

    def __init__(self, floor: Floor, agent: str, condition: str | None = None) -> None:
        self._head: dict[str, object] = {"floor": floor.name, "agent": agent}
        self._head |= {"condition": condition} if condition else {}
        if floor.rules:
            self._head |= {"rules": floor.rules, "start_hp": floor.hero.hp}
            self._head |= {"goal": floor.level_ids[-1]} if floor.goal == Goal.STAIRS else {}
        self._map = b""
        with suppress(InputError):
            self._map = b',"map":' + encode(write_drawn(floor))

    def line(
        self,
        episode: str,
        turns: Iterable[tuple[Action, bool, int]],
        metadata: Mapping[str, str | float | bool] | None = None,
    ) -> bytes:
        """Each turn is an action, whether it was automatic, and the HP after it."""
        actions = b",".join([b'%b,"hp":%d}' % (_opened(action, automatic), hp) for action, automatic, hp in turns])
        head = {"episode": episode, **self._head} | ({"metadata": dict(metadata)} if metadata else {})
        return b'%b,"actions":[%b]%b}\n' % (encode(head)[:-1], actions, self._map)


@cache
def _opened(action: Action, automatic: bool) -> bytes:
    """The action as a JSON object that is not yet closed."""
    unusual = {"level": action.level, "choice": action.choice, "actor": automatic and "assist"}
    return encode({"kind": action.kind, "x": action.x, "y": action.y} | {k: v for k, v in unusual.items() if v})[:-1]
