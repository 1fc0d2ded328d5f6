"""What the charts show, the groups' styles, and the figures' bytes."""

import sys
from collections import Counter
from xml.etree import ElementTree

import polars as pl
import pytest
import vl_convert

from mota_core.pipeline.jobs.figures import FigureWriter
from mota_core.report.curves import Curve, distinct_curves, trace, value_chart, value_curves
from mota_core.report.pdf import as_pdf
from mota_core.report.styles import Series, assign_styles
from mota_core.report.vega import COLUMN, PAGE, as_svg

WON = Counter([Curve((0, 2), (9, 5), 3, True)])


@pytest.mark.parametrize(
    ("states", "stretches", "marks"),
    [
        ([(9, 9, 0), (0, 0, 4), (0, 0, 7)], [[(0, 9), (1, -4), (2, -7)]], [(2, -7, "lost")]),
        ([(9, 9, 0), (0, 0, None)], [[(0, 9), (1, 0)]], [(1, 0, "lost")]),
        ([(0, 0, 4), (0, 0, None)], [[(0, -4), (1, -4)]], [(1, -4, "lost")]),
        ([(9, 9, 0), (0, 6, None)], [[(0, 9), (1, 9)]], [(1, 9, "unknown")]),
        ([(9, 9, 0), (0, 6, None), (0, 0, None)], [[(0, 9), (1, 9)]], [(1, 9, "unknown"), (2, 0, "lost")]),
        ([(0, 6, None), (0, 6, None)], [], []),
    ],
)
def test_only_a_proven_loss_reaches_zero(states, stretches, marks):
    columns = {"turn": range(1, len(states))}
    for when, part in ("before", states[:-1]), ("after", states[1:]):
        value, bound, short = zip(*part, strict=True)
        columns |= {f"value_{when}": [v or None for v in value], f"value_{when}_max": bound, f"hp_short_{when}": short}
    decisions = pl.LazyFrame(columns, dict.fromkeys(columns, pl.Int64)).with_columns(episode=pl.lit("a"))
    (curve,) = distinct_curves(value_curves(pl.DataFrame({"episode": ["a"], "outcome": ["stuck"]}), decisions))
    assert trace(curve) == (stretches, marks)


def test_groups_keep_distinct_styles_as_others_come_and_go():
    first = assign_styles("abcd", {})
    last = assign_styles("abcdefg", assign_styles("defg", first))
    assert first.items() <= last.items()
    assert len({Series(name, style).colour for name, style in last.items()}) == 7
    many = [Series(*item) for item in assign_styles(map(str, range(42)), {}).items()]
    assert len({(series.colour, series.dash) for series in many}) == 42


@pytest.mark.parametrize("width", [COLUMN, PAGE])
def test_labels_stay_text(width):
    labels = ["a.b[0]", "'\"}] + datum.x \\", "__proto__", "<b>&"]
    groups = {Series(label, style): WON for style, label in enumerate(labels)}
    drawn = ElementTree.fromstring(as_svg(value_chart(groups, 9, True, width)))
    assert set(labels) <= set(drawn.itertext()) and drawn.get("width") == str(width)


def test_charts_that_are_compiled_together_are_drawn_as_vega_lite_draws_each():
    for top, label in (9, "a"), (12_000, "b"):
        spec = value_chart({Series(label, 0): Counter([Curve((0, 2), (top, 5), 9, True)])}, top, True, PAGE)
        assert as_svg(spec) == vl_convert.vegalite_to_svg(spec)


def test_a_pdf_with_several_fonts_is_always_the_same():
    styles = 'font-weight="bold"', 'font-style="italic"', 'opacity=".5"', 'opacity=".7"'
    texts = "".join(f'<text y="9" {style}>a</text>' for style in styles)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" font-family="Liberation Sans">{texts}</svg>'
    assert len({as_pdf(svg) for _ in range(8)}) == 1


def test_only_changed_figures_are_drawn(tmp_path, monkeypatch):
    old, new, spec = tmp_path / "old", tmp_path / "new", value_chart({Series("a", 0): WON}, 9, True, PAGE)
    first = FigureWriter(tmp_path, old, {})
    first.write("a", spec)
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    second = FigureWriter(old, new, first.checksums)
    second.write("a", spec)
    assert (new / "a.pdf").read_bytes() == (old / "a.pdf").read_bytes()
    with pytest.raises(ImportError):
        second.write("a", value_chart({Series("a", 0): WON}, 10, True, PAGE))
