"""The chart of values over turns, which the shortfall continues below zero."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl
from polars import col

from mota_core.report.figures import svg
from mota_core.report.figures.styles import STYLES, Series
from mota_core.report.figures.svg import COLUMN, FONT_SIZE, GREY, GRID, LINE_HEIGHT, text_width, wrap

_ENDS = {"won": "circle", "lost": "x", "unknown": "diamond"}
_TOP = 15


class Curve(NamedTuple):
    turns: tuple[int, ...]  # the start, and the turns that change the height
    heights: tuple[int | None, ...]  # the value, or minus the shortfall; 0 if lost without one; None if unknown
    last: int
    won: bool


def _height(when: str) -> pl.Expr:
    shortfall = col(f"hp_short_{when}").fill_null(0)
    return pl.when(col(f"value_{when}_max") == 0).then(-shortfall).otherwise(f"value_{when}")


def value_curves(episodes: pl.DataFrame, decisions: pl.LazyFrame) -> pl.DataFrame:
    """The episodes that have a turn, with the fields of `Curve`, and whether all their known values are exact."""
    before, after = _height("before"), _height("after")
    turns = decisions.select(
        "episode", "turn", before=before, after=after, exact=col("value_after") == col("value_after_max")
    )
    changes = col("after").ne_missing(col("before"))
    curves = turns.group_by("episode").agg(
        col("exact").all(),
        first=col("before").first(),
        turns=col("turn").filter(changes),
        heights=col("after").filter(changes),
        last=col("turn").last(),
    )
    return episodes.join(curves.collect(), on="episode").with_columns(
        turns=pl.concat_list(0, "turns"), heights=pl.concat_list("first", "heights"), won=col("outcome") == "won"
    )


def distinct_curves(curves: pl.DataFrame) -> Counter[Curve]:
    rows = curves.select(Curve._fields).rows()
    return Counter(Curve(tuple(turns), tuple(heights), last, won) for turns, heights, last, won in rows)


def trace(curve: Curve) -> tuple[list[list[tuple[int, int]]], list[tuple[int, int, str]]]:
    """The stretches of the curve whose height is known, as turns and heights, and the marks at which they end."""
    stretches, marks, points = [], [], list[tuple[int, int]]()
    for turn, height in zip(curve.turns, curve.heights, strict=True):
        if height:
            points.append((turn, height))
        elif points:
            # A game that was short of HP stays where it was, since rising to zero would look like a recovery.
            level = points[-1][1] if height is None else min(0, points[-1][1])
            stretches.append([*points, (turn, level)])
            marks.append((turn, level, "unknown" if height is None else "lost"))
            points = []
        elif height == 0:
            marks.append((turn, 0, "lost"))
    if points:
        level = points[-1][1]
        stretches.append(points if points[-1][0] == curve.last else [*points, (curve.last, level)])
        if curve.won or level < 0:
            marks.append((curve.last, level, "won" if curve.won else "lost"))
    return stretches, marks


def _end_mark(x: float, y: float, end: str, colour: str) -> str:
    return svg.symbol(x, y, _ENDS[end], 2, {"won": colour, "unknown": "#fff", "lost": "none"}[end], colour)


def _dashed(series: Series) -> str:
    return f'stroke-dasharray="{" ".join(map(str, series.dash))}"' if all(series.dash) else ""


def _legend(groups: Sequence[Series], ends: list[str], top: float, width: int) -> tuple[list[str], float]:
    """Its elements, and where they end."""
    parts = [_end_mark(8 + 40 * place, top + 4.5, end, GREY) for place, end in enumerate(ends)]
    parts += [svg.lines_of_text(14 + 40 * place, top, [end]) for place, end in enumerate(ends)]
    labels = [wrap(series.label, width - 36, FONT_SIZE) for series in groups]
    widest = 34 + max((text_width(line, FONT_SIZE) for label in labels for line in label), default=0)
    columns, row_height = max(1, int(width // widest)), 3 + LINE_HEIGHT * max(map(len, labels), default=0)
    for place, (series, label) in enumerate(zip(groups, labels, strict=True)):
        x, y = 4 + widest * (place % columns), top + 13 + row_height * (place // columns)
        parts += [svg.line(x, y + 4.5, x + 18, y + 4.5, series.colour, 1.4, _dashed(series))]
        parts += [svg.lines_of_text(x + 23, y, label)]
    return parts, top + 14 + row_height * math.ceil(len(groups) / columns)


def value_chart(groups: Mapping[Series, Counter[Curve]], optimum: int | None, exact: bool, width: int) -> str:
    """Episodes of a group that have the same curve share one line, which is wider."""
    curves = [curve for its_curves in groups.values() for curve in its_curves]
    heights = [0, optimum or 1, *(height for curve in curves for height in curve.heights if height)]
    low, high, longest = min(heights), max(heights), max([1, *(curve.last for curve in curves)])
    left, bottom = 22 + round(text_width(f"{-max(high, -low):,}", FONT_SIZE)), _TOP + (110 if width == COLUMN else 170)
    right, turn_width, hp_height = width - 8, (width - 8 - left) / longest, (bottom - _TOP) / (1.04 * (high - low))

    def across(turn: int) -> float:
        return left + turn * turn_width

    def up(hp: int) -> float:
        return _TOP + (high - hp) * hp_height

    parts, step = [], max(1, round(svg.tick_step(high - low, 5)))
    for hp in range(-(-low // step) * step, high + 1, step):
        parts += [svg.line(left, up(hp), right, up(hp), GRID, 0.5)]
        parts += [svg.text(left - 3, up(hp) + 3, f"{hp:,}".replace("-", "−"), "end")]
    for turn in range(0, longest + 1, max(1, round(svg.tick_step(longest, 6)))):
        parts += [svg.line(across(turn), bottom, across(turn), bottom + 3, GREY, 0.5)]
        parts += [svg.text(across(turn), bottom + 12, f"{turn:,}", "middle")]
    title = ("value" if exact else "best known value") + (" or −shortfall" if low < 0 else "") + " (HP)"
    parts += [svg.text(-(_TOP + bottom) / 2, 10, title, "middle", 'transform="rotate(-90)"')]
    parts += [svg.text((left + right) / 2, bottom + 23, "turn", "middle")]
    parts += [svg.line(left, up(hp), right, up(hp), GREY, 0.5) for hp in (0, optimum) if hp is not None]
    if optimum:
        parts.append(svg.text(right, up(optimum) - 5, f"{'optimum' if exact else 'best known'} {optimum}", "end"))

    marks, met = [], set[str]()
    for place, (series, its_curves) in enumerate(groups.items()):
        shift = 3 * (place + 0.5) / len(groups) - 1.5  # so that no group's line hides another's
        paths, ends = defaultdict[int, list[str]](list), set[tuple[int, int, str]]()
        for curve, count in sorted(its_curves.items(), key=repr):
            stretches, its_ends = trace(curve)
            ends.update(its_ends)
            for (turn, hp), *rest in stretches:
                steps = "".join(f"H{across(later):.1f}V{up(its_hp) + shift:.1f}" for later, its_hp in rest)
                paths[int(math.log2(count))].append(f"M{across(turn):.1f} {up(hp) + shift:.1f}{steps}")
        style = f'fill="none" stroke="{series.colour}" stroke-opacity=".8" {_dashed(series)}'
        parts += [f'<path d="{"".join(d)}" stroke-width="{0.6 + 0.2 * n:.1f}" {style}/>' for n, d in paths.items()]
        marks += [_end_mark(across(turn), up(hp) + shift, end, series.colour) for turn, hp, end in sorted(ends)]
        met.update(end for _, _, end in ends)
    legend, end = _legend(list(groups)[:STYLES], [name for name in _ENDS if name in met], bottom + 28, width)
    return svg.document(width, end, [*parts, *marks, *legend], FONT_SIZE)
