"""Estimates, for the heuristic, the worth of what lies behind a monster or a door on the same level."""

from typing import NamedTuple

from msgspec.structs import replace

from mota_core.encoding.packing import members
from mota_core.encoding.rooms import find_reach
from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import Kind, Resources

_DISCOUNTS = 1, 0.7, 0.5, 0.35  # for a thing behind one, two, three or four obstacles
_KEY_VALUES, _STAIRS_VALUE = (60, 90, 120, 120), 120
_DOOR_VALUES, _DOOR_VALUES_WITH_SEVERAL_KEYS = (80, 130, 180, 180), (60, 97, 135, 135)
_MOST_RECORDED = 12


class Hero(NamedTuple):
    """The hero as the lookahead sees it. Its HP and stats stay as they are, whatever it passes on the way."""

    has: Resources
    costs: list[int | None]  # of each node, as `State.costs` gives them
    seen: frozenset[int]  # indices into `Sight.things`
    cleared: frozenset[int]

    def survives(self, node: int) -> bool:
        cost = self.costs[node]
        return cost is not None and cost < self.has.hp


class View(NamedTuple):
    """What lies behind one obstacle."""

    worth: int
    is_dead_end: bool  # a locked door with nothing of use behind it


def key_colour(node: Node) -> int | None:
    """The index in `KEY_COLOURS` of the key that a door takes, or None if it takes no key."""
    return next((colour for colour, count in enumerate(node.price.key_counts) if count), None)


def _stat_value(gain: Resources) -> int:
    return gain.hp + 70 * gain.atk + 90 * gain.defense


class Sight:
    """What comes into view on a floor as it is cleared. Items do not block the view.

    `things` are the floor's nodes and then its up-stairs. `start` holds the indices of those that are in view at
    first, and `opens[index]` of those that come into view when that thing is cleared.
    """

    def __init__(self, floor: Floor) -> None:
        ups = [Node(Kind.STAIRS, a, "Stairs", blocks=False, leads_to=b) for a, b in floor.links if b.level > a.level]
        self.things = things = [*floor.nodes, *ups]
        walkable = [replace(node, blocks=False) if node.kind == Kind.COLLECT else node for node in things]
        start, opens, _ = find_reach(replace(floor, links=()), walkable, (), len(things))
        self.start, self.opens = frozenset(members(start)), [frozenset(members(opened)) for opened in opens]
        self._keys = [key_colour(node) if node.kind == Kind.DOOR else None for node in things]
        self._values = [self._value(index) for index in range(len(things))]

    def _value(self, index: int) -> int:
        node = self.things[index]
        if node.kind == Kind.SHOP:
            offers = [other for other, its in enumerate(self.things) if its.at == node.at]
            return sum(_stat_value(self.things[offer].gain) for offer in offers) if index == offers[0] else 0
        if node.kind in (Kind.COLLECT, Kind.TALK):
            keys = sum(value * count for value, count in zip(_KEY_VALUES, node.gain.key_counts, strict=True))
            return _stat_value(node.gain) + 45 * node.gain.mdef + node.gain.gold // 5 + keys
        return _STAIRS_VALUE if node.kind == Kind.STAIRS else 0

    def _can_pass(self, hero: Hero, keys: list[int], index: int) -> bool:
        colour, node = self._keys[index], self.things[index]
        if node.monster:
            return hero.survives(index)
        return node.kind == Kind.DOOR and (colour is None or keys[colour] > 0)

    def _explore(
        self,
        hero: Hero,
        chain: list[int],
        seen_on_the_way: frozenset[int],
        keys: list[int],
        found: dict[int, tuple[int, list[int]]],
    ) -> None:
        """Look behind a chain of obstacles. `found` keeps each thing's highest value, and the chain that gives it."""
        if (colour := self._keys[chain[-1]]) is not None:
            keys = [count - (other == colour) for other, count in enumerate(keys)]
        exposed = sorted(self.opens[chain[-1]] - hero.seen - hero.cleared - seen_on_the_way)
        for index in exposed:
            value, colour = self._values[index], self._keys[index]
            if colour is not None and keys[colour]:
                value = (_DOOR_VALUES_WITH_SEVERAL_KEYS if keys[colour] > 1 else _DOOR_VALUES)[colour]
            value = round(value * _DISCOUNTS[len(chain) - 1])
            if value > found.get(index, (0,))[0]:
                found[index] = value, chain
        for index in exposed if len(chain) < len(_DISCOUNTS) else ():
            if self._can_pass(hero, keys, index):
                self._explore(hero, [*chain, index], seen_on_the_way | self.opens[chain[-1]], keys, found)

    def behind(self, hero: Hero, target: int) -> View:
        """The worth of the best things behind `target`, each kind counted once, less the fights on the way."""
        found: dict[int, tuple[int, list[int]]] = {}
        self._explore(hero, [target], frozenset(), list(hero.has.key_counts), found)
        highest = sorted(found, key=lambda index: (-found[index][0], self.things[index].name, index))[:_MOST_RECORDED]
        kinds = {(self.things[index].name, self.things[index].gain): found[index] for index in reversed(highest)}
        fights = {index for _, chain in kinds.values() for index in chain[1:] if self.things[index].monster}
        worth = sum(value for value, _ in kinds.values()) - sum(hero.costs[index] or 0 for index in fights)
        exposed = self.opens[target] - hero.seen - hero.cleared
        leads_on = found or any(self.things[i].monster and hero.survives(i) for i in exposed)
        return View(max(0, worth), self._keys[target] is not None and not leads_on)
