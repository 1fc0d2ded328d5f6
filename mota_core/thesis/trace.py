"""A run of Algorithm 4.1 step by step, and the places where the published search throws away the corrected one's line.

The two searches skip different states long before that, mostly at no cost. So `costly_drops` follows the best route
backwards, to the last state that the published search still holds, and searches on from that state and from its rival.
If the rival can still beat the published result, its best route is followed in the same way.
"""

from dataclasses import dataclass
from typing import NamedTuple

from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.jit.arrays import Ints
from mota_core.thesis import algorithm_kernels
from mota_core.thesis.algorithm import MOST_DECISIONS, NodeGraph, ThesisResult, ThesisSearch
from mota_core.thesis.algorithm_kernels import SKIPPED
from mota_core.values.state import State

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


class Step(NamedTuple):
    """One state that the search took from its queue."""

    reached: Reached
    fate: str  # skipped, won, cut off or expanded
    attempts: list[Attempt]


class Totals(NamedTuple):
    """Numbers of states, over the whole search."""

    taken: int
    expanded: int
    queued: int
    skipped: int


@dataclass(frozen=True)
class Trace:
    steps: list[Step]
    best: Reached  # the best win, or the start if no win was found
    result: ThesisResult
    totals: Totals
    graph: NodeGraph
    groups: list[list[int]]  # for each decision, the nodes that it clears


def recorded_search(board: Board, *, published: bool, max_steps: int, max_states: int) -> ThesisSearch:
    """Run the whole search, with room for the events of its first `max_steps` steps."""
    # A step records one event for its state, and at most one for each node.
    return ThesisSearch(board, published, max_states, events=(max_steps + 1) * (len(board.floor.nodes) + 1))


def reached(search: ThesisSearch, row: int) -> Reached:
    return Reached(search.replay(row)[0], [group for group, _ in search.path(row)])


def trace_of(search: ThesisSearch, max_steps: int) -> Trace:
    """The first `max_steps` steps of a recorded search, and its end."""
    steps: list[Step] = []
    for row, group, outcome, hp in search.events().tolist():
        if group != algorithm_kernels.NO_GROUP:
            steps[-1].attempts.append(Attempt(group, _OUTCOMES[outcome], hp))
        elif len(steps) == max_steps:
            break
        else:
            steps.append(Step(reached(search, row), _OUTCOMES[outcome], []))
    counts = search.run.counts.tolist()
    totals = Totals(
        taken=counts[algorithm_kernels.TAKEN],
        expanded=counts[algorithm_kernels.EXPANDED],
        queued=counts[algorithm_kernels.QUEUED],
        skipped=search.count(algorithm_kernels.SKIPPED),
    )
    return Trace(
        steps, reached(search, search.best_row or 0), search.result(), totals, search.node_graph, search.groups
    )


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
