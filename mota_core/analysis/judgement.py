"""The rows that judging gives."""

from typing import NamedTuple

import polars as pl


class Judgement(NamedTuple):
    """Some episodes' rows in the tables of these names."""

    episodes: pl.DataFrame
    decisions: pl.DataFrame
    options: pl.DataFrame
    mistakes: pl.DataFrame
    lines: pl.DataFrame
    problems: pl.DataFrame
