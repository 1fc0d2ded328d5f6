"""Finds prices that make the priced bound low. Any prices give a sound bound, so this is only a matter of tightness.

It is a subgradient method: what the nodes use more of than there is gets dearer, and what they leave gets cheaper.
"""

import numpy as np
from numpy.typing import NDArray

from mota_core.encoding.encode import Encoding
from mota_core.encoding.packing import unpack
from mota_core.encoding.priced_moves import PricedMoves
from mota_core.engine.layout import HP, Graph, Ints
from mota_core.search import prices_kernels
from mota_core.search.prices_kernels import CELL, EARNS, SCALE, SHIFT, WAY, WIN_PRIZE, WINS, Prices, Ways

Floats = NDArray[np.float64]

_MOST_ENTRIES = 2_000_000  # nodes times cells
_STATES_PER_ROUND, _ENTRIES_PER_STATE = 500, 12  # what a round of pricing counts for against a budget
_LEAST_ROUNDS, _MOST_ROUNDS = 20, 5_000
_HIGHEST_PRICE = 1 << 40  # so that no sum overflows
_MOMENTUM, _FIRST_PACE, _SLOWDOWN, _LAST_PACE = 0.7, 0.5, 0.7, 1e-5
_STALL = 50  # the pace slows once the bound has not fallen for one in this many of the rounds
_AIM = 0.9  # of the known win. Steps that aim at the win itself die away before the bound gets there.
_ROW, _ROWS = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)
NO_PRICES = Prices(_ROWS, _ROWS, _ROW, _ROW, _ROWS)


def find_prices(encoding: Encoding, state: Ints, known_hp: int, effort: int) -> Prices | None:
    """Prices for a living state of the search graph that has not won, and for all that follows from it.

    `known_hp` is the best win so far, or 0. The result is None where the bound does not apply, or would take more than
    a small share of `effort`, which is counted in states.
    """
    moves = PricedMoves(encoding.blueprint, state)
    entries = len(encoding.graph.nodes) * moves.cells
    rounds = min(_MOST_ROUNDS, effort // max(_STATES_PER_ROUND, entries // _ENTRIES_PER_STATE))
    if entries > _MOST_ENTRIES or rounds < _LEAST_ROUNDS or not moves.applies:
        return None
    return _Market(encoding, moves, state).settle(known_hp, rounds)


def bounds_at(graph: Graph, prices: Prices, states: Ints) -> Ints:
    bounds = np.empty(len(states), np.int64)
    prices_kernels.priced_bounds(graph, prices, states, bounds)
    return bounds


class _Market:
    def __init__(self, encoding: Encoding, moves: PricedMoves, state: Ints) -> None:
        graph, hero, (owners, gains, self._earns) = encoding.graph, unpack(state), moves.ways()
        steps = np.indices(moves.shape).reshape(3, -1).T.copy()
        strides = np.array([moves.shape[1] * moves.shape[2], moves.shape[2], 1])
        self._grid = np.array([hero[1:4], moves.units, strides])
        self._levels = [steps.sum(axis=1), *steps.T]
        costs = np.zeros((len(graph.nodes), moves.cells), np.int64)
        prices_kernels.list_lowest_costs(graph, hero[1:4] + steps * moves.units, costs)

        firsts = [owners.tolist().index(node) for node in moves.nodes]
        guards = [moves.guard.get(node, -1) for node in moves.nodes]
        nodes = np.column_stack([moves.nodes, guards, firsts, [*firsts[1:], len(owners)]])
        wins, rises = np.array([encoding.blueprint.nodes[node].wins for node in owners]), gains[:, 1:] // moves.units
        rows = np.ascontiguousarray(np.column_stack([wins, rises @ strides, rises]))
        self._ways = Ways(nodes, rows, steps[-1] - steps, strides, costs)
        self._prizes, self._hp = SCALE * gains[:, HP] + WIN_PRIZE * wins, int(state[HP])
        # What there is without any move: each shared room once, no access, and the keys in hand.
        self._supply: Ints = np.where((self._earns < 0).any(axis=0), 1, 0)
        self._supply[: graph.won], self._supply[-4:] = 0, hero[-4:]
        self._best = np.zeros((len(graph.nodes), moves.cells, 3), np.int64)

    def settle(self, known_hp: int, rounds: int) -> Prices:
        """The best prices that so many rounds find. Each round moves them by Polyak's step, at a falling pace."""
        cells = len(self._ways.steps_left)
        prices, heading = np.zeros((2, cells + len(self._supply)))
        lowest, best, pace, last_change = 2 * WIN_PRIZE, prices.astype(np.int64), _FIRST_PACE, 0
        for number in range(rounds):
            whole = prices.astype(np.int64)
            bound, unused = self._play(whole[:cells], whole[cells:])
            if bound < lowest:
                lowest, best, last_change = bound, whole, number
            elif number - last_change > max(4, rounds // _STALL):
                pace, last_change = pace * _SLOWDOWN, number
            unused[cells:][(whole[cells:] == 0) & (unused[cells:] > 0)] = 0
            slope = np.concatenate([self._spread(unused[:cells]), unused[cells:]])
            if bound // SCALE <= known_hp or pace < _LAST_PACE or not unused.any():
                break
            heading = _MOMENTUM * heading + slope
            prices -= pace * (bound - _AIM * SCALE * known_hp) / (unused * slope).sum() * heading
            prices[cells:] = prices[cells:].clip(min=0)
            prices = prices.clip(-_HIGHEST_PRICE, _HIGHEST_PRICE)
        self._play(best[:cells], best[cells:])
        return Prices(self._ways.nodes, self._grid, best[:cells], best[cells:], self._best[..., EARNS].T.copy())

    def _play(self, of_cells: Ints, of_bits: Ints) -> tuple[int, Floats]:
        """The bound at these prices, and for each priced thing how much of it the nodes' choices leave unused."""
        nodes, cells, _ = self._best.shape
        guarded, played = np.zeros((nodes + 1, cells), np.int64), np.full((nodes, 3), -1)
        prizes = self._prizes + self._earns @ of_bits
        prices_kernels.play_at_prices(self._ways, prizes, of_cells, self._best, guarded, played)
        left, ways = played[played[:, WAY] >= 0][:, [CELL, WAY]].T
        entered = (left + self._ways.rows[ways, SHIFT])[self._ways.rows[ways, WINS] == 0]
        visits = np.bincount(entered, minlength=cells) - np.bincount(left, minlength=cells)
        visits[0] += 1
        bound = SCALE * self._hp + of_cells[0] + self._supply @ of_bits + guarded[-1, 0] - WIN_PRIZE
        return int(bound), np.concatenate([visits, self._supply + self._earns[ways].sum(axis=0)], dtype=np.float64)

    def _spread(self, visits: Floats) -> Floats:
        """Few cells are visited in a round, so a change of one cell's price also moves those of all with more stats."""
        slope = visits.copy()
        for level in self._levels:
            slope += np.bincount(level, visits)[::-1].cumsum()[::-1].cumsum()[level] / 2
        return slope
