"""Turns a table's columns into what people read. Unknown never reads as lost."""

from typing import NamedTuple

import polars as pl
from polars import col

_BOUNDS = {"optimum": "upper_bound", **{name: f"{name}_max" for name in ("value_before", "value_after", "own_value")}}
_MAY_BE_UNKNOWN = "winning_sets", "n_losing", "fatal"


class Words(NamedTuple):
    columns: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]


def _worth(value: pl.Expr, most: pl.Expr, nothing: str) -> pl.Expr:
    return (
        pl.when(most == 0)
        .then(pl.lit(nothing))
        .when(value == most)
        .then(value.cast(pl.String))
        .when(value.is_null())
        .then(pl.format("unknown (at most {})", most))
        .otherwise(pl.format("{} to {}", value, most))
    )


def _target(table: pl.DataFrame, prefix: str) -> pl.DataFrame:
    """Folds the level, the position and the choice into the target's name."""
    target, level, x, y, choice = (f"{prefix}{name}" for name in ("target", "level", "x", "y", "choice"))
    parts = [col(target), pl.format(": {}", choice) if choice in table else pl.lit(None), pl.format(" ({},{})", x, y)]
    parts.append(pl.when(col(level) > 0).then(pl.format(" on level {}", level)))
    return table.with_columns(pl.concat_str(parts, ignore_nulls=True)).drop(level, x, y, choice, strict=False)


def in_words(table: pl.DataFrame) -> Words:
    """Text in every cell. Columns that only a program needs are folded in or left out."""
    for value, most in _BOUNDS.items():
        if most in table:
            table = table.with_columns(
                _worth(col(value), col(most), "no win" if value == "optimum" else "lost").alias(value)
            )
            table = table.drop(most)
    for prefix in ("", "best_", "own_"):
        if f"{prefix}target" in table:
            table = _target(table, prefix)
    if "floor_hash" in table:
        is_shared = col("floor_hash").drop_nulls().n_unique().over("floor") > 1
        marked = pl.format("{} #{}", "floor", col("floor_hash").str.head(6))
        table = table.with_columns(floor=pl.coalesce(pl.when(is_shared).then(marked), "floor")).drop("floor_hash")
    if "state" in table:
        table = table.with_columns(col("state").rle_id() + 1)
    columns = [name.replace("_", " ") for name in table.columns]
    numeric = [kind.is_numeric() or name in _BOUNDS for name, kind in table.schema.items()]
    return Words(columns, numeric, table.select(_text(name, kind) for name, kind in table.schema.items()).rows())


def _text(name: str, kind: pl.DataType) -> pl.Expr:
    text = col(name).cast(pl.String)
    if kind == pl.Boolean:
        text = text.replace({"true": "yes", "false": "no"})
    elif kind == pl.Float64:
        text = col(name).round(3).cast(pl.Decimal(scale=3)).cast(pl.String)
    return text.fill_null("?" if name in _MAY_BE_UNKNOWN or kind == pl.Boolean else "")
