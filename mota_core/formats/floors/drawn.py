"""The drawn floor format, read and written: a TOML file with a text grid, a legend and the stats."""

import io
import json
import tomllib
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct, field

from mota_core.formats.floors.builder import SHOP_CHOICES, FloorBuilder
from mota_core.formats.text import check_one_of
from mota_core.game.abilities import INERT_ABILITIES, STRENGTHS, Ability
from mota_core.game.errors import InputError
from mota_core.game.floor import DOWN_STAIR, GROUND, UP_STAIR, WALL, Floor, Goal, Node
from mota_core.game.pieces import KEY_COLOURS, Kind, Monster, Position, Resources, make_monster

HERO, ICE_GATE, SHOP = "@", "I", "$"
KEYS = {colour[0]: colour for colour in KEY_COLOURS}
DOORS = {colour[0].upper(): colour for colour in KEY_COLOURS}
TERRAIN = (WALL, GROUND, UP_STAIR, DOWN_STAIR)
RESERVED = frozenset({HERO, ICE_GATE, SHOP, *KEYS, *DOORS, *TERRAIN})
_ABILITY_NUMBERS = {ability.label: int(ability) for ability in Ability} | INERT_ABILITIES
_ITEM_SYMBOLS = "adpqmsthcefijklnouwxz"
_MONSTER_SYMBOLS = "123456789ACDEFHJKLMNOPQSTUVW"
_ITEM_HINTS = {"atk": "a", "defense": "d", "hp": "p", "mdef": "m"}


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


class _HeroEntry(_Amounts):
    at: Position | None = None


class _ItemEntry(_Amounts):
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


class _ShopEntry(Struct, forbid_unknown_fields=True):
    price: int
    rise: int = 0
    hp: int = 0
    atk: int = 0
    defense: int = field(name="def", default=0)
    mdef: int = 0


class _Drawing(Struct, forbid_unknown_fields=True):
    map: str | list[str]
    hero: _HeroEntry
    goal: str | None = None
    monsters: dict[str, _Monster] = {}
    items: dict[str, _ItemEntry] = {}
    shop: _ShopEntry | None = None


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


def _colour(amounts: Resources) -> str | None:
    """The colour, if this is one key and nothing else."""
    return next((colour for colour in KEY_COLOURS if getattr(amounts, colour) == 1 == sum(amounts)), None)


def _entry(node: Node) -> str:
    """The node's line in the legend, as a TOML inline table."""
    fields: dict[str, object] = {"name": node.name}
    if monster := node.monster:
        fields |= {"hp": monster.hp, "atk": monster.atk, "def": monster.defense}
        strengths = {strength.field: getattr(monster, strength.field) for strength in STRENGTHS.values()}
        optional = {"gold": monster.gold, "exp": monster.exp, **strengths}
        # An ability of strength 0 does nothing, and the reader would refuse it.
        abilities = [a.label for a in monster.abilities if not a.needs_strength or strengths[STRENGTHS[a].field]]
        fields |= {
            name: value for name, value in {"abilities": abilities, **optional, "boss": node.wins}.items() if value
        }
    return _inline(fields | _amounts(node.gain))


def _amounts(amounts: Resources) -> dict[str, object]:
    return {"def" if name == "defense" else name: amount for name, amount in amounts._asdict().items() if amount}


def _inline(fields: dict[str, object]) -> str:
    return (
        "{ " + ", ".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()) + " }"
    )


def choose_symbols(floor: Floor) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """Each node's symbol, which is empty for stairs and passages, and the legends of monsters and items by symbol."""
    chosen = []
    legends: dict[bool, dict[str, str]] = {True: {}, False: {}}
    symbols: dict[str, str] = {}
    for node in floor.nodes:
        if node.kind == Kind.DOOR:
            symbol = next((s for s, colour in DOORS.items() if colour == _colour(node.price)), ICE_GATE)
        elif node.kind == Kind.COLLECT and _colour(node.gain):
            symbol = next(s for s, colour in KEYS.items() if colour == _colour(node.gain))
        elif node.kind in (Kind.FIGHT, Kind.COLLECT, Kind.TALK):
            if (entry := _entry(node)) not in symbols:
                hints = ["Z"] * node.wins + [hint for stat, hint in _ITEM_HINTS.items() if getattr(node.gain, stat)]
                pool = chain(hints, _MONSTER_SYMBOLS if node.monster else _ITEM_SYMBOLS, map(chr, range(0x100, 0x2000)))
                taken = RESERVED | set(symbols.values())
                symbols[entry] = next(s for s in pool if s.isalnum() and s not in taken)
                legends[bool(node.monster)][symbols[entry]] = entry
            symbol = symbols[entry]
        else:
            symbol = SHOP if node.kind == Kind.SHOP else ""
        chosen.append(symbol)
    return chosen, legends[True], legends[False]


def draw_cells(floor: Floor, symbols: Iterable[str]) -> list[list[list[str]]]:
    """The tiles by level, y and x, with each node's symbol on its own. An empty symbol leaves the tile as it is."""
    cells = [[list(row) for row in level] for level in floor.terrain]
    for node, symbol in zip(floor.nodes, symbols, strict=True):
        if symbol:
            cells[node.at.level][node.at.y][node.at.x] = symbol
    if cells[floor.start.level][floor.start.y][floor.start.x] == GROUND:
        cells[floor.start.level][floor.start.y][floor.start.x] = HERO
    return cells


def _draw(floor: Floor) -> tuple[list[str], dict[str, str], dict[str, str]]:
    """Each level's grid, and the legends of monsters and items by symbol."""
    symbols, monsters, items = choose_symbols(floor)
    return ["\n".join(map(" ".join, level)) for level in draw_cells(floor, symbols)], monsters, items


def draw_levels(floor: Floor) -> list[str]:
    """The map and its legend, for a terminal."""
    grids, monsters, items = _draw(floor)
    lines = [
        f"{floor.level_name(level)}\n{grid}\n" if len(grids) > 1 else f"{grid}\n" for level, grid in enumerate(grids)
    ]
    legend = [
        f"{symbol}  {entry[2:-2].removeprefix('name = ')}" for symbol, entry in sorted((monsters | items).items())
    ]
    return [
        *lines,
        f"{HERO}  hero: {floor.hero.describe()}",
        "Y B R G doors, y b r g keys, ^ v stairs, $ shop",
        *legend,
    ]


def check_unscripted(floor: Floor) -> None:
    if floor.rules:
        raise InputError(
            f"a floor file cannot hold the events, shops and stairs of the tower {floor.name}", "unsupported"
        )


def write_drawn(floor: Floor) -> str:
    check_unscripted(floor)
    grids, monsters, items = _draw(floor)
    maps = [f"'''\n{grid}\n'''" for grid in grids]
    hero = _amounts(floor.hero) | ({} if any(HERO in grid for grid in grids) else {"at": list(floor.start)})
    lines = [f'goal = "{floor.goal}"', f"map = {maps[0]}" if len(maps) == 1 else f"map = [{', '.join(maps)}]"]
    lines.append(f"hero = {_inline(hero)}")
    if offers := [node for node in floor.nodes if node.kind == Kind.SHOP]:
        sold = {choice: max(getattr(offer.gain, stat) for offer in offers) for choice, stat in SHOP_CHOICES.items()}
        lines.append(f"shop = {_inline({'price': offers[0].price.gold, 'rise': offers[0].price_rise, **sold})}")
    for title, legend in ("monsters", monsters), ("items", items):
        lines += ["", f"[{title}]", *(f'"{symbol}" = {entry}' for symbol, entry in sorted(legend.items()))]
    return "\n".join(lines) + "\n"
