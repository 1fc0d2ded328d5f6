"""The names of the files that a run writes, relative to its outputs folder."""

import re
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

from collections.abc import Iterable
from pathlib import Path

from mota_core.analysis.manifest import MANIFEST
from mota_core.analysis.tables import TABLES
from mota_core.study.registry import GRID, STUDY_TABLES

_EXPORTS = "parquet", "csv", "md", "tex"
_FIGURES = "win_rates", "mistakes_by_cause", "comparisons"
_FLOOR_FIGURES = "route", "values", "losses"
_INDEX = "report/index.html"
_DATA = "overview.js", "floor-*.js", "episodes-*.js"


def safe_name(name: str) -> str:
    """The name, shortened and with only characters that every file system accepts."""
    return re.sub(r"[^\w-]", "_", name)[:50]


def floor_file_names(floors: "pl.DataFrame") -> dict[str, str]:
    """A distinct file name for each floor, by its hash. Where names would clash, part of the hash is appended."""
    safe = {key: safe_name(name) for key, name in floors["floor_hash", "floor"].rows()}
    counts = Counter(name.casefold() for name in safe.values())
    return {key: name if name and counts[name.casefold()] == 1 else f"{name}-{key[:8]}" for key, name in safe.items()}


def _exported_tables(floors: list[str]) -> list[str]:
    split = [name for name, table in STUDY_TABLES.items() if table.file_per_floor]
    return [*STUDY_TABLES, GRID, *(f"{name}/{floor}" for name in split for floor in floors)]


def _table_files(name: str) -> list[str]:
    return [f"tables/{name}.{suffix}" for suffix in _EXPORTS]


def _figure_files(floors: Iterable[str], release_1_only: bool = False) -> list[str]:
    overall = ["win_rates"] if release_1_only else _FIGURES
    figures = [*overall, *(f"{floor}.{kind}" for floor in floors for kind in _FLOOR_FIGURES)]
    charts = [] if release_1_only else [name for name in figures if not name.endswith((".route", ".losses"))]
    printed = [*figures, *(f"{name}.column" for name in charts)]
    return [
        *(f"figures/{name}.{suffix}" for name in printed for suffix in ("svg", "pdf")),
        *(f"report/figures/{name}.svg" for name in printed),
    ]


def fixed_files() -> list[str]:
    """The tables that every run writes, the report's first page and the manifest."""
    return [
        *(f"{name}.parquet" for name in TABLES),
        *(f for name in _exported_tables([]) for f in _table_files(name)),
        _INDEX,
        MANIFEST,
    ]


def expected_files(floor_names: Iterable[str]) -> list[str]:
    """The files that a run on these floors may write, apart from the report's data files."""
    floors = list(map(safe_name, floor_names))
    exports = [name for table in _exported_tables(floors) for name in _table_files(table)]
    return [*(f"{name}.parquet" for name in TABLES), *exports, *_figure_files(floors), _INDEX, MANIFEST]


def _is_our_table(path: Path) -> bool:
    import polars as pl  # the Snakefile imports this module, and seldom needs polars

    try:
        with path.open("rb") as file:
            return "engine_fingerprint" in pl.read_parquet_metadata(file)
    except (OSError, pl.exceptions.PolarsError):
        return False


def recognise_files(outputs: Path) -> list[str]:
    """The files that an earlier run wrote, for an outputs folder that has no manifest of them.

    A Parquet file is ours if its metadata says so, and then its CSV, Markdown and LaTeX versions are too.
    The names of the figures come from the table of floors.
    """
    import polars as pl

    found = [f"{name}.parquet" for name in TABLES if _is_our_table(outputs / f"{name}.parquet")]
    floors: list[str] = []
    for listing in (outputs / "floors.parquet", outputs / "tables" / "floors.parquet"):
        if _is_our_table(listing):
            floors = list(floor_file_names(pl.read_parquet(listing.read_bytes())).values())
    for table in _exported_tables(floors):
        if _is_our_table(outputs / "tables" / f"{table}.parquet"):
            found += _table_files(table)
    if found:
        found += _figure_files(floors, release_1_only="mistakes.parquet" not in found)
    if "conclusions.parquet" in found:  # the two came with one release
        found.append(MANIFEST)
    index = outputs / _INDEX
    if found and (not index.exists() or b"<title>mota-core report</title>" in index.read_bytes()):
        data = (path for pattern in _DATA for path in (outputs / "report" / "data").glob(pattern))
        found += [_INDEX, *(f"report/data/{path.name}" for path in data)]
    return sorted(name for name in found if (outputs / name).is_file())
