"""The few SVG elements that figures are made of, and the fitting of text into them.

Charts are drawn here too, since starting Vega and drawing with it took a quarter of a whole run.
"""

import math
import re
from collections.abc import Iterable
from html import escape

from mota_core.report.figures.tiles import INK

GREY = "#667085"
FONT = "Liberation Sans, Helvetica, Arial, sans-serif"
GRID = "#e4e7ec"
PAGE, COLUMN = 468, 240  # the widths of a chart, in points: 6.5 and 3.33 inches
FONT_SIZE, LINE_HEIGHT = 8, 9  # in a chart
_MOST_LINES = 4
# Each lies around the origin, and has about the area of a circle of radius 1.
_SHAPES = {
    "circle": "M-1 0A1 1 0 1 0 1 0A1 1 0 1 0-1 0z",
    "square": "M-.9-.9H.9V.9H-.9z",
    "triangle-up": "M0-1.2L1.2 .9H-1.2z",
    "diamond": "M0-1.25L1.25 0 0 1.25-1.25 0z",
    "triangle-down": "M0 1.2L1.2-.9H-1.2z",
    "cross": "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4z",
    "wide diamond": "M-1.8 0L0-1.3 1.8 0 0 1.3z",
    "x": "M-1-1L1 1M-1 1L1-1",
}
# A text element is slow to turn into PDF, so a map's many numbers are strokes, in a box 4 wide and 7 high.
_GLYPHS = {
    "0": "M2 0C-.6 0-.6 7 2 7S4.6 0 2 0z",
    "1": "M.7 1.4L2.4 0V7",
    "2": "M.1 1.6C.4-.8 5-.5 3.6 2.8L0 7H4",
    "3": "M.2 1C1.5-1 5.8.6 1.8 3.3C6 4 3.5 8.8 0 6.1",
    "4": "M3 7V0L0 5H4.2",
    "5": "M3.7 0H.6L.3 3.1C5.5 1.2 5 9 0 6.4",
    "6": "M3.4.2C.8-.6 0 2 0 4.6C0 7.8 4 7.8 4 4.8S.4 2.4 0 4.6",
    "7": "M0 0H4L1.4 7",
    "8": "M2 3.2C-.3 3-.3 0 2 0S4.3 3 2 3.2C-.7 3.5-.7 7 2 7S4.7 3.5 2 3.2",
    "9": "M.6 6.8C3.2 7.6 4 5 4 2.4C4-.8 0-.8 0 2.2S3.6 4.6 4 2.4",
    "+": "M0 3.5H4M2 1.5V5.5",
    "Y": "M0 0L2 3.6L4 0M2 3.6V7",
    "B": "M0 3.3H2C5 3.3 5 7 2 7H0V0H2C4.4 0 4.4 3.3 2 3.3",
    "R": "M0 7V0H2C4.7 0 4.7 3.7 2 3.7H0M2 3.7L4 7",
    "G": "M4 1C2.5-1-.2 0-.2 3.5S2.5 7.6 4.2 6.3V3.8H2.3",
}
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def document(width: float, height: float, parts: Iterable[str], font_size: int = 11) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONT}" font-size="{font_size}" fill="{INK}">\n'
        f'<rect width="{width}" height="{height}" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def text(x: float, y: float, words: object, anchor: str = "start", style: str = "") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(_NOT_XML.sub(" ", str(words)))}</text>'
    )


def glyphs() -> str:
    """The definitions that `short_label` needs."""
    style = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'
    return "".join(f'<path id="c{ord(glyph)}" d="{path}" {style}/>' for glyph, path in _GLYPHS.items())


def short_label(x: float, y: float, words: object, height: float, colour: str = INK) -> str:
    """A number or a key's letter, centred on a point."""
    label = str(words)
    uses = (f'<use href="#c{ord(c)}" x="{5.6 * at - 2.8 * len(label) + 0.8:.1f}"/>' for at, c in enumerate(label))
    place = f"translate({x:.1f} {y - height / 2:.1f}) scale({height / 7:.2f})"
    return f'<g transform="{place}" stroke="{colour}" stroke-width="1.1">{"".join(uses)}</g>'


def box(x: float, y: float, width: float, height: float, fill: str, stroke: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" stroke="{stroke}"/>'


def dot(x: float, y: float, radius: float, fill: str, stroke: str = "none") -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{fill}" stroke="{stroke}"/>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: float, style: str = "") -> str:
    ends = f'x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"'
    return f'<line {ends} stroke="{colour}" stroke-width="{width}" {style}/>'


def symbol(x: float, y: float, shape: str, radius: float, fill: str, stroke: str = "none") -> str:
    place = f"translate({x:.1f} {y:.1f}) scale({radius})"
    return f'<path d="{_SHAPES[shape]}" transform="{place}" fill="{fill}" stroke="{stroke}" stroke-width=".45"/>'


def lines_of_text(x: float, top: float, lines: Iterable[str], anchor: str = "start") -> str:
    """In a chart's font. `top` is that of the first line."""
    rows = (text(x, top + LINE_HEIGHT * row + 7.3, words, anchor) for row, words in enumerate(lines))
    return f"<g>{''.join(rows)}</g>"


def tick_step(span: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that divides the span into at most that many parts."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(step * power for step in (1, 2, 5, 10) if step * power * most >= span * (1 - 1e-9))


def _letter_width(letter: str) -> float:
    if ord(letter) > 0x2E80 or letter in "mwMW@%…":
        return 1.0
    return 0.3 if letter in " fijlt.,:;()/·-r" else 0.76 if letter.isupper() else 0.58


def text_width(words: str, size: float = 11) -> float:
    """An estimate that errs on the wide side."""
    return size * sum(map(_letter_width, words))


def wrap(words: str, room: float, size: float = 11) -> list[str]:
    """The text in lines no wider than `room`. What does not fit into a few lines is cut from the middle."""
    lines, line, used = [], "", 0.0
    for letter in _NOT_XML.sub(" ", words):
        line, used = line + letter, used + size * _letter_width(letter)
        if used > room:
            end = line.rfind(" ") + 1 or len(line) - 1
            lines.append(line[:end].rstrip())
            line = line[end:]
            used = text_width(line, size)
    lines += [line] if line or not lines else []
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 2], "…", lines[-1]]
