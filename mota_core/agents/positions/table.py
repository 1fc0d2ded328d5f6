"""The file of positions: its columns and splits, and how it is written and read."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from mota_core.analysis.schema import polars_schema
from mota_core.analysis.tables import FLOORS, FORMAT_VERSION, Column
from mota_core.formats.text import check_one_of
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.jit.fingerprint import digest

SPLITS = "train", "validation", "test"


def read_shares(text: str) -> list[int]:
    parts = [part.strip().removesuffix("%") for part in text.replace("/", ",").split(",")]
    shares = [int(part) for part in parts if part.isdecimal() and len(part) <= 3]
    if not len(parts) == len(shares) == len(SPLITS) or sum(shares) != 100:
        raise InputError(f"--shares {text}: give the whole percentages of {', '.join(SPLITS)}, which sum to 100")
    return shares


def split_of(floor: Floor, shares: Sequence[int]) -> str:
    """Only the walls and the places of things count, so the same map with another hero or other stats cannot leak."""
    layout = digest(floor.terrain, sorted({tuple(node.at) for node in floor.nodes}))
    return SPLITS[bisect_right(list(accumulate(shares)), int(layout, 16) % 100)]


class ListColumn(Column):
    """Each row holds a list of the column's type."""


COLUMNS = (
    Column("position", str, "The state's id. It depends only on the floor's hash and on the state."),
    Column("split", str, "train, validation or test. All positions of a floor are in one split."),
    *FLOORS.pick("floor", "floor_hash"),
    Column("text", str, "The state as text, with its numbered options. It says nothing of their values."),
    ListColumn("options", str, "Each legal action as text, lethal ones included. Its index is its number in the text."),
    ListColumn("costs", int, "The HP that each option costs."),
    ListColumn("values", int, "The highest final HP that can be reached after each option. 0 where it loses."),
    ListColumn(
        "hp_short", int, "The least extra HP that would win after each option. Null if lethal, hopeless or unknown."
    ),
    ListColumn("best", int, "The numbers of the options that keep the state's value."),
    Column("value", int, "The highest final HP that can be reached from the state."),
    Column("hp", int, "The hero's HP."),
    Column("n_options", int, "How many options the hero would survive."),
    Column("n_losing", int, "How many of those leave no win."),
    Column("forced", bool, "Exactly one option keeps a win."),
    Column("has_pickup", bool, "An option picks up an item that cannot do harm, and so is one of the best."),
    Column("episodes", int, "How many of the judged episodes met the state. 0 if only a floor was searched for it."),
    ListColumn("history", int, "The numbers of the options that lead from the floor's start to the state."),
)
SCHEMA = pl.Schema(
    (column.name, pl.List(dtype) if isinstance(column, ListColumn) else dtype)
    for column, dtype in zip(COLUMNS, polars_schema(COLUMNS).dtypes(), strict=True)
)
_SCORED = "position", "split", "options", "values"
_USEFUL = "floor_hash", "costs", "text"  # for intervals, baselines and prompts


def _as_arrow(rows: list[dict[str, Any]]) -> Any:
    return pl.DataFrame(rows, schema=SCHEMA).to_arrow(compat_level=pl.CompatLevel.oldest())


def write_positions(file: BinaryIO, floors: Iterable[list[dict[str, Any]]], metadata: Mapping[str, str]) -> None:
    """`floors` gives the rows of each floor in turn, and only those are in memory."""
    fields = zip(_as_arrow([]).schema, COLUMNS, strict=True)
    described = [field.with_metadata({"description": column.description}) for field, column in fields]
    schema = pa.schema(described, {"format_version": str(FORMAT_VERSION), **metadata})
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in filter(None, floors):
            writer.write_table(pa.Table.from_arrays(_as_arrow(rows).columns, schema=schema))


def _checked(table: pl.LazyFrame) -> pl.DataFrame:
    held = table.collect_schema()
    if missing := [name for name in _SCORED if name not in held]:
        raise InputError(f"it lacks the column {missing[0]}; is it from `mota positions`?")
    columns = ((pl.col(n) if n in held else pl.lit(None)).cast(SCHEMA[n]).alias(n) for n in (*_SCORED, *_USEFUL))
    positions, count = table.select(columns).collect(), pl.col("options").list.len()
    values, costs = (pl.col(name).list.drop_nulls().list for name in ("values", "costs"))
    is_whole = (values.len() == count) & (values.max() > 0) & (costs.len() == count).fill_null(True)
    if len(broken := positions.with_row_index().filter(~is_whole | pl.any_horizontal(pl.col(_SCORED).is_null()))):
        raise InputError(f"row {broken['index'][0] + 1} lacks its id, its split or the values of its options")
    if len(repeated := positions.filter(pl.col("position").is_duplicated())):
        raise InputError(f"the position {repeated['position'][0]} is in it more than once")
    if positions.is_empty():
        raise InputError("it holds no positions", "empty")
    return positions


def read_positions(source: str | os.PathLike[str] | pl.DataFrame, split: str | None = None) -> pl.DataFrame:
    """The columns that scoring needs, of a file or a table that its user may have filtered. It must have `split`."""
    name = "the table of positions" if isinstance(source, pl.DataFrame) else os.fspath(source)
    try:
        if isinstance(source, pl.DataFrame):
            positions = _checked(source.lazy())
        else:
            with open(source, "rb") as file:
                positions = _checked(pl.scan_parquet(file))
        check_one_of(split, positions["split"].unique().sort().to_list(), "the split")
    except InputError as error:
        raise InputError(f"{name}: {error}", error.code) from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}", "unreadable") from None
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name}: not a Parquet file from `mota positions`: {error}", "unreadable") from None
    return positions
