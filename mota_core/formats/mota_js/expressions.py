"""The names and the arithmetic that values and conditions may use."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mota_core.formats.mota_js.javascript import (
    Syntax,
    literal,
    parse_expression,
    part,
    parts,
    quoted,
    text_of,
    unsupported,
    unwrapped,
)

Lookup = Callable[[str], float | None]
# Events write `flag:x` and the like, which is not JavaScript until the engine has replaced it.
_SHORTHAND = re.compile(r"\b(status|item|flag|switch)[:：](\w+)")
_READERS = {"core.getStatus": "status", "core.itemCount": "item"}
_HOLDERS = {"core.status.hero": "status", "hero": "status"}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_PURE_SYNTAX = {
    *("number", "string", "string_fragment", "escape_sequence", "template_string", "template_substitution"),
    *("true", "false", "null", "undefined", "identifier", "property_identifier", "array", "object", "pair"),
    *("parenthesized_expression", "binary_expression", "unary_expression", "ternary_expression"),
    *("member_expression", "subscript_expression", "call_expression", "arguments"),
}
_PURE_CALLS = {
    *("shorthand", "Math.floor", "Math.ceil", "Math.round", "Math.min", "Math.max", "Math.abs", "Math.random"),
    *(f"core.{name}" for name in ("hasFlag", "getFlag", "hasItem", "itemCount", "getStatus", "getRealStatus")),
    *(f"core.{name}" for name in ("getBlock", "getBlockId", "getBlockCls", "getBlockNumber", "getHeroLoc")),
    *(f"core.{name}" for name in ("isReplaying", "hasVisitedFloor", "hasEquip", "getGlobal", "formatBigNumber")),
}
_LARGEST_EXACT, _LARGEST_DENOMINATOR, _TRIALS = 2**53, 1000, 200


def expression(value: object) -> Syntax:
    """Parse the value or the condition of an event."""
    text = "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return parse_expression(_SHORTHAND.sub(r"shorthand('\1:\2')", text))


def shown(node: Syntax) -> str:
    return repr(re.sub(r"shorthand\('([^']*)'\)", r"\1", text_of(node))[:80])


def dotted(node: Syntax) -> str:
    """`core.status.hero.hp` and the like, however it is spaced. Empty for anything else."""
    if node.type == "member_expression" and (holder := dotted(part(node, "object"))):
        return f"{holder}.{text_of(part(node, 'property'))}"
    return text_of(node) if node.type == "identifier" else ""


def call_of(node: Syntax) -> tuple[str, list[Syntax]]:
    if node.type != "call_expression" or part(node, "arguments").type != "arguments":
        return "", []
    return dotted(part(node, "function")), parts(part(node, "arguments"))


def plain_call(node: Syntax) -> tuple[str, list[Any]]:
    """A call whose arguments are all written out."""
    name, arguments = call_of(node)
    is_plain = all(argument.type in ("string", "number", "true", "false") for argument in arguments)
    return (name, [literal(argument) for argument in arguments]) if is_plain else ("", [])


def variable(node: Syntax) -> str:
    """The name, as events write it, of what the node reads. Empty if it reads no one number."""
    match plain_call(node):
        case "shorthand", [str(name)]:
            return name
        case "core.getFlag", [str(name), 0 | False]:
            return f"flag:{name}"
        case reader, [str(name)] if reader in _READERS:
            return f"{_READERS[reader]}:{name}"
    holder, _, name = dotted(node).rpartition(".")
    return f"{_HOLDERS[holder]}:{name}" if holder in _HOLDERS else dotted(node)


def is_pure(node: Syntax) -> bool:
    """Whether the expression has no side effects."""
    if node.type == "call_expression" and call_of(node)[0] not in _PURE_CALLS:
        return False
    if node.type == "unary_expression" and part(node, "operator").type == "delete":
        return False
    return node.type in _PURE_SYNTAX and all(map(is_pure, parts(node)))


def number(node: Syntax, lookup: Lookup) -> float:
    """Evaluate an expression in floating point, as the engine does."""
    node, found = unwrapped(node), None
    sign = part(node, "operator").type if node.type in ("binary_expression", "unary_expression") else ""
    if node.type in ("number", "true", "false", "null"):
        found = float(literal(node) or 0)
    elif node.type == "unary_expression" and sign == "-":
        found = -number(part(node, "argument"), lookup)
    elif node.type == "binary_expression" and sign in _ARITHMETIC:
        left, right = number(part(node, "left"), lookup), number(part(node, "right"), lookup)
        found = _ARITHMETIC[sign](left, right) if right or sign != "/" else None
    elif name := variable(node):
        found = lookup(name)
    if found is None or not abs(found) < _LARGEST_EXACT:
        raise unsupported(f"the value {shown(node)} is not understood")
    return float(found)


def whole(node: Syntax, lookup: Lookup) -> int:
    if not (found := number(node, lookup)).is_integer():
        raise unsupported(f"the value {shown(node)} is not a whole number")
    return int(found)


def _uses(node: Syntax, name: str) -> int:
    """How often the expression uses `name`. A use in a divisor counts twice, so that it is not taken for linear."""
    if variable(node) == name:
        return 1
    divides = node.type == "binary_expression" and part(node, "operator").type == "/"
    return sum(_uses(child, name) for child in parts(node)) + (_uses(part(node, "right"), name) if divides else 0)


def linear(node: Syntax, name: str, lookup: Lookup) -> tuple[Fraction, int]:
    """Write the expression as `factor * name + addend`, and return the factor and the addend."""
    constants: dict[str, float | None] = {}
    if _uses(node, name) > 1:
        raise unsupported(f"the value {shown(node)} is not understood")
    number(node, lambda other: 0 if other == name else constants.setdefault(other, lookup(other)))
    return _linear(text_of(node), name, tuple(constants.items()))


@lru_cache(maxsize=1024)
def _linear(text: str, name: str, constants: tuple[tuple[str, float | None], ...]) -> tuple[Fraction, int]:
    """Remembered, because the trials are slow and a tower's events are followed many times."""
    node, known = parse_expression(text), dict(constants)

    def given(amount: int) -> float:
        return number(node, (known | {name: amount}).get)

    addend = given(0)
    factor = Fraction(given(1) - addend).limit_denominator(_LARGEST_DENOMINATOR)
    # Where the exact result is whole, the engine's floating point can fall just short of it: 100 * 1.15 gives 114.
    trials = () if factor.denominator == 1 else range(0, _TRIALS * factor.denominator, factor.denominator)
    if not addend.is_integer() or any(
        math.floor(given(n)) != factor * n + addend for n in (*trials, 10**6 * factor.denominator)
    ):
        raise unsupported(f"the value {shown(node)} is not a whole number, or is rounded unevenly by the engine")
    return factor, int(addend)


def text_argument(node: Syntax) -> str:
    if node.type != "string":
        raise unsupported(f"{quoted(node)} is not a plain name")
    return str(literal(node))
