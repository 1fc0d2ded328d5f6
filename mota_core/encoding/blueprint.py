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
    """Which of a floor's nodes a search graph keeps, and what each bit of its states means.

    The bits are, in order: one for each kept node, set once the hero can walk up to it; one for the win; one for each
    room; one for each node whose clearing has to be remembered; and two for an excursion. Harmless items are not kept
    as nodes. They are folded into their room, and received when it is reached.
    """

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
        self.away, self.waiting = len(self.gains), set(floor.excursion.behind if floor.excursion else ())
        if excursion := floor.excursion:
            for bit, index, _ in self.numbered():
                self.opens[bit] |= ((index in excursion.starts) | (index in excursion.ends) << 1) << self.away
            self.gains += [NOTHING, NOTHING]
        if self.clear_all and not any(node.monster for node in self.nodes):
            self.start = 1 << self.won
        self.words = (len(self.gains) + 63) // 64

    def numbered(self) -> Iterator[tuple[int, int, Node]]:
        """Each kept node's bit, its index in the floor, and the node."""
        return zip(range(self.won), self.kept, self.nodes, strict=True)

    @property
    def hero(self) -> Resources:
        """The starting hero, with the items of the room in which the game starts."""
        return total([self.floor.hero, *(self.gains[bit] for bit in self.room_bits if self.start >> bit & 1)])

    def _joins_a_room(self, index: int, node: Node) -> bool:
        if not self.pruning.rooms or node.kind != Kind.COLLECT:
            return False
        if self.floor.excursion and self.pruning.is_sound:
            return False  # an item that was left lying is out of reach for a while, which a room cannot say
        if self._nodes_at[node.at] > 1:
            return False  # the other node keeps the tile from being ground, so there is no room for the item to join
        # Being barred by stairs is harmless. They also bar every way to the item, so its room cannot be reached later.
        barred = any(self.floor.nodes[other].kind != Kind.STAIRS for other in node.barred_by)
        scripted = node.scale or node.needs or barred or node.wins or index in self.hazards.triggers
        if scripted or any(node.price) or not node.leaves or not node.blocks:
            return False
        return self.pruning.habit or not (self.hazards.made_dearer_by(node) or self.hazards.may_hurt(node))

    def _must_be_remembered(self, index: int, node: Node) -> bool:
        """Whether the node needs a bit that says it is cleared.

        Most obstacles matter only for what they uncover, and the bits of what they uncover already say that.
        """
        if node.kind == Kind.SHOP:
            return False
        if not (self.pruning.merge_doors if any(node.price) else self.pruning.merge_monsters):
            return True
        if node.monster:
            pays = self.counts_coins and any(form.gold or form.exp for form in node.monsters)
            if pays or self.clear_all or index in self.hazards.dearer_with or self.hazards.hp_can_hurt:
                return True
        return bool(any(node.gain) or node.scale or index in self.hazards.triggers)
