"""The weighted bound, by which every search drops states: the present HP plus a weight for each bit that is not set.

The bound is the value of an easier game. In it the hero cannot die, every fight costs what it would at the best
possible stats, and a thing is guarded only by the nodes that lie on every way to it. Those guards form a tree. The best
choice of its subtrees can be written as a sum, with one weight for each bit that a state has not yet set.

`bounds/weighted.py` computes the weights.
"""

from collections import deque

import numpy as np

from mota_core.encoding.blueprint import Blueprint
from mota_core.encoding.fight_costs import HOPELESS
from mota_core.encoding.packing import bit_set, members, pack
from mota_core.engine.layout import BITS, HP, HP_WEIGHT, KEY_GUARD, KEY_WEIGHT, KEYS, PURCHASE_SHIFT, Graph
from mota_core.engine.moves import has_won
from mota_core.game.floor import Node
from mota_core.game.limits import MOST
from mota_core.game.pieces import NOTHING, Kind, Resources
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import trailing_zeros, without_lowest
from mota_core.jit.compiler import inline, kernel

_BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8)) & 1


def find_guards(blueprint: Blueprint, start: int) -> dict[int, int]:
    """For each bit that can be set once those of `start` are, the nodes that must be cleared first: its dominators."""
    guards = dict.fromkeys(members(start), 0)
    waiting = deque(bit for bit in guards if bit < blueprint.won)
    while waiting:
        node = waiting.popleft()
        through = guards[node] | 1 << node
        for bit in members(blueprint.opens[node] & ~start):
            narrowed = guards.get(bit, through) & through
            if guards.get(bit) != narrowed:
                guards[bit] = narrowed
                if bit < blueprint.won:
                    waiting.append(bit)
    return guards


def nearest_guards(blueprint: Blueprint, guards: dict[int, int]) -> dict[int, int]:
    """For each bit that has guards, the last of them."""
    node_with = {others | 1 << node: node for node, others in guards.items() if node < blueprint.won}
    return {bit: node_with[others] for bit, others in guards.items() if others}


class BoundWeights:
    """`hp` and `keys` hold a weight for each bit, and then the total. `least` holds each node's lowest cost."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint, self._guards = blueprint, find_guards(blueprint, blueprint.start)
        self._deepest_first = sorted(self._guards, key=lambda bit: -self._guards[bit].bit_count())
        self._parent = nearest_guards(blueprint, self._guards)
        # A bit that is set exactly when the node is cleared.
        self._marker = {node: bit for bit, node in self._parent.items() if blueprint.opens[node] >> bit & 1}
        self._gains = [
            NOTHING if bit < blueprint.won and blueprint.nodes[bit].kind == Kind.SHOP else gain
            for bit, gain in enumerate(blueprint.gains)
        ]
        goals = (
            [bit for bit, node in enumerate(blueprint.nodes) if node.monster]
            if blueprint.clear_all
            else [blueprint.won]
        )
        self._unavoidable = bit_set(goals)
        for goal in goals:
            self._unavoidable |= self._guards.get(goal, 0)

        self.least = self._least_costs()
        self.purchase_hp = max((node.gain.hp for node in blueprint.nodes if node.kind == Kind.SHOP), default=0)
        self.hp, self.keys = self._hp_weights(), self._key_weights()
        self.hp[-1] += self.purchase_hp * blueprint.hazards.most_purchases
        if blueprint.hazards.scaled:
            self.hp, self.purchase_hp = [0] * len(blueprint.gains) + [blueprint.hazards.best.hp], 0
        if any(goal not in self._guards for goal in goals):
            self.hp = [0] * len(blueprint.gains) + [-HOPELESS]

    def _least_costs(self) -> dict[int, int]:
        """A monster's lowest cost is at the best stats that can be had without the gains which it guards."""
        behind: dict[int, Resources] = {}
        for bit in self._deepest_first:
            if bit in self._parent and (bit in behind or any(self._gains[bit][1:4])):
                found = behind.get(bit, NOTHING).plus(self._gains[bit])
                behind[self._parent[bit]] = behind.get(self._parent[bit], NOTHING).plus(found)
        least, known = {}, {}
        for bit, node in enumerate(self._blueprint.nodes):
            case = (node.monsters, behind.get(bit, NOTHING)[1:4])
            if case not in known:
                known[case] = self._least_cost(node, behind.get(bit, NOTHING))
            least[bit] = known[case]
        return least

    def _least_cost(self, node: Node, behind: Resources) -> int:
        best = self._blueprint.hazards.best.plus(behind, -1)
        return min((self._blueprint.hazards.fights.cheapest(form, best) for form in node.monsters), default=0)

    def _hp_weights(self) -> list[int]:
        weights = [0] * len(self._gains)
        below = [0] * len(self._gains)
        for bit in self._deepest_first:
            worth = self._gains[bit].hp
            if bit < self._blueprint.won:
                worth += below[bit] - self.least[bit]
                if not self._unavoidable >> bit & 1:
                    worth = max(0, worth)
                if bit in self._marker:
                    weights[self._marker[bit]] += worth - below[bit]
            else:
                weights[bit] += worth
            if bit in self._parent:
                below[self._parent[bit]] += worth
        return [*weights, sum(weights)]

    def _key_weights(self) -> list[int]:
        """The weights whose sum is the keys still to be found, less those that unavoidable doors take."""
        blueprint, weights = self._blueprint, [0] * len(self._gains)
        doors = [
            bit
            for bit in members(self._unavoidable)
            if bit in self._marker and any(blueprint.nodes[bit].price.key_counts)
        ]
        sells_keys = any(node.kind == Kind.SHOP and any(node.gain.key_counts) for node in blueprint.nodes)
        if sells_keys or sum(sum(blueprint.nodes[bit].price.key_counts) for bit in doors) > MOST.yellow:
            return [*weights, 0]
        for bit in self._guards:
            if any(self._gains[bit].key_counts):
                weights[self._marker.get(bit, bit) if bit < blueprint.won else bit] += pack(self._gains[bit])[KEYS]
        for bit in doors:
            weights[self._marker[bit]] -= pack(blueprint.nodes[bit].price)[KEYS]
        return [*weights, sum(weights)]


@inline
def weights_used(graph: Graph, before: Ints, after: Ints) -> tuple[int, int]:
    """The summed weights of the bits that `after` has set and `before` has not."""
    hp = keys = 0
    for word in range(graph.words):
        fresh = after[word] & ~before[word]
        while fresh:
            weights = graph.bound_weights[64 * word + trailing_zeros(fresh)]
            hp += weights[HP_WEIGHT]
            keys += weights[KEY_WEIGHT]
            fresh = without_lowest(fresh)
    return hp, keys


@inline
def remaining_weights(graph: Graph, state: Ints) -> tuple[int, int]:
    """The most HP and the most keys that the rest of the game can add to a state. Either may be negative."""
    hp, keys = graph.bound_weights[-1, HP_WEIGHT], graph.bound_weights[-1, KEY_WEIGHT]
    for word in range(graph.words):
        reached = state[BITS + word]
        while reached:
            weights = graph.bound_weights[64 * word + trailing_zeros(reached)]
            hp -= weights[HP_WEIGHT]
            keys -= weights[KEY_WEIGHT]
            reached = without_lowest(reached)
    return hp, keys


def weights_by_byte(graph: Graph) -> Ints:
    """For a graph of one word, what each value of each byte adds to `remaining_weights`: [byte, value, column]."""
    weights = np.zeros((64, 2), np.int64)
    used = min(64, len(graph.bound_weights) - 1)
    weights[:used] = -graph.bound_weights[:used]
    table: Ints = _BITS_OF_BYTES @ weights.reshape(8, 8, 2)
    table[0] += graph.bound_weights[-1]
    return table


@inline
def remaining_by_byte(table: Ints, bits: int) -> tuple[int, int]:
    """The same as `remaining_weights`, in eight look-ups and without a branch."""
    hp = keys = 0
    for byte in range(8):
        weights = table[byte, (bits >> 8 * byte) & 255]
        hp += weights[HP_WEIGHT]
        keys += weights[KEY_WEIGHT]
    return hp, keys


@inline
def bound_given(graph: Graph, state: Ints, hp: int, keys: int) -> int:
    """The state's upper bound, given its `remaining_weights`. It is 0 if the state cannot win."""
    if has_won(graph, state):
        return int(state[HP])
    if (state[KEYS] + keys + KEY_GUARD) & KEY_GUARD != KEY_GUARD:
        return 0  # fewer keys than unavoidable doors
    return int(max(0, state[HP] + hp - graph.purchase_hp * (state[KEYS] >> PURCHASE_SHIFT)))


@kernel
def upper_bounds(graph: Graph, states: Ints, bounds: Ints) -> None:
    for index in range(len(states)):
        hp, keys = remaining_weights(graph, states[index])
        bounds[index] = bound_given(graph, states[index], hp, keys)
