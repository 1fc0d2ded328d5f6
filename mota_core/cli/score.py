"""`mota score`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import AsJson
from mota_core.formats.text import check_one_of
from mota_core.game.errors import InputError
from mota_core.game.wording import counted

_CODES = "missing", "illegal", "duplicate", "unknown", "unreadable"
_EXAMPLES = 3


def score(
    positions: Annotated[Path, typer.Argument(help="A file from `mota positions`.")],
    answers: Annotated[Path, typer.Argument(help="JSON Lines, JSON, CSV or Parquet, with `position` and `answer`.")],
    split: Annotated[str | None, typer.Option(help="Score only this split: train, validation or test.")] = None,
    column: Annotated[str, typer.Option(help="The column or key that holds the answers.")] = "answer",
    as_json: AsJson = False,
) -> None:
    """Score answers to positions: accuracy, regret and wins thrown away, by split."""
    from mota_core.agents.positions.scoring import by_split, score_answers
    from mota_core.agents.positions.table import read_positions
    from mota_core.formats.answers import read_answers

    table = read_positions(positions)
    if table.is_empty():
        raise InputError(f"{positions}: it holds no positions", "empty")
    check_one_of(split, table["split"].unique().sort().to_list(), f"{positions}: the split")
    scores = score_answers(table, read_answers(answers, column), split)
    rows, counts = list(by_split(scores.positions)), Counter(problem.code for problem in scores.problems)
    if as_json:
        show_json(
            {
                "splits": rows,
                "counts": {code: counts[code] for code in _CODES} | {"other_splits": scores.other_splits},
                "problems": [problem._asdict() for problem in scores.problems],
                "positions": [row._asdict() for row in scores.positions],
            }
        )
        return
    rounded = ([round(cell, 3) if isinstance(cell, float) else cell for cell in row.values()] for row in rows)
    show_table([name.replace("_", " ") for name in rows[0]], rounded)
    show("\nAnswers: " + ", ".join(f"{counts[code]} {code}" for code in _CODES) + ".")
    if counts["missing"] or counts["illegal"]:
        show("A missing or illegal answer counts as a win thrown away.")
    if scores.other_splits:
        show(f"Not scored: {counted(scores.other_splits, 'answer')} to positions of other splits.")
    for code in _CODES:
        for problem in [problem for problem in scores.problems if problem.code == code][:_EXAMPLES]:
            show(": ".join(filter(None, [code, problem.place, problem.message])))
    if any(count > _EXAMPLES for count in counts.values()):
        show("--json lists them all.")
