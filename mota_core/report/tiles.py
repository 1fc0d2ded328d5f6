"""The shape and colour of each tile, in figures and on pages.

The main colours are Okabe and Ito's palette for colour-blind readers. Keys and doors also carry a letter.
"""

from pathlib import Path
from typing import Any, NamedTuple

from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import KEY_COLOURS, Kind

ASSETS = Path(__file__).parent / "assets"
TILE = 24
BLUE, ORANGE, GREEN, RED, PINK, SKY, INK = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#1d2330"
SERIES = BLUE, ORANGE, GREEN, PINK, SKY, RED, INK
WALL_COLOUR, GROUND_COLOUR = "#39415a", "#f4f1ea"
_KEYS = dict(zip(KEY_COLOURS, ("#f0d442", SKY, RED, GREEN), strict=True))
_ITEMS = {"atk": ("sword", RED), "defense": ("shield", BLUE), "mdef": ("star", GREEN), "hp": ("potion", PINK)}
_MONSTER_SHAPES = "slime", "bat", "skull", "knight", "mage"
_MONSTER_COLOURS = "#3d8f6f", "#7a5ea8", "#5b6578", "#a5522b", "#2f6f9f", "#8c3b62", "#7d7326"


class Look(NamedTuple):
    shape: str
    colour: str
    letter: str = ""


def shapes() -> str:
    return (ASSETS / "tiles.svg").read_text(encoding="utf-8")


def looks(floor: Floor) -> list[Look]:
    """How to draw each node. Monsters get their shapes and colours in order of ATK."""
    kinds = sorted({(node.monster.atk, node.name) for node in floor.nodes if node.monster and not node.wins})
    ranks = {name: rank for rank, (_, name) in enumerate(kinds)}
    return [_look(node, ranks.get(node.name, 0)) for node in floor.nodes]


def _look(node: Node, rank: int) -> Look:
    if node.monster:
        shape = next(
            (s for s in _MONSTER_SHAPES if s in node.name.lower()), _MONSTER_SHAPES[rank % len(_MONSTER_SHAPES)]
        )
        return Look("boss", "#5a2d82") if node.wins else Look(shape, _MONSTER_COLOURS[rank % len(_MONSTER_COLOURS)])
    if node.kind in (Kind.DOOR, Kind.COLLECT):
        shape, amounts = ("door", node.price) if node.kind == Kind.DOOR else ("key", node.gain)
        if colour := next((colour for colour in KEY_COLOURS if getattr(amounts, colour)), None):
            return Look(shape, _KEYS[colour], colour[0].upper())
    if node.kind == Kind.COLLECT:
        other = ("coin", ORANGE) if node.gain.gold else ("star", ORANGE)
        return Look(*next((look for stat, look in _ITEMS.items() if getattr(node.gain, stat)), other))
    fixed = {
        Kind.DOOR: ("door", "#d9f0fa"),
        Kind.SHOP: ("shop", RED),
        Kind.TALK: ("person", BLUE),
        Kind.STAIRS: ("up", INK),
    }
    return Look(*fixed.get(node.kind, ("seal" if node.leaves else "up", INK)))


def _details(node: Node) -> str:
    if monster := node.monster:
        abilities = "".join(f", {ability.label}" for ability in monster.abilities)
        return f"{monster.hp} HP, {monster.atk} ATK, {monster.defense} DEF{abilities}"
    parts = {"costs": node.price.describe(), "gives": node.gain.describe()}
    return "; ".join(f"{verb} {amounts}" for verb, amounts in parts.items() if amounts)


def floor_json(floor: Floor) -> dict[str, Any]:
    """The floor as the data from which `map.js` draws it."""
    nodes = [
        {
            **node.action._asdict(),
            **look._asdict(),
            "details": _details(node),
            "leaves": node.leaves,
            "needs": node.needs,
        }
        for node, look in zip(floor.nodes, looks(floor), strict=True)
    ]
    names = [floor.level_name(level) for level in range(len(floor.terrain))]
    return {"terrain": floor.terrain, "levelNames": names, "nodes": nodes, "start": floor.start, "hero": floor.hero}
