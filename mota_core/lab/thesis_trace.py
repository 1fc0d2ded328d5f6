"""A run of Algorithm 4.1, step by step, decoded from the events that its kernel records."""

from dataclasses import dataclass
from typing import NamedTuple

from mota_core.encoding.board import Board
from mota_core.lab import thesis_kernels
from mota_core.lab.node_graph import NodeGraph
from mota_core.lab.thesis import ThesisResult, ThesisSearch
from mota_core.values.state import State

_OUTCOMES = {
    thesis_kernels.SKIPPED: "skipped",
    thesis_kernels.WON: "won",
    thesis_kernels.CUT_OFF: "cut off",
    thesis_kernels.OPENED: "expanded",
    thesis_kernels.PUSHED: "queued",
    thesis_kernels.DOMINATED: "dominated",
    thesis_kernels.LETHAL: "lethal",
    thesis_kernels.BLOCKED: "blocked",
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
        if group != thesis_kernels.NO_GROUP:
            steps[-1].attempts.append(Attempt(group, _OUTCOMES[outcome], hp))
        elif len(steps) == max_steps:
            break
        else:
            steps.append(Step(reached(search, row), _OUTCOMES[outcome], []))
    counts = search.run.counts.tolist()
    totals = Totals(
        taken=counts[thesis_kernels.TAKEN],
        expanded=counts[thesis_kernels.EXPANDED],
        queued=counts[thesis_kernels.QUEUED],
        skipped=search.count(thesis_kernels.SKIPPED),
    )
    return Trace(
        steps, reached(search, search.best_row or 0), search.result(), totals, search.node_graph, search.groups
    )
