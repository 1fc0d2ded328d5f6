"""Writes tables as Parquet, with each column's description in the schema."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from mota_core.analysis.tables import Column

_ARROW_TYPES = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_ROWS_PER_GROUP = 1 << 17  # small enough that reading one episode skips most of a large table


def write_table(
    path: Path, columns: Sequence[Column], pieces: Iterable[pl.DataFrame], metadata: dict[str, str]
) -> None:
    """Only one of the pieces is in memory at a time."""
    fields = [pa.field(c.name, _ARROW_TYPES[c.type], metadata={"description": c.description}) for c in columns]
    schema = pa.schema(fields, metadata)
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for piece in pieces:
            arrays = piece.select(schema.names).to_arrow(compat_level=pl.CompatLevel.oldest()).columns
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema), _ROWS_PER_GROUP)
