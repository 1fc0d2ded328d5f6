"""Values for the states along a line of play, and for every option in them."""

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.pruning import OPTIMUM
from mota_core.engine.layout import BITS, Ints
from mota_core.engine.replay import NODE, STATE
from mota_core.search.backward import Table, whole_table
from mota_core.values.play_brackets import HIGH, Values, value_line
from mota_core.values.solve import Bracket, solve_state

_OPTIONS_AT_ONCE = 1 << 16


class Valuer:
    """Looks values up in the floor's table, or searches for them where it has none."""

    def __init__(self, board: Board, root: Bracket, table: Table | None, max_states: int) -> None:
        self.board, self.root, self.table, self.max_states = board, root, table, max_states

    @classmethod
    def solve(cls, board: Board, max_states: int, table_states: int | None = None) -> "Valuer":
        root = solve_state(board, board.start, max_states)
        budget = table_states or max_states
        worth_a_try = root.exact and root.low and root.states <= budget
        return cls(board, root, whole_table(board, budget) if worth_a_try else None, budget)

    def lines(self, states: Ints, ends: Ints, options: Ints) -> Values:
        """Value lines that are laid end to end in `states`, each from the floor's start."""
        distinct, copy_of = np.unique(self._stand_ins(states, options), return_inverse=True)
        values = self._value_lines(states, ends, options[distinct])
        return Values(values.states, values.options[copy_of])

    def _stand_ins(self, states: Ints, options: Ints) -> Ints:
        """For each option, the row of one with the same value.

        All of a state's harmless pickups are worth what the state is. So one stands for the rest: the one played.
        """
        rows = np.arange(len(options))
        pickups = np.flatnonzero(np.isin(options[:, NODE], self.board.encoding(OPTIMUM).blueprint.folded))
        state, bit = options[pickups, STATE], self.board.cleared_bits[options[pickups, NODE]]
        played = states[np.minimum(state + 1, len(states) - 1), BITS + (bit >> 6)] >> (bit & 63) & 1
        firsts, which = np.unique(state, return_index=True, return_inverse=True)[1:]
        rows[pickups] = pickups[np.lexsort((-played, state))[firsts]][which]
        return rows

    def _value_lines(self, states: Ints, ends: Ints, options: Ints) -> Values:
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
