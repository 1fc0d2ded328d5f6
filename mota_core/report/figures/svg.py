"""The few SVG elements that maps are made of, and the fitting of text into a figure."""

import re
from collections.abc import Iterable
from html import escape

from mota_core.report.figures.tiles import INK

GREY = "#667085"
FONT = "Liberation Sans, Helvetica, Arial, sans-serif"
_MOST_LINES = 4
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


def document(width: float, height: float, parts: Iterable[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONT}" font-size="11" fill="{INK}">\n'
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
