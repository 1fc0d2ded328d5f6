"""The file of positions: its columns and splits, and how it is written and read."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from mota_core.analysis.schema import polars_schema
from mota_core.analysis.tables import FLOORS, FORMAT_VERSION, Column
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


def read_positions(path: Path) -> pl.DataFrame:
    """The columns that scoring needs. The file may be one that its user has filtered and saved again."""
    try:
        with path.open("rb") as file:
            table = pl.scan_parquet(file)
            if missing := [name for name in _SCORED if name not in table.collect_schema()]:
                raise InputError(f"{path}: it lacks the column {missing[0]}; is it a file from `mota positions`?")
            positions = table.select(pl.col(name).cast(SCHEMA[name]) for name in _SCORED).collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path}: not a Parquet file from `mota positions`: {error}", "unreadable") from None
    values = pl.col("values").list
    is_whole = (values.drop_nulls().list.len() == pl.col("options").list.len()) & (values.max() > 0)
    if len(broken := positions.with_row_index().filter(~is_whole | pl.any_horizontal(pl.all().is_null()))):
        raise InputError(f"{path}: row {broken['index'][0] + 1} lacks its id, its split or the values of its options")
    if len(repeated := positions.filter(pl.col("position").is_duplicated())):
        raise InputError(f"{path}: the position {repeated['position'][0]} is in it more than once")
    return positions
