"""Dominators: the nodes that guard a thing, because every way to it clears them."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from functools import cached_property

from mota_core.encoding.blueprint import Blueprint
from mota_core.encoding.packing import members
from mota_core.game.floor import Node
from mota_core.game.pieces import NOTHING, Kind, Resources


def find_guards(opens: Sequence[int], start: int, needs: Mapping[int, Sequence[int]] | None = None) -> dict[int, int]:
    """For each bit that can be set once those of `start` are, the nodes that must be cleared first, as a bit set.

    `opens` has the bits that each node's move sets. A node needs one of those that open it, and all of its `needs`.
    """
    needs, waiting_for = needs or {}, defaultdict[int, list[int]](list)
    for node, others in needs.items():
        for other in others:
            waiting_for[other].append(node)
    on_the_way, guards = dict.fromkeys(members(start), 0), dict[int, int]()
    queue = deque(on_the_way)
    while queue:
        bit = queue.popleft()
        found = on_the_way.get(bit)
        for other in needs.get(bit, ()):
            found = None if found is None or other not in guards else found | guards[other] | 1 << other
        if found is None or guards.get(bit) == found:
            continue
        guards[bit], through = found, found | 1 << bit
        queue += waiting_for.get(bit, ())
        for other in members(opens[bit] & ~start) if bit < len(opens) else ():
            if (narrowed := on_the_way.get(other, through) & through) != on_the_way.get(other):
                on_the_way[other] = narrowed
                queue.append(other)
    return guards


class GuardTree:
    """The guards of a graph's bits once those of `start` are set, whatever the prerequisites of its nodes.

    Attributes:
        of: For each bit that can be set, all its guards.
        nearest: For each bit that has guards, the last of them.
        gains: What each bit gives, leaving out what shops sell.
    """

    def __init__(self, blueprint: Blueprint, start: int) -> None:
        self._blueprint, self.of = blueprint, find_guards(blueprint.opens, start)
        self.deepest_first = sorted(self.of, key=self.depth, reverse=True)
        node_with = {others | 1 << node: node for node, others in self.of.items() if node < blueprint.won}
        self.nearest = {bit: node_with[others] for bit, others in self.of.items() if others}
        self.gains = [
            NOTHING if bit < blueprint.won and blueprint.nodes[bit].kind == Kind.SHOP else gain
            for bit, gain in enumerate(blueprint.gains)
        ]

    def depth(self, bit: int) -> int:
        return self.of[bit].bit_count()

    @cached_property
    def least_costs(self) -> list[int]:
        """A monster's lowest cost is at the best stats that can be had without the gains which it guards."""
        behind: dict[int, Resources] = {}
        for bit in self.deepest_first:
            if bit in self.nearest and (bit in behind or any(self.gains[bit][1:4])):
                found = behind.get(bit, NOTHING).plus(self.gains[bit])
                behind[self.nearest[bit]] = behind.get(self.nearest[bit], NOTHING).plus(found)
        least, known = [], {}
        for bit, node in enumerate(self._blueprint.nodes):
            case = (node.monsters, behind.get(bit, NOTHING)[1:4])
            if case not in known:
                known[case] = self._least_cost(node, behind.get(bit, NOTHING))
            least.append(known[case])
        return least

    def _least_cost(self, node: Node, behind: Resources) -> int:
        hazards = self._blueprint.hazards
        return min((hazards.fights.cheapest(form, hazards.best.plus(behind, -1)) for form in node.monsters), default=0)
