"""Writes the HTML report, all but the data of its episodes."""

from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.game.floor import Floor
from mota_core.report.figures import tiles
from mota_core.report.inventory import floor_file_names
from mota_core.report.pages.episode_data import EPISODE_SCRIPTS, OPTION_COLUMNS, TURN_COLUMNS, with_files
from mota_core.report.pages.files import page, write_data
from mota_core.report.pages.overview_data import page_tables, unsettled_floors
from mota_core.study.corpus import Corpus
from mota_core.study.registry import STUDY_TABLES

_SCRIPTS = ["cells.js", "sortable.js", "tables.js", "lists.js", "overview.js", "help.js", *EPISODE_SCRIPTS, "report.js"]


def write_report(
    outputs: Path,
    corpus: Corpus,
    floors: Mapping[str, Floor],
    tables: Mapping[str, pl.DataFrame],
    figures: Collection[str],
    run_id: str,
) -> None:
    folder = outputs / "report"
    (folder / "data").mkdir(parents=True, exist_ok=True)
    episodes = scan_table(outputs, "episodes").drop("settings").collect()
    episodes = with_files(episodes)
    names = floor_file_names(tables["floors"])
    unsettled = unsettled_floors(corpus)
    overview = {
        "floors": [
            row | {"file": names[row["floor_hash"]], "unsettled": row["floor_hash"] in unsettled}
            for row in tables["floors"].to_dicts()
        ],
        "episodes": {"columns": episodes.columns, "rows": episodes.rows()},
        **page_tables(corpus, floors, tables),
        "headings": {name: entry.heading for name, entry in STUDY_TABLES.items() if entry.heading},
        "conclusions": scan_table(outputs, "conclusions").collect()["text"].to_list(),
        "runId": run_id,
        "figures": sorted(figures),
        "turnColumns": TURN_COLUMNS,
        "optionColumns": OPTION_COLUMNS,
    }
    write_data(folder, "overview", overview)
    for key, floor in floors.items():
        write_data(folder, f"floor-{key}", tiles.floor_json(floor))
    html = page("mota-core report", _SCRIPTS, f"<!-- run_id: {run_id} -->")
    (folder / "index.html").write_text(html, encoding="utf-8")
