"""How well a state stands, as one exact number. Dense rewards are its changes."""

from functools import lru_cache

import numpy as np

from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import income
from mota_core.values.state import State
from mota_core.values.value_table import solve_floor

_REMEMBERED_STATES = 1 << 16


class Potential:
    """A winnable state's value, or else minus the HP that it is short of. Raises `InputError` rather than guess."""

    def __init__(self, floor: Floor, max_states: int) -> None:
        self._table = solve_floor(floor, max_states)
        self.board = self._table.board
        if not self._table.root.exact:
            raise self._refusal("its optimum")
        # No HP helps a hopeless state, so it needs a stand-in. Shortfalls stop there too, so that none ranks below it.
        self._most_short = floor.hero.hp + income(floor.nodes).hp
        self.of = lru_cache(_REMEMBERED_STATES)(self._of)

    def __reduce__(self) -> tuple[object, ...]:
        return Potential, (self.board.floor, self._table.max_states)

    def __deepcopy__(self, memo: object) -> "Potential":
        return self

    def _of(self, state: State) -> int:
        value = self._table.probe(state)
        if not value.exact:
            raise self._refusal("the value of this state")
        if value.best:
            return value.best
        if value.hp_short is not None:
            return -min(value.hp_short, self._most_short)
        if not self._table.shortfalls.of(state.row[None], np.zeros(1, np.int64)).hopeless[0]:
            raise self._refusal("the shortfall of this state")
        return -self._most_short

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self.board.floor.name}: dense rewards need exact values, and {what} is not settled within "
            f'{self._table.max_states:,} states; raise max_states, or use reward="sparse"',
            "too_large",
        )
