"""The drawn floor format: a TOML file with a text grid, a legend and the hero."""

import io
import tomllib
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct, field

from mota_core.formats.floors.builder import SHOP_CHOICES, FloorBuilder
from mota_core.formats.text import check_one_of
from mota_core.game.abilities import INERT_ABILITIES, STRENGTHS, Ability
from mota_core.game.errors import InputError
from mota_core.game.floor import DOWN_STAIR, GROUND, UP_STAIR, WALL, Floor, Goal
from mota_core.game.pieces import KEY_COLOURS, Monster, Position, Resources, make_monster

HERO, ICE_GATE, SHOP = "@", "I", "$"
KEYS = {colour[0]: colour for colour in KEY_COLOURS}
DOORS = {colour[0].upper(): colour for colour in KEY_COLOURS}
TERRAIN = (WALL, GROUND, UP_STAIR, DOWN_STAIR)
RESERVED = frozenset({HERO, ICE_GATE, SHOP, *KEYS, *DOORS, *TERRAIN})
_ABILITY_NUMBERS = {ability.label: int(ability) for ability in Ability} | INERT_ABILITIES


class _Amounts(Struct, forbid_unknown_fields=True, kw_only=True):
    hp: int = 0
    atk: int = 0
    defense: int = field(name="def", default=0)
    mdef: int = 0
    gold: int = 0
    exp: int = 0
    yellow: int = 0
    blue: int = 0
    red: int = 0
    green: int = 0

    def resources(self) -> Resources:
        return Resources(*(getattr(self, name) for name in Resources._fields))


class _Hero(_Amounts):
    at: Position | None = None


class _Item(_Amounts):
    name: str = "Item"


class _MonsterBase(Struct, forbid_unknown_fields=True):
    hp: int
    atk: int
    defense: int = field(name="def")
    name: str = "Monster"
    gold: int = 0
    exp: int = 0
    boss: bool = False
    abilities: list[str] = []


if TYPE_CHECKING:
    _Monster = _MonsterBase
else:  # a monster's entry also has a field for the strength of each ability
    _Monster = msgspec.defstruct(
        "_Monster", [(s.field, s.number_type, 0) for s in STRENGTHS.values()], bases=(_MonsterBase,)
    )


class _Shop(Struct, forbid_unknown_fields=True):
    price: int
    rise: int = 0
    hp: int = 0
    atk: int = 0
    defense: int = field(name="def", default=0)
    mdef: int = 0


class _Drawing(Struct, forbid_unknown_fields=True):
    map: str | list[str]
    hero: _Hero
    goal: str | None = None
    monsters: dict[str, _Monster] = {}
    items: dict[str, _Item] = {}
    shop: _Shop | None = None


def read_drawn(text: str, name: str) -> Floor:
    try:
        # TOML itself does not take CR as a line end.
        drawing = msgspec.convert(tomllib.loads(io.StringIO(text, newline=None).read()), _Drawing)
    except (ValueError, RecursionError) as error:
        raise InputError(str(error)) from None
    check_one_of(drawing.goal, list(Goal), "the goal")
    for symbol in [*drawing.monsters, *drawing.items]:
        if len(symbol) != 1 or symbol in RESERVED or (symbol in drawing.monsters and symbol in drawing.items):
            raise InputError(
                f"legend: {symbol!r} must be one character, used once, and none of {''.join(sorted(RESERVED))}"
            )
    monsters = {symbol: _monster(symbol, entry) for symbol, entry in drawing.monsters.items()}
    grids = _grids([drawing.map] if isinstance(drawing.map, str) else drawing.map)
    builder = FloorBuilder(len(grids), len(grids[0]), len(grids[0][0]))
    starts = [drawing.hero.at] if drawing.hero.at else []
    cells = (
        (Position(n, x, y), s) for n, grid in enumerate(grids) for y, row in enumerate(grid) for x, s in enumerate(row)
    )
    for at, symbol in cells:
        if symbol in TERRAIN:
            builder.terrain(at, symbol)
        elif symbol == HERO:
            starts.append(at)
        elif symbol in KEYS:
            builder.key(at, KEYS[symbol])
        elif symbol in DOORS or symbol == ICE_GATE:
            builder.door(at, DOORS.get(symbol))
        elif symbol in monsters:
            builder.monster(at, drawing.monsters[symbol].name, monsters[symbol], drawing.monsters[symbol].boss)
        elif symbol in drawing.items:
            builder.item(at, drawing.items[symbol].name, drawing.items[symbol].resources())
        elif symbol == SHOP and (shop := drawing.shop):
            builder.shop(at, shop.price, shop.rise, {name: getattr(shop, stat) for name, stat in SHOP_CHOICES.items()})
        else:
            raise InputError(f"map: {symbol!r} at {at} is not described under [monsters], [items] or [shop]")
    if len(starts) != 1:
        raise InputError(f"map: the hero needs exactly one start, an {HERO} or hero.at, but has {len(starts)}")
    return builder.build(name, drawing.hero.resources(), starts[0], Goal(drawing.goal) if drawing.goal else None)


def _grids(levels: list[str]) -> list[list[str]]:
    grids = [["".join(line.split()) for line in level.splitlines() if line.strip()] for level in levels]
    if not grids or not grids[0]:
        raise InputError("map: it is empty")
    for level, grid in enumerate(grids):
        if len(grid) != len(grids[0]):
            raise InputError(f"map: level {level} has {len(grid)} rows, but level 0 has {len(grids[0])}")
        for y, row in enumerate(grid):
            if len(row) != len(grids[0][0]):
                raise InputError(
                    f"map: row {y} of level {level} has {len(row)} tiles, the first has {len(grids[0][0])}"
                )
    return grids


def _monster(symbol: str, entry: _Monster) -> Monster:
    abilities = set()
    for name in entry.abilities:
        if (spelled := name.strip().lower().replace("_", " ").replace("armor", "armour")) not in _ABILITY_NUMBERS:
            known = ", ".join(_ABILITY_NUMBERS)
            raise InputError(f"monsters.{symbol}: ability {name!r} is not supported; use {known}", "unsupported")
        abilities.add(_ABILITY_NUMBERS[spelled])
    strengths = {strength.field: getattr(entry, strength.field) for strength in STRENGTHS.values()}
    for ability, strength in STRENGTHS.items():
        if strengths[strength.field]:
            abilities.add(ability)
        elif ability in abilities and ability.needs_strength:
            raise InputError(f"monsters.{symbol}: '{ability.label}' needs its strength, as {strength.field} = ...")
    return make_monster(entry.hp, entry.atk, entry.defense, entry.gold, entry.exp, abilities, **strengths)
