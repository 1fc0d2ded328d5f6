"""The priced bound: the moves that are left in a state, and prices for them. docs/bounds.md has the argument.

A node can be played in several *ways*, which differ in the rooms that it is the first to open. Each purchase that may
still be made is a node too, numbered after the graph's own, and has a way for each offer. The stats that the hero can
have form a grid of *cells*.

Any prices give a sound bound. Low ones are found by a subgradient method: what the nodes use more of than there is gets
dearer, and what they leave gets cheaper.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from math import gcd, prod
from operator import and_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.bounds import priced_kernels
from mota_core.bounds.priced_kernels import CELL, EARNS, SCALE, SHIFT, WAY, WIN_PRIZE, WINS, Prices, Ways
from mota_core.encoding.blueprint import Blueprint
from mota_core.encoding.encode import Encoding
from mota_core.encoding.guards import GuardTree
from mota_core.encoding.packing import as_integer, bit_set, members, purchases_of, unpack
from mota_core.engine.layout import BITS, HP, Graph
from mota_core.game.pieces import NOTHING, Kind, Resources, total
from mota_core.jit.arrays import Ints

_MOST_SHARED_ROOMS = 4  # of one move; every subset of them is a way
_MOST_PURCHASES = 200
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


class Way(NamedTuple):
    node: int
    gain: Resources
    price: Resources
    wins: bool = False
    uncovers: int = 0  # the bits of the nodes to which it gives access
    uses: int = 0  # the bits of the shared rooms that it opens, and its own bit if it needs access


class PricedMoves:
    """What can still be played after a state of a search graph.

    Attributes:
        purchases: The nodes that stand for purchases, in their order.
        nodes: All that can still be played, each before its guards.
        units: For ATK, DEF and MDEF, the step from one cell to the next.
        shape: The number of cells along each of them.
    """

    def __init__(self, blueprint: Blueprint, state: Ints) -> None:
        self._blueprint, self._start = blueprint, as_integer(state[BITS:])
        tree = GuardTree(blueprint, self._start)
        self._guards, self._nearest = tree.of, tree.nearest
        in_play = [bit for bit in tree.deepest_first if bit < blueprint.won]
        self._obstacles = [node for node in in_play if blueprint.opens[node] & ~self._start]
        self._rooms = bit_set(room for room in blueprint.room_bits if room in self._guards) & ~self._start
        # Clearing the guards of these does not bring them into reach, so they need access from what does.
        self._remote = bit_set(node for node in self._obstacles if not self._opened_by_guards(node) >> node & 1)

        shops = [node for node in in_play if blueprint.nodes[node].kind == Kind.SHOP]
        self._offers = list({(n.gain, n.price, n.price_rise): n for n in (blueprint.nodes[s] for s in shops)}.values())
        self.purchases_made = purchases_of(state)
        left = blueprint.hazards.most_purchases - self.purchases_made if shops else 0
        self.purchases = range(blueprint.won, blueprint.won + left)
        self.nodes = [*self.purchases[::-1], *self._obstacles]
        before_any_shop = reduce(and_, (self._guards[shop] for shop in shops)) if shops else 0
        self._last_before_shops = max(members(before_any_shop), key=tree.depth, default=-1)

        found = [blueprint.gains[bit][1:4] for bit in (*self._obstacles, *members(self._rooms))]
        sold = [offer.gain[1:4] for offer in self._offers]
        self.units = [gcd(*(gain[stat] for gain in found + sold)) or 1 for stat in range(3)]
        most = [sum(gain[s] for gain in found) + left * max((gain[s] for gain in sold), default=0) for s in range(3)]
        self.shape = [amount // unit + 1 for amount, unit in zip(most, self.units, strict=True)]
        self.cells = prod(self.shape)

    @property
    def applies(self) -> bool:
        """Whether nothing multiplies, exactly one move wins, and the ways are few enough to list."""
        blueprint = self._blueprint
        if blueprint.clear_all or blueprint.hazards.scaled or len(self.purchases) > _MOST_PURCHASES:
            return False
        if blueprint.hazards.falls_with_hp:  # a fight is priced at 1 HP, which must be its cheapest
            return False
        if any(offer.wins for offer in self._offers) or sum(blueprint.nodes[n].wins for n in self._obstacles) != 1:
            return False
        shared = (self._shared(node, opened) for node in self._obstacles for opened in self._openings(node))
        return all(rooms.bit_count() <= _MOST_SHARED_ROOMS for rooms in shared)

    def guard_of(self, node: int) -> int:
        """The last node that must be played before this one, or -1."""
        if node in self.purchases:
            return node - 1 if node > self.purchases[0] else self._last_before_shops
        return self._nearest.get(node, -1)

    def gate_of(self, node: int) -> int:
        """A bit that is set exactly when the guard of an obstacle, or of the first purchase, is out of the way."""
        if (guard := self.guard_of(node)) < 0:
            return next(members(self._start))
        return next(bit for bit in members(self._blueprint.opens[guard]) if self._nearest.get(bit) == guard)

    def ways(self, node: int) -> Iterator[Way]:
        if node in self.purchases:
            earlier = self.purchases_made + self.purchases.index(node)
            for offer in self._offers:
                yield Way(node, offer.gain, offer.price.plus(Resources(gold=offer.price_rise), earlier))
            return
        details, gains = self._blueprint.nodes[node], self._blueprint.gains
        forms, price = details.monsters, NOTHING if details.monster else details.price
        reward = Resources(gold=max(f.gold for f in forms), exp=max(f.exp for f in forms)) if forms else NOTHING
        for opened in sorted(self._openings(node)):
            shared = self._shared(node, opened)
            for count in range(shared.bit_count() + 1):
                for rooms in map(bit_set, combinations(members(shared), count)):
                    items = (gains[room] for room in members(rooms | opened & self._rooms & ~shared))
                    gain, uses = total([gains[node], reward, *items]), rooms | self._remote & 1 << node
                    yield Way(node, gain, price, details.wins, opened & self._remote, uses)

    def _opened_by_guards(self, node: int) -> int:
        opened = self._start
        for guard in members(self._guards[node]):
            opened |= self._blueprint.opens[guard]
        return opened

    def _openings(self, node: int) -> set[int]:
        """For each side from which the node can be reached, the bits that its move may be the first to set."""
        opens = self._blueprint.opens
        fresh = opens[node] & ~self._opened_by_guards(node) & ~(1 << node)
        if not self._remote >> node & 1:
            return {fresh}
        openers = (other for other in self._obstacles if other != node and opens[other] >> node & 1)
        return {fresh & ~opens[other] for other in openers if not self._guards[other] >> node & 1}

    def _shared(self, node: int, opened: int) -> int:
        """The rooms among `opened` that another node may open first."""
        return bit_set(room for room in members(opened & self._rooms) if self._nearest.get(room) != node)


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
    return _PriceSearch(encoding, moves, state).settle(known_hp, rounds)


def bounds_at(graph: Graph, prices: Prices, states: Ints) -> Ints:
    bounds = np.empty(len(states), np.int64)
    priced_kernels.priced_bounds(graph, prices, states, bounds)
    return bounds


class _PriceSearch:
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
        priced_kernels.list_lowest_costs(graph, self._hero[1:4] + steps * moves.units, costs)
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
        priced_kernels.play_at_prices(self._ways, prizes, of_cells, self._best, guarded, played)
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
