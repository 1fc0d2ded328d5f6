"""A table as the pages show it: every column, under a heading that a reader knows, rounded, and with its meaning."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from mota_core.analysis.tables import Column
from mota_core.report.tables.layouts import formatted
from mota_core.report.tables.readable import BOUNDS, cell_text, folded
from mota_core.study.registry import COLUMN_NAMES, P_VALUES

# Where a column's own name, with its words apart, would not do.
_HEADINGS = {
    "target": "Move",
    "best_target": "Best move",
    "cost": "HP cost",
    "explanation": "Why",
    "episodes": "Games",
    "wins": "Wins",
    "regret": "HP lost",
    "losses": "Games lost",
    "win_rate": "Win rate (95% interval)",
    "win_rate_min": "Win rate at worst",
    "win_rate_max": "Win rate at best",
    "mean_hp_ratio": "Share of optimum",
    "distinct": "Distinct plays",
    "with_cause": "With that cause",
    "no_hp_short": "Lost without a shortfall",
    "no_hp_short_at_loss": "No shortfall at the loss",
    "no_hp_short_at_end": "No shortfall at the end",
    "mean_llm_calls": "Mean calls",
    "difference": "A − B, points (95% interval)",
    "difference_min": "A − B at worst",
    "difference_max": "A − B at best",
    "p_floors": "p by floor",
    "p_fisher": "p by game",
    "p_sign": "p by pair",
    "p_floors_holm": "p by floor, adjusted",
    "p_fisher_holm": "p by game, adjusted",
    "p_sign_holm": "p by pair, adjusted",
    "only_a": "Only A won",
    "only_b": "Only B won",
    "detect": "Points to detect",
    "no_value": "Without the key",
    "n_options": "Options",
    "n_losing": "Options that lose",
    "lose_share": "Share that lose",
    "winning_cost": "Cheapest win",
    "fell": "Fell for it",
    "met": "Met it",
    "move": "No.",
    "p90_seconds": "90th percentile seconds",
}
_OUR_NAMES = COLUMN_NAMES | {"change"}
_WORDS = "cause", "code", "change", "commonest_break"


def heading(name: str) -> str:
    if name not in _OUR_NAMES:  # one of the user's labels
        return name
    if name[-2:] in ("_a", "_b") and name[:-2] in _HEADINGS and name not in _HEADINGS:
        return f"{_HEADINGS[name[:-2]].partition(' (')[0]} of {name[-1].upper()}"
    words = _HEADINGS.get(name) or name.replace("_", " ").capitalize()
    return re.sub(r"\b(?i:hp|atk|def)\b|\b[ab]$", lambda word: word[0].upper(), words)


def _rounded(table: pl.DataFrame, name: str) -> pl.Expr:
    if name.removesuffix("_holm") in P_VALUES:
        return formatted(table, name, "p")
    if name.startswith("difference") or name == "detect":
        return formatted(table, name, "points")
    if re.search("_rate|_share", name):
        return formatted(table, name, "%") + "%"
    return formatted(table, name, "ratio" if re.search("ratio|score", name) else "tenths").str.strip_suffix(".0")


def _text(table: pl.DataFrame, name: str) -> pl.Expr:
    if name not in COLUMN_NAMES or table.schema[name] != pl.Float64:
        text = cell_text(name, table.schema[name])
        return text.str.replace_all("_", " ") if name in _WORDS else text
    text = _rounded(table, name)
    if f"{name}_low" in table:
        low, high = (_rounded(table, f"{name}_{end}") for end in ("low", "high"))
        text = pl.coalesce(pl.format("{} ({} to {})", text, low, high), text)
    return text.fill_null("")


def page_table(
    table: pl.DataFrame, declared: Sequence[Column], level_names: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """An interval stands in the cell of its estimate."""
    table = folded(table, level_names)
    fields = [name for name in table.columns if not re.fullmatch("(win_rate|difference)_(low|high)", name)]
    meanings = {column.name: re.sub(r"\bNull\b", "Blank", column.description) for column in declared}
    return {
        "fields": fields,
        "headings": list(map(heading, fields)),
        "meanings": list(map(meanings.get, fields)),
        "numeric": [table.schema[name].is_numeric() or name in BOUNDS for name in fields],
        "rows": table.select(_text(table, name).alias(name) for name in fields).rows(),
    }
