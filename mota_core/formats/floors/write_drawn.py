"""Writes a floor in the drawn format."""

import json
from collections.abc import Iterable
from itertools import chain

from mota_core.formats.floors.builder import SHOP_CHOICES
from mota_core.formats.floors.drawn import DOORS, HERO, ICE_GATE, KEYS, RESERVED, SHOP
from mota_core.game.abilities import STRENGTHS
from mota_core.game.errors import InputError
from mota_core.game.floor import GROUND, Floor, Node
from mota_core.game.pieces import KEY_COLOURS, Kind, Resources

_ITEM_SYMBOLS = "adpqmsthcefijklnouwxz"
_MONSTER_SYMBOLS = "123456789ACDEFHJKLMNOPQSTUVW"
_ITEM_HINTS = {"atk": "a", "defense": "d", "hp": "p", "mdef": "m"}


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
