"""Sets a table in LaTeX, within the width and height of a page. Text from users' files is escaped."""

import math
import re
from collections.abc import Iterator
from functools import cache, partial

from mota_core.report.tables.readable import BLANKS, TextTable

# In widths of a digit, for a 10 pt article: the length of a line, the gap between two columns, and the lines to a page.
# A table that is too wide at the normal size is set in the smaller one.
_NORMAL, _SMALL = (69, 2.4, 40), (81, 1.42, 50)
_NARROWEST, _LONGEST_WORD, _WIDEST_AGENT, _WIDEST_FLOOR = 6.0, 12.0, 26, 22
# Computer Modern's widths, rounded up. Any other character that it has counts as a capital.
_WIDTHS = {
    character: width
    for characters, width in {
        "il.,:;!'": 0.6,
        " fj-_": 0.74,
        "rst()[]I": 0.8,
        "cez†‡": 0.9,
        "0123456789ago/–": 1.0,
        "bdhknpquvxy": 1.12,
        "m%": 1.7,
        "MW—→": 2.1,
    }.items()
    for character in characters
}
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
    "–": r"\textendash{}",
    "−": "$-$",
    "→": r"$\rightarrow$",
}
_LATEX_SPECIAL = re.compile(f"[{re.escape(''.join(_LATEX))}]|[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]")
_LATEX_HEAD = r"""% Needs \usepackage{booktabs}. pdfLaTeX prints the code of a character that it has no glyph for.
\providecommand{\unicodetext}[2]{\ifdefined\Umathcode#1\else[U+\allowbreak#2]\fi}%
"""


def _latex(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return _LATEX.get(found[0]) or f"\\unicodetext{{{found[0]}}}{{{ord(found[0]):04X}}}"

    return _LATEX_SPECIAL.sub(escaped, BLANKS.sub(" ", text))


def as_latex(*parts: TextTable, note: str = "") -> str:
    comment = f"% For the caption: {_latex(note)}\n" if note else ""
    return comment + _LATEX_HEAD + "\n".join(tabular for cells in parts for tabular in _tabulars(cells))


def _fitted(cells: TextTable, room: float) -> list[float]:
    """Headings wrap first, then the widest columns between their words, and last of all inside a word of text."""
    wanted, whole_words, least = [], [], []
    for heading, is_numeric, *texts in zip(cells.columns, cells.numeric, *cells.rows, strict=True):
        title, word = (
            min(_LONGEST_WORD, max(map(_width, " ".join(some).split()), default=0)) for some in ([heading], set(texts))
        )
        wanted.append(max([title, *map(_width, set(texts))]))
        whole_words.append(max(title, word))
        least.append(max(title, word if is_numeric else min(word, _NARROWEST)))
    for narrowest in whole_words, least:
        for cap in range(2 * int(room), 0, -1):
            widths = [max(low, min(high, cap / 2)) for low, high in zip(narrowest, wanted, strict=True)]
            if sum(widths) <= room:
                return widths
    return [width * room / sum(least) for width in least]


def _tabulars(cells: TextTable) -> Iterator[str]:
    widths = [max(map(_width, set(texts))) for texts in zip(cells.columns, *cells.rows, strict=True)]
    is_small = sum(widths) + _NORMAL[1] * len(widths) > _NORMAL[0]
    line, gap, page = _SMALL if is_small else _NORMAL
    if sum(widths) + gap * len(widths) > line:
        widths = _fitted(cells, line - gap * len(widths))
    setters = [cache(partial(_cell, *column)) for column in zip(widths, cells.numeric, strict=True)]
    names, *rows = (
        [set_in(text) for set_in, text in zip(setters, row, strict=True)] for row in [cells.columns, *cells.rows]
    )
    alignment = "".join("r" if numeric else "l" for numeric in cells.numeric)
    titles = " & ".join(text for text, _ in names)
    head = f"\\noindent\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{titles} \\\\\n\\midrule\n"
    bodies, lines = [list[str]()], 0
    for row in rows:
        if (lines := lines + (height := max(height for _, height in row))) > page and bodies[-1]:
            bodies.append([])
            lines = height
        bodies[-1].append(f"{' & '.join(text for text, _ in row)} \\\\\n")
    for body in bodies:
        tabular = f"{head}{''.join(body)}\\bottomrule\n\\end{{tabular}}"
        yield f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}%\n{tabular}}}\n" if is_small else f"{tabular}\n"


def _cell(width: float, is_numeric: bool, text: str) -> tuple[str, int]:
    """The cell, and about how many lines it takes. Names often have no spaces, so a long one may break anywhere."""
    if _width(text) <= width + 0.01:
        return _latex(text), 1
    words = (
        r"\penalty500{}".join(map(_latex, w)) if _width(w) > width + 0.01 else _latex(w) for w in BLANKS.split(text)
    )
    side = "left" if is_numeric else "right"
    box = f"\\parbox[t]{{{width / 2:.2f}em}}{{\\ragged{side}\\strut {' '.join(words)}\\strut}}"
    return box, math.ceil(1.2 * _width(text) / width)


def page_wide_parts(table: TextTable) -> Iterator[TextTable]:
    """The grid in parts that each fit across a page, and each begin with the column of agents."""
    limits = [_WIDEST_AGENT, *[_WIDEST_FLOOR] * (len(table.columns) - 1)]
    longest = [max(map(_width, texts)) for texts in zip(table.columns, *table.rows, strict=True)]
    widths, (line, gap, _) = list(map(min, longest, limits)), _NORMAL
    parts = [[0]]
    for index in range(1, len(widths)):
        if sum(widths[column] + gap for column in [*parts[-1], index]) > line:
            parts.append([0])
        parts[-1].append(index)
    for part in parts:
        rows = [tuple(row[index] for index in part) for row in table.rows]
        yield TextTable([table.columns[index] for index in part], [table.numeric[index] for index in part], rows)


@cache
def _width(text: str) -> float:
    """In digits. pdfLaTeX prints a code of eight characters where it has no glyph."""
    return sum(_WIDTHS.get(character, 1.6 if ord(character) < 256 or character == "−" else 9.5) for character in text)
