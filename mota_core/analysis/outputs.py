"""Reads the tables of an outputs folder of any format version."""

from pathlib import Path

import polars as pl

from mota_core.analysis.schema import SCHEMAS, empty
from mota_core.analysis.tables import FORMAT_VERSION
from mota_core.game.errors import InputError

# What each format version added. In older outputs such a table reads as empty, and such a column as null.
_NEW_TABLES = {2: {"route_moves", "route_traps", "mistakes", "lines"}, 3: {"conclusions", "calls", "arrivals"}}
_NEW_COLUMNS = {
    2: {
        *("metadata", "interrupted", "goal_score", "routine", "estimated_regret", "override_reason"),
        *("llm_calls", "parse_errors", "seconds", "reasoning_chars"),
        *("hp_short", "hp_short_before", "hp_short_after", "hp_short_at_loss", "hp_short_at_end", "short_of"),
    },
    3: {"other_rules", "ended_by", "failure", "last_reply", "play", "input_tokens", "output_tokens"},
}


def _open(path: Path) -> tuple[pl.LazyFrame, set[str], str | None]:
    """A table, its columns, and the format version that it states."""
    if not path.is_file():
        raise InputError(f"{path}: no such table; is {path.parent} the outputs folder of a finished run?", "unreadable")
    try:
        with path.open("rb") as file:
            stated = pl.read_parquet_metadata(file).get("format_version")
        table = pl.scan_parquet(path, glob=False)
        columns = set(table.collect_schema())
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path}: not a readable Parquet file: {error}", "unreadable") from None
    if stated not in (None, *map(str, range(1, FORMAT_VERSION + 1))):
        raise InputError(f"{path}: format version {stated} is newer than this mota-core", "unsupported")
    return table, columns, stated


def format_version(folder: Path) -> int:
    """Version 2 stated that it was version 1, and a table that was saved again states nothing. Their columns tell."""
    _, columns, stated = _open(folder / "episodes.parquet")
    by_columns = (version for version, added in _NEW_COLUMNS.items() if added & columns)
    return max([int(stated or 1), *by_columns])


def scan_table(folder: Path, name: str) -> pl.LazyFrame:
    """Open a table of any version lazily, in today's form. Raises `InputError` if it lacks what its version had."""

    def added_later(additions: dict[int, set[str]]) -> set[str]:
        version = format_version(folder)
        return {added for later, names in additions.items() if later > version for added in names}

    path = folder / f"{name}.parquet"
    if not path.is_file() and name in added_later(_NEW_TABLES):
        return empty(name).lazy()
    table, columns, _ = _open(path)
    missing = set(SCHEMAS[name]) - columns
    if missing and (required := missing - added_later(_NEW_COLUMNS)):
        raise InputError(f"{path}: it lacks the column {min(required)}")
    return table.with_columns(pl.lit(None, SCHEMAS[name][column]).alias(column) for column in sorted(missing))
