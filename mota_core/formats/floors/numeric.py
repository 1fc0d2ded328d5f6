"""The published solver's numeric floor format, read and written: integers separated by white space."""

import re
from collections.abc import Iterable
from itertools import count, product

from mota_core.formats.floors.builder import SHOP_CHOICES, FloorBuilder, amounts
from mota_core.formats.floors.drawn import check_unscripted
from mota_core.game.abilities import Ability
from mota_core.game.errors import InputError
from mota_core.game.floor import DOWN_STAIR, GROUND, UP_STAIR, WALL, Floor, Goal, Node
from mota_core.game.pieces import KEY_COLOURS, Kind, Monster, Position, Resources, make_monster

TERRAIN = {0: GROUND, 1: WALL, 2: WALL, 3: WALL, **dict.fromkeys(range(7, 11), GROUND), 87: UP_STAIR, 88: DOWN_STAIR}
ICE_GATE, FIRST_KEY, SHOP, FIRST_DOOR, FIRST_MONSTER, BOSS = 6, 21, 40, 81, 201, 299
# In the order of the file's item values, which has the yellow potion (34) before the green one (33).
ITEMS = {
    27: ("Red Gem", "atk"),
    28: ("Blue Gem", "defense"),
    29: ("Green Gem", "mdef"),
    31: ("Red Potion", "hp"),
    32: ("Blue Potion", "hp"),
    34: ("Yellow Potion", "hp"),
    33: ("Green Potion", "hp"),
    35: ("Sword", "atk"),
    36: ("Shield", "defense"),
}
MONSTER_NAMES = {
    **dict(enumerate(["Green Slime", "Red Slime", "Black Slime", "Slime Lord", "Bat", "Big Bat", "Red Bat"], 201)),
    BOSS: "Boss",
}
_OLD_NUMBERING = (
    "belongs to the older numbering in the published ReadMe (items 11-23, monsters above 100, boss 199), which its "
    "solver does not read either; use keys 21-24, gems 27-29, potions 31-34, monsters from 201 and boss 299"
)
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_TERRAIN_TILES = {symbol: tile for tile, symbol in reversed(TERRAIN.items())}


class _Numbers:
    """The file's integers in order, with the line of the last one read."""

    def __init__(self, text: str) -> None:
        lines = enumerate(text.splitlines(), 1)
        self._words = ((number, word) for number, line in lines for word in line.split())
        self.line = 1

    def take(self, count: int, what: str) -> list[int]:
        numbers = []
        for _ in range(count):
            self.line, word = next(self._words, (self.line, ""))
            if not word:
                raise InputError(f"line {self.line}: the file ends inside {what}")
            if not _INTEGER.fullmatch(word):
                raise InputError(f"line {self.line}: expected a whole number in {what}, found {word[:40]!r}")
            numbers.append(int(word))
        return numbers

    def expect_end(self) -> None:
        for line, word in self._words:
            raise InputError(f"line {line}: {word[:40]!r} follows the hero; does the size match the grids?")


def read_numeric(text: str, name: str) -> Floor:
    numbers = _Numbers(text)
    levels, rows, columns = numbers.take(3, "the size (levels, rows, columns)")
    builder = FloorBuilder(levels, rows, columns)
    tiles = []
    for level, y, x in product(range(levels), range(rows), range(columns)):
        at = Position(level, x, y)
        tiles.append((at, numbers.take(1, "the grid")[0], numbers.line))
    for at, tile, line in tiles:
        if 11 <= tile <= 20 or 100 < tile < 200:
            raise InputError(f"line {line}: tile {tile} at {at} {_OLD_NUMBERING}")
    item_values = dict(zip(ITEMS, numbers.take(len(ITEMS), "the item values"), strict=True))
    monsters = _read_monsters(numbers)
    price, rise, *offers = numbers.take(6, "the shop")
    hp, atk, defense, mdef, gold, yellow, blue, red, level, row, column = numbers.take(11, "the hero")
    numbers.expect_end()

    for at, tile, line in tiles:
        if tile == SHOP:
            builder.shop(at, price, rise, dict(zip(SHOP_CHOICES, offers, strict=True)))
        elif not place_tile(builder, at, tile, item_values, monsters):
            cause = "is not in the monster table" if tile >= FIRST_MONSTER else "is not a known tile"
            raise InputError(f"line {line}: tile {tile} at {at} {cause}")
    hero = Resources(hp, atk, defense, mdef, gold, 0, yellow, blue, red)
    return builder.build(name, hero, Position(level, column, row))


def place_tile(
    builder: FloorBuilder, at: Position, tile: int, item_values: dict[int, int], monsters: dict[int, Monster]
) -> bool:
    """Any tile but a shop. Returns whether its number is known."""
    if tile in TERRAIN:
        builder.terrain(at, TERRAIN[tile])
    elif tile in ITEMS:
        builder.item(at, ITEMS[tile][0], amounts(**{ITEMS[tile][1]: item_values[tile]}))
    elif tile in monsters:
        builder.monster(at, MONSTER_NAMES.get(tile, f"Monster {tile}"), monsters[tile], tile == BOSS)
    elif 0 <= tile - FIRST_KEY < len(KEY_COLOURS):
        builder.key(at, KEY_COLOURS[tile - FIRST_KEY])
    elif 0 <= tile - FIRST_DOOR < len(KEY_COLOURS) or tile == ICE_GATE:
        builder.door(at, None if tile == ICE_GATE else KEY_COLOURS[tile - FIRST_DOOR])
    else:
        return False
    return True


def _read_monsters(numbers: _Numbers) -> dict[int, Monster]:
    monsters: dict[int, Monster] = {}
    (count,) = numbers.take(1, "the number of monsters")
    for _ in range(count):
        tile, hp, atk, defense, gold, ability = numbers.take(6, "the monster table")
        where = f"line {numbers.line}: monster {tile}"
        if tile < FIRST_MONSTER:
            cause = _OLD_NUMBERING if 100 < tile < 200 else "is below 201; do the size and the monster count match?"
            raise InputError(f"{where} {cause}")
        if any(ability == known and known.needs_strength for known in Ability):
            raise InputError(
                f"{where} has ability {ability}, whose strength only the drawn format holds", "unsupported"
            )
        try:
            monster = make_monster(hp, atk, defense, gold, abilities=[ability])
        except InputError as error:
            raise InputError(f"{where}: {error}", error.code) from None
        if monsters.setdefault(tile, monster) != monster:
            raise InputError(f"{where} is listed twice, with different values")
    return monsters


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
