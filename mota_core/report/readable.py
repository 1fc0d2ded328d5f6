"""Turns a table into the text that people read in Markdown, LaTeX and the report."""

from typing import NamedTuple

import polars as pl
from polars import col

from mota_core.study.registry import COLUMN_NAMES
from mota_core.wording import describe_bracket

# Each column of values, and the column that holds its upper bound.
_BOUNDS = {"optimum": "upper_bound", **{name: f"{name}_max" for name in ("value_before", "value_after", "own_value")}}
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


def _fold_action(table: pl.DataFrame, prefix: str) -> pl.DataFrame:
    """Replace an action's target, choice, position and level with one column, as in `Shop: ATK (3,4) on level 2`."""
    target, level, x, y, choice = (f"{prefix}{name}" for name in ("target", "level", "x", "y", "choice"))
    parts = [col(target), pl.format(": {}", choice) if choice in table else pl.lit(None), pl.format(" ({},{})", x, y)]
    parts.append(pl.when(col(level) > 0).then(pl.format(" on level {}", level)))
    return table.with_columns(pl.concat_str(parts, ignore_nulls=True)).drop(level, x, y, choice, strict=False)


def as_text(table: pl.DataFrame) -> TextTable:
    """Every cell as text. Bounds and positions are merged into the columns that they belong to."""
    for value, bound in _BOUNDS.items():
        if bound in table:
            table = _fold_bound(table, value, bound)
    for prefix in ("", "best_", "own_"):
        if f"{prefix}target" in table:
            table = _fold_action(table, prefix)
    if "floor_hash" in table:  # shown only where it tells apart floors with the same name
        is_shared = col("floor_hash").drop_nulls().n_unique().over("floor") > 1
        marked = pl.format("{} #{}", "floor", col("floor_hash").str.head(6))
        table = table.with_columns(floor=pl.coalesce(pl.when(is_shared).then(marked), "floor")).drop("floor_hash")
    if "state" in table:  # the long ids become 1, 2, 3 and so on
        table = table.with_columns(col("state").rle_id() + 1)
    columns = [name.replace("_", " ") if name in COLUMN_NAMES else name for name in table.columns]
    numeric = [dtype.is_numeric() or name in _BOUNDS for name, dtype in table.schema.items()]
    return TextTable(
        columns, numeric, table.select(_cell_text(name, dtype) for name, dtype in table.schema.items()).rows()
    )


def _cell_text(name: str, dtype: pl.DataType) -> pl.Expr:
    text = col(name).cast(pl.String)
    if name not in COLUMN_NAMES:  # one of the user's labels, which rounding could make equal to another
        return text.fill_null("")
    if dtype == pl.Boolean:
        text = text.replace({"true": "yes", "false": "no"})
    elif dtype == pl.Float64:
        text = col(name).round(3).cast(pl.Decimal(scale=3)).cast(pl.String)
    return text.fill_null("?" if name in _NULL_MEANS_UNKNOWN or dtype == pl.Boolean else "")
