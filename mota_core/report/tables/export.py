"""Writes tables as Parquet, CSV, Markdown and LaTeX. Text from users' files is escaped, so it is never markup."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import polars as pl

from mota_core.analysis.parquet import write_table
from mota_core.analysis.tables import Column
from mota_core.game.floor import Floor
from mota_core.report.inventory import floor_file_names
from mota_core.report.tables.grid import grid
from mota_core.report.tables.latex import as_latex, page_wide_parts
from mota_core.report.tables.layouts import NOTES, printed
from mota_core.report.tables.readable import BLANKS, TextTable, level_names_of, with_floor_labels
from mota_core.study.registry import GRID, GROUP_KEYS, STUDY_TABLES, group_column

# A spreadsheet would run a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$!]|(?<=http):|(?<=https):|(?<=www)\.|@")


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", BLANKS.sub(" ", text))


def as_markdown(cells: TextTable, note: str = "") -> str:
    rule = " | ".join("--:" if numeric else ":--" for numeric in cells.numeric)
    escape = cache(_markdown)
    names, *rows = (" | ".join(map(escape, row)) for row in [cells.columns, *cells.rows])
    return "".join(f"| {row} |\n" for row in [names, rule, *rows]) + (note and f"\n{note}\n")


def export_tables(
    tables: Mapping[str, pl.DataFrame],
    floors: Mapping[str, Floor],
    labels: Mapping[str, str],
    folder: Path,
    metadata: dict[str, str],
) -> None:
    """Write the error-analysis tables into `folder`. `metadata` goes into each Parquet file."""
    file_names, level_names = floor_file_names(tables["floors"]), level_names_of(floors)
    for name, table in tables.items():
        declared = {column.name: column for column in STUDY_TABLES[name].all_columns(list(GROUP_KEYS))}
        declared |= {
            key: group_column(key, table[key].dtype.to_python()) for key in table.columns if key not in declared
        }
        parts = [(table, printed(name, with_floor_labels(table, labels), level_names), folder, name)]
        if STUDY_TABLES[name].file_per_floor:
            for (key,), rows in table.drop("floor").group_by("floor_hash"):
                cells = printed(name, rows, {key: level_names[key]} if key in level_names else {})
                parts.append((rows.drop("floor_hash"), cells, folder / name, file_names[key]))
        for rows, cells, its_folder, its_name in parts:
            columns = [declared[column] for column in rows.columns]
            note = NOTES.get(name, "")
            _write(rows, columns, its_folder, its_name, metadata, as_markdown(cells, note), as_latex(cells, note=note))
    export_grid(with_floor_labels(tables["grid_cells"], labels), folder, metadata)


def export_grid(grid_cells: pl.DataFrame, folder: Path, metadata: dict[str, str]) -> None:
    table = grid(grid_cells)
    agents, *floors = table.columns
    columns = [Column(agents, str, "Who played.")]
    columns += [
        Column(floor, str, "Wins/episodes (HP ratio) †deaths ‡diverged, and a tower's highest floor.")
        for floor in floors
    ]
    cells = TextTable(table.columns, [False] * table.width, table.rows())
    _write(table, columns, folder, GRID, metadata, as_markdown(cells), as_latex(*page_wide_parts(cells)))


def _write(
    table: pl.DataFrame,
    columns: Sequence[Column],
    folder: Path,
    name: str,
    metadata: dict[str, str],
    markdown: str,
    latex: str,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / f"{name}.parquet", columns, [table], metadata)
    header = pl.DataFrame([table.columns], orient="row")
    with (folder / f"{name}.csv").open("wb") as file:
        for rows in header, table:
            rows.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}")).write_csv(file, include_header=False)
    (folder / f"{name}.md").write_text(f"{markdown}\n<!-- run_id: {metadata['run_id']} -->\n", encoding="utf-8")
    (folder / f"{name}.tex").write_text(f"% run_id: {metadata['run_id']}\n{latex}", encoding="utf-8")
