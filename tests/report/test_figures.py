"""What the charts show, the groups' styles, and the figures' bytes."""

import re
from collections import Counter
from xml.etree import ElementTree

import polars as pl
import pytest

import mota_core
from mota_core.game.pieces import Position
from mota_core.report.figures.charts import forest_plot, mistake_chart
from mota_core.report.figures.curves import Curve, distinct_curves, trace, value_chart, value_curves
from mota_core.report.figures.maps import loss_map, route_map
from mota_core.report.figures.pdf import as_pdf
from mota_core.report.figures.styles import Series, assign_styles
from mota_core.report.figures.svg import COLUMN, PAGE
from tests.conftest import ROOT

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


def read_off(svg):
    """Each row's label, and where its interval and point stand on the axis, as a reader of the SVG finds them."""
    drawn = ElementTree.fromstring(svg)
    ticks = {float(t.get("x")): float(t.text.replace("−", "-")[:-1]) / 100 for t in drawn.iterfind("*[@class='tick']")}
    (x0, v0), *_, (x1, v1) = ticks.items()
    rows = []
    for label, line, point in drawn.iterfind("*[@class='row']"):
        places = line.get("x1"), re.match(r"translate\((\S+)", point.get("transform"))[1], line.get("x2")
        values = tuple(round(v0 + (float(x) - x0) * (v1 - v0) / (x1 - x0), 2) for x in places)
        rows.append((" ".join(label.itertext()), values))
    return rows


def test_the_forest_plot_shows_each_difference_and_its_interval():
    names = "a", "b", "floor", "wins_a", "episodes_a", "wins_b", "episodes_b"
    rows = [("x", "y", None, 7, 10, 5, 20, 0.1, 0.45, 0.7), ("x", "y", "crypt", 1, 4, 2, 4, -0.65, -0.25, 0.3)]
    table = pl.DataFrame(rows, [*names, "difference_low", "difference", "difference_high"], orient="row")
    table = table.with_columns(within=pl.lit(None, pl.String), floors=6, distinct_a=3, distinct_b=4)
    assert read_off(forest_plot(table, ["", "crypt"], PAGE)) == [
        ("x − y · crypt (1/4, 2/4; distinct 3, 4)", (-0.65, -0.25, 0.3)),
        ("x − y · all floors, 6 in common (7/10, 5/20; distinct 3, 4)", (0.1, 0.45, 0.7)),
    ]


def test_the_chart_of_mistakes_adds_up_a_group_over_its_floors():
    rows = [("too_early", 3, "a"), ("too_early", 2, "a"), (None, 4, "b"), ("needless", 0, "b")]
    kinds = pl.DataFrame(rows, ["cause", "errors", "series"], orient="row")
    summary = pl.DataFrame({"decisions": [20, 30, 10], "series": ["a", "a", "b"]})
    assert read_off(mistake_chart(kinds, summary, {"a": Series("A", 0), "b": Series("B", 1)}, PAGE)) == [
        ("too early · A (5/50)", (0, 0.1, 0.1)),
        ("too early · B (0/10)", (0, 0, 0)),
        ("unknown cause · A (0/50)", (0, 0, 0)),
        ("unknown cause · B (4/10)", (0, 0.4, 0.4)),
    ]


def test_a_value_chart_steps_at_the_heights_of_its_axis():
    drawn = ElementTree.fromstring(value_chart({Series("a", 0): WON}, 9, True, PAGE))
    rows = {int(t.text): float(t.get("y")) - 3 for t in drawn if t.get("text-anchor") == "end" and t.text.isdigit()}
    (curve,) = (path.get("d") for path in drawn if path.get("stroke-opacity"))
    heights = [8 * (float(y) - rows[0]) / (rows[8] - rows[0]) for y in re.findall(r"[ V]([\d.]+)", curve)]
    assert heights == pytest.approx([9, 5, 5], abs=0.02) and {"won", "optimum 9"} <= set(drawn.itertext())


def test_a_map_has_a_legend_of_all_that_is_on_it():
    floor, at = mota_core.load_floor(ROOT / "floors" / "market.toml"), Position(0, 2, 2)
    things = {"the hero", "stairs up", "stairs down", "Red Potion (+50 HP)", "Blue Potion (+150 HP)"}
    things |= {node.name for node in floor.nodes if "Potion" not in node.name}
    for drawn, marks in [
        (route_map(floor, [at, at]), {"a step of the route", "and again later"}),
        (loss_map(floor, {Series("a", 0): Counter([at])}), {"a: 1 lost", "episodes lost by acting here"}),
    ]:
        words = set(ElementTree.fromstring(drawn).itertext()) - {"level 0", "level 1"}
        assert set(filter(str.strip, words)) == things | marks


def test_groups_keep_distinct_styles_as_others_come_and_go():
    first = assign_styles("abcd", {})
    last = assign_styles("abcdefg", assign_styles("defg", first))
    assert first.items() <= last.items()
    assert len({Series(name, style).colour for name, style in last.items()}) == 7
    many = [Series(*item) for item in assign_styles(map(str, range(150)), {}).items()]
    assert len({(series.colour, series.dash) for series in many}) == 150
    assert len({(series.colour, series.shape) for series in many}) == 150


@pytest.mark.parametrize("width", [COLUMN, PAGE])
def test_labels_stay_text(width):
    labels = ["a.b[0]", "'\"}] + datum.x \\", "__proto__", "<b>&"]
    groups = {Series(label, style): WON for style, label in enumerate(labels)}
    drawn = ElementTree.fromstring(value_chart(groups, 9, True, width))
    assert set(labels) <= set(drawn.itertext()) and drawn.get("width") == str(width)


def test_a_pdf_with_several_fonts_is_always_the_same():
    styles = 'font-weight="bold"', 'font-style="italic"', 'opacity=".5"', 'opacity=".7"'
    texts = "".join(f'<text y="9" {style}>a</text>' for style in styles)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" font-family="Liberation Sans">{texts}</svg>'
    assert len({as_pdf(svg) for _ in range(8)}) == 1
