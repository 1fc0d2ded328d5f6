"""The map and the hero inside a run log."""

import re
from functools import lru_cache
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct, field

from mota_core.formats.floors.builder import FloorBuilder, amounts
from mota_core.formats.floors.numeric import BOSS, FIRST_KEY
from mota_core.game.abilities import STRENGTHS
from mota_core.game.errors import InputError
from mota_core.game.floor import DOWN_STAIR, UP_STAIR, WALL, Floor, Goal
from mota_core.game.pieces import KEY_COLOURS, Position, Resources, make_monster, total

Count = Annotated[int, Meta(ge=-(10**15), le=10**15)]

_GOALS = {"boss": Goal.BOSS, "clear_all_enemies": Goal.CLEAR, "stairs": Goal.STAIRS}
_DOORS = {colour[0].upper(): colour for colour in KEY_COLOURS}
_STATS = {"hp": "hp", "atk": "atk", "def": "defense", "mdef": "mdef", "gold": "gold", "exp": "exp"}
_ITEM_VALUE = re.compile(r"\+([0-9]{1,15})\s?(HP|ATK|DEF|MDEF|gold|EXP)\b", re.IGNORECASE)


class _Keys(Struct):
    yellow: Count | None = None
    blue: Count | None = None
    red: Count | None = None


class LoggedHero(Struct):
    hp: Count | None = None
    atk: Count | None = None
    defense: Count | None = field(name="def", default=None)
    mdef: Count | None = None
    money: Count | None = None
    exp: Count | None = None
    keys: _Keys | None = None
    x: Count | None = None
    y: Count | None = None

    def fields(self, with_gold: bool = True) -> tuple[int | None, ...]:
        """The logged amounts in the order of `Resources`, with None for those that the log lacks."""
        keys, gold = self.keys or _Keys(), self.money if with_gold else None
        return self.hp, self.atk, self.defense, self.mdef, gold, self.exp, keys.yellow, keys.blue, keys.red


class _Cell(Struct):
    t: str
    id: int | str | None = None
    name: str | None = None
    hp: Count | None = None
    atk: Count | None = None
    defense: Count | None = field(name="def", default=None)
    money: Count | None = None
    specials: list[int] | None = None
    fixed: Count | None = None
    vampire: float | None = None
    n: Count | None = None
    dmg: Count | None = None
    dir: str | None = None


class _Map(Struct):
    grid: list[list[_Cell | str]]
    hero: LoggedHero | None = None


class Rebuilt(NamedTuple):
    floor: Floor | None
    why_not: str = ""
    logged_damage: tuple[tuple[Position, int], ...] = ()
    knows_gold: bool = True


@lru_cache(maxsize=32)
def rebuild_floor(map_json: bytes, hero_json: bytes, name: str, goal: str | None) -> Rebuilt:
    """The floor at the start of a log, or the reason why its map is not complete."""
    try:
        logged = msgspec.json.decode(map_json, type=_Map, strict=False)
        hero = msgspec.json.decode(hero_json, type=LoggedHero | None, strict=False) or logged.hero
        return _rebuild(logged.grid, hero or LoggedHero(), name, goal)
    except (msgspec.ValidationError, UnicodeDecodeError) as error:
        return Rebuilt(None, f"its map is unreadable: {error}")
    except InputError as error:
        if error.code == "unsupported":
            raise
        return Rebuilt(None, f"its map is incomplete: {error}")


def _rebuild(grid: list[list[_Cell | str]], hero: LoggedHero, name: str, goal: str | None) -> Rebuilt:
    if hero.x is None or hero.y is None or None in hero.fields()[:3]:
        raise InputError("the hero lacks a position, HP, ATK or DEF")
    if len({len(row) for row in grid}) != 1:
        raise InputError("its rows differ in length")
    builder = FloorBuilder(1, len(grid), len(grid[0]))
    monsters = {}
    for y, row in enumerate(grid):
        for x, cell in enumerate(row):
            at = Position(0, x, y)
            if isinstance(cell, str) and cell == "I":
                raise InputError(f"the item at {at} has no name")
            cell = _Cell(cell) if isinstance(cell, str) else cell
            _place(builder, at, cell)
            if cell.t == "E":
                monsters[at] = cell
    has_boss = any(map(_is_boss, monsters.values()))
    if not has_boss and goal and goal not in _GOALS:
        raise InputError(f"result.goal {goal!r} is not supported", "unsupported")
    resources = Resources(*(amount or 0 for amount in hero.fields()))
    floor = builder.build(name, resources, Position(0, hero.x, hero.y), None if has_boss else _GOALS.get(goal or ""))
    damage = tuple((at, cell.dmg) for at, cell in monsters.items() if cell.dmg is not None)
    return Rebuilt(floor, "", damage, all(cell.money is not None for cell in monsters.values()))


def _is_boss(cell: _Cell) -> bool:
    return cell.id == BOSS if isinstance(cell.id, int) else cell.name == "Boss"


def _place(builder: FloorBuilder, at: Position, cell: _Cell) -> None:
    if cell.t in ("#", "?"):
        builder.terrain(at, WALL)
    elif cell.t == "S" and cell.dir in ("upFloor", "downFloor"):
        builder.terrain(at, UP_STAIR if cell.dir == "upFloor" else DOWN_STAIR)
    elif cell.t in _DOORS or (cell.t == "I" and not cell.name):
        builder.door(at, _DOORS.get(cell.t))
    elif cell.t == "I" and cell.name:
        _place_item(builder, at, cell.name, cell.id)
    elif cell.t == "E":
        _place_monster(builder, at, cell)
    elif cell.t not in (".", "T"):
        raise InputError(f"it does not say what the tile {cell.t[:20]!r} at {at} does")


def gain_in_name(name: str) -> Resources | None:
    gains = [amounts(**{_STATS[stat.lower()]: int(amount)}) for amount, stat in _ITEM_VALUE.findall(name)]
    return total(gains) if gains else None


def _place_item(builder: FloorBuilder, at: Position, name: str, tile: int | str | None) -> None:
    for number, colour in enumerate(KEY_COLOURS, FIRST_KEY):
        if tile == number or name.lower() == f"{colour} key":
            return builder.key(at, colour)
    if (gain := gain_in_name(name)) is None:
        raise InputError(f"the item {name[:60]!r} at {at} has no value in its name")
    return builder.item(at, name.rpartition(" (+")[0] or name, gain)


def _place_monster(builder: FloorBuilder, at: Position, cell: _Cell) -> None:
    if cell.hp is None or cell.atk is None or cell.defense is None or cell.specials is None:
        raise InputError(f"the monster at {at} lacks hp, atk, def or specials")
    strengths = {"strikes": cell.n, "vampire": cell.vampire, "fixed": cell.fixed}
    for ability, strength in STRENGTHS.items():
        if ability in cell.specials and ability.needs_strength and strengths.get(strength.field) is None:
            raise InputError(f"the monster at {at} has ability {ability}, but not its strength")
    try:
        monster = make_monster(cell.hp, cell.atk, cell.defense, cell.money or 0, 0, cell.specials, **strengths)
    except InputError as error:
        raise InputError(f"map, at {at}: {error}", error.code) from None
    builder.monster(at, cell.name or "Monster", monster, _is_boss(cell))
