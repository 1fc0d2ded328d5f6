"""What all Vega-Lite specs share, and their drawing as SVG and PDF.

Users' text goes into a spec only as a value, never as a field's name or in an expression.
"""

import re
from itertools import pairwise
from typing import Any

from mota_core.report.figures.svg import FONT, GREY
from mota_core.report.figures.tiles import INK

Spec = dict[str, Any]
PAGE, COLUMN = 468, 240  # in points: 6.5 and 3.33 inches
FONT_SIZE, LINE_HEIGHT = 8, 9

# Measuring a text is slow. Limits and overlap checks would measure each several times, so callers wrap their own.
_CONFIG = {
    "font": FONT,
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        **{"labelFontSize": FONT_SIZE, "labelColor": INK, "labelLimit": 0, "labelOverlap": False, "labelFlush": False},
        **{"titleFontSize": FONT_SIZE, "titleColor": INK, "titleFontWeight": "normal", "labelPadding": 3},
        **{"gridColor": "#e4e7ec", "gridWidth": 0.5, "domain": False, "ticks": False},
    },
    "legend": {
        **{"labelFontSize": FONT_SIZE, "labelColor": INK, "labelLimit": 0, "rowPadding": 2, "columnPadding": 8},
        **{"symbolLimit": 0, "symbolBaseStrokeColor": GREY, "symbolOpacity": 1},
    },
    "text": {"fontSize": FONT_SIZE, "lineHeight": LINE_HEIGHT, "color": INK},
    "point": {"opacity": 1},
}
_REFERENCE = re.compile(rb"(\d+) 0 R\b")
_RESOURCES = re.compile(rb"(?:^ +/[a-z]+\d+ \d+ 0 R\n)+", re.MULTILINE)


def chart(layers: list[Spec], width: int, height: float, **padding: float) -> Spec:
    """`width` is that of the whole figure, and `height` that of the plot inside the padding."""
    return {
        "config": _CONFIG,
        "background": "#fff",
        "autosize": {"type": "none", "contains": "content"},
        "padding": padding,
        "width": width - padding["left"] - padding["right"],
        "height": height,
        "layer": layers,
    }


def layer(rows: list[Spec], mark: Spec, **encoding: Spec) -> Spec:
    return {"data": {"values": rows}, "mark": mark, "encoding": encoding}


def number(field: str, **options: object) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def literal(field: str) -> Spec:
    """A field that holds the colour or shape itself."""
    return {"field": field, "type": "nominal", "scale": None}


def as_svg(figure: Spec | str) -> str:
    """Draw a spec. A map is SVG already."""
    if isinstance(figure, str):
        return figure
    import vl_convert

    return vl_convert.vegalite_to_svg(figure, allowed_base_urls=[])


def as_pdf(svg: str) -> bytes:
    import vl_convert

    return _in_fixed_order(vl_convert.svg_to_pdf(svg))


def _in_fixed_order(pdf: bytes) -> bytes:
    """Sorts the resources, and renumbers the objects.

    vl-convert writes them in a random order, so the same figure would get other bytes, and another hash, in each run.
    """
    table_at = int(pdf.rpartition(b"startxref")[2].split()[0])
    starts = sorted(int(offset) for offset in re.findall(rb"(\d{10}) \d{5} n", pdf[table_at:]))
    objects = {}
    for start, end in pairwise([*starts, table_at]):
        number, _, body = pdf[start:end].partition(b" 0 obj")
        head, keyword, stream = body.partition(b"\nstream\n")
        head = _RESOURCES.sub(lambda lines: b"".join(sorted(lines[0].splitlines(keepends=True))), head)
        objects[number] = head, keyword + stream

    order: list[bytes] = []
    numbers: dict[bytes, int] = {}

    def renumber(reference: re.Match[bytes]) -> bytes:
        if reference[1] not in numbers:
            order.append(reference[1])
            numbers[reference[1]] = len(order)
        return b"%d 0 R" % numbers[reference[1]]

    trailer = _REFERENCE.sub(renumber, pdf[pdf.rindex(b"trailer") : pdf.rindex(b"startxref")])
    written, table = bytearray(pdf[: starts[0]]), b"0000000000 65535 f\r\n"
    for old in order:  # the list grows as references are met
        head, stream = objects[old]
        table += b"%010d 00000 n\r\n" % len(written)
        written += b"%d 0 obj%b%b" % (numbers[old], _REFERENCE.sub(renumber, head), stream)
    size = len(order) + 1
    trailer = re.sub(rb"/Size \d+", b"/Size %d" % size, trailer)
    return b"%bxref\n0 %d\n%b%bstartxref\n%d\n%%%%EOF\n" % (bytes(written), size, table, trailer, len(written))
