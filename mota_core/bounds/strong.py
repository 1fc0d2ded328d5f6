"""The strong upper bound: the best of the relaxations, over all orders of events and all final stats.

A wide range of stats gives a loose bound, since it pays for the bottom of the range and fights at the top. So the range
with the highest bound is halved again and again. The highest bound among all ranges holds at every step.
"""

import heapq
from collections.abc import Iterator

from mota_core.bounds.phases import MOST_MULTIPLIERS, multipliers, possible_phases
from mota_core.bounds.precedence import Remainder
from mota_core.bounds.relaxation import Relaxation, StatRange


def _halves(stats: StatRange) -> Iterator[StatRange]:
    if stats.most_atk - stats.least_atk >= stats.most_defense - stats.least_defense:
        middle = (stats.least_atk + stats.most_atk) // 2
        yield from (stats._replace(most_atk=middle), stats._replace(least_atk=middle + 1))
    else:
        middle = (stats.least_defense + stats.most_defense) // 2
        yield from (stats._replace(most_defense=middle), stats._replace(least_defense=middle + 1))


def strong_bound(rest: Remainder, most_programmes: int, known: int = 0) -> int:
    """An upper bound on the final HP, or 0 if there is no win.

    It stops after solving `most_programmes` linear programmes, or once the bound is down to `known`, and returns that.
    """
    if not rest.is_possible:
        return known
    if len(multipliers(rest)) > MOST_MULTIPLIERS:
        return rest.most.hp
    relaxations = list(map(Relaxation, possible_phases(rest)))
    whole = StatRange(rest.hero.atk, rest.most.atk, rest.hero.defense, rest.most.defense)
    ranges = sorted((-min(rest.most.hp, one.upper_bound(whole)), place, whole) for place, one in enumerate(relaxations))
    for _ in range((most_programmes - len(relaxations)) // 2 if ranges else 0):
        negated, place, stats = ranges[0]
        if -negated <= known or (stats.least_atk, stats.least_defense) == (stats.most_atk, stats.most_defense):
            break
        heapq.heappop(ranges)
        for half in _halves(stats):
            heapq.heappush(ranges, (max(negated, -relaxations[place].upper_bound(half)), place, half))
    return max(known, -ranges[0][0]) if ranges else known
