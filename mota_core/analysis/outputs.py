"""Reads the tables of an outputs folder."""

from pathlib import Path

import polars as pl

from mota_core.analysis.schema import SCHEMAS, empty
from mota_core.analysis.tables import FORMAT_VERSION, TABLES
from mota_core.game.errors import InputError


def _is_from_release_1(folder: Path) -> bool:
    """In a later release's outputs, a missing table was deleted, and must not pass for an empty one."""
    scan_table(folder, "episodes")
    return "interrupted" not in pl.scan_parquet(folder / "episodes.parquet", glob=False).collect_schema()


def scan_table(folder: Path, name: str) -> pl.LazyFrame:
    """Open a table lazily, or raise `InputError`. Columns that an earlier release did not write read as null."""
    path = folder / f"{name}.parquet"
    if not path.is_file() and TABLES[name].after_release_1 and _is_from_release_1(folder):
        return empty(name).lazy()
    if not path.is_file():
        raise InputError(f"{path}: no such table; is {folder} the outputs folder of a finished run?", "unreadable")
    try:
        with path.open("rb") as file:
            version = pl.read_parquet_metadata(file).get("format_version", FORMAT_VERSION)
        table = pl.scan_parquet(path, glob=False)
        missing = set(SCHEMAS[name]) - set(table.collect_schema())
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path}: not a readable Parquet file: {error}", "unreadable") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} is newer than this mota-core", "unsupported")
    if required := missing - {column.name for column in TABLES[name].columns if column.after_release_1}:
        raise InputError(f"{path}: it lacks the column {min(required)}")
    return table.with_columns(pl.lit(None, SCHEMAS[name][column]).alias(column) for column in sorted(missing))
