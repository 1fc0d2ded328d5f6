"""A floor's map, with its optimal route or with its losses."""

import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from mota_core.game.floor import STAIRS, WALL, Floor, Node
from mota_core.game.pieces import Kind, Position
from mota_core.report.figures import svg, tiles
from mota_core.report.figures.styles import Series
from mota_core.report.figures.svg import GREY, dot, short_label, text
from mota_core.report.figures.tiles import GROUND_COLOUR, INK, TILE, WALL_COLOUR

_MARGIN, _HEAD, _LEAST_WIDTH = 22, 4, 200
_LEGEND_SIZE, _INDENT = 9, 18  # of the words in a legend
_HERO = tiles.Look("hero", INK)
_HEAT = "#fde8c8", "#fbc27d", "#f08c3e", "#cf4f14", "#8a2a04"  # from light to dark, so it also reads in greyscale


def _drawing(look: tiles.Look, x: int = 0, y: int = 0) -> str:
    drawn = f'<use href="#{look.shape}" x="{x}" y="{y}" color="{look.colour}"/>'
    across, down, height = (12, 13.5, 7) if look.shape == "door" else (20, 19.5, 5)
    return drawn + (short_label(x + across, y + down, look.letter, height) if look.letter else "")


def _legend(entries: Iterable[tuple[str, str]], top: int, width: int) -> tuple[list[str], int]:
    """Each entry is a drawing on a tile at the origin, and its meaning. Returns their elements, and where they end."""
    parts, left, height, right = [], float(_MARGIN), 0, width - 4
    for drawing, meaning in entries:
        lines = svg.wrap(meaning, right - _MARGIN - _INDENT, _LEGEND_SIZE)
        needed = _INDENT + max(svg.text_width(line, _LEGEND_SIZE) for line in lines)
        if left + needed > right:
            left, top, height = _MARGIN, top + height, 0
        parts.append(f'<g transform="translate({left:.1f} {top}) scale(.625)">{drawing}</g>')
        for row, line in enumerate(lines, 1):
            parts.append(text(left + _INDENT, top + 11 * row, line, style=f'font-size="{_LEGEND_SIZE}"'))
        left, height = left + needed + 8, max(height, 7 + 11 * len(lines))
    return parts, top + height


class _MapLayout:
    """Places a floor's levels in a grid, and draws them."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self._per_row = floor, math.ceil(math.sqrt(len(floor.terrain)))
        self._width = TILE * max(len(level[0]) for level in floor.terrain) + _MARGIN + 8
        self._height = TILE * max(map(len, floor.terrain)) + _MARGIN + 14 * (len(floor.terrain) > 1)
        self.width = max(self._width * self._per_row, _LEAST_WIDTH)
        self.bottom = _HEAD + self._height * math.ceil(len(floor.terrain) / self._per_row)

    def corner(self, at: Position) -> tuple[int, int]:
        """The top left corner of a tile, in the figure's coordinates."""
        row, column = divmod(at.level, self._per_row)
        top = _HEAD + self._height * (row + 1) - TILE * max(map(len, self._floor.terrain)) - 8
        return _MARGIN + self._width * column + TILE * at.x, top + TILE * at.y

    def _shape(self, at: Position, look: tiles.Look) -> str:
        return _drawing(look, *self.corner(at))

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

    def draw(self, overlay: Iterable[str], marks: Iterable[tuple[str, str]], bottom: int) -> str:
        """`marks` explain the overlay, which ends at `bottom`. They lead the legend."""
        floor = self._floor
        parts = [f"<defs>{tiles.shapes()}{svg.glyphs()}</defs>"]
        parts += [part for level in range(len(floor.terrain)) for part in self._ground(level)]
        drawn = zip(floor.nodes, tiles.looks(floor), strict=True)
        on_tile = {node.at: (node, look) for node, look in reversed(list(drawn)) if node.at != floor.start}
        parts += [self._shape(at, look) for at, (_, look) in on_tile.items()]
        parts.append(self._shape(floor.start, _HERO))
        legend, end = _legend([*marks, *self._meanings(on_tile.values())], bottom, self.width)
        return svg.document(self.width, end + 2, [*parts, *overlay, *legend])

    def _meanings(self, drawn: Iterable[tuple[Node, tiles.Look]]) -> list[tuple[str, str]]:
        cells = "".join(map("".join, self._floor.terrain))
        ways, things = {way for cell, way in STAIRS.items() if cell in cells}, set()
        for node, look in drawn:
            if node.kind == Kind.STAIRS:
                ways.add(look.shape)
            else:  # potions of several sizes often have one name
                heals = f" (+{node.gain.hp} HP)" if look.shape.startswith("potion") else ""
                things.add((node.kind, look, node.name + heals))
        stairs = [(tiles.Look(way, INK), f"stairs {way}") for way in sorted(ways)]
        named = [(_HERO, "the hero"), *stairs, *((look, name) for _, look, name in sorted(things))]
        return [(_drawing(look), name) for look, name in named]


def route_map(floor: Floor, steps: Iterable[Position]) -> str:
    """The map with each step's number on its tile. A plus marks a tile that the route acts on again."""
    layout, numbers, badges = _MapLayout(floor), defaultdict(list), []
    for number, at in enumerate(steps, 1):
        numbers[at].append(number)
    for at, visits in numbers.items():
        x, y = layout.corner(at)
        badges.append(_badge(x + 18, y + 6, f"{visits[0]}{'+' * (len(visits) > 1)}"))
    marks = [("1", "a step of the route")] if numbers else []
    marks += [("1+", "and again later")] if any(visits[1:] for visits in numbers.values()) else []
    enlarged = '<g transform="translate(12 12) scale(1.6)">{}</g>'
    return layout.draw(badges, [(enlarged.format(_badge(0, 0, label)), words) for label, words in marks], layout.bottom)


def _badge(x: int, y: int, label: str) -> str:
    return dot(x, y, 5 + len(label), "#fff", INK) + short_label(x, y, label, 6.5)


def loss_map(floor: Floor, groups: Mapping[Series, Counter[Position]]) -> str:
    """The map with each tile shaded by how many episodes were lost by acting on it, above a bar of their groups."""
    layout, losses, parts = _MapLayout(floor), sum(groups.values(), Counter[Position]()), []
    most, width = max(losses.values(), default=1), layout.width
    for at, count in sorted(losses.items()):
        x, y = layout.corner(at)
        parts.append(_shaded(x, y, count, most))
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
            places = (f"{n} at {floor.place(at)}" for at, n in sorted(its_losses.items()))
            lines += textwrap.wrap(", ".join(places), (width - _MARGIN - 16) // 6)
        for line in lines:
            parts.append(text(_MARGIN + 13, bottom, line))
            bottom += 13
    marks = [(_shaded(0, 0, most, most), "episodes lost by acting here")] if losses else []
    return layout.draw(parts, marks, bottom - 6)


def _shaded(x: int, y: int, count: int, most: int) -> str:
    heat = math.ceil(len(_HEAT) * count / most) - 1
    label = short_label(x + 12, y + 9, count, 8 if count < 1000 else 6, "#fff" if heat > 2 else INK)
    return svg.box(x, y, TILE, TILE, _HEAT[heat], _HEAT[-1]) + label
