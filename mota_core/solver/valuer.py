"""Values for the states along a line of play, and for every option in them."""

import numpy as np

from mota_core.kernels.layout import Ints
from mota_core.kernels.replay import STATE
from mota_core.solver.board import Board
from mota_core.solver.line import HIGH, Values, value_line
from mota_core.solver.solve import Finding, solve_state
from mota_core.solver.table import Table, whole_table

_OPTIONS_AT_ONCE = 1 << 16


class Valuer:
    """Looks values up in the floor's table, or searches for them where it has none."""

    def __init__(self, board: Board, root: Finding, table: Table | None, max_states: int) -> None:
        self.board, self.root, self.table, self.max_states = board, root, table, max_states

    @classmethod
    def solve(cls, board: Board, max_states: int, table_states: int | None = None) -> "Valuer":
        root = solve_state(board, board.start, max_states)
        budget = table_states or max_states
        worth_a_try = root.exact and root.low and root.states <= budget
        return cls(board, root, whole_table(board, budget) if worth_a_try else None, budget)

    def lines(self, states: Ints, ends: Ints, options: Ints) -> Values:
        """Value lines that are laid end to end in `states`, each from the floor's start."""
        values = Values(np.zeros((len(states), 2), np.int64), np.zeros((len(options), 2), np.int64))
        if self.table:
            values.states[:] = self.table.values(states)[:, None]
            # Nothing after a lost state can win.
            open_ = np.flatnonzero(values.states[options[:, STATE], HIGH])
            for some in np.split(open_, range(_OPTIONS_AT_ONCE, len(open_), _OPTIONS_AT_ONCE)):
                values.options[some] = self.table.values(self.board.results(states, options[some]))[:, None]
        elif self.root.high:
            for first, end in zip([0, *ends[:-1]], ends, strict=False):
                own = slice(*np.searchsorted(options[:, STATE], [first, end]))
                line = value_line(
                    self.board, self.root, states[first:end], options[own] - [first, 0, 0], self.max_states
                )
                values.states[first:end], values.options[own] = line
        return values
