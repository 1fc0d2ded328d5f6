"""Finds a floor's critical states by walking through its winnable ones, a move at a time."""

from typing import NamedTuple

import numpy as np

from mota_core.agents.positions.rows import Critical, Found, harmless_pickups
from mota_core.encoding.pruning import ON_DEMAND
from mota_core.engine.layout import HP
from mota_core.engine.replay import COST, NODE, STATE
from mota_core.game.floor import Floor
from mota_core.jit.arrays import Ints
from mota_core.jit.fingerprint import digest
from mota_core.search.backward import build_table
from mota_core.values.brackets import Brackets
from mota_core.values.open_ends import may_leave
from mota_core.values.solve import search_state
from mota_core.values.state import State
from mota_core.values.value_table import solve_floor

# A layer holds at most this many states for each position wanted, and never fewer than the least.
WIDTH_PER_POSITION, LEAST_WIDTH = 5, 1_000
# Where no one table serves the floor, each layer gets its own, or failing that each option a search. Together they get
# this many times the budget of one search.
SEARCH_BUDGETS = 10
_UNKNOWN = 1 << 62


class _Layer(NamedTuple):
    """The winnable states after some number of moves. Every move clears or buys one thing, so none is in two layers."""

    states: Ints
    parents: Ints  # in the layer before
    choices: Ints  # the number of the parent's option


class _Walk:
    def __init__(self, floor: Floor, limit: int, seed: int, max_states: int) -> None:
        self._table, self._limit = solve_floor(floor, max_states), limit
        self._board, self._budget_left = self._table.board, SEARCH_BUDGETS * max_states
        self._rng = np.random.default_rng(int(digest(seed, floor.hash), 16))
        self._layers: list[_Layer] = []
        self._found = Found()

    def run(self) -> Found:
        root, none = self._table.root, np.zeros(1, np.int64)
        if not root.exact or not root.low:
            return Found(not_exact=int(not root.exact), is_partial=not root.exact)
        layer, critical = _Layer(self._board.start[None], none, none), list[tuple[int, int, Ints]]()
        while len(layer.states):
            self._layers.append(layer)
            layer, states = self._expand(layer.states)
            critical += [(len(self._layers) - 1, index, values) for index, values in states]
        self._found.over_limit = max(0, len(critical) - self._limit)
        self._found.states = [self._described(*critical[row]) for row in self._sample(len(critical), self._limit)]
        return self._found

    def _sample(self, count: int, most: int) -> Ints:
        return np.arange(count) if count <= most else np.sort(self._rng.choice(count, most, replace=False))

    def _expand(self, states: Ints) -> tuple[_Layer, list[tuple[int, Ints]]]:
        """The next layer, and the critical ones among these states, each with the values of its options."""
        options = self._board.options(states)
        choices = np.arange(len(options)) - np.searchsorted(options[:, STATE], options[:, STATE])
        # A state with a harmless pickup is no decision: its first is taken, and is worth what the state is.
        pickups = np.flatnonzero(np.isin(options[:, NODE], harmless_pickups(self._board)))
        busy, firsts = np.unique(options[pickups, STATE], return_index=True)
        open_ = np.flatnonzero(~np.isin(options[:, STATE], busy))
        parents, values = options[open_, STATE], self._values(self._board.results(states, options[open_]))
        survives = options[open_, COST] < states[parents, HP]
        wins, losses, unknown = (
            np.bincount(parents[which], minlength=len(states)) > 0
            for which in (values.winnable, values.lost & survives, ~values.exact)
        )
        self._found.not_exact += int(unknown.sum())
        self._found.is_partial |= bool(unknown.any())
        edges = np.searchsorted(parents, np.arange(len(states) + 1))
        critical = [(i, values.low[edges[i] : edges[i + 1]]) for i in np.flatnonzero(wins & losses & ~unknown).tolist()]

        onward = np.concatenate([pickups[firsts], open_[values.winnable]])
        children, firsts = np.unique(self._board.results(states, options[onward]), axis=0, return_index=True)
        kept = self._sample(len(children), max(LEAST_WIDTH, WIDTH_PER_POSITION * self._limit))
        self._found.is_partial |= len(kept) < len(children)
        onward = onward[firsts[kept]]
        return _Layer(children[kept], options[onward, STATE], choices[onward]), critical

    def _values(self, states: Ints) -> Brackets:
        low, high = self._values_in_model(states)
        if self._board.floor.beyond:
            high = np.where([may_leave(self._board, state) for state in states], _UNKNOWN, high)
        return Brackets(low, high)

    def _values_in_model(self, states: Ints) -> Brackets:
        table, max_states = self._table.stored, self._table.max_states
        if not table and self._budget_left > 0 and (states[:, HP] > 0).any():
            table = build_table(self._board, ON_DEMAND, states, max_states)
            self._budget_left -= len(table.states) if table else max_states
        if table and len(states):
            values = table.values(states)
            return Brackets(values, values)
        low, high = np.zeros(len(states), np.int64), np.full(len(states), _UNKNOWN)
        for index, state in enumerate(states):
            if self._budget_left > 0 or state[HP] <= 0:
                found = search_state(self._board, state, max_states)
                low[index], high[index] = found.low, found.high
                self._budget_left -= found.states
        return Brackets(low, high)

    def _described(self, depth: int, index: int, values: Ints) -> Critical:
        row, history = self._layers[depth].states[index], []
        for layer in self._layers[depth:0:-1]:
            history.append(int(layer.choices[index]))
            index = layer.parents[index]
        lost = np.flatnonzero(values == 0)
        results = self._board.results(row[None], self._board.options(row[None])[lost])
        short, hp_short = self._table.shortfalls.of(results, lost).hp, list[int | None]([0] * len(values))
        for place, option in enumerate(lost):
            hp_short[option] = short.get(place)
        return Critical(State(self._board, row), history[::-1], values.tolist(), hp_short)


def critical_on_floor(floor: Floor, limit: int, seed: int, max_states: int) -> Found:
    """The critical states of a player who takes each harmless item at once, or a sample of `limit` of them."""
    return _Walk(floor, limit, seed, max_states).run()
