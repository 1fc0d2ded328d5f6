"""Translates the few JavaScript statements that games use into event commands."""

import re
from collections.abc import Iterator
from typing import Any

from mota_core.game.errors import InputError

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`|[^'"`/()\[\]{};\n]+|.""", re.DOTALL
)
_WRAPPER = re.compile(r"\s*function\s*\(\s*\)\s*\{(.*)\}\s*;?\s*", re.DOTALL)
_ID = r"""\s*['"](\w+)['"]\s*"""
_HERO = re.compile(r"core\.status\.hero\.(\w+)\s*([-+*]?=)\s*([^=].*)", re.DOTALL)
_ADD_ITEM = re.compile(rf"core\.(?:addItem|getItem)\({_ID}(?:,\s*(-?\d+)\s*)?\)")
_SET_FLAG = re.compile(rf"core\.setFlag\({_ID},\s*(\w+)\s*\)")
_SET_ENEMY = re.compile(rf"core\.setEnemy\({_ID},{_ID},\s*(\d+)\s*\)")
_HARMLESS_CALLS = {
    *("if", "function", "hasFlag", "getFlag", "hasItem", "isReplaying", "insertAction", "doAction", "log"),
    *("drawTip", "drawText", "drawAnimate", "showTextPopup", "playSound", "playBgm", "updateStatusBar", "updateDamage"),
}


def _statements(script: str) -> Iterator[str]:
    depth, parts = 0, list[str]()
    for token in [*_TOKEN.findall(script), "\n"]:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token in (";", "\n") and not depth:
            yield "".join(parts).strip()
            parts.clear()
        elif not token.startswith(("//", "/*")):
            parts.append(token)
    yield "".join(parts).strip()


def _only_displays(statement: str) -> bool:
    """Text in quotes is searched too, since `insertAction` runs it."""
    calls = set(re.findall(r"([A-Za-z_]\w*)\s*\(", statement))
    inserted = set(re.findall(r"""type['"]?\s*:\s*['"](\w+)""", statement))
    assigns = re.search(r"(?<![=!<>])=(?![=>])|\+\+|--|\bdelete\b", statement)
    return calls <= _HARMLESS_CALLS and inserted <= {"function", "tip", "text", "playSound"} and not assigns


def commands_of(script: str) -> Iterator[dict[str, Any]]:
    wrapped = _WRAPPER.fullmatch(script)
    for statement in filter(None, _statements(wrapped[1] if wrapped else script)):
        if found := _HERO.fullmatch(statement):
            yield {"type": "setValue", "name": f"status:{found[1]}", "operator": found[2], "value": found[3]}
        elif found := _ADD_ITEM.fullmatch(statement):
            yield {"type": "setValue", "name": f"item:{found[1]}", "operator": "+=", "value": found[2] or "1"}
        elif found := _SET_FLAG.fullmatch(statement):
            yield {"type": "setValue", "name": f"flag:{found[1]}", "value": found[2]}
        elif found := _SET_ENEMY.fullmatch(statement):
            yield {"type": "setEnemy", "id": found[1], "name": found[2], "value": found[3]}
        elif not _only_displays(statement):
            raise InputError(f"the script statement {statement[:80]!r} is not understood", "unsupported")
