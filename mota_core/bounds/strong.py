"""The strong upper bound: the best of the relaxations, over all orders of events and all final stats.

A wide range of stats gives a loose bound, since it pays for the bottom of the range and fights at the top. So the range
with the highest bound is halved again and again. Once it holds only one ATK and DEF, it is split by the
order in which they are gained. The highest bound among all parts holds at every step.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mota_core.bounds.endings import by_ending
from mota_core.bounds.gain_order import GainOrder
from mota_core.bounds.remainder import Remainder
from mota_core.bounds.stat_range import RangeRelaxation, StatRange, multipliers, possible_phases


def _halves(stats: StatRange) -> Iterator[StatRange]:
    if stats.most_atk - stats.least_atk >= stats.most_defense - stats.least_defense:
        middle = (stats.least_atk + stats.most_atk) // 2
        yield from (stats._replace(most_atk=middle), stats._replace(least_atk=middle + 1))
    else:
        middle = (stats.least_defense + stats.most_defense) // 2
        yield from (stats._replace(most_defense=middle), stats._replace(least_defense=middle + 1))


@dataclass(frozen=True)
class _RangeOfPlays:
    """The plays that follow a relaxation's phases, and end with stats in a range."""

    rest: Remainder
    relaxation: RangeRelaxation
    stats: StatRange

    def upper_bound(self) -> int:
        return self.relaxation.upper_bound(self.stats)


def _split(plays: _RangeOfPlays | GainOrder) -> Sequence[_RangeOfPlays | GainOrder] | None:
    """Smaller sets that together hold all these plays, or None if there is nothing left to split them by."""
    if isinstance(plays, GainOrder):
        return None if plays.is_complete else list(plays.extended())
    stats, rest = plays.stats, plays.rest
    if (stats.least_atk, stats.least_defense) != (stats.most_atk, stats.most_defense):
        return [_RangeOfPlays(rest, plays.relaxation, half) for half in _halves(stats)]
    return None if multipliers(rest) else [GainOrder(rest, stats.most_atk, stats.most_defense)]


def _effort(plays: _RangeOfPlays | GainOrder) -> int:
    """A range changes a programme that is there. An order needs a new one, with a copy of the map for each phase."""
    return len(plays.phases()) if isinstance(plays, GainOrder) else 1


def _whole_ranges(rest: Remainder) -> Iterator[_RangeOfPlays]:
    whole = StatRange(rest.hero.atk, rest.most.atk, rest.hero.defense, rest.most.defense)
    return (_RangeOfPlays(rest, RangeRelaxation(one), whole) for one in possible_phases(rest))


def strong_bound(remainder: Remainder, most_programmes: int, known: int = 0) -> int:
    """An upper bound on the final HP, or 0 if there is no win.

    It stops after about `most_programmes` linear programmes, or once the bound is down to `known`, and returns that.
    """
    parts: Sequence[_RangeOfPlays | GainOrder] | None = [
        plays for rest in by_ending(remainder) if rest.is_possible for plays in _whole_ranges(rest)
    ]
    heap: list[tuple[int, int, _RangeOfPlays | GainOrder]] = []
    bound, spent = remainder.most.hp, 0
    while parts is not None:
        for part in parts:
            spent += _effort(part)
            heapq.heappush(heap, (-min(bound, part.upper_bound()), -spent, part))
        if not heap or (bound := -heap[0][0]) <= known:
            return known
        parts = _split(heapq.heappop(heap)[2]) if spent < most_programmes else None
    return bound
