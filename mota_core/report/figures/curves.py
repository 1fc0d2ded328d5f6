"""The chart of values over turns, which the shortfall continues below zero."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
from polars import col

from mota_core.report.figures.styles import STYLES, Series
from mota_core.report.figures.svg import GREY, text_width, wrap
from mota_core.report.figures.vega import COLUMN, FONT_SIZE, LINE_HEIGHT, Spec, chart, layer, literal, number

_ENDS = {"won": "circle", "lost": "M-1-1L1 1M-1 1L1-1", "unknown": "diamond"}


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


def _rows(groups: Mapping[Series, Counter[Curve]]) -> tuple[list[Spec], list[Spec]]:
    """The points of all lines, and the end marks. Paths are slow, so lines of a kind are one path with gaps."""
    lines: list[Spec] = []
    ends: list[Spec] = []
    for place, (series, curves) in enumerate(groups.items()):
        shift = round(3 * (place + 0.5) / len(groups) - 1.5, 2)  # so that no group's line hides another's
        marks = set()
        for curve, count in sorted(curves.items(), key=repr):
            stretches, its_marks = trace(curve)
            marks.update(its_marks)
            style = {"group": place, "shift": shift, "width": round(0.6 + 0.2 * int(math.log2(count)), 1)}
            for stretch in stretches:
                lines += [{"turn": turn, "hp": hp, **style} for turn, hp in [*stretch, (0, None)]]
        ends += [
            {"turn": turn, "hp": hp, "end": end, "shift": shift, "colour": series.colour}
            | {"fill": series.colour if end == "won" else "#fff" if end == "unknown" else None}
            for turn, hp, end in sorted(marks)
        ]
    return lines, ends


def value_chart(groups: Mapping[Series, Counter[Curve]], optimum: int | None, exact: bool, width: int) -> Spec:
    """Episodes of a group that have the same curve share one line, which is wider."""
    lines, ends = _rows(groups)
    heights = [0, optimum or 1, *(row["hp"] for row in lines if row["hp"])]
    low, high = min(heights), max(heights)
    longest = max((curve.last for curves in groups.values() for curve in curves), default=1)
    left, height = 22 + round(text_width(f"{-max(high, -low):,}", FONT_SIZE)), 110 if width == COLUMN else 170

    labels = [wrap(series.label, width - 36, FONT_SIZE) for series in list(groups)[:STYLES]]
    widest = 34 + max((text_width(line, FONT_SIZE) for label in labels for line in label), default=0)
    columns = max(1, int(width // widest))
    legend_height = math.ceil(len(labels) / columns) * (5 + (LINE_HEIGHT + 1) * max(map(len, labels), default=0))
    below: Spec = {"title": None, "orient": "none", "direction": "horizontal", "legendX": 4 - left}
    legend = below | {"legendY": height + 41, "columns": columns, "labelExpr": "labels[datum.value]"}
    legend |= {"values": list(range(len(labels))), "symbolType": "stroke", "symbolSize": 300, "symbolStrokeWidth": 1.4}

    def by_group(looks: list[object]) -> Spec:
        scale = {"domain": list(range(len(groups))), "range": looks}
        return {"field": "group", "type": "nominal", "scale": scale, "legend": legend if groups else None}

    title = ("value" if exact else "best known value") + (" or −shortfall" if low < 0 else "") + " (HP)"
    whole = {"tickMinStep": 1, "format": ",d"}
    x_axis = whole | {"title": "turn", "grid": False, "tickCount": min(longest, 5), "ticks": True, "tickSize": 3}
    x = number("turn", scale={"domain": [0, longest], "nice": False}, axis=x_axis)
    y_axis = whole | {"title": title, "tickCount": min(high - low, 4)}
    y = number("hp", scale={"domain": [low - (high - low) / 25, high], "nice": False, "zero": False}, axis=y_axis)
    shifted = {"yOffset": {"expr": "datum.shift"}}
    met = [end for end in _ENDS if any(row["end"] == end for row in ends)]
    end_legend = below | {"legendY": height + 29, "symbolSize": 25, "symbolStrokeWidth": 0.9}
    end_legend |= {"symbolStrokeColor": GREY, "symbolFillColor": {"expr": f"datum.value == 'won' ? '{GREY}' : '#fff'"}}
    layers = [
        layer(
            [{"hp": hp} for hp in (0, optimum) if hp is not None],
            {"type": "rule", "color": GREY, "strokeWidth": 0.5},
            y=y,
        ),
        layer(
            lines,
            {"type": "line", "interpolate": "step-after", "strokeOpacity": 0.8, "order": False, **shifted},
            x=x,
            y=y,
            color=by_group([series.colour for series in groups]),
            strokeDash=by_group([series.dash for series in groups]),
            strokeWidth=literal("width"),
        ),
        layer(
            ends,
            {"type": "point", "size": 14, "strokeWidth": 0.9, **shifted},
            x=x,
            y=y,
            stroke=literal("colour"),
            fill=literal("fill"),
            shape={
                **{"field": "end", "type": "nominal", "legend": end_legend if met else None},
                "scale": {"domain": met, "range": [_ENDS[end] for end in met]},
            },
        ),
    ]
    spec = chart(layers, width, height, left=left, right=8, top=15, bottom=42 + legend_height)
    if optimum:
        words = f"{'optimum' if exact else 'best known'} {optimum}"
        mark = {"type": "text", "align": "right", "x": "width", "dy": -8}
        layers.append(layer([{"hp": optimum, "words": words}], mark, y=y, text={"field": "words"}))
    return spec | {"params": [{"name": "labels", "value": labels}]}
