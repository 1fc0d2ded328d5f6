"""The rest of a game as a linear programme, for given final ATK and DEF and a given order of the first gains of them.

Between two gains the hero's stats are known, so each fight is charged what it costs then. The stats that are still
missing after the last given gain need some number of purchases. A fight before them is charged at the final stats,
less what those purchases add. The game must have no multiplier left.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import and_
from typing import NamedTuple

from mota_core.bounds.linear import PhasedProgramme
from mota_core.bounds.remainder import Remainder
from mota_core.encoding.packing import bit_set, members
from mota_core.game.floor import Node
from mota_core.game.pieces import NOTHING, Kind, Resources

_MOST_PURCHASE_PHASES = 8  # each is a copy of the map in the programme


class _Phase(NamedTuple):
    heroes: set[Resources]  # throughout the phase, the hero has no more than one of these
    gain: int | None  # the given gain that ends it. Any other phase but the last ends with some purchase of stats.


def _stat_gain(node: Node) -> Resources:
    return Resources(atk=node.gain.atk, defense=node.gain.defense)


def _has_stats_of(hero: Resources, other: Resources) -> bool:
    return hero.atk >= other.atk and hero.defense >= other.defense


def _strongest(heroes: set[Resources]) -> set[Resources]:
    """Those that no other matches in both stats. With many offers, the rest would multiply from phase to phase."""
    return {hero for hero in heroes if not any(other != hero and _has_stats_of(other, hero) for other in heroes)}


@dataclass(frozen=True)
class GainOrder:
    """The plays whose first gains of ATK or DEF are the nodes `gains`, and which end with `atk` and `defense`."""

    rest: Remainder
    atk: int
    defense: int
    gains: tuple[int, ...] = ()

    @cached_property
    def heroes(self) -> list[Resources]:
        """The ATK and DEF before each of the gains, and after the last, with the most of everything else."""
        found = [self.rest.most._replace(atk=self.rest.hero.atk, defense=self.rest.hero.defense)]
        for index in self.gains:
            found.append(found[-1].plus(_stat_gain(self.rest.nodes[index])))
        return found

    @cached_property
    def offers(self) -> list[int]:
        """The shop offers that raise ATK or DEF."""
        nodes = self.rest.nodes
        return [index for index in self.rest.before if nodes[index].kind == Kind.SHOP and any(_stat_gain(nodes[index]))]

    @cached_property
    def single_gains(self) -> int:
        """The other nodes that raise ATK or DEF, as a bit set."""
        gaining = bit_set(index for index in self.rest.before if any(_stat_gain(self.rest.nodes[index])))
        return gaining & ~bit_set(self.offers)

    @property
    def is_complete(self) -> bool:
        return (self.heroes[-1].atk, self.heroes[-1].defense) == (self.atk, self.defense)

    def extended(self) -> Iterator["GainOrder"]:
        """Unless this order is complete, each of its plays follows one of these."""
        final, to_come = Resources(atk=self.atk, defense=self.defense), self.single_gains & ~bit_set(self.gains)
        for index in *members(to_come), *self.offers:
            longer = replace(self, gains=(*self.gains, index))
            if _has_stats_of(final, longer.heroes[-1]) and not self.rest.before[index] & to_come:
                yield longer

    def phases(self) -> list[_Phase]:
        """One phase up to each given gain, one up to each of the last purchases that are needed, and one to the end."""
        final = self.heroes[-1]._replace(atk=self.atk, defense=self.defense)
        ending = [_Phase({final}, None)]
        offers = {_stat_gain(self.rest.nodes[index]) for index in self.offers}
        for _ in range(min(self._purchases_needed(), _MOST_PURCHASE_PHASES)):
            earlier = {hero.plus(gain, -1) for hero in ending[0].heroes for gain in offers}
            ending.insert(0, _Phase(_strongest({h for h in earlier if _has_stats_of(h, self.heroes[-1])}), None))
        return [_Phase({hero}, gain) for hero, gain in zip(self.heroes, self.gains, strict=False)] + ending

    def _purchases_needed(self) -> int:
        """The fewest purchases that reach the final stats, if every other gain is taken too."""
        missing = Resources(atk=self.atk, defense=self.defense).plus(self.heroes[-1], -1)
        for index in set(self.rest.before) - {*self.gains, *self.offers}:
            missing = missing.plus(self.rest.nodes[index].gain, -1)
        gains = [self.rest.nodes[index].gain for index in self.offers]
        largest = max((gain.atk + gain.defense for gain in gains), default=0)
        return -(-(max(0, missing.atk) + max(0, missing.defense)) // largest) if largest else 0

    def upper_bound(self) -> int:
        phases = self.phases()
        return _OrderRelaxation(self, phases).upper_bound() if all(phase.heroes for phase in phases) else 0


class _OrderRelaxation:
    """Its variables say what share of each node has been taken by the end of each phase, and what is bought in it."""

    def __init__(self, order: GainOrder, phases: list[_Phase]) -> None:
        self._order, self._rest, self._phases = order, order.rest, phases
        self._programme = PhasedProgramme(order.rest, [1] * (len(phases) - 1))
        self._purchases = self._rest.purchases
        earlier: dict[int, int] = {}
        for number in range(len(phases)):
            taken = self._add_shares(number)
            for index, share in taken.items():
                if self._rest.nodes[index].kind != Kind.SHOP:
                    self._add_move(index, number, share, earlier.get(index))
            self._add_purchases(number, taken)
            earlier = taken

    def _add_shares(self, number: int) -> dict[int, int]:
        rest, gains = self._rest, self._order.gains[: number + 1]
        required, too_early = rest.with_predecessors(list(gains)), 0
        if self._phases[number].gain is not None:
            too_early = self._order.single_gains & ~bit_set(gains) | bit_set(rest.goals)
            too_early &= ~required
        elif number < len(self._phases) - 1:
            required |= reduce(and_, (rest.before[index] for index in self._order.offers))
        else:
            required |= rest.unavoidable
        taken = {
            index: self._programme.variable(1, required >> index & 1)
            for index in rest.before
            if not (rest.before[index] | 1 << index) & too_early
        }
        self._programme.add_precedence(taken, required)
        return taken

    def _add_move(self, index: int, number: int, share: int, earlier: int | None) -> None:
        node = self._rest.nodes[index]
        change = node.gain.plus(node.price, -1)
        if forms := node.monsters:
            cost = min(self._rest.cheapest(form, hero) for form in forms for hero in self._phases[number].heroes)
            gold, exp = max(form.gold for form in forms), max(form.exp for form in forms)
            change = change.plus(Resources(-min(cost, 4 * self._rest.most.hp), gold=gold, exp=exp))
        self._programme.credit(share, number, change)
        if earlier is not None:
            self._programme.row([(earlier, 1), (share, -1)], 0)
            self._programme.credit(earlier, number, NOTHING.plus(change, -1))

    def _add_purchases(self, number: int, reached: dict[int, int]) -> None:
        """Prices rise here only with the purchases that end phases, which can only make it easier to pay."""
        programme, gain, most = self._programme, self._phases[number].gain, self._rest.board.hazards.most_purchases
        for_stats = []
        for index, share in reached.items():
            node = self._rest.nodes[index]
            if node.kind != Kind.SHOP or (gain not in (None, index) and index in self._order.offers):
                continue
            count = programme.variable(1, 1) if index == gain else programme.variable(most)
            programme.row([(count, 1), (share, -most)], 0)
            price = node.price.plus(Resources(gold=node.price_rise * self._purchases))
            programme.credit(count, number, node.gain.plus(price, -1))
            if index in self._order.offers:
                for_stats.append((count, -1))
        if gain is None and number < len(self._phases) - 1:
            programme.row(for_stats, -1, self._rest.most.hp)
        bought = self._order.offers if gain is None else [gain]
        self._purchases += all(self._rest.nodes[index].price_rise for index in bought)

    def upper_bound(self) -> int:
        self._programme.require_stats(self._order.atk, self._order.defense)
        return self._programme.upper_bound()
