"""Writes a table as Parquet, CSV, Markdown and LaTeX. In each, users' text stays text."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import polars as pl

from mota_core.report.wording import Words, in_words

_ROWS_PER_TABULAR = 40  # a tabular cannot break across pages
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$!]|(?<=http):|(?<=https):|(?<=www)\.|@")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*-`'"},  # after \\, or doubled, they would mean more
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


def _rows(words: Words, escape: Callable[[str], str], separator: str) -> list[str]:
    escape = cache(escape)
    return [separator.join(map(escape, row)) for row in words.rows]


def as_markdown(words: Words) -> str:
    rule = " | ".join("--:" if numeric else ":--" for numeric in words.numeric)
    return "".join(f"| {row} |\n" for row in [" | ".join(words.columns), rule, *_rows(words, _markdown, " | ")])


def as_latex(words: Words) -> str:
    alignment, rows = "".join("r" if numeric else "l" for numeric in words.numeric), _rows(words, _latex, " & ")
    head = f"\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{' & '.join(words.columns)} \\\\\n\\midrule\n"
    pages = (rows[first : first + _ROWS_PER_TABULAR] for first in range(0, len(rows) or 1, _ROWS_PER_TABULAR))
    bodies = ("".join(f"{row} \\\\\n" for row in page) for page in pages)
    return _LATEX_HEAD + "\n".join(f"{head}{body}\\bottomrule\n\\end{{tabular}}\n" for body in bodies)


def export(table: pl.DataFrame, folder: Path, name: str, metadata: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    table.write_parquet(folder / f"{name}.parquet", metadata=metadata)
    # A spreadsheet would run such a cell as a formula.
    table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}")).write_csv(
        folder / f"{name}.csv"
    )
    words = in_words(table)
    (folder / f"{name}.md").write_text(as_markdown(words), encoding="utf-8")
    (folder / f"{name}.tex").write_text(as_latex(words), encoding="utf-8")
