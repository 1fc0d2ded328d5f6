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
from mota_core.report.tables.readable import floor_labels, with_floor_labels
from mota_core.study.changes import outdated_maps
from mota_core.study.corpus import Corpus
from mota_core.study.findings import comparison_findings, failure_findings, win_findings
from mota_core.study.registry import STUDY_TABLES

_SCRIPTS = [
    "cells.js",
    "sortable.js",
    "tables.js",
    "lists.js",
    "findings.js",
    "overview.js",
    "help.js",
    *EPISODE_SCRIPTS,
    "report.js",
]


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
    solved = corpus.scan("floors").collect()
    labels = floor_labels(solved)
    episodes = with_floor_labels(with_files(episodes), labels)
    names = floor_file_names(tables["floors"])
    unsettled = unsettled_floors(corpus)
    overview = {
        "floors": [
            row | {"name": row["floor"], "floor": labels[key], "file": names[key], "unsettled": key in unsettled}
            for row in tables["floors"]
            .join(solved["floor_hash", "source", "rules"], on="floor_hash", maintain_order="left")
            .to_dicts()
            for key in [row["floor_hash"]]
        ],
        "findings": {
            "wins": win_findings(corpus),
            "comparisons": comparison_findings(tables["comparisons"]),
            "failures": failure_findings(corpus, tables["mistake_kinds"]),
            "outdatedMaps": outdated_maps(solved, corpus.scan("episodes").collect()),
        },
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
