"""The shape and colour of each tile, in figures and on pages.

The main colours are Okabe and Ito's palette for colour-blind readers. Keys and doors also carry a letter.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import KEY_COLOURS, Kind
from mota_core.game.wording import describe_node

TILE = 24
BLUE, ORANGE, GREEN, RED, PINK, SKY, INK = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#1d2330"
SERIES = BLUE, ORANGE, GREEN, PINK, SKY, RED, INK
WALL_COLOUR, GROUND_COLOUR = "#39415a", "#f4f1ea"
_KEYS = dict(zip(KEY_COLOURS, ("#f0d442", SKY, RED, GREEN), strict=True))
_ITEMS = {"atk": ("sword", RED), "defense": ("shield", BLUE), "mdef": ("star", GREEN), "hp": ("potion", PINK)}
_MONSTER_SHAPES = "slime", "bat", "skull", "knight", "mage"
_POTION_SHAPES = "potion-1", "potion-2", "potion-3", "potion"  # from small to large
# The original game and most towers are Chinese, so each colour has its character too.
_COLOUR_WORDS = {
    "#c8372d": "red crimson scarlet 红",
    "#2e9150": "green 绿",
    "#2470c2": "blue 蓝",
    "#22252d": "black 黑",
    "#aab2c0": "white silver 白 银",
    "#c9a100": "yellow gold golden 黄 金",
    "#e07b1a": "orange 橙",
    "#7a4fb5": "purple violet 紫",
    "#d9679f": "pink 粉",
    "#6f7785": "grey gray 灰",
    "#7d5433": "brown 棕",
}
_NAMED_COLOURS = {word: colour for colour, words in _COLOUR_WORDS.items() for word in words.split()}
# For monsters whose names have no colour: shades that are not taken for any of the named ones.
_MONSTER_COLOURS = "#1f8a8f", "#8c3b62", "#7d7326", "#56608f", "#a5724b", "#5f8f7a"


class Look(NamedTuple):
    shape: str
    colour: str
    letter: str = ""


def shapes() -> str:
    return Path(__file__).with_name("tiles.svg").read_text(encoding="utf-8")


def looks(floor: Floor) -> list[Look]:
    """How to draw each node. A colour in its name is its colour. Other monsters are told apart in order of ATK."""
    kinds = sorted({(node.monster.atk, node.name) for node in floor.nodes if node.monster and not node.wins})
    ranks = {name: rank for rank, (_, name) in enumerate(kinds)}
    heals = sorted({node.gain.hp for node in floor.nodes if _item_shape(node) == "potion"})
    potions = {hp: _potion_shape(rank, len(heals)) for rank, hp in enumerate(heals)}
    return [_look(node, ranks.get(node.name, 0), potions) for node in floor.nodes]


def _named_colour(name: str) -> str | None:
    """The first colour word in a name such as "Red Slime" or "redSlime". "Armored" has none."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\w", name)
    return next((_NAMED_COLOURS[word] for word in map(str.lower, words) if word in _NAMED_COLOURS), None)


def _item_shape(node: Node) -> str | None:
    if node.kind != Kind.COLLECT:
        return None
    if node.scale:
        return "multiplier"
    other = "coin" if node.gain.gold else "star"
    return next((shape for stat, (shape, _) in _ITEMS.items() if getattr(node.gain, stat)), other)


def _potion_shape(rank: int, sizes: int) -> str:
    largest = len(_POTION_SHAPES) - 1
    return _POTION_SHAPES[round(largest * rank / (sizes - 1)) if sizes > 1 else largest]


def _look(node: Node, rank: int, potions: dict[int, str]) -> Look:
    named = _named_colour(node.name)
    if node.monster and node.wins:
        return Look("boss", named or "#5a2d82")
    if node.monster:
        shape = next(
            (s for s in _MONSTER_SHAPES if s in node.name.lower()), _MONSTER_SHAPES[rank % len(_MONSTER_SHAPES)]
        )
        return Look(shape, named or _MONSTER_COLOURS[rank % len(_MONSTER_COLOURS)])
    if node.kind in (Kind.DOOR, Kind.COLLECT):
        shape, amounts = ("door", node.price) if node.kind == Kind.DOOR else ("key", node.gain)
        if colour := next((colour for colour in KEY_COLOURS if getattr(amounts, colour)), None):
            return Look(shape, _KEYS[colour], colour[0].upper())
    if item := _item_shape(node):
        usual = dict(_ITEMS.values()).get(item, ORANGE)
        return Look(potions[node.gain.hp] if item == "potion" else item, named or usual)
    fixed = {
        Kind.DOOR: ("door", "#d9f0fa"),
        Kind.SHOP: ("shop", RED),
        Kind.TALK: ("person", BLUE),
        Kind.STAIRS: ("up", INK),
    }
    return Look(*fixed.get(node.kind, ("seal" if node.leaves else "up", INK)))


def _node_json(node: Node, look: Look) -> dict[str, Any]:
    """`details` hold at the start. `forms` and `rising` let a page say what holds later."""
    return {
        **node.action._asdict(),
        **look._asdict(),
        "details": describe_node(node, node.price),
        "forms": [(up.after, describe_node(replace(node, monster=up.monster), node.price)) for up in node.upgrades],
        "rising": (node.price.gold, node.price_rise, describe_node(node, node.price._replace(gold=0)))
        if node.price_rise
        else None,
        "leaves": node.leaves,
        "needs": node.needs,
        "barredBy": node.barred_by,
        "leadsTo": node.leads_to,
    }


def floor_json(floor: Floor) -> dict[str, Any]:
    """The floor as the data from which `map.js` draws it."""
    return {
        "terrain": floor.terrain,
        "levelNames": [floor.level_name(level) for level in range(len(floor.terrain))],
        "nodes": list(map(_node_json, floor.nodes, looks(floor))),
        "links": floor.links,
        "start": floor.start,
        "hero": floor.hero,
    }
