"""The tables as polars frames, with the columns, types and row order that `tables.py` declares."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from mota_core.analysis.tables import HERO_COLUMNS as HERO_COLUMNS
from mota_core.analysis.tables import TABLES, Column

_POLARS_TYPES = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}


def polars_schema(columns: Iterable[Column]) -> pl.Schema:
    return pl.Schema({column.name: _POLARS_TYPES[column.type] for column in columns})


SCHEMAS = {name: polars_schema(table.columns) for name, table in TABLES.items()}


def _refuse_undeclared(name: str, columns: Iterable[str]) -> None:
    if undeclared := set(columns) - set(SCHEMAS[name]):
        raise ValueError(f"the table {name} does not declare {', '.join(sorted(undeclared))}; see analysis/tables.py")


def conform(name: str, frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with the columns, types and row order of the table `name`.

    A declared column that the frame lacks is filled with nulls. An undeclared column raises `ValueError`.
    """
    _refuse_undeclared(name, frame.columns)
    schema = SCHEMAS[name]
    held = frame.schema
    mended = [
        (pl.col(column) if column in held else pl.lit(None)).cast(dtype).alias(column)
        for column, dtype in schema.items()
        if held.get(column) != dtype
    ]
    frame, order = frame.lazy().with_columns(mended).select(schema.names()).collect(), TABLES[name].order
    return frame if _is_ordered(frame, order) else frame.sort(order, maintain_order=True)


def _is_ordered(frame: pl.DataFrame, columns: Sequence[str]) -> bool:
    """Most rows are made in order, and checking that is far quicker than sorting. A null counts as out of order."""
    in_order = None
    for column in map(frame.get_column, reversed(columns)):
        this, following = column[:-1], column[1:]
        in_order = this <= following if in_order is None else (this < following) | ((this == following) & in_order)
    return in_order is None or bool(in_order.all(ignore_nulls=False))


def from_rows(name: str, rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    """The table `name` with these rows. Missing and undeclared columns are treated as in `conform`."""
    listed = list(rows)
    _refuse_undeclared(name, set[str]().union(*listed))
    return conform(name, pl.DataFrame(listed, schema=SCHEMAS[name]))


def empty(name: str) -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMAS[name])


class Judgement(NamedTuple):
    """Some episodes' rows in the tables of these names."""

    episodes: pl.DataFrame
    decisions: pl.DataFrame
    options: pl.DataFrame
    mistakes: pl.DataFrame
    lines: pl.DataFrame
    calls: pl.DataFrame
    arrivals: pl.DataFrame
    problems: pl.DataFrame
