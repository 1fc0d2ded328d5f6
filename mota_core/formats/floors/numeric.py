"""The numeric floor format of the published solver: integers separated by white space."""

import re
from itertools import product

from mota_core.formats.floors.builder import SHOP_CHOICES, FloorBuilder, amounts
from mota_core.game.abilities import Ability
from mota_core.game.errors import InputError
from mota_core.game.floor import DOWN_STAIR, GROUND, UP_STAIR, WALL, Floor
from mota_core.game.pieces import KEY_COLOURS, Monster, Position, Resources, make_monster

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
