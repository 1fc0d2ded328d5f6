"""The rest of a game as a linear programme, for one order of its events and one range of final ATK and DEF.

The events are those that multiply HP: multipliers, and vampires on the only way. They cut the game into phases.

The programme chooses what share of each node to take, and in which phase. Fights cost what they would at the top of the
range, and the stats bought must reach its bottom.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import NamedTuple

from mota_core.bounds.linear import PhasedProgramme
from mota_core.bounds.remainder import Remainder
from mota_core.encoding.packing import bit_set, members
from mota_core.game.pieces import Kind, Monster, Resources

_ORDERED_MULTIPLIERS = 3  # every order of them is tried
_DRAINS = 2  # the last ones count most, since HP can be picked up after an early one. Leaving one out only adds HP.
_PRICE_STEPS = 200  # after this many purchases, a rising price is taken to rise no further


def multipliers(rest: Remainder) -> list[int]:
    return [index for index in rest.before if rest.nodes[index].scale]


def _factor(rest: Remainder, index: int) -> float:
    scale = rest.nodes[index].scale
    return scale.numerator / scale.denominator if scale else 1 - drained_share(rest, index)


def _ordered_multipliers(rest: Remainder) -> list[int]:
    """The largest. Each of the others is taken to multiply all that the hero has and gains, and none of its losses."""
    return sorted(multipliers(rest), key=lambda index: -_factor(rest, index))[:_ORDERED_MULTIPLIERS]


def drained_share(rest: Remainder, index: int) -> float:
    return min(map(rest.board.hazards.fights.drained_share, rest.nodes[index].monsters), default=0.0)


@dataclass(frozen=True)
class Phases:
    """Phase p lies after `events[p - 1]` and before `events[p]`. An ordered multiplier not among them is not taken."""

    rest: Remainder
    events: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.events) + 1

    def first(self, index: int) -> int:
        """The earliest phase in which a node can be taken. A vampire's own fight follows its drain."""
        earlier = self.rest.before[index] | (0 if self.rest.nodes[index].scale else 1 << index)
        after = max((place + 1 for place, event in enumerate(self.events) if earlier >> event & 1), default=0)
        return len(self.events) - (index in self.events) if index in self.rest.goals else after

    def last(self, index: int, ended_by: tuple[int, ...]) -> int:
        """The latest phase for a node, or for a form of its monster, that is gone once any of `ended_by` is cleared."""
        too_late = bit_set([index, *ended_by])
        for place, event in enumerate(self.events):
            if event == index:
                return place + 1
            if self.rest.with_predecessors([event]) & too_late:
                return place
        return len(self.events)

    def hp_factor(self, event: int) -> float:
        return _factor(self.rest, event)

    def stat_factor_after(self, phase: int) -> float:
        """By how much ATK and DEF are still multiplied."""
        factor = 1.0
        for event in self.events[phase:]:
            if (scale := self.rest.nodes[event].scale) and scale.stats:
                factor *= self.hp_factor(event)
        return factor

    def is_possible(self) -> bool:
        left_out = bit_set(_ordered_multipliers(self.rest)) & ~bit_set(self.events)
        if left_out & (self.rest.unavoidable | self.rest.with_predecessors(list(self.events))):
            return False
        for place, event in enumerate(self.events):
            barred = bit_set(self.rest.nodes[event].barred_by) & self.rest.with_predecessors(list(self.events[:place]))
            if barred or self.rest.before[event] & bit_set(self.events[place:]):
                return False
        return not set(self.events[:-1]) & set(self.rest.goals)


def possible_phases(rest: Remainder) -> Iterator[Phases]:
    """Every play that reaches the goal follows one of these."""
    optional = _ordered_multipliers(rest)
    drains = [
        index for index in members(rest.unavoidable) if drained_share(rest, index) and not rest.nodes[index].scale
    ]
    drains = sorted(drains, key=lambda index: rest.before[index].bit_count())[-_DRAINS:]
    for count in range(len(optional) + 1):
        for taken in combinations(optional, count):
            yield from filter(Phases.is_possible, (Phases(rest, order) for order in permutations([*taken, *drains])))


class StatRange(NamedTuple):
    least_atk: int
    most_atk: int
    least_defense: int
    most_defense: int


class _Use(NamedTuple):
    """A way to take a node: what it gives less what it costs, apart from the fight, and the phases that allow it."""

    change: Resources
    monster: Monster | None
    most: Resources  # the hero's, when it fights the monster
    phases: range
    has_rising_price: bool
    drain: float  # the share of HP that the change of phase already takes for this fight


class RangeRelaxation:
    def __init__(self, phases: Phases) -> None:
        self._phases, self._rest = phases, phases.rest
        self._ordered, self._hp_boost, self._stat_boost = _ordered_multipliers(rest := phases.rest), 1.0, 1.0
        for index in set(multipliers(rest)).difference(self._ordered):
            self._hp_boost *= _factor(rest, index)
            self._stat_boost *= _factor(rest, index) if (scale := rest.nodes[index].scale) and scale.stats else 1
        self._programme = PhasedProgramme(rest, list(map(phases.hp_factor, phases.events)), self._hp_boost)
        self._most_purchases = phases.rest.board.hazards.most_purchases
        self._fights: list[tuple[int, _Use, int]] = []  # the variable, the use, and the phase
        self._rising: list[int] = []
        self._add_uses(self._add_precedence())
        self._add_rising_prices()

    def upper_bound(self, stats: StatRange) -> int:
        """No play that follows these phases, and ends with stats in this range, ends with more HP."""
        rest, programme = self._rest, self._programme
        for count, use, phase in self._fights:
            factor = self._phases.stat_factor_after(phase)
            # A multiplier rounds down, so a stat may have been a little above its final value over the factor.
            atk, defense = (min(most, int(most / factor) + 3) for most in (stats.most_atk, stats.most_defense))
            best = use.most._replace(atk=min(atk, use.most.atk), defense=min(defense, use.most.defense))
            assert use.monster
            cost = rest.cheapest_beyond(use.drain, use.monster, best) if use.drain else rest.cheapest(use.monster, best)
            loss = min(cost, self._hp_boost * cost, 4 * rest.most.hp) - self._hp_boost * use.change.hp
            programme.set_term(programme.hp_rows[phase], count, loss)
        programme.require_stats(
            stats.least_atk, stats.least_defense, self._stat_boost * self._phases.stat_factor_after(0)
        )
        return programme.upper_bound()

    def _add_precedence(self) -> dict[int, int]:
        """A variable for the share of each node that is taken, or for a shop, that is reached."""
        rest, programme, events = self._rest, self._programme, self._phases.events
        required, taken = rest.unavoidable | rest.with_predecessors(list(events)), {}
        for index in rest.before:
            taken[index] = programme.variable(index in events or index not in self._ordered, required >> index & 1)
        programme.add_precedence(taken, required)
        if rest.goals:
            for sign in (1, -1):
                programme.row([(taken[goal], sign) for goal in rest.goals], sign, rest.most.hp)
        return taken

    def _uses_of(self, index: int) -> tuple[_Use, ...]:
        """One use for each form in which its monster can still be met."""
        rest, node = self._rest, self._rest.nodes[index]
        most = rest.most_before(index) if node.monster and rest.unavoidable >> index & 1 else rest.most
        change, first, uses = node.gain.plus(node.price, -1), self._phases.first(index), []
        drain = drained_share(rest, index) if index in self._phases.events and not node.scale else 0.0
        for place, form in enumerate(node.monsters or (None,)):
            later = tuple(upgrade.after for upgrade in node.upgrades[place:])
            if any((rest.cleared | rest.before[index]) >> trigger & 1 for trigger in later):
                continue
            earliest = first
            if place and not rest.cleared >> (cause := node.upgrades[place - 1].after) & 1:
                if cause not in rest.before or rest.nodes[cause].wins:
                    continue
                earliest = max(first, self._phases.first(cause))
            phases = range(earliest, self._phases.last(index, (*node.barred_by, *later)) + 1)
            reward = Resources(gold=form.gold, exp=form.exp) if form else Resources()
            uses.append(_Use(change.plus(reward), form, most, phases, bool(node.price_rise), drain))
        return tuple(uses)

    def _add_uses(self, taken: dict[int, int]) -> None:
        """Nodes that are alike share their variables, which keeps the programme small."""
        programme, alike = self._programme, defaultdict[tuple[tuple[_Use, ...], bool], list[int]](list)
        for index, share in taken.items():
            alike[self._uses_of(index), self._rest.nodes[index].kind == Kind.SHOP].append(share)
        for (uses, repeats), shares in alike.items():
            times = self._most_purchases if repeats else 1
            counts = [self._add_use(use, phase, times * len(shares)) for use in uses for phase in use.phases]
            for sign in (1,) if repeats else (1, -1):
                terms = [*((count, sign) for count in counts), *((share, -sign * times) for share in shares)]
                programme.row(terms, 0, None if sign == 1 else 10 * self._rest.most.hp)

    def _add_use(self, use: _Use, phase: int, most: int) -> int:
        count, change = self._programme.variable(most), use.change
        if use.monster:
            self._fights.append((count, use, phase))
            change = change._replace(hp=-1)  # this keeps a place for the cost, which depends on the range
        self._programme.credit(count, phase, change, self._stat_boost * self._phases.stat_factor_after(phase))
        if use.has_rising_price:
            self._rising.append(count)
        return count

    def _add_rising_prices(self) -> None:
        """What rising prices add is charged at the end, which can only make it easier to pay."""
        rises = [self._rest.nodes[index].price_rise for index in self._rest.before]
        if not self._rising:
            return
        programme, rise, steps = self._programme, min(filter(None, rises)), min(self._most_purchases, _PRICE_STEPS)
        row = programme.row([(count, 1) for count in self._rising], 0)
        for step in range(steps + 1):
            made = programme.variable(1 if step < steps else self._most_purchases)
            programme.add_term(row, made, -1)
            programme.add_term(programme.spent_rows["gold"][-1], made, rise * (self._rest.purchases + step))
