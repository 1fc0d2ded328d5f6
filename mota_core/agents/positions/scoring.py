"""Scores answers against positions. A position without a legal answer counts as a loss, so skipping one never pays."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import polars as pl

from mota_core.agents.positions.baselines import accuracy, baseline_hits
from mota_core.agents.positions.table import SPLITS, read_positions
from mota_core.formats.answers import Answer, Unreadable
from mota_core.formats.replies import option_meant
from mota_core.game.errors import InputError

# Data frames write whole numbers as 2.0 once their column has a gap, and a spreadsheet may write that as 2,0.
# NumPy writes 2.000e+00.
_NUMBER = re.compile(r"(?:option\s*)?\+?(\d{1,9})(?:[.,]0{1,2}|\.0+e\+00|[.:)])?", re.IGNORECASE)
_QUOTED_LENGTH = 60


class BadAnswer(NamedTuple):
    code: str  # missing, illegal, duplicate, unknown or unreadable
    place: str | None  # in the file of answers
    position: str | None
    message: str


class Scored(NamedTuple):
    position: str
    split: str
    status: str  # optimal, worse, losing, illegal or missing
    option: int | None
    value: int
    regret: int
    chance: float  # that a random option is optimal


class Scores(NamedTuple):
    positions: list[Scored]
    problems: list[BadAnswer]
    other_splits: int  # answers to positions of the splits that were not asked for
    splits: list[dict[str, Any]]  # a row for each split that has positions, and then one for all of them
    baselines: list[dict[str, Any]]  # for each of those, a row for each rule of thumb


def _option_meant(answer: object, options: Sequence[str]) -> int | None:
    """An answer is an option's number, its text, or a whole reply."""
    if isinstance(answer, bool) or not isinstance(answer, str | Real):
        return None
    text = " ".join(str(answer).split())
    if number := _NUMBER.fullmatch(text):
        return int(number[1]) if int(number[1]) < len(options) else None
    return option_meant(str(answer), options)


def _quoted(answer: object) -> str:
    text = repr(answer)
    return text if len(text) <= _QUOTED_LENGTH else f"{text[:_QUOTED_LENGTH]}…"


def score_answers(positions: pl.DataFrame, answers: Iterable[Answer | Unreadable], split: str | None = None) -> Scores:
    """Of several answers to one position, the first counts."""
    split_by_id, firsts = dict(positions["position", "split"].rows()), dict[str, Answer]()
    scored, problems, other_splits = list[Scored](), list[BadAnswer](), 0
    for answer in answers:
        if isinstance(answer, Unreadable):
            problems.append(BadAnswer("unreadable", answer.place, None, answer.cause))
        elif answer.position not in split_by_id:
            problems.append(
                BadAnswer("unknown", answer.place, answer.position, f"no position is {_quoted(answer.position)}")
            )
        elif split not in (None, split_by_id[answer.position]):
            other_splits += 1
        elif (first := firsts.setdefault(answer.position, answer)) is not answer:
            message = f"{answer.position} has the answer {_quoted(first.answer)} at {first.place}, which counts"
            problems.append(BadAnswer("duplicate", answer.place, answer.position, message))

    asked = positions if split is None else positions.filter(split=split)
    for position, its_split, options, values in asked["position", "split", "options", "values"].iter_rows():
        given, value = firsts.get(position), max(values)
        option = _option_meant(given.answer, options) if given else None
        if given is None:
            problems.append(BadAnswer(status := "missing", None, position, f"{position} has no answer"))
        elif option is None:
            what = "an empty answer" if given.answer in (None, "") else _quoted(given.answer)
            message = f"{what} is no option of {position}, whose options are 0 to {len(options) - 1}"
            problems.append(BadAnswer(status := "illegal", given.place, position, message))
        else:
            status = "optimal" if values[option] == value else "worse" if values[option] else "losing"
        regret = value - (0 if option is None else values[option])
        scored.append(Scored(position, its_split, status, option, value, regret, values.count(value) / len(values)))
    rules = [baseline_hits(*row) for row in asked["options", "values", "costs"].iter_rows()]
    return Scores(scored, problems, other_splits, *_by_split(scored, asked["floor_hash"].to_list(), rules))


def _by_split(
    scored: Sequence[Scored], floors: Sequence[str | None], rules: Sequence[Mapping[str, float]]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    splits, baselines, groups = [], [], {split: list[int]() for split in SPLITS}
    for index, row in enumerate(scored):
        groups.setdefault(row.split, []).append(index)
    for split, indices in *groups.items(), ("all", list(range(len(scored)))):
        if not (count := len(indices)):
            continue
        rows, its_floors = [scored[index] for index in indices], [floors[index] for index in indices]
        statuses = [row.status for row in rows]
        splits.append(
            {
                "split": split,
                "floors": None if None in its_floors else len(set(its_floors)),
                "positions": count,
                **accuracy([status == "optimal" for status in statuses], its_floors),
                "chance": sum(row.chance for row in rows) / count,
                "mean_regret": sum(row.regret for row in rows) / count,
                "wins_thrown_away": sum(row.regret == row.value for row in rows),
                **{status: statuses.count(status) for status in ("optimal", "worse", "losing", "illegal", "missing")},
            }
        )
        for rule in min((rules[index] for index in indices), key=len):
            hits = [rules[index][rule] for index in indices]
            baselines.append({"split": split, "baseline": rule, **accuracy(hits, its_floors)})
    return splits, baselines


def score_positions(
    positions: pl.DataFrame | str | os.PathLike[str],
    answers: Mapping[str, object] | Iterable[object],
    split: str | None = None,
) -> Scores:
    """Score answers to positions. A position without a legal answer counts as a win thrown away.

    Args:
        positions: A table from `make_positions`, or any of its rows, or the path of a file from `mota positions`.
        answers: An answer for each row, in their order, or a dict from positions' ids to answers. An answer is an
            option's number, its text, or a model's whole reply.
        split: Score only this split.

    Returns:
        An object whose `positions` has, for each row, its `status`, `option`, `value` and `regret`. Its `splits`,
        `baselines` and `problems` hold what `mota score --json` prints.

    Raises:
        InputError: The positions cannot be used, or there is not one answer for each row.
    """
    table = read_positions(positions, split)
    if not isinstance(answers, Mapping):
        if isinstance(answers, str) or len(listed := list(answers)) != len(table):
            raise InputError(f"give a dict of answers, or a list with one for each of the {len(table)} positions")
        answers = dict(zip(table["position"], listed, strict=True))
    given = (Answer(f"answer {number}", *pair) for number, pair in enumerate(answers.items(), 1))
    return score_answers(table, given, split)
