"""The names and the arithmetic that values may use, and every way in which a condition can go."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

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
from mota_core.formats.mota_js.outcome import AMOUNTS, Outcome, fact_name, gone
from mota_core.game.pieces import Position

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
_Branches = Iterator[tuple[Outcome, bool]]
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    **{"==": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_MIRRORED = str.maketrans("<>", "><")
_FACTS = "flag:", "switch:", "item:"
_TILE_READERS = "core.getBlock", "core.getBlockId", "core.getBlockCls"
_TRUTHS = {"core.hasFlag": "flag", "core.getFlag": "flag", "core.hasItem": "item"}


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


class Thing(NamedTuple):
    at: Position
    id: str
    cls: str


@dataclass(frozen=True)
class Conditions:
    """Evaluates the conditions of an event on the tile `at`."""

    at: Position
    tile_class: str
    constants: Lookup
    tile_at: Callable[[int, int, str | None], Thing | None]  # what stands on a tile at the start
    guesses: bool = False

    def branches(self, outcome: Outcome, node: Syntax) -> _Branches:
        """Each way in which the condition can go, with what that assumes. A refused way is not followed further."""
        node = unwrapped(node)
        sign = part(node, "operator").type if node.type in ("binary_expression", "unary_expression") else ""
        if sign in ("&&", "||"):
            for assumed, holds in self.branches(outcome, part(node, "left")):
                is_decided = assumed.obstacle or holds == (sign == "||")
                yield from [(assumed, holds)] if is_decided else self.branches(assumed, part(node, "right"))
        elif sign == "!":
            yield from ((assumed, not holds) for assumed, holds in self.branches(outcome, part(node, "argument")))
        elif node.type in ("true", "false", "null", "number"):
            yield outcome, bool(literal(node))
        elif sign in (*_COMPARISONS, "===", "!=="):
            yield from self._comparison(outcome, node, sign)
        elif found := self._read_tile(node):
            yield from self._tile_fact(outcome, found.at, if_there=True, if_gone=False)
        elif name := self._tested(node):
            yield from self._compare(outcome, node, name, ">" if name in AMOUNTS else "!=", 0)
        elif self.guesses and is_pure(node):
            yield from ((outcome.fork(), holds) for holds in (True, False))
        else:
            yield self._refusal(outcome, node)

    @staticmethod
    def _refusal(outcome: Outcome, node: Syntax) -> tuple[Outcome, bool]:
        return outcome.refused(unsupported(f"the condition {shown(node)} is not understood")), False

    def _read_tile(self, node: Syntax) -> Thing | None:
        match plain_call(node):
            case reader, [int(x), int(y), *level] if reader in _TILE_READERS and list(map(type, level)) in ([], [str]):
                return self.tile_at(x, y, level[0] if level else None)
        return None

    def _tile_fact(self, outcome: Outcome, at: Position, if_there: bool, if_gone: bool) -> _Branches:
        # The engine takes a monster off the map before it runs the events that follow the fight.
        if at in outcome.effects.hides or (at == self.at and self.tile_class.startswith("enemy")):
            yield outcome, if_gone
        else:
            yield from self._fact(outcome, gone(at), lambda is_gone: if_gone if is_gone else if_there)

    @staticmethod
    def _tested(node: Syntax) -> str:
        match plain_call(node):
            case reader, [str(name)] if reader in _TRUTHS:
                return f"{_TRUTHS[reader]}:{name}"
        holder, _, name = dotted(node).rpartition(".")
        return f"flag:{name}" if holder in ("flags", "core.status.hero.flags") else variable(node)

    def _comparison(self, outcome: Outcome, node: Syntax, sign: str) -> _Branches:
        left, right = unwrapped(part(node, "left")), unwrapped(part(node, "right"))
        if ":" in variable(right) and self.constants(variable(right)) is None:
            left, right, sign = right, left, sign.translate(_MIRRORED)
        name = self._tested(left) if plain_call(left)[0] in ("core.hasFlag", "core.hasItem") else variable(left)
        is_own_tile = plain_call(left) == ("core.getBlockCls", list(self.at[1:])) and self.tile_class
        is_truth = name != variable(left)
        if is_own_tile and right.type == "string" and sign[0] in "=!" and self.at not in outcome.effects.hides:
            yield outcome, (literal(right) == self.tile_class) == (sign[0] == "=")
        elif sign[0] in "=!" and right.type in ("null", "string") and (found := self._read_tile(left)):
            read = {"core.getBlockId": found.id, "core.getBlockCls": found.cls}.get(plain_call(left)[0], found)
            if_there, if_gone = ((value == literal(right)) == (sign[0] == "=") for value in (read, None))
            yield from self._tile_fact(outcome, found.at, if_there, if_gone)
        elif len(sign) > 2 or right.type == "null" or (is_truth and name in AMOUNTS):
            # Strict equality distinguishes `true` from 1 and null from 0, but our facts do not.
            yield self._refusal(outcome, node)
        else:
            yield from self._compare(outcome, node, name, sign, number(right, self.constants))

    def _compare(self, outcome: Outcome, node: Syntax, name: str, sign: str, bound: float) -> _Branches:
        effects = outcome.effects
        if (known := self.constants(name)) is not None:
            yield outcome, _COMPARISONS[sign](known, bound)
        elif name in AMOUNTS and sign[0] in "<>" and AMOUNTS[name] not in effects.change | effects.scale:
            least = math.floor(bound) + 1 if sign in (">", "<=") else math.ceil(bound)
            if least <= outcome.at_least.get(AMOUNTS[name], 0):
                yield outcome, sign[0] == ">"
                return
            rich, poor = outcome.fork(), outcome.fork()
            rich.at_least[AMOUNTS[name]], poor.is_poor = least, True
            yield from [(rich, sign[0] == ">"), (poor, sign[0] == "<")]
        elif name.startswith(_FACTS) and name not in AMOUNTS:
            yield from self._fact(outcome, fact_name(name, self.at), lambda value: _COMPARISONS[sign](value, bound))
        else:
            yield self._refusal(outcome, node)

    def _fact(self, outcome: Outcome, fact: str, test: Callable[[bool], bool]) -> _Branches:
        counted = outcome.refused(
            unsupported(f"{fact} is counted, or set on arrival, by a shop or automatically, which is not supported")
        )
        if (constant := self.constants(fact)) is not None:
            yield outcome, test(bool(constant))
            return
        if fact in outcome.effects.facts or fact in outcome.assumes:
            known = outcome.effects.facts.get(fact, outcome.assumes.get(fact))
            yield (counted, False) if known is None else (outcome, test(known))
            return
        for value in True, False:
            assumed = outcome.fork()
            assumed.assumes[fact] = value
            yield assumed, test(value)
        counted.counter = fact
        yield counted, False
