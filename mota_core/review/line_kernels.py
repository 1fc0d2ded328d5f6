"""Steps of finding a line of play that go move by move. All states are rows of the full graph."""

from mota_core.engine.layout import HP, IMPOSSIBLE, UNASKED, Graph
from mota_core.engine.moves import copy_state, has_won, next_automatic
from mota_core.engine.replay import step
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import inline, kernel

# Columns of a step of a line. A step that is left out has DROPPED as its node.
NODE, COST, HP_CHANGE, HP_AFTER = range(4)
DROPPED = -1


@kernel
def make_safe_moves(full: Graph, eager: Graph, unasked: Ints, states: Ints, moves: Ints, lengths: Ints) -> None:
    """Make in place the moves that `eager` marks as automatic, and append each to the state's row of `moves`.

    `unasked` has each state's own row of that name, and overwrites the graph's.
    """
    for index in range(len(states)):
        for word in range(eager.words):
            eager.masks[UNASKED, word] = unasked[index, word]
        while True:
            node = next_automatic(eager, states[index])
            if node < 0:
                break
            step(full, states[index], node)
            moves[index, lengths[index]] = node
            lengths[index] += 1


@inline
def _replay(graph: Graph, start: Ints, state: Ints, steps: Ints, skipped: int, record: bool) -> int:
    """The final HP without the step `skipped` and those that it made possible."""
    copy_state(start, state, graph.words)
    for index in range(len(steps)):
        node, hp = steps[index, NODE], state[HP]
        cost = IMPOSSIBLE if node == DROPPED or index == skipped else step(graph, state, node)
        if record:
            steps[index, NODE] = DROPPED if cost == IMPOSSIBLE else node
            steps[index, COST], steps[index, HP_CHANGE], steps[index, HP_AFTER] = cost, state[HP] - hp, state[HP]
    return int(state[HP]) if has_won(graph, state) else 0


@kernel
def trim(graph: Graph, start: Ints, state: Ints, steps: Ints, is_obstacle: Ints) -> int:
    """Drop the free fights and doors that a winning line does not need, and fill in its steps.

    Returns the final HP. `state` is working memory.
    """
    final_hp = 0
    for index in range(len(steps), -1, -1):  # the first pass skips nothing
        if index < len(steps) and (steps[index, COST] or not is_obstacle[steps[index, NODE]]):
            continue
        for record in (False, True):
            reached = _replay(graph, start, state, steps, index, record)
            if reached < final_hp:
                break
            final_hp = reached
    return final_hp
