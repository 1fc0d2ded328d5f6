"""One way in which an event can go: what must hold, and what then happens."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from fractions import Fraction

from mota_core.game.errors import InputError
from mota_core.game.pieces import KEY_COLOURS, Position

AMOUNTS = {
    **{f"status:{name}": name for name in ("hp", "atk", "mdef", "exp")},
    **{"status:def": "defense", "status:money": "gold"},
    **{f"item:{colour}Key": colour for colour in KEY_COLOURS},
}
_COMPARISON = re.compile(r"((?:flag|switch|item|status):\w+)\s*(?:(===?|!==?|>=|<=|>|<)\s*(\d{1,15}|true|false))?")
_CALL = re.compile(r"""core\.has(Flag|Item)\(\s*['"](\w+)['"]\s*\)""")


def unsupported(message: str) -> InputError:
    return InputError(message, "unsupported")


@dataclass
class Effects:
    change: dict[str, int] = field(default_factory=dict)  # by field of `Resources`
    scale: dict[str, Fraction] = field(default_factory=dict)
    facts: dict[str, bool | None] = field(default_factory=dict)  # flags, switches and things; None if it is a counter
    hides: list[Position] = field(default_factory=list)
    shows: list[Position] = field(default_factory=list)
    places: dict[Position, int] = field(default_factory=dict)  # tile numbers
    enemies: dict[str, dict[str, int]] = field(default_factory=dict)
    shop: str | None = None
    goes_to: Position | None = None
    wins: bool = False


@dataclass
class Outcome:
    effects: Effects = field(default_factory=Effects)
    assumes: dict[str, bool] = field(default_factory=dict)
    at_least: dict[str, int] = field(default_factory=dict)
    is_poor: bool = False  # it assumes that the hero has less than some amount
    raises_level: bool = False
    has_exited: bool = False


def fact_name(name: str, at: Position) -> str:
    """A switch belongs to its tile."""
    return f"{name}@{at}" if name.startswith("switch:") else name


def _split(condition: str, operator: str) -> list[str]:
    depth, parts, start = 0, [], 0
    for index, character in enumerate(condition):
        depth += (character == "(") - (character == ")")
        if not depth and condition.startswith(operator, index):
            parts.append(condition[start:index])
            start = index + len(operator)
    return [*parts, condition[start:]]


def branches(outcome: Outcome, condition: str, at: Position) -> Iterator[tuple[Outcome, bool]]:
    """Each way in which the condition can be decided, with what that assumes."""
    condition = condition.strip()
    for operator, decisive in ("||", True), ("&&", False):
        first, *rest = _split(condition, operator)
        if rest:
            for assumed, holds in branches(outcome, first, at):
                yield from [(assumed, holds)] if holds == decisive else branches(assumed, operator.join(rest), at)
            return
    call = _CALL.fullmatch(condition)
    if condition in ("true", "false"):
        yield outcome, condition != "false"
    elif condition.startswith("(") and condition.endswith(")"):
        yield from branches(outcome, condition[1:-1], at)
    elif condition.startswith("!") and not re.search(r"[=<>]", _split(condition, "==")[0].partition("(")[0]):
        yield from ((assumed, not holds) for assumed, holds in branches(outcome, condition[1:], at))
    elif found := _COMPARISON.fullmatch(f"{call[1].lower()}:{call[2]}" if call else condition):
        number = {"true": 1, "false": 0, None: 1}.get(found[3]) or int(found[3] if found[3] != "false" else 0)
        yield from _compare(outcome, found[1], (found[2] or ">=")[:2], number, at)
    else:
        raise unsupported(f"the condition {condition[:80]!r} is not understood")


def _compare(outcome: Outcome, name: str, operator: str, number: int, at: Position) -> Iterator[tuple[Outcome, bool]]:
    if name in AMOUNTS and operator[0] in "<>" and AMOUNTS[name] not in outcome.effects.change:
        rich, poor = deepcopy(outcome), deepcopy(outcome)
        least = number + (operator in (">", "<="))
        rich.at_least[AMOUNTS[name]], poor.is_poor = max(least, rich.at_least.get(AMOUNTS[name], 0)), True
        yield from [(rich, operator[0] == ">"), (poor, operator[0] == "<")]
        return
    if name in AMOUNTS or name.startswith("status:"):
        raise unsupported(f"the comparison {name} {operator} {number} is not understood")
    fact = fact_name(name, at)
    known = outcome.effects.facts.get(fact, outcome.assumes.get(fact))
    for value in (True, False) if known is None else (known,):
        assumed = deepcopy(outcome)
        if known is None:
            assumed.assumes[fact] = value
        order = (value > number) - (value < number)
        yield (
            assumed,
            order in {"==": (0,), "!=": (-1, 1), ">=": (0, 1), "<=": (-1, 0), ">": (1,), "<": (-1,)}[operator],
        )
