"""Decides which nodes and bits a search graph has."""

from collections import Counter
from collections.abc import Iterator

from mota_core.encoding.hazards import Hazards
from mota_core.encoding.pruning import Pruning
from mota_core.encoding.rooms import find_reach
from mota_core.game.floor import Floor, Goal, Node
from mota_core.game.pieces import NOTHING, Kind, Resources, total


def costs_coins(node: Node) -> bool:
    return bool(node.price.gold or node.price.exp or node.price_rise)


class Blueprint:
    """Bits are numbered: the kept nodes, the win, the rooms, and then "cleared" for each node that needs it."""

    def __init__(self, floor: Floor, hazards: Hazards, pruning: Pruning) -> None:
        self.floor, self.hazards, self.pruning = floor, hazards, pruning
        self.clear_all = floor.goal == Goal.CLEAR
        # The full graph counts gold even where nothing is for sale, because logs show it.
        self.counts_coins = not pruning.rooms or any(map(costs_coins, floor.nodes))
        self._nodes_at = Counter(node.at for node in floor.nodes)

        folds = [self._joins_a_room(index, node) for index, node in enumerate(floor.nodes)]
        self.kept = [index for index, folded in enumerate(folds) if not folded]
        self.folded = [index for index, folded in enumerate(folds) if folded]
        self.nodes = [floor.nodes[index] for index in self.kept]
        self.won = len(self.nodes)
        items = [floor.nodes[index] for index in self.folded]
        self.start, self.opens, rooms = find_reach(floor, self.nodes, items, self.won + 1)
        self.room_bit = {self.folded[item]: bit for bit, room in enumerate(rooms, self.won + 1) for item in room}
        self.gains = [node.gain for node in self.nodes] + [NOTHING]
        self.gains += [total(items[item].gain for item in room) for room in rooms]
        self.room_bits = range(self.won + 1, len(self.gains))

        self.cleared_bit: dict[int, int] = {}
        for bit, index, node in self.numbered():
            if node.wins or node.kind == Kind.SHOP:
                self.opens[bit] = node.wins << self.won
            if self._must_be_remembered(index, node):
                self.cleared_bit[index] = len(self.gains)
                self.opens[bit] |= 1 << len(self.gains)
                self.gains.append(NOTHING)
        if self.clear_all and not any(node.monster for node in self.nodes):
            self.start = 1 << self.won
        self.words = (len(self.gains) + 63) // 64

    def numbered(self) -> Iterator[tuple[int, int, Node]]:
        """Each kept node's bit, its index in the floor, and the node."""
        return zip(range(self.won), self.kept, self.nodes, strict=True)

    @property
    def hero(self) -> Resources:
        """With the items of the first room."""
        return total([self.floor.hero, *(self.gains[bit] for bit in self.room_bits if self.start >> bit & 1)])

    def _joins_a_room(self, index: int, node: Node) -> bool:
        if not self.pruning.rooms or node.kind != Kind.COLLECT:
            return False
        if self._nodes_at[node.at] > 1:
            return False  # the other node keeps the tile from being ground, so there is no room for the item to join
        # Stairs with no way back also bar all that could uncover the item, so it is never reached too late.
        barred = any(self.floor.nodes[other].kind != Kind.STAIRS for other in node.barred_by)
        scripted = node.scale or node.needs or barred or node.wins or index in self.hazards.triggers
        if scripted or any(node.price) or not node.leaves or not node.blocks:
            return False
        return self.pruning.habit or not self.hazards.made_dearer_by(node)

    def _must_be_remembered(self, index: int, node: Node) -> bool:
        """Most obstacles matter only by what they uncover, which the other bits already say."""
        if node.kind == Kind.SHOP:
            return False
        if not (self.pruning.merge_doors if any(node.price) else self.pruning.merge_monsters):
            return True
        if node.monster:
            pays = self.counts_coins and any(form.gold or form.exp for form in node.monsters)
            if pays or self.clear_all or index in self.hazards.hostile:
                return True
        return bool(any(node.gain) or node.scale or index in self.hazards.triggers)
