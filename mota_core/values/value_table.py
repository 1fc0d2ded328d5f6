"""What the states of one floor are worth."""

import io
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mota_core.encoding.board import Board
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.floor import Floor
from mota_core.game.limits import SOLVE_BUDGET, check_floor
from mota_core.game.pieces import Action
from mota_core.search.backward import StoredValues, whole_table
from mota_core.values.brackets import Bracket, Partial
from mota_core.values.rules_check import check_rules
from mota_core.values.shortfalls import Shortfalls
from mota_core.values.solve import solve_state
from mota_core.values.state import State


@dataclass(frozen=True)
class Value:
    """The highest final HP with which a state can be won, or a bracket around it.

    Attributes:
        best: The highest final HP known to be reachable, or None where no win is known.
        upper_bound: No win ends with more HP. It is 0 where no win exists.
        hp_short: The least extra HP with which the state could be won: 0 if it can be, and None if no HP would do,
            the hero is dead, or the budget does not settle it.
    """

    best: int | None
    upper_bound: int
    hp_short: int | None = field(default=None, compare=False)

    @property
    def exact(self) -> bool:
        """Whether `best` is proven to be the value."""
        return (self.best or 0) == self.upper_bound

    @property
    def lost(self) -> bool:
        """Proven lost, as opposed to unknown."""
        return self.upper_bound == 0


class ValueTable:
    """Solves a floor once, and then answers for any state that play can reach.

    Args:
        floor: The floor, from `load_floor`.
        max_states: The budget. If the whole table does not fit, each probe is a search of its own with this budget.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Attributes:
        start: The state before the first action.

    Raises:
        InputError: One of the floor's numbers is past the limits.
    """

    def __init__(self, floor: Floor, *, max_states: int = SOLVE_BUDGET, engine: EngineFile = None) -> None:
        check_rules()
        self.board, self.max_states = Board(with_engine(check_floor(floor), engine)), max_states
        self.stored = None if floor.beyond else whole_table(self.board, max_states)

    @cached_property
    def start(self) -> State:
        return State(self.board, self.board.start)

    @cached_property
    def root(self) -> Bracket:
        return solve_state(self.board, self.board.start, self.max_states)

    @cached_property
    def shortfalls(self) -> Shortfalls:
        return Shortfalls(self.board, self.max_states)

    def probe(self, state: State) -> Value:
        """The value of a state. Raises `ValueError` if it is from another floor."""
        return self._values([state])[0]

    def options(self, state: State) -> dict[Action, Value]:
        """The value after each of a state's legal actions. Raises `ValueError` if it is from another floor."""
        return dict(zip(state.actions(), self._values([state.after(node) for node in state.moves()]), strict=True))

    def _values(self, states: list[State]) -> list[Value]:
        if any(state.board is not self.board and state.board.floor != self.board.floor for state in states):
            raise ValueError("this state is from another floor, start HP or engine")
        if not states:
            return []
        rows = np.array([state.row for state in states])
        if self.stored:
            low = high = self.stored.values(rows)
        else:
            brackets = [solve_state(self.board, row, self.max_states) for row in rows]
            low, high = np.array([(bracket.low, bracket.high) for bracket in brackets]).T
        short = Partial(np.zeros(len(rows), np.int64), low > 0)
        if len(lost := np.flatnonzero(high == 0)):
            short.entries[lost], short.known[lost] = self.shortfalls.of(rows[lost], lost).hp
        return [Value(int(low[i]) or None, int(high[i]), short.get(i)) for i in range(len(rows))]


def restore_table(board: Board, root: Bracket, stored: StoredValues | None, max_states: int) -> ValueTable:
    """A value table from the results of earlier searches."""
    table = ValueTable.__new__(ValueTable)
    table.board, table.root, table.stored, table.max_states = board, root, stored, max_states
    return table


def load_table(floor: Floor, root: Bracket, stored: bytes | None, max_states: int) -> ValueTable:
    """A value table that another process solved. `stored` is what `StoredValues.save` wrote there."""
    board = Board(floor)
    return restore_table(board, root, StoredValues.load(board, io.BytesIO(stored)) if stored else None, max_states)


def solve_floor(floor: Floor, max_states: int, table_states: int | None = None) -> ValueTable:
    """Find the optimum first, and store all values only if that search suggests that they fit in `table_states`."""
    board, budget = Board(floor), table_states or max_states
    root = solve_state(board, board.start, max_states)
    worth_a_try = root.exact and root.low and root.states <= budget
    return restore_table(board, root, whole_table(board, budget) if worth_a_try else None, budget)
