"""Writes tables as Parquet, CSV, Markdown and LaTeX. Text from users' files is escaped, so it is never markup."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from operator import call
from pathlib import Path

import polars as pl

from mota_core.analysis.parquet import write_table
from mota_core.analysis.tables import Column
from mota_core.game.floor import Floor
from mota_core.report.inventory import floor_file_names
from mota_core.report.tables.grid import grid, page_wide_parts
from mota_core.report.tables.readable import TextTable, as_text, level_names_of
from mota_core.study.registry import GRID, GROUP_KEYS, STUDY_TABLES, group_column

_ROWS_PER_TABULAR = 40  # a tabular cannot break across pages
# A spreadsheet would run a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$!]|(?<=http):|(?<=https):|(?<=www)\.|@")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # Braces keep these from being read as an argument of the line break before them, or joined into a ligature.
    **{character: f"{{{character}}}" for character in "[]*-`'"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "—": r"\textemdash{}",
    "→": r"$\rightarrow$",
}
_LATEX_SPECIAL = re.compile(f"[{re.escape(''.join(_LATEX))}]|[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]")
_LATEX_HEAD = r"""% Needs \usepackage{booktabs}. pdfLaTeX prints the code of a character that it has no glyph for.
\providecommand{\unicodetext}[2]{\ifdefined\Umathcode#1\else[U+#2]\fi}%
"""


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _BLANKS.sub(" ", text))


def _latex(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return _LATEX.get(found[0]) or f"\\unicodetext{{{found[0]}}}{{{ord(found[0]):04X}}}"

    return _LATEX_SPECIAL.sub(escaped, _BLANKS.sub(" ", text))


def as_markdown(cells: TextTable) -> str:
    rule = " | ".join("--:" if numeric else ":--" for numeric in cells.numeric)
    escape = cache(_markdown)
    names, *rows = (" | ".join(map(escape, row)) for row in [cells.columns, *cells.rows])
    return "".join(f"| {row} |\n" for row in [names, rule, *rows])


def as_latex(*parts: TextTable) -> str:
    return _LATEX_HEAD + "\n".join(tabular for cells in parts for tabular in _tabulars(cells))


def _tabulars(cells: TextTable) -> Iterator[str]:
    alignment = "".join("r" if numeric else "l" for numeric in cells.numeric)
    widths = cells.wrap_at or [None] * len(cells.columns)
    escapes = [cache(partial(_wrapped, width=width) if width else _latex) for width in widths]
    names, *rows = (" & ".join(map(call, escapes, row)) for row in [cells.columns, *cells.rows])
    head = f"\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{names} \\\\\n\\midrule\n"
    per_page = _ROWS_PER_TABULAR // 3 if any(widths) else _ROWS_PER_TABULAR
    for first in range(0, len(rows) or 1, per_page):
        body = "".join(f"{row} \\\\\n" for row in rows[first : first + per_page])
        yield f"{head}{body}\\bottomrule\n\\end{{tabular}}\n"


def _wrapped(text: str, width: int) -> str:
    """Names often have no spaces, so a line may also break inside a word, though LaTeX prefers a space."""
    words = (r"\penalty500{}".join(map(_latex, word)) for word in _BLANKS.split(text))
    return f"\\parbox[t]{{{width / 2}em}}{{\\raggedright\\strut {' '.join(words)}\\strut}}"


def export_tables(
    tables: Mapping[str, pl.DataFrame], floors: Mapping[str, Floor], folder: Path, metadata: dict[str, str]
) -> None:
    """Write the error-analysis tables into `folder`. `metadata` goes into each Parquet file."""
    file_names, level_names = floor_file_names(tables["floors"]), level_names_of(floors)
    for name, table in tables.items():
        declared = {column.name: column for column in STUDY_TABLES[name].all_columns(list(GROUP_KEYS))}
        declared |= {
            key: group_column(key, table[key].dtype.to_python()) for key in table.columns if key not in declared
        }
        parts = [(table, as_text(table, level_names), folder, name)]
        if STUDY_TABLES[name].file_per_floor:
            for (key,), rows in table.drop("floor").group_by("floor_hash"):
                cells = as_text(rows, {key: level_names[key]} if key in level_names else None)
                parts.append((rows.drop("floor_hash"), cells, folder / name, file_names[key]))
        for rows, cells, its_folder, its_name in parts:
            columns = [declared[column] for column in rows.columns]
            _write(rows, columns, its_folder, its_name, metadata, as_markdown(cells), as_latex(cells))
    export_grid(tables["grid_cells"], folder, metadata)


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
