"""A state as an image, put together from tiles that are each drawn once."""

import io
import math
from functools import lru_cache

import numpy as np
import vl_convert
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image

from mota_core.encoding.board import Board
from mota_core.game.floor import STAIRS, WALL, Floor, Node
from mota_core.game.pieces import Kind, Position, Resources
from mota_core.report.figures import svg, tiles
from mota_core.report.figures.tiles import GROUND_COLOUR, INK, TILE, WALL_COLOUR, Look
from mota_core.values.state import State

Pixels = NDArray[np.uint8]

_DIGIT = 8  # pixels wide
_FIELD = 4 * TILE  # an icon and nine digits
_GAP = 8  # between levels
_HERO, _WALL = Look("hero", INK), Look("", WALL_COLOUR)
# For each of the hero's amounts, an item that gives it. EXP would otherwise look like MDEF.
_SAMPLES = tuple(
    Node(Kind.COLLECT, Position(0, 0, 0), "orange" * (name == "exp"), gain=Resources(**{name: 1}))
    for name in Resources._fields
)


def _pixels(width: int, *parts: str) -> Pixels:
    drawing = svg.document(width, TILE, [f"<defs>{tiles.shapes()}{svg.glyphs()}</defs>", *parts])
    return np.asarray(Image.open(io.BytesIO(vl_convert.svg_to_png(drawing))).convert("RGB"))


@lru_cache(maxsize=1024)
def _tile(look: Look | None, ground: str = GROUND_COLOUR) -> Pixels:
    box = svg.box(0, 0, TILE, TILE, WALL_COLOUR if look == _WALL else ground, "none")
    if not look or look == _WALL:
        return _pixels(TILE, box)
    letter = (
        svg.short_label(12, 13.5, look.letter, 7) if look.shape == "door" else svg.short_label(20, 19.5, look.letter, 5)
    )
    return _pixels(TILE, box, f'<use href="#{look.shape}" color="{look.colour}"/>', letter)


@lru_cache(maxsize=11)
def _digit(digit: str) -> Pixels:
    return _pixels(_DIGIT, svg.short_label(_DIGIT / 2, TILE / 2, digit, 9))


def _paste(image: Pixels, left: int, top: int, piece: Pixels) -> None:
    image[top : top + piece.shape[0], left : left + piece.shape[1]] = piece


class _Canvas:
    """A floor's levels in a grid, without its things, above the room for the hero's numbers."""

    def __init__(self, floor: Floor) -> None:
        self.looks, self._per_row = tiles.looks(floor), math.ceil(math.sqrt(len(floor.terrain)))
        self._icons = tiles.looks(replace(floor, nodes=_SAMPLES))
        self._width = TILE * max(len(rows[0]) for rows in floor.terrain) + _GAP
        self._height = TILE * max(map(len, floor.terrain)) + _GAP
        width = max(self._width * self._per_row + _GAP, 2 * (_FIELD + _GAP))
        self._bottom = self._height * math.ceil(len(floor.terrain) / self._per_row) + _GAP
        self._fields_per_row = (width - _GAP) // _FIELD
        height = self._bottom + TILE * math.ceil(len(self._icons) / self._fields_per_row) + _GAP
        self.ground = np.full((height, width, 3), 255, np.uint8)
        for level, rows in enumerate(floor.terrain):
            for y, row in enumerate(rows):
                for x, cell in enumerate(row):
                    look = Look(STAIRS[cell], INK) if cell in STAIRS else _WALL if cell == WALL else None
                    self.put(self.ground, Position(level, x, y), look)
        self.put(self.ground, floor.start, _HERO)

    def put(self, image: Pixels, at: Position, look: Look | None) -> None:
        row, column = divmod(at.level, self._per_row)
        _paste(image, _GAP + self._width * column + TILE * at.x, _GAP + self._height * row + TILE * at.y, _tile(look))

    def write(self, image: Pixels, hero: Resources) -> None:
        most = 10 ** ((_FIELD - TILE) // _DIGIT) - 1
        for place, (icon, amount) in enumerate(zip(self._icons, hero, strict=True)):
            row, column = divmod(place, self._fields_per_row)
            digits = str(max(0, amount)) if amount <= most else f"{most // 10}+"
            field = np.hstack([_tile(icon, "#fff"), *map(_digit, digits)])
            _paste(image, _GAP + _FIELD * column, self._bottom + TILE * row, field)


@lru_cache(maxsize=8)
def _canvas(board: Board) -> _Canvas:
    return _Canvas(board.floor)


def state_image(state: State) -> Pixels:
    """What is left on the map, and below it the hero's HP, ATK, DEF, MDEF, gold, EXP and keys. [row, column, RGB]."""
    canvas, cleared = _canvas(state.board), state.cleared_nodes()
    image = canvas.ground.copy()
    # The first of several things on a tile is drawn last, so that it is the one seen.
    for index, node in reversed(list(enumerate(state.board.floor.nodes))):
        if index in cleared:
            if node.blocks and not node.leaves:
                canvas.put(image, node.at, _WALL)
        elif cleared.isdisjoint(node.barred_by) and (node.blocks or node.kind != Kind.PASSAGE):
            canvas.put(image, node.at, canvas.looks[index])
    canvas.write(image, state.hero)
    return image
