"""What a run's tables say, in sentences, for the terminal and the report."""

from typing import Any

import polars as pl
from polars import col

from mota_core.game.wording import counted
from mota_core.study.corpus import Corpus
from mota_core.study.pairing import pair_episodes
from mota_core.study.statistics import FEWEST_FLOORS, LEVEL

Row = dict[str, Any]


def p_value(p: float) -> str:
    """With enough digits to show on which side of the level it lies."""
    return next(text for digits in range(2, 18) if (float(text := f"{p:.{digits}g}") < LEVEL) == (p < LEVEL))


def _comparison(row: Row) -> str:
    test = "p_floors" if row["floors"] > 1 else "p_fisher"
    p, adjusted = row[test], row[f"{test}_holm"]
    sides = f"{row['a']} against {row['b']}" + (f", within {row['within']}" if row["within"] is not None else "")
    points = "{:+.0f} points ({:+.0f} to {:+.0f})".format(
        *(100 * row[f"difference{end}"] for end in ("", "_low", "_high"))
    )
    tested = f"p = {p_value(p)}" + (f" ({p_value(adjusted)} after Holm's adjustment)" if adjusted != p else "")
    if adjusted < LEVEL:
        verdict = f"{row['a'] if row['difference'] > 0 else row['b']} wins more often"
    else:
        verdict = "too few floors to tell" if 1 < row["floors"] < FEWEST_FLOORS else "no difference is shown"
    plays = f"{row['distinct_a']} and {row['distinct_b']} distinct plays in {row['episodes_a']} and {row['episodes_b']}"
    sentence = f"{sides}: {verdict}. On {counted(row['floors'], 'floor')}, {points}, {tested}; {plays} games."
    if row["interrupted_a"] or row["interrupted_b"]:
        least, most = 100 * row["difference_min"], 100 * row["difference_max"]
        sentence += f" The interrupted games could make it {least:+.0f} to {most:+.0f}."
    if adjusted >= LEVEL and (more := row["more_floors"] or row["more_games"]):
        wanted = counted(more, "more floor") if row["more_floors"] else f"{counted(more, 'more game')} a side"
        sentence += f" Finding {100 * row['detect']:g} points would take about {wanted}."
    return sentence


def comparison_findings(comparisons: pl.DataFrame) -> list[str]:
    """A sentence for each result over all floors, the surest first."""
    overall = comparisons.filter(col("floor_hash").is_null())
    in_order = overall.sort(col("within").is_not_null(), pl.coalesce("p_floors", "p_fisher"), maintain_order=True)
    return list(map(_comparison, in_order.to_dicts()))


def summarise_comparisons(corpus: Corpus, comparisons: pl.DataFrame, most: int) -> list[str]:
    """For the terminal."""
    if not corpus.settings.compare:
        return []
    sentences = comparison_findings(comparisons)
    more = [f"... and {len(sentences) - most} more in tables/comparisons"] * (len(sentences) > most)
    lines = [*sentences[:most], *more, *pair_episodes(corpus).notes]
    return [f"Win rates by {corpus.settings.compare}:", *(f"  {line}" for line in lines)]
