"""A search that assumes nothing: it plays every legal move, and merges two states only if they are equal.

It is far too slow to be the solver, and serves to check it.
"""

from mota_core.encoding.board import Board
from mota_core.encoding.packing import distinct_rows
from mota_core.engine.layout import HP
from mota_core.jit.arrays import Ints


def exhaustive_value(board: Board, state: Ints, max_states: int) -> int | None:
    """The highest final HP from a state of the full graph, 0 without a win, or None past the budget."""
    best, states = 0, state[None]
    while len(states):
        best = max(best, int(states[board.has_won(states), HP].max(initial=0)))
        if (max_states := max_states - len(states)) < 0:
            return None
        children = board.results(states, board.options(states))
        states = children[distinct_rows(children)[0]]
    return best
