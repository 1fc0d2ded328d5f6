"""A floor's map, with its optimal route or with its losses."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from mota_core.game.floor import STAIRS, WALL, Floor
from mota_core.game.pieces import Position
from mota_core.report import svg, tiles
from mota_core.report.svg import GREY, dot, text
from mota_core.report.tiles import GROUND_COLOUR, INK, TILE, WALL_COLOUR

_MARGIN, _HEAD = 22, 34
_HEAT = "#fde8c8", "#fbc27d", "#f08c3e", "#cf4f14", "#8a2a04"  # from light to dark, so it also reads in greyscale


class _MapLayout:
    """Places a floor's levels in a grid, and draws them."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self._per_row = floor, math.ceil(math.sqrt(len(floor.terrain)))
        self._width = TILE * max(len(level[0]) for level in floor.terrain) + _MARGIN + 8
        self._height = TILE * max(map(len, floor.terrain)) + _MARGIN + 14 * (len(floor.terrain) > 1)
        self.bottom = _HEAD + self._height * math.ceil(len(floor.terrain) / self._per_row)

    def corner(self, at: Position) -> tuple[int, int]:
        """The top left corner of a tile, in the figure's coordinates."""
        row, column = divmod(at.level, self._per_row)
        top = _HEAD + self._height * (row + 1) - TILE * max(map(len, self._floor.terrain)) - 8
        return _MARGIN + self._width * column + TILE * at.x, top + TILE * at.y

    def _shape(self, at: Position, look: tiles.Look) -> str:
        x, y = self.corner(at)
        drawn = f'<use href="#{look.shape}" x="{x}" y="{y}" color="{look.colour}"/>'
        place = (12, 17) if look.shape == "door" else (20, 22)
        small = f'font-size="{10 if look.shape == "door" else 7}" font-weight="bold"'
        return drawn + (text(x + place[0], y + place[1], look.letter, "middle", small) if look.letter else "")

    def _ground(self, level: int) -> Iterable[str]:
        rows, (left, top) = self._floor.terrain[level], self.corner(Position(level, 0, 0))
        yield svg.box(left, top, TILE * len(rows[0]), TILE * len(rows), GROUND_COLOUR, WALL_COLOUR)
        cells = [(Position(level, x, y), cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
        walls = "".join("M{} {}h24v24h-24z".format(*self.corner(at)) for at, cell in cells if cell == WALL)
        yield f'<path d="{walls}" fill="{WALL_COLOUR}"/>' if walls else ""
        yield from (self._shape(at, tiles.Look(STAIRS[cell], INK)) for at, cell in cells if cell in STAIRS)
        faint = f'font-size="8" fill="{GREY}"'
        yield from (text(left + TILE * x + 12, top - 4, x, "middle", faint) for x in range(len(rows[0])))
        yield from (text(left - 4, top + TILE * y + 15, y, "end", faint) for y in range(len(rows)))
        if len(self._floor.terrain) > 1:
            yield text(left, top - 16, self._floor.level_name(level))

    def draw(self, heading: str, overlay: Iterable[str], footer_height: int = 0) -> str:
        floor = self._floor
        parts = [f"<defs>{tiles.shapes()}</defs>", svg.title(heading)]
        parts += [part for level in range(len(floor.terrain)) for part in self._ground(level)]
        on_tile = {node.at: look for node, look in reversed(list(zip(floor.nodes, tiles.looks(floor), strict=True)))}
        parts += [self._shape(at, look) for at, look in (on_tile | {floor.start: tiles.Look("hero", INK)}).items()]
        width = max(self._width * self._per_row, 24 + round(1.15 * svg.text_width(heading)))
        return svg.document(width, self.bottom + footer_height, [*parts, *overlay])


def route_map(floor: Floor, heading: str, steps: Iterable[Position]) -> str:
    """The map with each step's number on its tile. A plus marks a tile that the route acts on again."""
    layout, numbers, badges = _MapLayout(floor), defaultdict(list), []
    for number, at in enumerate(steps, 1):
        numbers[at].append(number)
    for at, visits in numbers.items():
        (x, y), label = layout.corner(at), f"{visits[0]}{'+' * (len(visits) > 1)}"
        badges.append(dot(x + 18, y + 6, 5 + len(label), "#fff", INK))
        badges.append(text(x + 18, y + 9, label, "middle", 'font-size="8.5" font-weight="bold"'))
    return layout.draw(heading, badges)


def loss_map(floor: Floor, heading: str, losses: Mapping[Position, int]) -> str:
    """The map with each tile shaded by how many episodes were lost by acting on it."""
    layout, most, parts = _MapLayout(floor), max(losses.values(), default=1), []
    for at, count in losses.items():
        (x, y), heat = layout.corner(at), math.ceil(len(_HEAT) * count / most) - 1
        parts.append(svg.box(x, y, TILE, TILE, _HEAT[heat], _HEAT[-1]))
        parts.append(text(x + 12, y + 16, count, "middle", f'font-weight="bold" fill="{"#fff" if heat > 2 else INK}"'))
    parts.append(text(_MARGIN, layout.bottom + 8, "Episodes lost by acting on each tile", style=f'fill="{GREY}"'))
    return layout.draw(heading, parts, 18)
