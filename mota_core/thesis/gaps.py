"""Why the corrected search misses the optimum, or counts other winning sets than the report.

Its rules are lifted one after another, until the exact search is left. The causes are those that change the result.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mota_core.encoding.board import Board
from mota_core.jit.arrays import Ints
from mota_core.thesis.algorithm import ThesisSearch
from mota_core.thesis.algorithm_kernels import CUT_OFF
from mota_core.values.brackets import Bracket
from mota_core.values.solve import solve_state
from mota_core.values.winning_sets import WinningSets, find_winning_sets, nodes_of


class Gap(NamedTuple):
    """What lifting one rule changes."""

    rule: str  # decisions, merging, free win, free fights or habit
    hp: tuple[int, int]  # the best win before and after; 0 if there is none
    gained: int = 0  # winning sets
    lost: int = 0
    nodes: tuple[list[int], ...] = ()  # the groups that are merged, or the monsters that a gain can make dearer


class Gaps(NamedTuple):
    optimum: Bracket
    winning_sets: int | None  # as the report counts them
    causes: list[Gap]
    settled: bool  # False if the budget ran out in a search that the causes rest on


class _Wins(NamedTuple):
    hp: int
    sets: set[frozenset[int]]


def find_gaps(corrected: ThesisSearch, max_states: int) -> Gaps:
    board = corrected.board
    exact, habit = solve_state(board, board.start, max_states), find_winning_sets(board, max_states)
    habit_hp = int(habit.final_hp.max(initial=0)) if habit else 0
    low = max(exact.low, corrected.best_hp, habit_hp)
    count = 0 if not exact.high else len(habit.sets) if habit and habit_hp == exact.high else None
    if corrected.finished and (corrected.best_hp, len(corrected.winning_sets)) == (exact.high, count):
        return Gaps(Bracket(low, exact.high), count, [], settled=True)

    causes, before = [], _outcome_of(corrected)
    for rule, after in _lift_rules(corrected, habit, max_states) if before else ():
        if before and after and before != after:
            gained, lost = after.sets - before.sets, before.sets - after.sets
            nodes = _merged_groups(corrected, gained) if rule == "merging" else ()
            causes.append(Gap(rule, (before.hp, after.hp), len(gained), len(lost), nodes))
        if not (before := after):
            break
    if habit and habit_hp < low:
        causes.append(Gap("habit", (habit_hp, low), nodes=tuple([node] for node in board.hazards.dearer_with)))
    return Gaps(Bracket(low, exact.high), count, causes, settled=before is not None and low == exact.high)


def _lift_rules(
    corrected: ThesisSearch, habit: WinningSets | None, max_states: int
) -> Iterator[tuple[str, _Wins | None]]:
    """Each rule, and the outcome without it and the ones before it. That is None past the budget."""
    board = corrected.board
    if CUT_OFF in corrected.run.fates:
        yield "decisions", _outcome_of(ThesisSearch(board, False, max_states, most_decisions=None))
    if any(len(group) > 1 for group in corrected.groups):
        yield "merging", _outcome_of(ThesisSearch(board, False, max_states, most_decisions=None, merge_chains=False))
    # The order of free fights matters only where a gain can raise a cost, or where any of them can be the last.
    rule = "free fights" if board.hazards.dearer_with or board.graph.clear_all else "free win"
    yield rule, habit and _outcome(board, int(habit.final_hp.max(initial=0)), habit.sets)


def _outcome_of(search: ThesisSearch) -> _Wins | None:
    return _outcome(search.board, search.best_hp, search.winning_sets) if search.finished else None


def _outcome(board: Board, hp: int, sets: Ints) -> _Wins:
    return _Wins(hp, {frozenset(nodes_of(board, bits)) for bits in sets})


def _merged_groups(search: ThesisSearch, hidden_sets: set[frozenset[int]]) -> tuple[list[int], ...]:
    """The groups of which a hidden set clears only a part, or failing that all merged groups."""
    merged = tuple(group for group in search.groups if len(group) > 1)
    split = tuple(g for g in merged if any(0 < len(nodes.intersection(g)) < len(g) for nodes in hidden_sets))
    return split or merged
