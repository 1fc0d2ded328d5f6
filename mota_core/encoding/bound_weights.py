"""The weights of the upper bound that the search uses to drop states.

The bound is the value of an easier game. In it the hero cannot die, every fight costs what it would at the best
possible stats, and a thing is guarded only by the nodes that lie on every way to it. Those guards form a tree. The best
choice of its subtrees can be written as a sum, with one weight for each bit that a state has not yet set.
"""

from collections import deque

from mota_core.encoding.blueprint import Blueprint
from mota_core.encoding.fight_costs import HOPELESS
from mota_core.encoding.packing import bit_set, members, pack
from mota_core.engine.layout import KEYS
from mota_core.game.floor import Node
from mota_core.game.limits import MOST
from mota_core.game.pieces import NOTHING, Kind, Resources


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
