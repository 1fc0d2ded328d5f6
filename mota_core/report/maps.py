"""A floor's map, with its optimal route or with its losses."""

import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from mota_core.game.floor import STAIRS, WALL, Floor
from mota_core.game.pieces import Position
from mota_core.report import svg, tiles
from mota_core.report.styles import Series
from mota_core.report.svg import GREY, dot, short_label, text
from mota_core.report.tiles import GROUND_COLOUR, INK, TILE, WALL_COLOUR

_MARGIN, _HEAD = 22, 4
_HEAT = "#fde8c8", "#fbc27d", "#f08c3e", "#cf4f14", "#8a2a04"  # from light to dark, so it also reads in greyscale


class _MapLayout:
    """Places a floor's levels in a grid, and draws them."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self._per_row = floor, math.ceil(math.sqrt(len(floor.terrain)))
        self._width = TILE * max(len(level[0]) for level in floor.terrain) + _MARGIN + 8
        self._height = TILE * max(map(len, floor.terrain)) + _MARGIN + 14 * (len(floor.terrain) > 1)
        self.width = self._width * self._per_row
        self.bottom = _HEAD + self._height * math.ceil(len(floor.terrain) / self._per_row)

    def corner(self, at: Position) -> tuple[int, int]:
        """The top left corner of a tile, in the figure's coordinates."""
        row, column = divmod(at.level, self._per_row)
        top = _HEAD + self._height * (row + 1) - TILE * max(map(len, self._floor.terrain)) - 8
        return _MARGIN + self._width * column + TILE * at.x, top + TILE * at.y

    def _shape(self, at: Position, look: tiles.Look) -> str:
        x, y = self.corner(at)
        drawn = f'<use href="#{look.shape}" x="{x}" y="{y}" color="{look.colour}"/>'
        across, down, height = (12, 13.5, 7) if look.shape == "door" else (20, 19.5, 5)
        return drawn + (short_label(x + across, y + down, look.letter, height) if look.letter else "")

    def _ground(self, level: int) -> Iterable[str]:
        rows, (left, top) = self._floor.terrain[level], self.corner(Position(level, 0, 0))
        yield svg.box(left, top, TILE * len(rows[0]), TILE * len(rows), GROUND_COLOUR, WALL_COLOUR)
        cells = [(Position(level, x, y), cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
        walls = "".join("M{} {}h24v24h-24z".format(*self.corner(at)) for at, cell in cells if cell == WALL)
        yield f'<path d="{walls}" fill="{WALL_COLOUR}"/>' if walls else ""
        yield from (self._shape(at, tiles.Look(STAIRS[cell], INK)) for at, cell in cells if cell in STAIRS)
        yield from (short_label(left + TILE * x + 12, top - 7, x, 6.5, GREY) for x in range(len(rows[0])))
        yield from (short_label(left - 9, top + TILE * y + 12, y, 6.5, GREY) for y in range(len(rows)))
        if len(self._floor.terrain) > 1:
            yield text(left, top - 16, self._floor.level_name(level))

    def draw(self, overlay: Iterable[str], footer_height: int = 0, least_width: int = 0) -> str:
        floor = self._floor
        parts = [f"<defs>{tiles.shapes()}{svg.glyphs()}</defs>"]
        parts += [part for level in range(len(floor.terrain)) for part in self._ground(level)]
        on_tile = {node.at: look for node, look in reversed(list(zip(floor.nodes, tiles.looks(floor), strict=True)))}
        parts += [self._shape(at, look) for at, look in (on_tile | {floor.start: tiles.Look("hero", INK)}).items()]
        return svg.document(max(self.width, least_width), self.bottom + footer_height, [*parts, *overlay])


def route_map(floor: Floor, steps: Iterable[Position]) -> str:
    """The map with each step's number on its tile. A plus marks a tile that the route acts on again."""
    layout, numbers, badges = _MapLayout(floor), defaultdict(list), []
    for number, at in enumerate(steps, 1):
        numbers[at].append(number)
    for at, visits in numbers.items():
        (x, y), label = layout.corner(at), f"{visits[0]}{'+' * (len(visits) > 1)}"
        badges.append(dot(x + 18, y + 6, 5 + len(label), "#fff", INK))
        badges.append(short_label(x + 18, y + 6, label, 6.5))
    return layout.draw(badges)


def loss_map(floor: Floor, groups: Mapping[Series, Counter[Position]]) -> str:
    """The map with each tile shaded by how many episodes were lost by acting on it, above a bar of their groups."""
    layout, losses, parts = _MapLayout(floor), sum(groups.values(), Counter[Position]()), []
    most, width = max(losses.values(), default=1), max(layout.width, 200)
    for at, count in sorted(losses.items()):
        (x, y), heat = layout.corner(at), math.ceil(len(_HEAT) * count / most) - 1
        parts.append(svg.box(x, y, TILE, TILE, _HEAT[heat], _HEAT[-1]))
        parts.append(short_label(x + 12, y + 9, count, 8 if count < 1000 else 6, "#fff" if heat > 2 else INK))
        left = float(x)
        for series, its_losses in groups.items():
            if share := round(TILE * its_losses[at] / count, 2):
                parts.append(svg.box(round(left, 2), y + 18, share, 6, series.colour, "#fff"))
                left += share
    bottom = layout.bottom + 6
    colours_repeat = len({series.colour for series in groups}) < len(groups)
    for series, its_losses in groups.items():
        parts.append(svg.box(_MARGIN, bottom - 8, 9, 9, series.colour, "none"))
        lines = svg.wrap(f"{series.label}: {its_losses.total()} lost", width - _MARGIN - 16)
        if colours_repeat:  # then the bars cannot tell the groups apart
            places = (
                f"{n} at ({at.x},{at.y})" + (f" on level {at.level}" if at.level else "")
                for at, n in sorted(its_losses.items())
            )
            lines += textwrap.wrap(", ".join(places), (width - _MARGIN - 16) // 6)
        for line in lines:
            parts.append(text(_MARGIN + 13, bottom, line))
            bottom += 13
    return layout.draw(parts, bottom - layout.bottom - 6, width if groups else 0)
