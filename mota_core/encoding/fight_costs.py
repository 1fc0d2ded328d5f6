"""What pruning and bounds may assume about each fight, established from the damage formula for one floor's heroes.

A fact comes from a proof on ranges (`trends.py`), or else from trying every hero that the floor allows.
What neither settles is taken to be as bad as it can be, which makes the search slower but keeps it exact.
"""

import dis
from functools import lru_cache
from itertools import product
from math import ceil, prod
from typing import NamedTuple, NoReturn

import numpy as np
from msgspec.structs import replace

from mota_core.encoding.formula import Formula, fill_costs, one_cost
from mota_core.encoding.packing import pack_monsters
from mota_core.encoding.trends import HERO, Trend, find_trend
from mota_core.engine.layout import FIGHTER, FORMULA_FAILED, IMPOSSIBLE
from mota_core.formats.engine_file import describe_error, place_of
from mota_core.game.errors import InputError
from mota_core.game.limits import MOST
from mota_core.game.pieces import Monster, Resources
from mota_core.jit.arrays import Records

Range = tuple[int, int]
Box = tuple[Range, ...]  # the least and the most HP, ATK, DEF and MDEF

HOPELESS = 4 * MOST.hp  # more than a hero can hold
_STATS = HERO[1:]
_ANY_HP = 1, 2 * MOST.hp  # the search for a shortfall lends the most HP that there is, and potions add to that
_ANY_HERO: Box = (_ANY_HP, *((0, most) for most in MOST[1:4]))
_MOST_TRIED, _MOST_PROVEN = 1 << 26, 20_000  # heroes; each takes about a second for one monster
_MOST_AT_ONCE = 1 << 22  # heroes of one ATK, whose costs are in memory together
_SAMPLED = 30  # values of each stat
_BODY = "hp", "atk", "defense"


class Facts(NamedTuple):
    """What a monster's cost may do as the hero grows."""

    dearer_with: frozenset[str]  # the stats whose rise may raise it; "hp" if it depends on HP at all
    falls_with_hp: bool
    hp_can_hurt: bool  # one more HP before the fight may leave less after it
    least: int = 0  # no hero of the floor pays less
    holds_at_any_hp: bool = True  # or else only at the HP that the floor's hero can have


def _size(box: Box) -> int:
    return prod(high - low + 1 for low, high in box)


@lru_cache(maxsize=1 << 12)
def _record(monster: Monster) -> Records:
    return pack_monsters([monster])


def _fields(monster: Monster) -> dict[str, np.generic]:
    return {name: _record(monster)[0][name] for name in FIGHTER.names or ()}


@lru_cache(maxsize=1 << 16)
def _trend(formula: Formula, monster: Monster, box: Box, body: Box = ()) -> Trend | None:
    """`body` gives ranges for the monster's HP, ATK and DEF."""
    ranges = dict(zip([*HERO, *(f"its_{name}" for name in _BODY)], box + body, strict=False))
    trend = find_trend(formula.function, _fields(monster), ranges)
    # Numba may not mean by the formula what Python does, for instance if the file fixes a type.
    corners = (one_cost(formula.address, _record(monster), *hero) for hero in zip(*box, strict=True))
    return trend if trend and all(trend.least <= cost <= trend.most for cost in corners) else None


def _facts_from(trend: Trend) -> Facts:
    dearer_with = {stat for stat in HERO if trend.may_rise_with(stat)} | (
        {"hp"} if trend.may_fall_with("hp") else set()
    )
    return Facts(frozenset(dearer_with), trend.may_fall_with("hp"), trend.slopes.get("hp", (0, 0))[1] > 1)


@lru_cache(maxsize=1 << 12)
def _facts_for_any_hero(formula: Formula, monster: Monster) -> Facts | None:
    """None unless they are as good as they could be on any one floor. Most monsters need no more than this."""
    facts = _facts_from(trend) if (trend := _trend(formula, monster, _ANY_HERO)) else None
    return facts if facts and facts.dearer_with <= {"hp"} and not facts.hp_can_hurt else None


@lru_cache(maxsize=1 << 12)
def _facts_in(formula: Formula, monster: Monster, box: Box) -> Facts:
    trend = _trend(formula, monster, (_ANY_HP, *box[1:]))
    proven = _facts_from(trend) if trend else Facts(frozenset(HERO), True, True)
    if proven.hp_can_hurt:
        of_hp = _facts_of_hp(formula, monster, box)
        proven = of_hp._replace(dearer_with=proven.dearer_with - {"hp"} | of_hp.dearer_with)
    if "hp" not in proven.dearer_with:
        if trend and not proven.dearer_with:
            return proven
        return _tried(formula, monster, ((1, 1), *box[1:]), proven if trend else None) or proven
    if not proven.hp_can_hurt and trend:
        return proven
    if not (tried := _tried(formula, monster, box)) or not proven.hp_can_hurt:
        return proven
    return tried._replace(dearer_with=tried.dearer_with | {"hp"}, holds_at_any_hp=False)


def _facts_of_hp(formula: Formula, monster: Monster, box: Box) -> Facts:
    """A formula that never reads HP cannot depend on it. Any other is easier to follow once the stats are fixed."""
    code, found, worst = (
        formula.function.__code__,
        Facts(frozenset(), False, False),
        Facts(frozenset({"hp"}), True, True),
    )
    uses = (step.argval for step in dis.get_instructions(code) if step.opcode in (*dis.haslocal, *dis.hasfree))
    if not any(code.co_varnames[1] in (used if isinstance(used, tuple) else [used]) for used in uses):
        return found
    if _size(box[1:]) > _MOST_PROVEN:
        return worst
    fields = _fields(monster)
    for cell in product(*(range(low, high + 1) for low, high in box[1:])):
        ranges = {"hp": _ANY_HP} | {stat: (value, value) for stat, value in zip(_STATS, cell, strict=True)}
        trend = find_trend(formula.function, fields, ranges)
        if not trend or (facts := _facts_from(trend)).hp_can_hurt:
            return worst
        found = Facts(found.dearer_with | facts.dearer_with, found.falls_with_hp or facts.falls_with_hp, False)
    return found


def _tried(formula: Formula, monster: Monster, box: Box, feared: Facts | None = None) -> Facts | None:
    """The facts from trying every hero in the box. It stops once the `feared` stats are all seen to backfire.

    Where the heroes are too many it returns None, after trying a sample for the sake of the formula's errors.
    """
    is_whole = _size(box) <= _MOST_TRIED and _size((box[0], *box[2:])) <= _MOST_AT_ONCE
    hps, atks, defenses, mdefs = (
        np.arange(low, high + 1, 1 if is_whole else (high - low) // _SAMPLED + 1) for low, high in box
    )
    dearer_with, falls, hurts, least, weaker = set[str](), False, False, IMPOSSIBLE, None
    for atk in atks.tolist():
        costs = np.empty((len(hps), len(defenses), len(mdefs)), np.int64)
        fill_costs(formula.address, _record(monster), atk, hps, defenses, mdefs, costs)
        for h, d, m in np.argwhere(costs == FORMULA_FAILED)[:1]:
            _explain_failure(formula, monster, Resources(int(hps[h]), atk, int(defenses[d]), int(mdefs[m])))
        steps = 0 * costs if weaker is None else costs - weaker, np.diff(costs, axis=1), np.diff(costs, axis=2)
        dearer_with.update(stat for stat, step in zip(_STATS, steps, strict=True) if (step > 0).any())
        if feared and (not is_whole or dearer_with >= feared.dearer_with):
            return feared
        falls |= bool((costs[1:] < costs[:-1]).any())
        hurts |= bool((np.diff(np.maximum(0, hps[:, None, None] - costs), axis=0) < 0).any())
        least, weaker = min(least, int(costs.min())), costs
    return Facts(frozenset(dearer_with), falls, hurts, least) if is_whole else None


def _explain_failure(formula: Formula, monster: Monster, hero: Resources) -> NoReturn:
    """Compiled code does not know its lines, so the fight is played again in Python."""
    try:
        with np.errstate(all="raise"):
            result = formula.function(_record(monster).copy().view(np.recarray)[0], *hero[:4])
        message = f"{place_of(formula.function)}: damage returns {result}, and not a whole number"
    except Exception as error:
        message = describe_error(error, formula.function.__code__.co_filename)
    its = f"{monster.hp} HP, {monster.atk} ATK and {monster.defense} DEF"
    raise InputError(f"{message}, for a monster with {its} and a hero with {hero.describe()}")


class FightCosts:
    """Answers for heroes whose stats lie between those of `weakest` and `strongest`, with any HP."""

    def __init__(self, formula: Formula, weakest: Resources, strongest: Resources) -> None:
        self.formula = formula
        self._box: Box = ((1, strongest.hp), *zip(weakest[1:4], strongest[1:4], strict=True))

    def facts(self, monster: Monster) -> Facts:
        return _facts_for_any_hero(self.formula, monster) or _facts_in(self.formula, monster, self._box)

    def cost(self, monster: Monster, hp: int, atk: int, defense: int, mdef: int) -> int:
        return one_cost(self.formula.address, _record(monster), hp, atk, defense, mdef)

    def _up_to(self, monster: Monster, best: Resources) -> Box:
        """The stats among which the fight is cheapest: the highest of each, unless that one can make it dearer."""
        dearer_with = self.facts(monster).dearer_with
        tops = [min(max(top, low), high) for top, (low, high) in zip(best[1:4], self._box[1:], strict=True)]
        lows = (low for low, _ in self._box[1:])
        return tuple(
            (low if stat in dearer_with else top, top) for stat, low, top in zip(_STATS, lows, tops, strict=True)
        )

    def cheapest(self, monster: Monster, best: Resources) -> int:
        """A cost that the fight cannot fall below, at any HP and at stats up to `best`."""
        facts = self.facts(monster)
        box = (_ANY_HP if facts.falls_with_hp else (1, 1), *self._up_to(monster, best))
        if all(low == high for low, high in box):
            return min(HOPELESS, self.cost(monster, *(low for low, _ in box)))
        trend = _trend(self.formula, monster, box)
        return min(HOPELESS, max(facts.least, ceil(trend.least) if trend else 0))

    def drained_share(self, monster: Monster) -> float:
        """The share of the hero's HP by which the cost is known to grow, for the strongest hero."""
        if "hp" not in self.facts(monster).dearer_with:
            return 0.0
        trend = _trend(self.formula, monster, (self._box[0], *((high, high) for _, high in self._box[1:])))
        return min(1.0, float(trend.share)) if trend else 0.0

    def cheapest_beyond(self, share: float, monster: Monster, best: Resources) -> float:
        """Like `cheapest`, for what the fight costs on top of this share of the hero's HP. It may be negative."""
        most_hp, trend = self._box[0][1], _trend(self.formula, monster, (self._box[0], *self._up_to(monster, best)))
        plain = self.cheapest(monster, best) - share * most_hp
        return max(plain, min(HOPELESS, trend.offset + min(0, trend.share - share) * most_hp)) if trend else plain

    def survivable(self, monster: Monster, least_atk: int) -> bool:
        """Whether it is proven that plenty of HP survives the fight, at any stats with this much ATK."""
        _, (_, most_atk), *others = self._box
        trend = _trend(self.formula, monster, ((MOST.hp, MOST.hp), (min(least_atk, most_atk), most_atk), *others))
        return trend is not None and trend.most < MOST.hp

    def weakest_form(self, forms: tuple[Monster, ...]) -> Monster | None:
        """A monster that never costs more than any of these forms, or None if none is proven to."""
        body: Box = tuple((min(values), max(values)) for values in ([getattr(f, n) for f in forms] for n in _BODY))
        rewards = {name: max(getattr(form, name) for form in forms) for name in ("gold", "exp")}
        weakest, *others = {replace(f, hp=body[0][0], atk=body[1][0], defense=body[2][0], **rewards) for f in forms}
        trend = None if others else _trend(self.formula, weakest, self._box, body)
        return weakest if trend and not any(trend.may_fall_with(f"its_{name}") for name in _BODY) else None
