"""Writes the HTML report."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table
from mota_core.game.floor import Floor
from mota_core.report import tiles
from mota_core.report.episode_data import EPISODE_SCRIPTS, OPTION_COLUMNS, TURN_COLUMNS, write_episodes
from mota_core.report.filenames import floor_file_names
from mota_core.report.page_files import page, write_data
from mota_core.report.readable import as_text
from mota_core.study.registry import STUDY_TABLES

_TURNS_PER_FILE, _FILES_AT_ONCE = 2_000, 40
_ROWS_SHOWN = 2_000


def _table_json(table: pl.DataFrame) -> dict[str, Any]:
    """The first rows for each floor, as text. Each row's floor hash comes too, so a floor's page can pick its rows."""
    shown = table.filter(pl.int_range(pl.len()).over("floor_hash" if "floor_hash" in table else 0) < _ROWS_SHOWN)
    floors = shown["floor_hash"].to_list() if "floor_hash" in table else None
    return as_text(shown)._asdict() | {"floors": floors, "total": len(table)}


def write_report(
    outputs: Path, floors: Mapping[str, Floor], tables: Mapping[str, pl.DataFrame], figures: Collection[str]
) -> None:
    folder = outputs / "report"
    (folder / "data").mkdir(parents=True, exist_ok=True)
    episodes = scan_table(outputs, "episodes").drop("settings").collect()
    episodes = episodes.with_columns(file=(col("turns") + 1).cum_sum() // _TURNS_PER_FILE)
    names = floor_file_names(tables["floors"])
    shown = {name: table for name, table in tables.items() if STUDY_TABLES[name].heading}
    shown |= {name: scan_table(outputs, name).collect() for name in ("problems", "changes")}
    overview = {
        "floors": [row | {"file": names[row["floor_hash"]]} for row in tables["floors"].to_dicts()],
        "episodes": {"columns": episodes.columns, "rows": episodes.rows()},
        "tables": {name: _table_json(table) for name, table in shown.items()},
        "headings": {name: entry.heading for name, entry in STUDY_TABLES.items() if entry.heading},
        "figures": sorted(figures),
        "turnColumns": TURN_COLUMNS,
        "optionColumns": OPTION_COLUMNS,
    }
    write_data(folder, "overview", overview)
    for key, floor in floors.items():
        write_data(folder, f"floor-{key}", tiles.floor_json(floor))
    for _, batch in episodes.group_by(col("file") // _FILES_AT_ONCE):
        write_episodes(outputs, batch)
    html = page("mota-core report", ["lists.js", *EPISODE_SCRIPTS, "report.js"], "")
    (folder / "index.html").write_text(html, encoding="utf-8")
