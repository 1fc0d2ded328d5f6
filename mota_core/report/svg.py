"""The few SVG elements that the figures are made of."""

import math
import re
from collections.abc import Iterable
from html import escape

from mota_core.report.tiles import INK

GREY = "#667085"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def document(width: float, height: float, parts: Iterable[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Liberation Sans, Helvetica, Arial, sans-serif" font-size="11" fill="{INK}">\n'
        f'<rect width="{width}" height="{height}" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def text(x: float, y: float, words: object, anchor: str = "start", style: str = "") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(_NOT_XML.sub(" ", str(words)))}</text>'
    )


def title(words: str) -> str:
    return text(12, 20, words, style='font-size="13" font-weight="bold"')


def line(path: str, colour: str, width: float = 1, style: str = "") -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:.2f}" {style}/>'


def box(x: int, y: int, width: int, height: int, fill: str, stroke: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" stroke="{stroke}"/>'


def dot(x: float, y: float, radius: float, fill: str, stroke: str = "none") -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" fill="{fill}" stroke="{stroke}"/>'


def text_width(words: str) -> float:
    """An estimate for the default font size. East Asian characters are about twice as wide as others."""
    return sum(11.5 if ord(character) > 0x2E80 else 6.3 for character in words)


def ticks(highest: int) -> range:
    """Evenly spaced round numbers from 0 to at most `highest`, for an axis."""
    power = 10 ** max(0, math.floor(math.log10(max(1, highest) / 6)))
    return range(0, highest + 1, next(step * power for step in (1, 2, 5, 10) if highest / (step * power) <= 7))


def as_pdf(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_pdf(svg)
