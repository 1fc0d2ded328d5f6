"""Finds the least HP that wins from each of many states, with one memo for all of them."""

import numpy as np

from mota_core.bounds.weighted import weighted_graph
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import ON_DEMAND
from mota_core.engine.layout import IMPOSSIBLE
from mota_core.jit.arrays import Ints
from mota_core.search import needs_kernels
from mota_core.search.forward import budget_in_rows, new_scratch, new_store
from mota_core.search.needs_kernels import ADDITIVE, ANY_HP, LEAST, NOT_ADDITIVE, Stack
from mota_core.search.store import COUNT, Store, rehash

_FIRST_ROWS = 1 << 11
_GROWTH = 4
_STACK_ROWS = 1 << 18  # they take no memory until they are written


class Needs:
    """With `any_hp`, a need is only 1 where some HP wins and NEVER where none does, which is far quicker to find."""

    def __init__(self, board: Board, max_states: int, any_hp: bool = False) -> None:
        encoding = board.encoding(ON_DEMAND)
        self._graph, self._width = weighted_graph(encoding), len(encoding.start)
        self._mode = ANY_HP if any_hp else ADDITIVE if board.hazards.additive else NOT_ADDITIVE
        if any_hp:
            # Where HP does not matter, every plain fight is as good as free, and is made at once.
            nodes = self._graph.nodes.copy()
            nodes["least_cost"] = IMPOSSIBLE
            self._graph = self._graph._replace(nodes=nodes)
        self._most_rows = budget_in_rows(max_states, self._width)
        self._scratch = new_scratch(self._graph)
        self._stack = Stack(
            frames=np.empty((encoding.layers + 1, LEAST + 1), np.int64),
            rows=np.empty((_STACK_ROWS, self._width), np.int64),
            hopes=np.empty(_STACK_ROWS, np.int64),
        )
        self._memo = self._new_memo(_FIRST_ROWS)

    def of(self, states: Ints, games: Ints) -> Ints:
        """The need of each state of the ON_DEMAND graph, or 0 where it is past the budget.

        `games` numbers the game of each state, in rising order. A game's states are searched from the last, which is
        the easiest, until one passes the budget. Which that is does not depend on the other games: a game that does
        not fit beside them gets the memo to itself.
        """
        needs, end = np.zeros(len(states), np.int64), len(states)
        while end:
            was_empty, first_game = not self._memo.counters[0, COUNT], games[end - 1]
            end -= self._fill(states[:end], needs[:end])
            if end:
                alone = was_empty and games[end - 1] == first_game
                end = int(np.searchsorted(games, games[end - 1], "left" if alone else "right"))
                self._memo = self._new_memo(_FIRST_ROWS)
        return needs

    def _fill(self, states: Ints, needs: Ints) -> int:
        """Fill `needs` from the end while the budget lasts, and return how many were found."""
        backwards, found, done = np.ascontiguousarray(states[::-1]), np.zeros(len(states), np.int64), 0
        while True:
            done += needs_kernels.find_needs(
                self._graph, self._memo, self._stack, self._scratch, self._mode, backwards[done:], found[done:]
            )
            if done == len(states) or not self._grow():
                needs[:] = found[::-1]
                return done

    def _new_memo(self, rows: int) -> Store:
        return new_store(1, min(rows, self._most_rows), self._width, 0)

    def _grow(self) -> bool:
        old, count = self._memo, int(self._memo.counters[0, COUNT])
        if count < old.rows.shape[1] or count == self._most_rows:
            return False
        self._memo = self._new_memo(_GROWTH * count)._replace(counters=old.counters)
        self._memo.rows[0, :count] = old.rows[0]
        rehash(old.slots, self._memo.slots)
        return True
