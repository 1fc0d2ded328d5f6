"""Finds prices that make the priced bound low. Any prices give a sound bound, so this is only a matter of tightness.

It is a subgradient method: what the nodes use more of than there is gets dearer, and what they leave gets cheaper.
"""

import numpy as np
from numpy.typing import NDArray

from mota_core.encoding.encode import Encoding
from mota_core.encoding.packing import members, unpack
from mota_core.encoding.priced_moves import PricedMoves
from mota_core.engine.layout import HP, Graph
from mota_core.jit.arrays import Ints
from mota_core.search import prices_kernels
from mota_core.search.prices_kernels import CELL, EARNS, SCALE, SHIFT, WAY, WIN_PRIZE, WINS, Prices, Ways

Floats = NDArray[np.float64]

_MOST_ENTRIES = 2_000_000  # nodes times cells
_STATES_PER_ROUND, _ENTRIES_PER_STATE = 500, 12  # what a round of pricing counts for against a budget
_LEAST_ROUNDS, _MOST_ROUNDS = 20, 5_000
_HIGHEST_PRICE, _HIGHEST_WORTH = 1 << 40, 1 << 50  # of one thing, and of all of a good, so that no sum overflows
_GOODS = slice(4, None)  # the fields of `Resources` from gold on
_MOMENTUM, _FIRST_PACE, _SLOWDOWN, _LAST_PACE = 0.7, 0.5, 0.7, 1e-5
_STALL = 50  # the pace slows once the bound has not fallen for one in this many of the rounds
_AIM = 0.9  # of the known win. Steps that aim at the win itself die away before the bound gets there.
_ROW, _ROWS = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)
NO_PRICES = Prices(_ROWS, _ROW, _ROW, _ROWS, _ROW, _ROW, _ROWS, _ROWS)


def find_prices(encoding: Encoding, state: Ints, known_hp: int, effort: int) -> Prices | None:
    """Prices for a living state of the search graph that has not won, and for all that follows from it.

    `known_hp` is the best win so far, or 0. The result is None where the bound does not apply, or would take more than
    a small share of `effort`, which is counted in states.
    """
    moves = PricedMoves(encoding.blueprint, state)
    entries = (encoding.graph.won + len(moves.purchases)) * moves.cells
    rounds = min(_MOST_ROUNDS, effort // max(_STATES_PER_ROUND, entries // _ENTRIES_PER_STATE))
    if entries > _MOST_ENTRIES or rounds < _LEAST_ROUNDS or not moves.applies:
        return None
    return _Market(encoding, moves, state).settle(known_hp, rounds)


def bounds_at(graph: Graph, prices: Prices, states: Ints) -> Ints:
    bounds = np.empty(len(states), np.int64)
    prices_kernels.priced_bounds(graph, prices, states, bounds)
    return bounds


class _Market:
    """Prices are one vector: those of cells, those of bits, and by how much each good's price falls after each rank."""

    def __init__(self, encoding: Encoding, moves: PricedMoves, state: Ints) -> None:
        graph, self._moves, self._hero = encoding.graph, moves, unpack(state)
        ways = [way for node in moves.nodes for way in moves.ways(node)]
        gains, wins = np.array([way.gain for way in ways]), np.array([way.wins for way in ways])
        self._prizes = SCALE * gains[:, HP] + WIN_PRIZE * wins
        self._finds, self._spends = gains[:, _GOODS], np.array([way.price[_GOODS] for way in ways])
        self._earns = np.zeros((len(ways), len(graph.gains)), np.int64)
        for earns, way in zip(self._earns, ways, strict=True):
            earns[list(members(way.uncovers))], earns[list(members(way.uses))] = 1, -1
        self._shared_rooms = np.where((self._earns < 0).any(axis=0) & (np.arange(len(graph.gains)) > graph.won), 1, 0)

        self._steps = steps = np.indices(moves.shape).reshape(3, -1).T.copy()
        strides, rises = np.array([moves.shape[1] * moves.shape[2], moves.shape[2], 1]), gains[:, 1:4] // moves.units
        self._grid, self._ranks = np.array([self._hero[1:4], moves.units, strides]), sum(moves.shape) - 2
        self._rank_after = np.minimum(np.arange(self._ranks) + rises.sum(axis=1)[:, None], self._ranks - 1)
        costs = np.zeros((graph.won + len(moves.purchases), moves.cells), np.int64)
        prices_kernels.list_lowest_costs(graph, self._hero[1:4] + steps * moves.units, costs)
        owners = [way.node for way in ways]
        firsts = [*map(owners.index, moves.nodes), len(ways)]
        nodes = np.column_stack([moves.nodes, list(map(moves.guard_of, moves.nodes)), firsts[:-1], firsts[1:]])
        rows = np.ascontiguousarray(np.column_stack([wins, rises @ strides, rises]))
        self._ways = Ways(nodes, rows, steps[-1] - steps, strides, steps.sum(axis=1), costs)
        self._best = np.zeros((*costs.shape, 3), np.int64)

        # Gold comes by the dozen and keys come singly, so each good's price moves in steps that suit its amounts.
        amounts = self._finds + self._spends
        self._usual = np.maximum(1, amounts.sum(axis=0) / np.maximum(1, (amounts > 0).sum(axis=0)))
        self._highest = np.full(moves.cells + len(graph.gains) + amounts.shape[1] * self._ranks, float(_HIGHEST_PRICE))
        self._split(self._highest)[2][:] = _HIGHEST_WORTH / self._ranks / (1 + self._hero[_GOODS] + amounts.sum(axis=0))
        self._lowest = np.where(np.arange(len(self._highest)) < moves.cells, -self._highest, 0)

    def settle(self, known_hp: int, rounds: int) -> Prices:
        """The best prices that so many rounds find. Each round moves them by Polyak's step, at a falling pace."""
        prices, heading = np.zeros((2, len(self._highest)))
        lowest, best, pace, last_change = 2 * WIN_PRIZE, prices, _FIRST_PACE, 0
        for number in range(rounds):
            bound, unused = self._play(*self._whole(prices))
            if bound < lowest:
                lowest, best, last_change = bound, prices, number
            elif number - last_change > max(4, rounds // _STALL):
                pace, last_change = pace * _SLOWDOWN, number
            unused[(prices <= self._lowest) & (unused > 0)] = 0
            if bound // SCALE <= known_hp or pace < _LAST_PACE or not unused.any():
                break
            slope = self._slope(unused)
            heading = _MOMENTUM * heading + slope
            step = pace * (bound - _AIM * SCALE * known_hp) / (unused * slope).sum()
            prices = np.minimum(np.maximum(prices - step * heading, self._lowest), self._highest)
        return self._for_the_search(*self._whole(best))

    def _for_the_search(self, of_cells: Ints, of_bits: Ints, of_goods: Ints) -> Prices:
        self._play(of_cells, of_bits, of_goods)
        moves, earnings = self._moves, self._best[..., EARNS].T.copy()
        # No node earns more from a later cell than from the first, so one that earns nothing there can be left out.
        nodes = [node for node in moves.nodes[len(moves.purchases) :] if earnings[0, node] or of_bits[node]]
        gates = np.array([(node, moves.gate_of(node)) for node in nodes], np.int64).reshape(-1, 2)
        purchases = np.array([moves.purchases_made, moves.gate_of(moves.purchases[0]) if moves.purchases else 0])
        rooms = np.flatnonzero(self._shared_rooms * of_bits)
        return Prices(gates, purchases, rooms, self._grid, of_cells, of_bits, of_goods, earnings)

    def _split(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        cells, goods = len(self._steps), len(self._steps) + len(self._shared_rooms)
        return vector[:cells], vector[cells:goods], vector[goods:].reshape(self._ranks, -1)

    def _whole(self, prices: Floats) -> tuple[Ints, Ints, Ints]:
        of_cells, of_bits, falls = self._split(prices)
        of_goods = np.ascontiguousarray(falls[::-1].cumsum(axis=0)[::-1], np.int64)
        return of_cells.astype(np.int64), of_bits.astype(np.int64), of_goods

    def _play(self, of_cells: Ints, of_bits: Ints, of_goods: Ints) -> tuple[int, Floats]:
        """The bound at these prices, and for each priced thing how much of it the nodes' choices leave unused."""
        nodes, cells, _ = self._best.shape
        guarded, played = np.zeros((nodes + 1, cells), np.int64), np.full((nodes, 3), -1)
        prizes = np.take_along_axis(self._finds @ of_goods.T, self._rank_after, 1) - self._spends @ of_goods.T
        prizes += (self._prizes + self._earns @ of_bits)[:, None]
        prices_kernels.play_at_prices(self._ways, prizes, of_cells, self._best, guarded, played)
        held = SCALE * self._hero[HP] + of_cells[0] + self._shared_rooms @ of_bits + self._hero[_GOODS] @ of_goods[0]

        left, ways = played[played[:, WAY] >= 0][:, [CELL, WAY]].T
        entered = (left + self._ways.rows[ways, SHIFT])[self._ways.rows[ways, WINS] == 0]
        visits = np.bincount(entered, minlength=cells) - np.bincount(left, minlength=cells)
        visits[0] += 1
        ranks, changes = self._ways.ranks[left], np.zeros_like(of_goods)
        np.add.at(changes, self._rank_after[ways, ranks], self._finds[ways])
        np.subtract.at(changes, ranks, self._spends[ways])
        bits, goods = self._shared_rooms + self._earns[ways].sum(axis=0), self._hero[_GOODS] + changes.cumsum(axis=0)
        return int(held + guarded[-1, 0] - WIN_PRIZE), np.concatenate([visits, bits, goods.ravel()], dtype=np.float64)

    def _slope(self, unused: Floats) -> Floats:
        """Few cells are visited in a round, so a change of one cell's price also moves those of all with more stats."""
        slope, visits = unused.copy(), unused[: len(self._steps)]
        of_cells, _, of_goods = self._split(slope)
        for steps in self._ways.ranks, *self._steps.T:
            of_cells += np.bincount(steps, visits)[::-1].cumsum()[::-1].cumsum()[steps] / 2
        of_goods /= self._usual**2 * np.sqrt(self._ranks)
        return slope
