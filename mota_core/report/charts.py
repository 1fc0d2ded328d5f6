"""Draws the charts of values over turns, and of win rates."""

import math
from collections import Counter
from typing import Any, NamedTuple

import polars as pl

from mota_core.report import svg
from mota_core.report.svg import GREY, dot, line, text
from mota_core.report.tiles import BLUE, INK, SERIES

_GRID = "#e4e7ec"
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 500, 44, 270
_MOST_IN_LEGEND = 14


class _Curve(NamedTuple):
    agent: str
    first: int  # the value at the start
    turns: tuple[int, ...]  # the turns at which the value changes
    values: tuple[int, ...]  # the value after each of those turns
    last: int  # the last turn that begins with a known win
    end: str  # won, lost, unknown, or open if the episode stops while it can still be won


def value_curves(episodes: pl.DataFrame, decisions: pl.LazyFrame) -> pl.DataFrame:
    """For each episode, the turns at which its best known value changes, up to the last turn with a known win."""
    winnable = decisions.filter(pl.col("value_before").is_not_null())
    changes = pl.col("value_after").ne_missing(pl.col("value_before")) & pl.col("value_after").is_not_null()
    curves = winnable.group_by("episode").agg(
        first=pl.col("value_before").first(),
        turns=pl.col("turn").filter(changes),
        values=pl.col("value_after").filter(changes),
        last=pl.col("turn").last(),
        end=pl.when(pl.col("value_after_max").last() == 0)
        .then(pl.lit("lost"))
        .when(pl.col("value_after").last().is_null())
        .then(pl.lit("unknown"))
        .otherwise(pl.lit("open")),
    )
    joined = episodes.select("episode", "floor_hash", "agent", "outcome").join(curves.collect(), on="episode")
    return joined.with_columns(end=pl.when(outcome="won").then("outcome").otherwise("end")).sort("episode")


def _end_mark(end: str, x: float, y: float, colour: str) -> str:
    if end == "lost":
        return line(f"M{x - 3.5:.1f} {y - 3.5:.1f}l7 7m0-7l-7 7", colour, 1.8)
    return dot(x, y, 3.2, colour if end == "won" else "#fff", colour) if end != "open" else ""


def value_chart(name: str, optimum: int | None, exact: bool, curves: pl.DataFrame) -> str:
    """Draw the result of `value_curves` as SVG. Episodes with the same curve share one line, which is wider."""
    rows = curves["agent", "first", "turns", "values", "last", "end"].rows()
    counts = Counter(_Curve(row[0] or "unnamed", row[1], tuple(row[2]), tuple(row[3]), *row[4:]) for row in rows)
    agents = sorted({curve.agent for curve in counts})
    longest = max((curve.last for curve in counts), default=0) + 1
    highest = max([optimum or 1, *(curve.first for curve in counts)])

    def to_x(turn: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * turn / longest

    def to_y(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * value / highest

    parts = [svg.title(f"{name}: what could still be won"), text((_LEFT + _RIGHT) / 2, _BOTTOM + 34, "turn", "middle")]
    parts.append(
        text(
            -(_TOP + _BOTTOM) / 2,
            16,
            "value (final HP)" if exact else "best known final HP",
            "middle",
            'transform="rotate(-90)"',
        )
    )
    for value in svg.ticks(highest):
        parts += [line(f"M{_LEFT} {to_y(value):.1f}H{_RIGHT}", _GRID), text(_LEFT - 6, to_y(value) + 4, value, "end")]
    parts += [text(to_x(turn), _BOTTOM + 16, turn, "middle") for turn in svg.ticks(longest)]
    if optimum:
        parts.append(line(f"M{_LEFT} {to_y(optimum):.1f}H{_RIGHT}", INK, 1, 'stroke-dasharray="5 4"'))
        parts.append(text(_RIGHT, to_y(optimum) - 8, f"{'optimum' if exact else 'best known'} {optimum}", "end"))
    for (agent, first, turns, values, last, end), count in counts.items():
        place = agents.index(agent)
        colour = SERIES[place % len(SERIES)]
        nudge = 6 * (place + 0.5) / len(agents) - 3  # a small vertical shift, so that no agent's line hides another's
        steps = "".join(f"H{to_x(t):.1f}V{to_y(v) + nudge:.1f}" for t, v in zip(turns, values, strict=True))
        path = f"M{_LEFT} {to_y(first) + nudge:.1f}{steps}H{to_x(last):.1f}" + (f"V{_BOTTOM}" if end == "lost" else "")
        parts.append(line(path, colour, 1.3 + 0.5 * math.log2(count), 'stroke-opacity=".7" stroke-linejoin="round"'))
        parts.append(
            _end_mark(end, to_x(last), _BOTTOM if end == "lost" else to_y((first, *values)[-1]) + nudge, colour)
        )

    labels = [agent[:40] for agent in agents[:_MOST_IN_LEGEND]]
    for place, label in enumerate(labels):
        y = _TOP + 15 * place
        parts += [line(f"M{_RIGHT + 14} {y}h16", SERIES[place % len(SERIES)], 2.5), text(_RIGHT + 35, y + 4, label)]
    for place, end in enumerate(sorted({curve.end for curve in counts} - {"open"}), len(labels) + 1):
        y = _TOP + 15 * place
        parts += [_end_mark(end, _RIGHT + 22, y, GREY), text(_RIGHT + 35, y + 4, end)]
    return svg.document(_RIGHT + 45 + round(max(map(svg.text_width, [*labels, "unknown"]))), _BOTTOM + 44, parts)


def _tally(row: dict[str, Any]) -> str:
    """Wins out of episodes, and the runs that the rate leaves out."""
    left_out = [f"{row[key]} {key.replace('_', ' ')}" for key in ("interrupted", "crashed", "not_judged") if row[key]]
    return f"{row['wins']}/{row['episodes']}" + (f", without {', '.join(left_out)}" if left_out else "")


def win_rate_chart(summary: pl.DataFrame, labels: list[str]) -> str:
    """Draw each row of `summary` as a dot with its interval. `labels` names the rows."""
    rows = [(label[:90], row) for label, row in zip(labels, summary.to_dicts(), strict=True)]
    left = 22 + round(max((svg.text_width(label) for label, _ in rows), default=0))
    right = 30 + round(max([50, *(svg.text_width(_tally(row)) for _, row in rows)]))
    width, bottom = 300, 40 + 17 * len(rows)
    parts = [svg.title("Win rate, with its 95 % Wilson interval")]
    for percent in range(0, 101, 25):
        x = left + width * percent / 100
        parts += [line(f"M{x} 34V{bottom}", _GRID), text(x, bottom + 14, f"{percent} %", "middle")]
    for place, (label, row) in enumerate(rows):
        y = 46 + 17 * place
        parts.append(text(left - 10, y + 4, label, "end"))
        if row["episodes"]:
            low, rate, high = (left + width * row[key] for key in ("win_rate_low", "win_rate", "win_rate_high"))
            parts += [line(f"M{low:.1f} {y}H{high:.1f}", BLUE, 2), dot(rate, y, 4, BLUE)]
        parts.append(text(left + width + 12, y + 4, _tally(row), style=f'fill="{GREY}"'))
    return svg.document(left + width + right, bottom + 26, parts)
