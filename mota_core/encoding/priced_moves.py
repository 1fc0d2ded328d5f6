"""The moves that are left in a state, as the priced bound sees them. docs/solver.md has the argument.

A node can be played in several *ways*, which differ in the rooms that it is the first to open. Each way earns or pays
the prices of rooms, keys and access. The stats that the hero can have form a grid of *cells*.
"""

from collections.abc import Iterator
from itertools import combinations
from math import gcd, prod

import numpy as np

from mota_core.encoding.blueprint import Blueprint
from mota_core.encoding.bound_weights import find_guards, nearest_guards
from mota_core.encoding.packing import as_integer, bit_set, members
from mota_core.engine.layout import BITS, Ints
from mota_core.game.pieces import NOTHING, Kind, total

_MOST_SHARED_ROOMS = 4  # of one move; every subset of them is a way


class PricedMoves:
    """Only `applies` and `cells` are meaningful where the bound does not apply.

    Attributes:
        nodes: Those that can still be played, each before its guards.
        guard: For each of them, the last node that must be cleared before it, if any.
        units: For ATK, DEF and MDEF, the step from one cell to the next.
        shape: The number of cells along each of them.
    """

    def __init__(self, blueprint: Blueprint, state: Ints) -> None:
        self._blueprint, self._start = blueprint, as_integer(state[BITS:])
        self._guards = find_guards(blueprint, self._start)
        self.guard = nearest_guards(blueprint, self._guards)
        self.nodes = [bit for bit in self._guards if bit < blueprint.won and blueprint.opens[bit] & ~self._start]
        self.nodes.sort(key=lambda node: -self._guards[node].bit_count())
        self._rooms = bit_set(room for room in blueprint.room_bits if room in self._guards) & ~self._start
        # Clearing the guards of these does not bring them into reach, so they buy access from what does.
        self._remote = bit_set(node for node in self.nodes if not self._opened_by_guards(node) >> node & 1)
        stats = [blueprint.gains[bit][1:4] for bit in (*self.nodes, *members(self._rooms))]
        self.units = [gcd(*(gain[stat] for gain in stats)) or 1 for stat in range(3)]
        self.shape = [sum(gain[stat] for gain in stats) // self.units[stat] + 1 for stat in range(3)]
        self.cells = prod(self.shape)

    @property
    def applies(self) -> bool:
        """Whether each move is made at most once, only adds to what the hero has, and one of them wins."""
        blueprint = self._blueprint
        if blueprint.clear_all or any(node.scale or node.kind == Kind.SHOP for node in blueprint.nodes):
            return False
        shared = (self._shared(node, opened) for node in self.nodes for opened in self._openings(node))
        one_goal = sum(blueprint.nodes[node].wins for node in self.nodes) == 1
        return one_goal and all(rooms.bit_count() <= _MOST_SHARED_ROOMS for rooms in shared)

    def ways(self) -> tuple[Ints, Ints, Ints]:
        """For each way: its node, what it adds to HP, ATK, DEF and MDEF, and how often it earns each price.

        There is a price for each bit, and then one for each colour of key.
        """
        blueprint, found = self._blueprint, [(node, *way) for node in self.nodes for way in self._ways_of(node)]
        gains, earnings = (
            np.zeros((len(found), 4), np.int64),
            np.zeros((len(found), len(blueprint.gains) + 4), np.int64),
        )
        for way, (node, shared, others) in enumerate(found):
            rooms = shared | others & self._rooms
            gain = total([blueprint.gains[node], *(blueprint.gains[room] for room in members(rooms))])
            price = NOTHING if blueprint.nodes[node].monster else blueprint.nodes[node].price
            gains[way], earnings[way, -4:] = gain[:4], gain.plus(price, -1).key_counts
            earnings[way, list(members(others & self._remote))] = 1
            earnings[way, list(members(shared | self._remote & 1 << node))] = -1
        return np.array([node for node, _, _ in found], np.int64), gains, earnings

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
        openers = (other for other in self.nodes if other != node and opens[other] >> node & 1)
        return {fresh & ~opens[other] for other in openers if not self._guards[other] >> node & 1}

    def _shared(self, node: int, opened: int) -> int:
        """The rooms among `opened` that another node may open first."""
        return bit_set(room for room in members(opened & self._rooms) if self.guard.get(room) != node)

    def _ways_of(self, node: int) -> Iterator[tuple[int, int]]:
        """The shared rooms that each way opens, and the other bits that it may set."""
        for opened in sorted(self._openings(node)):
            shared = self._shared(node, opened)
            for count in range(shared.bit_count() + 1):
                for rooms in combinations(members(shared), count):
                    yield bit_set(rooms), opened & ~shared
