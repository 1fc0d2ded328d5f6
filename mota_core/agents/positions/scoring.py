"""Scores answers against positions. A position without a legal answer counts as a loss, so skipping one never pays."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from mota_core.agents.positions.table import SPLITS
from mota_core.formats.answers import Answer, Unreadable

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


def _option_meant(answer: object, options: Sequence[str]) -> int | None:
    """An answer is an option's number, its text, or its whole line in the state's text."""
    if isinstance(answer, bool) or not isinstance(answer, str | int | float):
        return None
    text = " ".join(str(answer).split())
    if number := _NUMBER.fullmatch(text):
        return int(number[1]) if int(number[1]) < len(options) else None
    matches = [
        n for n, option in enumerate(options) if text.casefold() in (option.casefold(), f"{n}: {option}".casefold())
    ]
    return matches[0] if len(matches) == 1 else None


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
    return Scores(scored, problems, other_splits)


def by_split(scored: Sequence[Scored]) -> Iterator[dict[str, str | int | float]]:
    """A row for each split that has positions, and then one for all of them."""
    groups = defaultdict[str, list[Scored]](list, {split: [] for split in SPLITS})
    for row in scored:
        groups[row.split].append(row)
    for split, rows in *groups.items(), ("all", list(scored)):
        if count := len(rows):
            statuses = [row.status for row in rows]
            yield {
                "split": split,
                "positions": count,
                "accuracy": statuses.count("optimal") / count,
                "chance": sum(row.chance for row in rows) / count,
                "mean_regret": sum(row.regret for row in rows) / count,
                "wins_thrown_away": sum(row.regret == row.value for row in rows),
                **{status: statuses.count(status) for status in ("optimal", "worse", "losing", "illegal", "missing")},
            }
