"""What Markdown and LaTeX show of each table: the columns that a paper needs, under headings that a reader knows."""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any, NamedTuple

import polars as pl
from polars import col

from mota_core.report.tables.readable import TextTable, cell_text, folded, with_minus
from mota_core.study.registry import GROUP_KEYS, STUDY_TABLES


class Shown(NamedTuple):
    """A printed column. Its text is made of parts, and a part is left out where one of its fields is null."""

    heading: str
    parts: tuple[str, ...]
    separator: str = " "
    numeric: bool = True


def _number(heading: str, *parts: str) -> Shown:
    return Shown(heading, parts)


def _text(heading: str, *parts: str, separator: str = " ") -> Shown:
    return Shown(heading, parts, separator, numeric=False)


def _percent(share: float) -> str:
    """Only none reads as 0, and only all as 100."""
    return f"{100 * share:.{1 if 0 < share < 0.01 or 0.99 < share < 1 else 0}f}"


def _p(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    return f"{p:.4f}" if 0.0495 <= p < 0.05 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


_FORMATS: dict[str, Callable[[Any], str | None]] = {
    "%": _percent,
    "points": lambda difference: with_minus(f"{100 * difference:+.0f}") if difference else "0",
    "fine points": lambda difference: with_minus(f"{100 * difference:+.1f}") if difference else "0",
    "whole": "{:.0f}".format,
    "tenths": "{:.1f}".format,
    "ratio": "{:.2f}".format,
    "p": _p,
    "words": lambda name: str(name).replace("_", " "),
    "if any": lambda count: str(count) if count else None,
}

_FLOOR, _TURN, _GAMES = _text("Floor", "{floor}"), _number("Turn", "{turn}"), _number("Games", "{episodes}")
_MOVE, _BEST = _text("Move", "{target}"), _text("Best move", "{best_target}")
_CAUSE = _text("Cause", "{cause:words}", "({principle})")
_SIDES = _text("Within", "{within}"), _FLOOR, _text("A", "{a}"), _text("B", "{b}")
_VALUES = _number("Value before", "{value_before}"), _number("Value after", "{value_after}")

LAYOUTS: dict[str, tuple[Shown, ...]] = {
    "summary": (
        _number("Wins", "{wins}/{episodes}"),
        _number("Win rate (95% CI)", "{win_rate:%}%", "({win_rate_low:%}–{win_rate_high:%})"),
        _number("HP ratio", "{mean_hp_ratio:ratio}"),
        _number("Error rate", "{error_rate:%}%"),
        _text(
            "Failed by",
            *("{lost_by_move:if any} move", "{illegal_answer:if any} illegal", "{turn_limit:if any} limit"),
            *("{gave_up:if any} gave up", "{other_failures:if any} other"),
            separator=", ",
        ),
        _number("Cut off", "{left_out:if any} ({win_rate_min:%}–{win_rate_max:%}%)"),
    ),
    "comparisons": (
        *_SIDES,
        _number("Wins of A, B", "{wins_a}/{episodes_a}, {wins_b}/{episodes_b}"),
        _number("Distinct plays", "{distinct_a}, {distinct_b}"),
        _number("A − B (95% CI)", "{difference:points}", "({difference_low:points} to {difference_high:points})"),
        _number("p", "{p:p}"),
        _number("Holm p", "{p_holm:p}"),
    ),
    "mistake_differences": (
        *_SIDES,
        _CAUSE,
        _number("Rate of A", "{error_rate_a:%}%"),
        _number("Rate of B", "{error_rate_b:%}%"),
        _number("A − B", "{difference:fine points}"),
    ),
    "partings": (
        _FLOOR,
        _text("Episode A", "{episode_a}"),
        _text("Episode B", "{episode_b}"),
        _text("Move of A", "turn {turn_a}: {target_a}"),
        _number("Value", "{value_after_a}"),
        _text("Move of B", "turn {turn_b}: {target_b}"),
        _number("Value", "{value_after_b}"),
    ),
    "grid_cells": (
        _FLOOR,
        _number("Optimum", "{optimum}"),
        _number("Wins", "{wins}/{episodes}"),
        _number("Deaths", "{deaths}"),
        _number("HP ratio", "{mean_hp_ratio:ratio}"),
        _text("Highest floor", "{highest_floor}"),
        _number("Diverged", "{diverged:if any}"),
    ),
    "losses_by_target": (
        _FLOOR,
        _text("Losing move", "{target}"),
        _GAMES,
        _text("Usual cause", "{cause:words}"),
        _number("Mean HP short", "{mean_hp_short:whole}"),
    ),
    "mistake_kinds": (
        _CAUSE,
        _number("Errors", "{errors}"),
        _GAMES,
        _number("HP lost", "{regret}"),
        _number("Games lost", "{losses}"),
    ),
    "loss_census": (_TURN, _MOVE, _VALUES[0], _BEST, _GAMES),
    "decision_census": (_TURN, _number("State", "{state}"), _MOVE, *_VALUES, _GAMES),
    "departures": (_TURN, _MOVE, *_VALUES, _BEST, _GAMES),
    "blame": (
        _text("Moved by", "{actor}"),
        _number("Turns", "{decisions}"),
        _number("Costly", "{costly}"),
        _number("HP lost", "{regret}"),
        _number("Games lost", "{losses}"),
        _number("Unknown", "{unknown:if any}"),
    ),
    "overrides": (
        _text("Episode", "{episode}"),
        _TURN,
        _text("Own choice", "{own_target}"),
        _text("Played", "{target}"),
        _text("Verdict", "{verdict}"),
    ),
    "answers": (
        _number("Calls", "{calls}"),
        _number("Median s", "{median_seconds:tenths}"),
        _number("90th pct. s", "{p90_seconds:tenths}"),
        _number("Cut off", "{truncated}"),
        _number("Repaired", "{repaired}"),
        _number("Valid plans", "{valid_plans}/{plans:if any}"),
    ),
    "progress": (
        _FLOOR,
        _text("Level", "{level_name}"),
        _number("Entered", "{entered}/{episodes}"),
        *(_number(name, f"{{median_{name.lower()}:whole}}") for name in ("Turn", "HP", "ATK", "DEF")),
    ),
    "floors": (
        _FLOOR,
        _number("Start HP", "{start_hp}"),
        _number("Optimum", "{optimum}"),
        _number("Winning sets", "{winning_sets}"),
        _number("Steps", "{steps}"),
        _number("Critical", "{critical}"),
        _number("Forced", "{forced}"),
        _number("Losing options", "{lose_share:%}%"),
    ),
    "routes": (
        _FLOOR,
        _number("Step", "{step}"),
        _MOVE,
        _number("HP cost", "{cost}"),
        _number("HP after", "{hp_after}"),
        _number("Others that lose", "{n_losing}/{alternatives}"),
        _text("Critical", "{critical}"),
        _text("Forced", "{forced}"),
    ),
    "traps": (
        _FLOOR,
        _text("Trap", "{target}"),
        _number("HP cost", "{cost}"),
        _number("Cheapest win", "{winning_cost}"),
        _number("HP short", "{hp_short}"),
        _number("Fell for it", "{fell}/{met:if any}"),
    ),
}

# For a caption.
NOTES = {
    "summary": "Intervals are Wilson's. The HP ratio is the winners' share of the optimum. Runs that were cut off are "
    "left out; beside their number is the range in which they could put the win rate.",
    "comparisons": "Differences are in percentage points, over the strata that both sides played. Over several floors, "
    "each floor is one unit, and p is from the sign-flip test. On one floor, p is from Fisher's exact test.",
    "mistake_differences": "Errors per decision, over the strata of the comparisons. Differences are in points.",
    "progress": "The turn and the hero are medians on entering the level.",
}

# Fields that only the printed tables have, or that they word differently.
_DERIVED: dict[str, dict[str, pl.Expr]] = {
    "summary": {"left_out": col("interrupted") + col("crashed")},
    "comparisons": {
        "p": pl.coalesce("p_floors", "p_fisher"),
        "p_holm": pl.coalesce("p_floors_holm", "p_fisher_holm"),
        "floor": pl.when(col("floors") > 1).then(pl.format("all {} floors", "floors")).otherwise("floor"),
    },
    "losses_by_target": {
        "target": pl.when(lost_at="turn")
        .then("target")
        .otherwise(col("lost_at").replace({"start": "none: lost from the start"}))
    },
    "mistake_differences": {"cause": col("cause").fill_null("unknown")},
    "mistake_kinds": {"cause": col("cause").fill_null("unknown")},
    "progress": {"level_name": pl.coalesce("level_name", "level")},
}
_MOST_GROUP_COLUMNS = 3


def formatted(table: pl.DataFrame, name: str, form: str) -> pl.Expr:
    if not form:
        return cell_text(name, table.schema[name]).replace("", None)
    texts = {value: _FORMATS[form](value) for value in table[name].drop_nulls().unique()}
    return col(name).replace_strict(texts, default=None, return_dtype=pl.String)


def _part(table: pl.DataFrame, template: str) -> pl.Expr:
    pieces = []
    for literal, name, form, _ in Formatter().parse(template):
        pieces += [pl.lit(literal), *([formatted(table, name, form or "")] if name else [])]
    return pl.concat_str(pieces)


def _group_columns(name: str, table: pl.DataFrame) -> list[tuple[str, pl.Expr]]:
    own = {column.name for column in STUDY_TABLES[name].columns}
    keys = [key for key in table.columns if key not in own and table[key].count()]
    texts = [(key.capitalize() if key in GROUP_KEYS else key, col(key).cast(pl.String)) for key in keys]
    if len(texts) <= _MOST_GROUP_COLUMNS:
        return texts
    return [
        (
            ", ".join(heading for heading, _ in texts),
            pl.concat_str([t.fill_null("—") for _, t in texts], separator=", "),
        )
    ]


def printed(name: str, table: pl.DataFrame, level_names: Mapping[str, Sequence[str]]) -> TextTable:
    """The table's group and its layout's columns. Those that are empty throughout are left out."""
    if name == "comparisons" and table["floor"].count():  # over a single floor, that floor's own row says it all
        table = table.filter(col("floor").is_not_null() | (col("floors") > 1))
    table = folded(table, level_names)
    group = _group_columns(name, table)
    table = table.with_columns(**_DERIVED.get(name, {}))
    layout = [shown for shown in LAYOUTS[name] if shown != _FLOOR or "floor" in table]
    columns = [(heading, False, text) for heading, text in group]
    for shown in layout:
        parts = [_part(table, part) for part in shown.parts]
        columns.append(
            (shown.heading, shown.numeric, pl.concat_str(parts, separator=shown.separator, ignore_nulls=True))
        )
    cells = table.select(text.fill_null("").alias(str(index)) for index, (_, _, text) in enumerate(columns))
    kept = [index for index, texts in enumerate(cells) if (texts != "").any() or cells.is_empty()]
    return TextTable([columns[i][0] for i in kept], [columns[i][1] for i in kept], cells[:, kept].rows())
