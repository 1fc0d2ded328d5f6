"""Decides a condition in every way that it can go."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mota_core.formats.mota_js.expressions import Lookup, dotted, is_pure, number, plain_call, shown, variable
from mota_core.formats.mota_js.javascript import Syntax, literal, part, unsupported, unwrapped
from mota_core.formats.mota_js.outcome import AMOUNTS, Outcome, fact_name
from mota_core.game.pieces import Position

_Branches = Iterator[tuple[Outcome, bool]]
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    **{"==": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_MIRRORED = str.maketrans("<>", "><")
_FACTS = "flag:", "switch:", "item:"
_TRUTHS = {"core.hasFlag": "flag", "core.getFlag": "flag", "core.hasItem": "item"}


@dataclass(frozen=True)
class Conditions:
    """Evaluates the conditions of an event on the tile `at`."""

    at: Position
    tile_class: str
    constants: Lookup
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
        elif name := self._tested(node):
            yield from self._compare(outcome, node, name, ">" if name in AMOUNTS else "!=", 0)
        elif self.guesses and is_pure(node):
            yield from ((outcome.fork(), holds) for holds in (True, False))
        else:
            yield self._refusal(outcome, node)

    @staticmethod
    def _refusal(outcome: Outcome, node: Syntax) -> tuple[Outcome, bool]:
        return outcome.refused(unsupported(f"the condition {shown(node)} is not understood")), False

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

    @staticmethod
    def _fact(outcome: Outcome, fact: str, test: Callable[[bool], bool]) -> _Branches:
        counted = outcome.refused(
            unsupported(f"{fact} is counted, or set on arrival, by a shop or automatically, which is not supported")
        )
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
