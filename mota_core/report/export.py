"""Writes tables as Parquet, CSV, Markdown and LaTeX. Text from users' files is escaped, so it is never markup."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import polars as pl

from mota_core.analysis.columns import Column
from mota_core.analysis.parquet import write_table
from mota_core.report.filenames import floor_file_names
from mota_core.report.readable import TextTable, as_text
from mota_core.study.registry import GROUP_KEYS, STUDY_TABLES, group_column

_ROWS_PER_TABULAR = 40  # a tabular cannot break across pages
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


def _rows(cells: TextTable, escape: Callable[[str], str], separator: str) -> list[str]:
    escape = cache(escape)
    return [separator.join(map(escape, row)) for row in cells.rows]


def as_markdown(cells: TextTable) -> str:
    head = " | ".join(map(_markdown, cells.columns))
    rule = " | ".join("--:" if numeric else ":--" for numeric in cells.numeric)
    return "".join(f"| {row} |\n" for row in [head, rule, *_rows(cells, _markdown, " | ")])


def as_latex(cells: TextTable) -> str:
    alignment, rows = "".join("r" if numeric else "l" for numeric in cells.numeric), _rows(cells, _latex, " & ")
    head = f"\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{' & '.join(map(_latex, cells.columns))} \\\\\n\\midrule\n"
    pages = (rows[first : first + _ROWS_PER_TABULAR] for first in range(0, len(rows) or 1, _ROWS_PER_TABULAR))
    bodies = ("".join(f"{row} \\\\\n" for row in page) for page in pages)
    return _LATEX_HEAD + "\n".join(f"{head}{body}\\bottomrule\n\\end{{tabular}}\n" for body in bodies)


def export_tables(tables: Mapping[str, pl.DataFrame], folder: Path, metadata: dict[str, str]) -> None:
    """Write the error-analysis tables into `folder`. `metadata` goes into each Parquet file."""
    file_names = floor_file_names(tables["floors"])
    for name, table in tables.items():
        declared = {column.name: column for column in STUDY_TABLES[name].all_columns(list(GROUP_KEYS))}
        declared |= {
            key: group_column(key, table[key].dtype.to_python()) for key in table.columns if key not in declared
        }
        export(table, [declared[column] for column in table.columns], folder, name, metadata)
        if STUDY_TABLES[name].file_per_floor:
            for (floor_hash,), rows in table.group_by("floor_hash"):
                own = rows.drop("floor", "floor_hash")
                export(
                    own,
                    [declared[column] for column in own.columns],
                    folder / name,
                    file_names[str(floor_hash)],
                    metadata,
                )


def export(table: pl.DataFrame, columns: Sequence[Column], folder: Path, name: str, metadata: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / f"{name}.parquet", columns, [table], metadata)
    # A spreadsheet would run a cell that starts like this as a formula, unless an apostrophe comes first.
    table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}")).write_csv(
        folder / f"{name}.csv"
    )
    cells = as_text(table)
    (folder / f"{name}.md").write_text(as_markdown(cells), encoding="utf-8")
    (folder / f"{name}.tex").write_text(as_latex(cells), encoding="utf-8")
