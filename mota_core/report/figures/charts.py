"""The charts with one labelled row for each estimate: win rates, comparisons and mistakes by cause."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
from polars import col

from mota_core.report.figures import svg
from mota_core.report.figures.styles import Series
from mota_core.report.figures.svg import FONT_SIZE, GREY, GRID, LINE_HEIGHT, text_width, wrap
from mota_core.report.figures.tiles import INK

_WIDEST_FONT = 1.14  # a reader who lacks our fonts may get one that is this much wider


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


def _row_chart(rows: Sequence[Row], title: str, least: float, most: float, width: int) -> str:
    """Each row is a point on a line from `low` to `high`. A row without an estimate has only its label."""
    labels = [_label_lines(row, width * 0.52) for row in rows]
    left = 9 + round(_WIDEST_FONT * max([30, *(text_width(line, FONT_SIZE) for lines in labels for line in lines)]))
    plot = width - left - 12
    step = svg.tick_step(most - least, 2 if plot < 160 else 5)
    ticks = [step * index for index in range(round(least / step), math.ceil(most / step - 1e-9) + 1)]

    def across(value: float) -> float:
        return left + plot * (value - ticks[0]) / (ticks[-1] - ticks[0])

    parts, top = [], 4.0
    for place, (row, lines) in enumerate(zip(rows, labels, strict=True)):
        top += 3 * (place > 0 and row.section != rows[place - 1].section) + 2 * (len(lines) > 1)
        drawn, middle = svg.lines_of_text(left - 6, top, lines, "end"), top + LINE_HEIGHT * len(lines) / 2
        if row.estimate is not None and row.low is not None and row.high is not None:
            drawn += svg.line(across(row.low), middle, across(row.high), middle, row.colour, 1.2)
            drawn += svg.symbol(across(row.estimate), middle, row.shape, 2.7, row.colour)
        parts.append(f'<g class="row">{drawn}</g>')
        top += LINE_HEIGHT * len(lines)
    axis = [svg.line(across(tick), 2, across(tick), top + 2, GRID if tick else GREY, 0.6) for tick in ticks]
    axis += [svg.text(across(t), top + 12, f"{100 * t:g}%".replace("-", "−"), "middle", 'class="tick"') for t in ticks]
    title_lines = wrap(title, plot + 16, FONT_SIZE)
    axis.append(svg.lines_of_text(left + plot / 2, top + 16, title_lines, "middle"))
    return svg.document(width, top + 19 + LINE_HEIGHT * len(title_lines), [*axis, *parts], FONT_SIZE)


def _tally(row: dict[str, Any]) -> str:
    """Wins out of episodes, and the runs that the rate leaves out."""
    left_out = [f"{row[key]} {key.replace('_', ' ')}" for key in ("interrupted", "crashed", "not_judged") if row[key]]
    tally = f"{row['wins']}/{row['episodes']}" + (f", without {', '.join(left_out)}" if left_out else "")
    if row["interrupted"] or row["crashed"]:
        tally += f"; {row['win_rate_min']:.0%} to {row['win_rate_max']:.0%} with them"
    return tally


def win_rate_chart(summary: pl.DataFrame, floors: list[str], series: list[Series], width: int) -> str:
    """`floors` and `series` name the rows of `summary`."""
    rows = [
        Row(floor, s.label, _tally(row), row["win_rate"], row["win_rate_low"], row["win_rate_high"], s.colour, s.shape)
        for floor, s, row in zip(floors, series, summary.to_dicts(), strict=True)
    ]
    return _row_chart(rows, "win rate, with 95 % interval", 0, 1, width)


def forest_plot(comparisons: pl.DataFrame, floors: list[str], width: int) -> str:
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
            "wide diamond" if row["overall"] else "square",
        )
        for row in table.sort("a", "b", "within", "overall", maintain_order=True).to_dicts()
    ]
    return _row_chart(rows, "difference in win rate, with 95 % interval", -1, 1, width)


def mistake_chart(kinds: pl.DataFrame, summary: pl.DataFrame, series: dict[str, Series], width: int) -> str:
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
    return _row_chart(rows, "share of decisions", 0, max([0.01, *(row.estimate or 0 for row in rows)]), width)
