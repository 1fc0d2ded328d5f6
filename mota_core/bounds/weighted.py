"""The weighted bound, by which every search drops states: the present HP plus a weight for each bit that is not set.

The bound is the value of an easier game. In it the hero cannot die, every fight costs what it would at the best
possible stats, and a thing is guarded only by the nodes that lie on every way to it. Those guards form a tree. The best
choice of its subtrees can be written as a sum, with one weight for each bit that a state has not yet set.
"""

from weakref import WeakKeyDictionary

import numpy as np

from mota_core.encoding.encode import Encoding
from mota_core.encoding.fight_costs import HOPELESS
from mota_core.encoding.packing import bit_set, members, pack
from mota_core.engine.layout import HP_WEIGHT, KEY_WEIGHT, KEYS, Graph
from mota_core.game.limits import MOST
from mota_core.game.pieces import Kind

_graphs = WeakKeyDictionary[Encoding, Graph]()


def weighted_graph(encoding: Encoding) -> Graph:
    """The graph with the weights of this bound, unless its pruning switches bounds off."""
    if encoding not in _graphs:
        _graphs[encoding] = _Weights(encoding).graph() if encoding.blueprint.pruning.bounds else encoding.graph
    return _graphs[encoding]


class _Weights:
    """Each list of weights has one for each bit, and then their total."""

    def __init__(self, encoding: Encoding) -> None:
        self._graph, self._tree = encoding.graph, encoding.guards
        self._blueprint = blueprint = encoding.blueprint
        # A bit that is set exactly when the node is cleared.
        self._marker = {node: bit for bit, node in self._tree.nearest.items() if blueprint.opens[node] >> bit & 1}
        monsters = [bit for bit, node in enumerate(blueprint.nodes) if node.monster]
        self._goals = monsters if blueprint.clear_all else [blueprint.won]
        self._unavoidable = bit_set(self._goals)
        for goal in self._goals:
            self._unavoidable |= self._tree.of.get(goal, 0)

    def graph(self) -> Graph:
        blueprint, hp = self._blueprint, self._hp_weights()
        purchase_hp = max((node.gain.hp for node in blueprint.nodes if node.kind == Kind.SHOP), default=0)
        hp[-1] += purchase_hp * blueprint.hazards.most_purchases
        if blueprint.hazards.scaled:
            hp, purchase_hp = [0] * len(blueprint.gains) + [blueprint.hazards.best.hp], 0
        if any(goal not in self._tree.of for goal in self._goals):
            hp = [0] * len(blueprint.gains) + [-HOPELESS]
        weights = np.empty_like(self._graph.bound_weights)
        weights[:, HP_WEIGHT], weights[:, KEY_WEIGHT] = hp, self._key_weights()
        return self._graph._replace(bound_weights=weights, purchase_hp=purchase_hp)

    def _hp_weights(self) -> list[int]:
        weights = [0] * len(self._tree.gains)
        below = [0] * len(self._tree.gains)
        for bit in self._tree.deepest_first:
            worth = self._tree.gains[bit].hp
            if bit < self._blueprint.won:
                worth += below[bit] - self._tree.least_costs[bit]
                if not self._unavoidable >> bit & 1:
                    worth = max(0, worth)
                if bit in self._marker:
                    weights[self._marker[bit]] += worth - below[bit]
            else:
                weights[bit] += worth
            if bit in self._tree.nearest:
                below[self._tree.nearest[bit]] += worth
        return [*weights, sum(weights)]

    def _key_weights(self) -> list[int]:
        """The weights whose sum is the keys still to be found, less those that unavoidable doors take."""
        blueprint, weights = self._blueprint, [0] * len(self._tree.gains)
        doors = [
            bit
            for bit in members(self._unavoidable)
            if bit in self._marker and any(blueprint.nodes[bit].price.key_counts)
        ]
        sells_keys = any(node.kind == Kind.SHOP and any(node.gain.key_counts) for node in blueprint.nodes)
        if sells_keys or sum(sum(blueprint.nodes[bit].price.key_counts) for bit in doors) > min(MOST.key_counts):
            return [*weights, 0]
        for bit in self._tree.of:
            if any(self._tree.gains[bit].key_counts):
                weights[self._marker.get(bit, bit) if bit < blueprint.won else bit] += pack(self._tree.gains[bit])[KEYS]
        for bit in doors:
            weights[self._marker[bit]] -= pack(blueprint.nodes[bit].price)[KEYS]
        return [*weights, sum(weights)]
