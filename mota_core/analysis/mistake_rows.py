"""The rows of the `mistakes` and `lines` tables."""

import numpy as np
import polars as pl

from mota_core.analysis.frames import ActionColumns, Column, frame, texts
from mota_core.review.explanations import explain_mistake
from mota_core.review.lines import Line
from mota_core.review.reviewed_plays import ReviewedPlays

_NO_LINE = Line(*np.zeros((len(Line._fields), 0), np.int64))


def mistake_rows(reviewed: ReviewedPlays, decisions: pl.DataFrame) -> pl.DataFrame:
    """`decisions` has a row for each turn of the games, in their order."""
    mistakes, which = reviewed.mistakes
    short_of = dict(zip(which.tolist(), reviewed.short_of[reviewed.mistaken], strict=True))
    columns: dict[str, Column] = {
        "cause": texts(mistake.cause and mistake.cause.value for mistake in mistakes),
        "severity": texts(mistake.severity.value for mistake in mistakes),
        "principle": texts(mistake.principle for mistake in mistakes),
        "cost_on_best_line": pl.Series([mistake.cost_on_best_line for mistake in mistakes], dtype=pl.Int64),
        "explanation": texts(explain_mistake(mistake, short_of[place]) for place, mistake in enumerate(mistakes)),
    }
    return decisions[np.searchsorted(reviewed.valued.plays.after_turns, reviewed.mistaken)].hstack(
        frame(columns)[which]
    )


def line_columns(reviewed: ReviewedPlays, mistake_table: pl.DataFrame, actions: ActionColumns) -> dict[str, Column]:
    mistakes, which = reviewed.mistakes
    lines = [line for place in which for line in (mistakes[place].lines.best or _NO_LINE, mistakes[place].lines.played)]
    steps = Line(*map(np.concatenate, zip(_NO_LINE, *lines, strict=True)))
    lengths = np.array([len(line.nodes) for line in lines], np.int64)
    line_of = np.repeat(np.arange(len(lines)), lengths)
    return {
        "episode": mistake_table["episode"].gather(line_of // 2),
        "turn": mistake_table["turn"].gather(line_of // 2),
        "line": texts(["best", "played"]).gather(line_of % 2),
        "step": np.arange(len(line_of)) - (np.cumsum(lengths) - lengths)[line_of] + 1,
        **actions.of(steps.nodes),
        "hp_change": steps.hp_changes,
        "hp_after": steps.hp_after,
    }
