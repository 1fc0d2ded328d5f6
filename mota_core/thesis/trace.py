"""A run of Algorithm 4.1 step by step, and the places where the published search throws away the corrected one's line.

The two searches skip different states long before that, mostly at no cost. So `costly_drops` follows the best route
backwards, to the last state that the published search still holds, and searches on from that state and from its rival.
If the rival can still beat the published result, its best route is followed in the same way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.jit.arrays import Ints
from mota_core.thesis import algorithm_kernels
from mota_core.thesis.algorithm import MOST_DECISIONS, NodeGraph, ThesisResult, ThesisSearch
from mota_core.thesis.algorithm_kernels import OPENED, ORIGIN, QUEUED, SKIPPED, TAKEN, WON
from mota_core.values.state import State

_FRONT = 5  # states of the queue that a step shows
_OUTCOMES = {
    algorithm_kernels.SKIPPED: "skipped",
    algorithm_kernels.WON: "won",
    algorithm_kernels.CUT_OFF: "cut off",
    algorithm_kernels.OPENED: "expanded",
    algorithm_kernels.PUSHED: "queued",
    algorithm_kernels.DOMINATED: "dominated",
    algorithm_kernels.LETHAL: "lethal",
    algorithm_kernels.BLOCKED: "blocked",
}


class Reached(NamedTuple):
    state: State
    path: list[int]  # the decisions that led to the state, as indices into `Trace.groups`


class Attempt(NamedTuple):
    """One decision that the search tried in a state."""

    group: int
    outcome: str  # queued, dominated, lethal or blocked
    hp: int


class Totals(NamedTuple):
    """Numbers of states so far, and the best win so far or 0."""

    taken: int
    expanded: int
    queued: int
    skipped: int
    best: int


class Waiting(NamedTuple):
    """A state in the queue."""

    hp: int
    path: list[int]


class Step(NamedTuple):
    """One state that the search took from its queue, and how the search stood after it."""

    reached: Reached
    fate: str  # skipped, won, cut off or expanded
    attempts: list[Attempt]
    totals: Totals
    front: list[Waiting]


@dataclass(frozen=True)
class Trace:
    steps: list[Step]
    best: Reached  # the best win, or the start if no win was found
    route: list[tuple[int, int]]  # the decisions that lead to it, each with the HP after it
    result: ThesisResult
    totals: Totals
    graph: NodeGraph
    groups: list[list[int]]  # for each decision, the nodes that it clears


def _path(search: ThesisSearch, row: int) -> list[int]:
    return [group for group, _ in search.path(row)]


def reached(search: ThesisSearch, row: int) -> Reached:
    return Reached(search.replay(row)[0], _path(search, row))


def parting_step(one: ThesisSearch, other: ThesisSearch) -> int | None:
    """The first step at which two searches do not do the same. Until then their queues are equal, row for row."""
    steps = min(one.run.counts[TAKEN], other.run.counts[TAKEN])
    differs = one.run.fates[one.order[:steps]] != other.run.fates[other.order[:steps]]
    return int(differs.argmax()) + 1 if differs.any() else None


class _Progress:
    """How a search stood after each of its steps."""

    def __init__(self, search: ThesisSearch) -> None:
        run, self._search = search.run, search
        taken, queue = search.order[: run.counts[TAKEN]], run.queue[: run.counts[QUEUED]]
        step_of, fates = np.zeros(len(queue), np.int64), run.fates[taken]
        step_of[taken] = np.arange(1, len(taken) + 1)
        self._queued_at = np.append(0, step_of[queue[1:, ORIGIN] // max(1, len(search.groups))])
        self._totals = np.column_stack(
            [
                step_of[taken],
                np.cumsum(fates == OPENED),
                np.cumsum(np.bincount(self._queued_at, minlength=len(taken) + 1))[1:],
                np.cumsum(fates == SKIPPED),
                np.maximum.accumulate(queue[taken, HP] * (fates == WON)),
            ]
        )

    def totals(self, step: int) -> Totals:
        return Totals(*self._totals[step - 1].tolist())

    def front(self, step: int) -> list[Waiting]:
        rows = self._search.order[step : step + _FRONT]
        if (self._queued_at[rows] > step).any():
            rows = self._search.order[step:]
            rows = rows[self._queued_at[rows] <= step][:_FRONT]
        return [Waiting(int(self._search.run.queue[row, HP]), _path(self._search, row)) for row in rows.tolist()]


def trace_of(board: Board, published: bool, max_states: int, recorded: Sequence[int]) -> Trace:
    """Run the whole search, and keep those of the steps in `recorded` that it has. They are in rising order."""
    search, steps = ThesisSearch(board, published, max_states, recorded), list[Step]()
    progress = _Progress(search)
    for row, group, outcome, hp in search.events().tolist():
        if group != algorithm_kernels.NO_GROUP:
            steps[-1].attempts.append(Attempt(group, _OUTCOMES[outcome], hp))
        else:
            number = recorded[len(steps)]
            steps.append(
                Step(reached(search, row), _OUTCOMES[outcome], [], progress.totals(number), progress.front(number))
            )
    best, totals = search.best_row or 0, progress.totals(int(search.run.counts[TAKEN]))
    route = [(group, int(search.run.queue[row, HP])) for group, row in search.path(best)]
    return Trace(steps, reached(search, best), route, search.result(), totals, search.node_graph, search.groups)


class Rival(NamedTuple):
    reached: Reached
    step: int  # at which the published search took it from the queue
    best_win: int  # of the corrected search from this state; 0 if there is none


class Drop(NamedTuple):
    """Two states that differ only in HP. The dropped one leads to a better win than the kept one."""

    kept: Rival
    dropped: Rival


def costly_drops(published: ThesisSearch, corrected: ThesisSearch, max_states: int) -> list[Drop]:
    """The drops that lead from the corrected search's result down to the published one's, as far as they are proven."""
    drops: list[Drop] = []
    queue, fates, guide, followed = published.run.queue, published.run.fates, corrected, set[int]()
    while published.finished and guide.finished and guide.best_hp > published.best_hp:
        dropped = _last_held(published, guide)
        if dropped is None or fates[dropped] != SKIPPED or dropped in followed:
            break
        followed.add(dropped)
        kept = next(int(row) for row in published.rows_like(queue[dropped]) if fates[row] != SKIPPED)
        guide, onward = (_search_on(published, row, max_states) for row in (kept, dropped))
        # A vampire's rounding can even out the two states. Then this drop costs nothing, and a later one does.
        if guide.finished and guide.best_hp < onward.best_hp:
            drops.append(Drop(_rival(published, kept, guide), _rival(published, dropped, onward)))
    return drops


def _last_held(published: ThesisSearch, guide: ThesisSearch) -> int | None:
    """The published search's best row for the last state of the guide's best route that it matches in HP."""
    route = [0, *(row for _, row in guide.path(guide.best_row or 0))]
    for state in guide.run.queue[route[::-1]]:
        rows = published.rows_like(state)
        hps: Ints = published.run.queue[rows, HP]
        if hps.max(initial=0) >= state[HP]:
            return int(rows[hps.argmax()])
    return None


def _search_on(published: ThesisSearch, row: int, max_states: int) -> ThesisSearch:
    left = MOST_DECISIONS - len(published.path(row))
    return ThesisSearch(published.board, False, max_states, start=published.run.queue[row], most_decisions=left)


def _rival(published: ThesisSearch, row: int, onward: ThesisSearch) -> Rival:
    return Rival(reached(published, row), published.step_of(row), onward.best_hp)
