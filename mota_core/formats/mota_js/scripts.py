"""Translates the accepted JavaScript statements into event commands."""

from collections.abc import Iterable
from typing import Any

from mota_core.formats.mota_js.expressions import call_of, is_pure, text_argument, variable
from mota_core.formats.mota_js.javascript import (
    Syntax,
    literal,
    parse_expression,
    parse_script,
    part,
    parts,
    quoted,
    text_of,
    unsupported,
    unwrapped,
)
from mota_core.game.errors import InputError

_Commands = list[dict[str, Any]]
# How the scripts of mota-js 2.6 and earlier name keys and EXP.
_OLD_NAMES = {
    **{f"core.status.hero.items.keys.{colour}Key": f"item:{colour}Key" for colour in ("yellow", "blue", "red")},
    "status:experience": "status:exp",
}
_DISPLAY_CALLS = {
    *(f"core.{name}" for name in ("drawTip", "drawText", "drawAnimate", "drawHeroAnimate", "playSound", "stopSound")),
    *(f"core.{name}" for name in ("playBgm", "updateStatusBar", "updateDamage", "doAction", "plugin.showTextPopup")),
    *(f"core.{name}" for name in ("fillText", "fillBoldText", "fillRect", "drawImage", "drawIcon", "clearMap")),
    *("core.showTextPopup", "console.log"),
}


def _set(name: str, operator: str, value: str) -> _Commands:
    return [{"type": "setValue", "name": name, "operator": operator, "value": value}]


def _call(node: Syntax) -> _Commands | None:
    match call_of(node):
        case name, arguments if name in _DISPLAY_CALLS and all(map(is_pure, arguments)):
            return []
        case (("core.addItem" | "core.getItem") as name, [item, *count]) if len(count) < 2:
            kind = "addItem" if name == "core.addItem" else "setValue"
            return [_set(f"item:{text_argument(item)}", "+=", text_of(count[0]) if count else "1")[0] | {"type": kind}]
        case (("core.setFlag" | "core.addFlag") as name, [flag, value]):
            return _set(f"flag:{text_argument(flag)}", "=" if name == "core.setFlag" else "+=", text_of(value))
        case "core.setEnemy", [enemy, field, value]:
            return [
                {"type": "setEnemy", "id": text_argument(enemy), "name": text_argument(field), "value": text_of(value)}
            ]
        case "core.insertAction", [commands]:
            inserted = literal(commands)
            return [{"type": "insertAction", "data": inserted if isinstance(inserted, list) else [inserted]}]
    return None


def _expression(node: Syntax) -> _Commands | None:
    if node.type == "string":  # such as "use strict"
        return []
    if node.type == "call_expression":
        return _call(node)
    if node.type not in ("assignment_expression", "augmented_assignment_expression", "update_expression"):
        return None
    steps = node.type == "update_expression"
    target = part(node, "argument" if steps else "left")
    name = _OLD_NAMES.get(variable(target), variable(target))
    if target.type != "member_expression" or not name.startswith(("status:", *_OLD_NAMES.values())):
        return None
    operator = "=" if node.type == "assignment_expression" else part(node, "operator").type
    return _set(name, f"{operator[0]}=", "1") if steps else _set(name, operator, text_of(part(node, "right")))


def _statement(node: Syntax) -> _Commands:
    if node.type in ("statement_block", "else_clause", "empty_statement"):
        return _block(parts(node))
    if node.type == "if_statement":
        otherwise = node.child_by_field_name("alternative")
        ways = {"true": _block([part(node, "consequence")]), "false": _block([otherwise] if otherwise else [])}
        return [{"type": "if", "condition": text_of(part(node, "condition")), **ways}]
    commands = _expression(unwrapped(parts(node)[0])) if node.type == "expression_statement" else None
    if commands is None:
        raise unsupported(f"the script statement {quoted(node)} is not understood")
    return commands


def _block(statements: Iterable[Syntax]) -> _Commands:
    """A statement that is not accepted is an obstacle only on the paths that come to it."""
    commands: _Commands = []
    for statement in statements:
        try:
            commands += _statement(statement)
        except InputError as error:
            commands.append({"type": "refuse", "text": str(error)})
    return commands


def commands_of(script: str) -> _Commands:
    """The commands for a script that is a list of statements, as the scripts of items and tiles are."""
    return _block(parse_script(script))


def commands_of_function(source: str) -> _Commands:
    """The commands for a script that is a function without parameters, as the scripts of events are."""
    node = parse_expression(source)
    is_function = node.type in ("function_expression", "arrow_function")
    if not is_function or parts(part(node, "parameters")) or part(node, "body").type != "statement_block":
        raise unsupported(f"the script {quoted(node)} is not a function without parameters")
    return _statement(part(node, "body"))
