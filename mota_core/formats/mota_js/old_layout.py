"""Rewrites what mota-js 2.6 and earlier spell differently into the form of later versions."""

from typing import Any

from mota_core.formats.mota_js.javascript import Syntax, parse_script, parts, text_of
from mota_core.game.errors import InputError

_SCRIPTS = ("itemEffect", "useItemEffect")


def has_old_items(table: dict[str, Any]) -> bool:
    """These versions keep the items under `items`, and each kind of script in a table of its own."""
    return isinstance(table.get("items"), dict) and all(isinstance(item, dict) for item in table["items"].values())


def _spans_of_ratio(node: Syntax) -> list[tuple[int, int]]:
    if node.type == "identifier" and text_of(node) == "ratio":
        return [(node.start_byte, node.end_byte)]
    return [span for child in parts(node) for span in _spans_of_ratio(child)]


def _with_floor_ratio(script: Any) -> Any:
    """The engine gives these scripts the floor's `item_ratio` in a variable."""
    if not isinstance(script, str):
        return script
    script = script.replace("\r\n", "\n").replace("\r", "\n")
    try:
        spans = [span for statement in parse_script(script) for span in _spans_of_ratio(statement)]
    except InputError:
        return script  # it becomes an obstacle if play meets the item
    data = script.encode(errors="replace")
    for first, end in reversed(spans):
        data = data[:first] + b"core.status.thisMap.item_ratio" + data[end:]
    return data.decode()


def merged_items(table: dict[str, Any]) -> dict[str, Any]:
    items: dict[str, Any] = table["items"]
    for field, entries in table.items():
        if field != "items" and entries and not isinstance(entries, dict):
            raise InputError(f"not part of a mota-js project: `{field}` must be an object")
        for name in items.keys() & (entries if entries and field != "items" else ()):
            items[name][field] = _with_floor_ratio(entries[name]) if field in _SCRIPTS else entries[name]
    return items


def with_door_keys(tile: Any) -> Any:
    """Without `doorInfo`, a door takes the key that its id names, and a secret wall takes none."""
    name = str(tile.get("id")) if isinstance(tile, dict) and "doorInfo" not in tile else ""
    if not name.endswith(("Door", "Wall")):
        return tile
    return tile | {"doorInfo": {"keys": {name.replace("Door", "Key", 1): 1} if name.endswith("Door") else {}}}


def with_exp(value: Any) -> Any:
    """A hero or a monster whose EXP may be called `experience`."""
    if isinstance(value, dict) and "experience" in value and "exp" not in value:
        value["exp"] = value.pop("experience")
    return value
