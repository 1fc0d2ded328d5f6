"""Turns a table into the text that people read in Markdown, LaTeX and the report."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl
from polars import col

from mota_core.game.floor import Floor
from mota_core.game.wording import describe_bracket
from mota_core.study.registry import COLUMN_NAMES, P_VALUES

BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Each column of values, and the column that holds its upper bound.
BOUNDS = {
    "optimum": "upper_bound",
    **{name: f"{name}_max" for name in ("value_before", "value_after", "own_value")},
    **{f"value_after_{side}": f"value_after_max_{side}" for side in "ab"},
}
_ACTIONS = "{}", "best_{}", "own_{}", "{}_a", "{}_b"  # how the columns of one action are named
_NULL_MEANS_UNKNOWN = "winning_sets", "n_losing", "fatal", "cause"


class TextTable(NamedTuple):
    columns: list[str]
    numeric: list[bool]  # for each column, whether to align it to the right
    rows: list[tuple[str, ...]]


def _fold_bound(table: pl.DataFrame, value: str, bound: str) -> pl.DataFrame:
    """Replace a column of values and the column of their upper bounds with one column of text."""
    no_win = "no win" if value == "optimum" else "lost"
    texts = [None if high is None else describe_bracket(low, high, no_win) for low, high in table[value, bound].rows()]
    return table.with_columns(pl.Series(value, texts, pl.String)).drop(bound)


def _fold_action(table: pl.DataFrame, pattern: str, level_names: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Replace an action's target, choice, position and level with one column, as in `Shop: ATK (3,4) on level 2`."""
    target, level, x, y, choice = (pattern.format(name) for name in ("target", "level", "x", "y", "choice"))
    parts = [col(target), pl.format(": {}", choice) if choice in table else pl.lit(None), pl.format(" ({},{})", x, y)]
    on_level: pl.Expr = pl.when(col(level) > 0).then(pl.format(" on level {}", level))
    if level_names and "floor_hash" in table:
        named = {f"{key} {n}": f" on {name}" for key, names in level_names.items() for n, name in enumerate(names)}
        on_level = pl.format("{} {}", "floor_hash", level).replace_strict(named, default=on_level)
    parts.append(on_level)
    return table.with_columns(pl.concat_str(parts, ignore_nulls=True)).drop(level, x, y, choice, strict=False)


def level_names_of(floors: Mapping[str, Floor]) -> dict[str, list[str]]:
    """For each floor that has several levels, by its hash."""
    return {
        key: [floor.level_name(level) for level in range(len(floor.terrain))]
        for key, floor in floors.items()
        if len(floor.terrain) > 1
    }


def floor_labels(floors: pl.DataFrame) -> dict[str, str]:
    """What each of a run's floors is called wherever people read it, by its hash. No two are called the same."""
    is_file = col("source").is_not_null() & col("rules").is_null()
    short_hash = col("floor_hash").str.head(6)
    label = (
        pl.when(pl.len().over("floor") == 1)
        .then("floor")
        .when(is_file.sum().over("floor") != 1)
        .then(pl.format("{} #{}", "floor", short_hash))
        .when(is_file)
        .then(pl.format("{} (current)", "floor"))
        .otherwise(pl.format("{} (old map #{})", "floor", short_hash))
    )
    return dict(floors.select("floor_hash", label).rows())


def with_floor_labels(table: pl.DataFrame, labels: Mapping[str, str]) -> pl.DataFrame:
    if "floor" not in table or "floor_hash" not in table:
        return table
    return table.with_columns(
        floor=col("floor_hash").replace_strict(labels, default=col("floor"), return_dtype=pl.String)
    )


def with_minus(number: str) -> str:
    return number.replace("-", "−")


def folded(table: pl.DataFrame, level_names: Mapping[str, Sequence[str]] | None = None) -> pl.DataFrame:
    """Bounds and positions are merged into the columns that they belong to, and the floor's hash is left out.

    Positions on a floor whose hash is in `level_names` always name their level.
    """
    for value, bound in BOUNDS.items():
        if bound in table:
            table = _fold_bound(table, value, bound)
    for pattern in _ACTIONS:
        if pattern.format("target") in table:
            table = _fold_action(table, pattern, level_names or {})
    table = table.drop("floor_hash", strict=False)
    if "difference" in table and "floor" in table:
        table = table.with_columns(col("floor").fill_null("all floors"))
    if "state" in table:  # the long ids become 1, 2, 3 and so on
        table = table.with_columns(col("state").rle_id() + 1)
    return table


def as_text(table: pl.DataFrame, level_names: Mapping[str, Sequence[str]] | None = None) -> TextTable:
    """Every column, folded and as text."""
    table = folded(table, level_names)
    columns = [name.replace("_", " ") if name in COLUMN_NAMES else name for name in table.columns]
    numeric = [dtype.is_numeric() or name in BOUNDS for name, dtype in table.schema.items()]
    return TextTable(
        columns, numeric, table.select(cell_text(name, dtype) for name, dtype in table.schema.items()).rows()
    )


def cell_text(name: str, dtype: pl.DataType) -> pl.Expr:
    text = col(name).cast(pl.String)
    if name not in COLUMN_NAMES:  # one of the user's labels, which rounding could make equal to another
        return text.fill_null("")
    if dtype == pl.Boolean:
        text = text.replace({"true": "yes", "false": "no"})
    elif dtype == pl.Float64:
        text = col(name).round(3).cast(pl.Decimal(scale=3)).cast(pl.String)
        if name.removesuffix("_holm") in P_VALUES:
            text = pl.when(col(name) < 0.001).then(pl.lit("<0.001")).otherwise(text).alias(name)
    return text.fill_null("?" if name in _NULL_MEANS_UNKNOWN or dtype == pl.Boolean else "")
