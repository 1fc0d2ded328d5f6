"""The public way to ask what a state is worth."""

from dataclasses import dataclass

import numpy as np

from mota_core.budgets import SOLVE_BUDGET
from mota_core.encoding.board import Board
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.game.pieces import Action
from mota_core.search.backward import whole_table
from mota_core.values.solve import solve_state
from mota_core.values.state import State


@dataclass(frozen=True)
class Value:
    best: int | None  # the highest final HP known to be reachable; None where no win is known
    upper_bound: int  # proven; 0 where no win exists

    @property
    def exact(self) -> bool:
        return (self.best or 0) == self.upper_bound

    @property
    def lost(self) -> bool:
        """Proven lost, as opposed to unknown."""
        return self.upper_bound == 0


class ValueTable:
    """Solves a floor once, and then answers any state that play can reach.

    If the whole table does not fit in `max_states`, each probe is a search of its own with that budget.
    """

    def __init__(self, floor: Floor, *, max_states: int = SOLVE_BUDGET) -> None:
        self._board, self._max_states = Board(check_floor(floor)), max_states
        self._table = whole_table(self._board, max_states)
        self.start = State(self._board, self._board.start)

    def probe(self, state: State) -> Value:
        return self._values([state])[0]

    def options(self, state: State) -> dict[Action, Value]:
        """The value after each legal action."""
        return dict(zip(state.actions(), self._values([state.after(node) for node in state.moves()]), strict=True))

    def _values(self, states: list[State]) -> list[Value]:
        if any(state.board is not self._board and state.board.floor != self._board.floor for state in states):
            raise ValueError("this state is from another floor, or from another start HP")
        if self._table and states:
            return [
                Value(value or None, value) for value in self._table.values(np.array([s.row for s in states])).tolist()
            ]
        findings = [solve_state(self._board, state.row, self._max_states) for state in states]
        return [Value(found.low or None, found.high) for found in findings]
