"""Prints to the terminal. Names come from users' files, so control characters are replaced and markup is ignored."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str = "", to_stderr: bool = False) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr if to_stderr else sys.stdout)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    listed = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(header):
        numeric = any(isinstance(row[index], int | float) and not isinstance(row[index], bool) for row in listed)
        table.add_column(title, justify="right" if numeric else "left")
    for row in listed:
        table.add_row(*(Text(_CONTROL.sub("?", _cell(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
