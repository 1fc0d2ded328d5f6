"""The charts with one labelled row for each estimate: win rates, comparisons and mistakes by cause."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
from polars import col

from mota_core.report.figures.styles import Series
from mota_core.report.figures.svg import GREY, text_width, wrap
from mota_core.report.figures.tiles import INK
from mota_core.report.figures.vega import FONT_SIZE, LINE_HEIGHT, Spec, chart, layer, literal, number


class Row(NamedTuple):
    section: str  # rows of one section stand together
    label: str
    counts: str
    estimate: float | None
    low: float | None
    high: float | None
    colour: str
    shape: str


def _label_lines(row: Row, room: float) -> list[str]:
    lines = wrap(" · ".join(filter(None, [row.section, row.label])), room, FONT_SIZE)
    joined = f"{lines[-1]} ({row.counts})"
    if text_width(joined, FONT_SIZE) <= room:
        return [*lines[:-1], joined]
    return [*lines, *wrap(f"({row.counts})", room, FONT_SIZE)]


def _row_chart(rows: Sequence[Row], title: str, scale: Spec, width: int) -> Spec:
    """Each row is a point on a line from `low` to `high`. A row without an estimate has only its label."""
    values: list[Spec] = []
    height, widest = 2.0, 30.0
    for place, row in enumerate(rows):
        lines = _label_lines(row, width * 0.56)
        height += 3 * (place > 0 and row.section != rows[place - 1].section) + 2 * (len(lines) > 1)
        drawn = {name: getattr(row, name) for name in ("estimate", "low", "high", "colour", "shape")}
        middle = height + LINE_HEIGHT * len(lines) / 2
        values.append(drawn | {"lines": lines, "top": height + LINE_HEIGHT / 2, "middle": middle})
        height += LINE_HEIGHT * len(lines)
        widest = max(widest, *(text_width(line, FONT_SIZE) for line in lines))
    left = round(widest) + 9
    plot = width - left - 12
    title_lines = wrap(title, plot + 16, FONT_SIZE)
    axis = {"title": title_lines, "format": "~%", "tickCount": 2 if plot < 160 else 5}
    known = [value for value in values if value["estimate"] is not None]
    y, colour = number("middle", scale=None, axis=None), literal("colour")
    x = {name: number(name, scale=scale, axis=axis) for name in ("zero", "low", "estimate")}
    layers = [
        layer([{"zero": 0}], {"type": "rule", "color": GREY, "strokeWidth": 0.6}, x=x["zero"]),
        layer(known, {"type": "rule", "strokeWidth": 1.2}, x=x["low"], x2={"field": "high"}, y=y, color=colour),
        layer(
            known,
            {"type": "point", "filled": True, "size": 28},
            x=x["estimate"],
            y=y,
            color=colour,
            shape=literal("shape"),
        ),
        layer(
            values,
            {"type": "text", "align": "right", "x": -6},
            y=number("top", scale=None, axis=None),
            text={"field": "lines"},
        ),
    ]
    return chart(layers, width, height + 2, left=left, right=12, top=2, bottom=19 + 10 * len(title_lines))


def _tally(row: dict[str, Any]) -> str:
    """Wins out of episodes, and the runs that the rate leaves out."""
    left_out = [f"{row[key]} {key.replace('_', ' ')}" for key in ("interrupted", "crashed", "not_judged") if row[key]]
    tally = f"{row['wins']}/{row['episodes']}" + (f", without {', '.join(left_out)}" if left_out else "")
    if row["interrupted"] or row["crashed"]:
        tally += f"; {row['win_rate_min']:.0%} to {row['win_rate_max']:.0%} with them"
    return tally


def win_rate_chart(summary: pl.DataFrame, floors: list[str], series: list[Series], width: int) -> Spec:
    """`floors` and `series` name the rows of `summary`."""
    rows = [
        Row(floor, s.label, _tally(row), row["win_rate"], row["win_rate_low"], row["win_rate_high"], s.colour, s.shape)
        for floor, s, row in zip(floors, series, summary.to_dicts(), strict=True)
    ]
    return _row_chart(rows, "win rate, with 95 % interval", {"domain": [0, 1]}, width)


def forest_plot(comparisons: pl.DataFrame, floors: list[str], width: int) -> Spec:
    """`floors` names the rows of `comparisons`. The row over all floors ends each pair, and is a diamond.

    Its interval takes the floor as its unit, so it can be wider than those above it.
    """
    table = comparisons.with_columns(name=pl.Series(floors, dtype=pl.String), overall=col("floor").is_null())
    rows = [
        Row(
            f"{row['a']} − {row['b']}" + ("" if row["within"] is None else f", within {row['within']}"),
            f"all floors, {row['floors']} in common" if row["overall"] else row["name"],
            "{wins_a}/{episodes_a}, {wins_b}/{episodes_b}; distinct {distinct_a}, {distinct_b}".format_map(row),
            row["difference"],
            row["difference_low"],
            row["difference_high"],
            INK if row["overall"] else GREY,
            "M-1.8 0L0-1.3 1.8 0 0 1.3Z" if row["overall"] else "square",
        )
        for row in table.sort("a", "b", "within", "overall", maintain_order=True).to_dicts()
    ]
    return _row_chart(rows, "difference in win rate, with 95 % interval", {"domain": [-1, 1]}, width)


def mistake_chart(kinds: pl.DataFrame, summary: pl.DataFrame, series: dict[str, Series], width: int) -> Spec:
    """Each cause's share of a group's decisions, over all floors. Both tables have the group in the column `series`."""
    decisions = dict(summary.group_by("series").agg(col("decisions").sum()).rows())
    counted = kinds.filter(col("errors") > 0).group_by(col("cause").fill_null("unknown cause"), "series")
    errors = {(cause, group): count for cause, group, count in counted.agg(col("errors").sum()).rows()}
    rows = []
    for cause in sorted({cause for cause, _ in errors}):
        for group, s in series.items():
            count, total = errors.get((cause, group), 0), decisions[group]
            share = count / total if total else None
            rows.append(Row(cause.replace("_", " "), s.label, f"{count}/{total}", share, 0, share, s.colour, s.shape))
    return _row_chart(rows, "share of decisions", {"zero": True}, width)
