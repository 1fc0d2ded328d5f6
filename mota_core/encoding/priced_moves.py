"""The moves that are left in a state, as the priced bound sees them. docs/solver.md has the argument.

A node can be played in several *ways*, which differ in the rooms that it is the first to open. Each purchase that may
still be made is a node too, numbered after the graph's own, and has a way for each offer. The stats that the hero can
have form a grid of *cells*.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from math import gcd, prod
from operator import and_
from typing import NamedTuple

from mota_core.encoding.blueprint import Blueprint
from mota_core.encoding.bound_weights import find_guards, nearest_guards
from mota_core.encoding.packing import as_integer, bit_set, members
from mota_core.engine.layout import BITS, KEYS, PURCHASE_SHIFT
from mota_core.game.pieces import NOTHING, Kind, Resources, total
from mota_core.jit.arrays import Ints

_MOST_SHARED_ROOMS = 4  # of one move; every subset of them is a way
_MOST_PURCHASES = 200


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
        self._guards = find_guards(blueprint, self._start)
        self._nearest = nearest_guards(blueprint, self._guards)
        in_play = sorted((bit for bit in self._guards if bit < blueprint.won), key=self._depth, reverse=True)
        self._obstacles = [node for node in in_play if blueprint.opens[node] & ~self._start]
        self._rooms = bit_set(room for room in blueprint.room_bits if room in self._guards) & ~self._start
        # Clearing the guards of these does not bring them into reach, so they need access from what does.
        self._remote = bit_set(node for node in self._obstacles if not self._opened_by_guards(node) >> node & 1)

        shops = [node for node in in_play if blueprint.nodes[node].kind == Kind.SHOP]
        self._offers = list({(n.gain, n.price, n.price_rise): n for n in (blueprint.nodes[s] for s in shops)}.values())
        self.purchases_made = int(state[KEYS] >> PURCHASE_SHIFT)
        left = blueprint.hazards.most_purchases - self.purchases_made if shops else 0
        self.purchases = range(blueprint.won, blueprint.won + left)
        self.nodes = [*self.purchases[::-1], *self._obstacles]
        before_any_shop = reduce(and_, (self._guards[shop] for shop in shops)) if shops else 0
        self._last_before_shops = max(members(before_any_shop), key=self._depth, default=-1)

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

    def _depth(self, bit: int) -> int:
        return self._guards[bit].bit_count()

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
