"""The thesis's node graph, in which neighbouring items, and some neighbouring obstacles, are one node."""

from collections.abc import Callable
from itertools import combinations

from mota_core.encoding.board import Board
from mota_core.encoding.packing import members
from mota_core.encoding.pruning import NO_PRUNING
from mota_core.game.pieces import Kind

START = -1


class NodeGraph:
    """Each node of this graph is a group of the floor's nodes, or START, and is named after its first member."""

    def __init__(self, board: Board) -> None:
        blueprint, self._nodes = board.encoding(NO_PRUNING).blueprint, board.floor.nodes
        row_major = sorted(range(blueprint.won), key=lambda n: (self._nodes[n].at.level, *self._nodes[n].at[:0:-1]))
        reach = {START: blueprint.start, **{node: blueprint.opens[node] for node in row_major}}
        self.members = {node: [node] for node in reach}
        self.neighbours: dict[int, set[int]] = {node: set() for node in reach}
        for node, bits in reach.items():
            for other in members(bits & ((1 << blueprint.won) - 1)):
                if other != node:
                    self.neighbours[node].add(other)
                    self.neighbours[other].add(node)

    def edges(self) -> list[tuple[int, int]]:
        return [(node, other) for node, near in self.neighbours.items() for other in sorted(near) if node < other]

    def merged(self, chains: bool = True) -> "NodeGraph":
        self._merge(lambda one, other: self._is_item(one) and self._is_item(other))
        if chains:
            self._merge(self._form_a_chain)
        return self

    def obstacles(self) -> list[list[int]]:
        return [group for node, group in self.members.items() if node != START and not self._is_item(node)]

    def _is_item(self, node: int) -> bool:
        return node != START and self._nodes[node].kind == Kind.COLLECT

    def _form_a_chain(self, one: int, other: int) -> bool:
        if any(node == START or self._is_item(node) or self._nodes[node].wins for node in (one, other)):
            return False
        sides = self.neighbours[one] - {other}, self.neighbours[other] - {one}
        joined = all(b in self.neighbours[a] for side in sides for a, b in combinations(side, 2))
        return joined and not sides[0] & sides[1]

    def _merge(self, may_merge: Callable[[int, int], bool]) -> None:
        """Try pairs in row-major order, and start over after each merge."""
        rank = {node: place for place, node in enumerate(self.members)}
        while True:
            pairs = ((a, b) for a, near in self.neighbours.items() for b in sorted(near, key=rank.__getitem__))
            pair = next((pair for pair in pairs if may_merge(*pair)), None)
            if pair is None:
                return
            kept, gone = pair
            self.members[kept] += self.members.pop(gone)
            for node in self.neighbours.pop(gone):
                self.neighbours[node].remove(gone)
                if node != kept:
                    self.neighbours[node].add(kept)
                    self.neighbours[kept].add(node)
