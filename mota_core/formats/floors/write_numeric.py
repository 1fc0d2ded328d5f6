"""Writes a floor in the numeric format, or says what that format cannot hold."""

from collections.abc import Iterable
from itertools import count

from mota_core.formats.floors.builder import SHOP_CHOICES, amounts
from mota_core.formats.floors.numeric import (
    BOSS,
    FIRST_DOOR,
    FIRST_KEY,
    FIRST_MONSTER,
    ICE_GATE,
    ITEMS,
    MONSTER_NAMES,
    SHOP,
    TERRAIN,
)
from mota_core.formats.floors.write_drawn import check_unscripted
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor, Goal, Node
from mota_core.game.pieces import Kind, Monster, Resources, make_monster

_TERRAIN_TILES = {symbol: tile for tile, symbol in reversed(TERRAIN.items())}


def _cannot_hold(what: str) -> InputError:
    return InputError(f"the numeric format cannot hold {what}; the drawn format (.toml) can", "unsupported")


class _Tables:
    """Gives out tile numbers: the one that bears a node's name, if it is free."""

    def __init__(self, floor: Floor) -> None:
        self._names = {node.name for node in floor.nodes}
        self.items: dict[int, Resources] = {}
        self.monsters: dict[int, Monster] = {}

    def tile(self, node: Node) -> int:
        if node.monster:
            return self._monster(node, node.monster)
        if node.kind == Kind.DOOR:
            return FIRST_DOOR + node.price.key_counts.index(1) if any(node.price) else ICE_GATE
        if node.kind == Kind.SHOP:
            return SHOP
        if sum(node.gain) == sum(node.gain.key_counts) == 1:
            return FIRST_KEY + node.gain.key_counts.index(1)
        fitting = [tile for tile, (_, stat) in ITEMS.items() if node.gain == amounts(**{stat: sum(node.gain)})]
        for tile in sorted(fitting, key=lambda tile: (self.items.get(tile) != node.gain, ITEMS[tile][0] != node.name)):
            if self.items.setdefault(tile, node.gain) == node.gain:
                return tile
        raise _cannot_hold(f"{node.name} at {node.at}: it has no free item tile that gives {node.gain.describe()}")

    def _monster(self, node: Node, monster: Monster) -> int:
        ability = [a for a in monster.abilities[:1] if not a.needs_strength]
        if monster != make_monster(monster.hp, monster.atk, monster.defense, monster.gold, abilities=ability):
            raise _cannot_hold(f"{node.name} at {node.at}: a monster has no EXP, and one ability from 1 to 10")
        known = [tile for tile, other in self.monsters.items() if other == monster]
        named = [tile for tile, name in MONSTER_NAMES.items() if name == node.name]
        taken = {BOSS, *self.monsters, *(tile for tile, name in MONSTER_NAMES.items() if name in self._names)}
        unnamed = next(tile for tile in count(FIRST_MONSTER) if tile not in taken)
        for tile in [BOSS] if node.wins else [tile for tile in (*named, *known, unnamed) if tile != BOSS]:
            if self.monsters.setdefault(tile, monster) == monster:
                return tile
        raise _cannot_hold(f"a second kind of boss, at {node.at}")


def write_numeric(floor: Floor) -> str:
    check_unscripted(floor)
    hero, tables = floor.hero, _Tables(floor)
    if floor.goal == Goal.STAIRS:
        raise _cannot_hold("the goal 'stairs'")
    if hero.exp or hero.green:
        raise _cannot_hold("a hero who starts with EXP or green keys")
    grids = [[[_TERRAIN_TILES[symbol] for symbol in row] for row in level] for level in floor.terrain]
    for node in floor.nodes:
        grids[node.at.level][node.at.y][node.at.x] = tables.tile(node)
    offers = [node for node in floor.nodes if node.kind == Kind.SHOP]
    sold = [max((getattr(offer.gain, stat) for offer in offers), default=0) for stat in SHOP_CHOICES.values()]
    monsters = [(t, m.hp, m.atk, m.defense, m.gold, sum(m.abilities)) for t, m in sorted(tables.monsters.items())]
    parts: list[Iterable[Iterable[int]]] = [
        [[len(grids)], [len(grids[0]), len(grids[0][0])]],
        *grids,
        [[sum(tables.items.get(tile, ())) for tile in ITEMS]],
        [[len(monsters)], *monsters],
        [[offers[0].price.gold, offers[0].price_rise, *sold] if offers else [0] * 6],
        [[*hero[:5], *hero.key_counts[:3], floor.start.level, floor.start.y, floor.start.x]],
    ]
    return "\n".join("".join(" ".join(f"{number:3}" for number in row) + "\n" for row in part) for part in parts)
