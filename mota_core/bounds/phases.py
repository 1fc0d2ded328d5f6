"""Cuts the rest of a game into phases, at the events that multiply HP: multipliers, and vampires on the only way."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations

from mota_core.bounds.precedence import Remainder
from mota_core.encoding.packing import bit_set, members

MOST_MULTIPLIERS = 3  # every order of them is tried
_DRAINS = 2  # the last ones count most, since HP can be picked up after an early one. Leaving one out only adds HP.


def multipliers(rest: Remainder) -> list[int]:
    return [index for index in rest.before if rest.nodes[index].scale]


def drained_share(rest: Remainder, index: int) -> float:
    return min(map(rest.board.hazards.fights.drained_share, rest.nodes[index].monsters), default=0.0)


@dataclass(frozen=True)
class Phases:
    """Phase p lies after `events[p - 1]` and before `events[p]`. A multiplier that is not among them is not taken."""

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
        scale = self.rest.nodes[event].scale
        return scale.numerator / scale.denominator if scale else 1 - drained_share(self.rest, event)

    def stat_factor_after(self, phase: int) -> float:
        """By how much ATK and DEF are still multiplied."""
        factor = 1.0
        for event in self.events[phase:]:
            if (scale := self.rest.nodes[event].scale) and scale.stats:
                factor *= self.hp_factor(event)
        return factor

    def is_possible(self) -> bool:
        left_out = bit_set(multipliers(self.rest)) & ~bit_set(self.events)
        if left_out & (self.rest.unavoidable | self.rest.with_predecessors(list(self.events))):
            return False
        for place, event in enumerate(self.events):
            barred = bit_set(self.rest.nodes[event].barred_by) & self.rest.with_predecessors(list(self.events[:place]))
            if barred or self.rest.before[event] & bit_set(self.events[place:]):
                return False
        return not set(self.events[:-1]) & set(self.rest.goals)


def possible_phases(rest: Remainder) -> Iterator[Phases]:
    """Every play that reaches the goal follows one of these."""
    optional = multipliers(rest)
    drains = [index for index in members(rest.unavoidable) if drained_share(rest, index) and index not in optional]
    drains = sorted(drains, key=lambda index: rest.before[index].bit_count())[-_DRAINS:]
    for count in range(len(optional) + 1):
        for taken in combinations(optional, count):
            yield from filter(Phases.is_possible, (Phases(rest, order) for order in permutations([*taken, *drains])))
