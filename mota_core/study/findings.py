"""What a run's tables say, in sentences, for the terminal and the report."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import polars as pl
from polars import col

from mota_core.game.wording import FAILURE_WORDS, counted, listed
from mota_core.study.corpus import PLAY, Corpus
from mota_core.study.pairing import pair_episodes
from mota_core.study.statistics import FEWEST_FLOORS, LEVEL, mean_rate_interval, wilson_interval

Row = dict[str, Any]
_CAUSE_WORDS = {
    "too_early": "came too early",
    "needless": "had no use",
    "wrong_purchase": "bought the wrong thing",
    "lethal": "killed the hero",
    "unknown": "for an unknown cause",
}


def p_value(p: float) -> str:
    """With enough digits to show on which side of the level it lies."""
    return next(text for digits in range(2, 18) if (float(text := f"{p:.{digits}g}") < LEVEL) == (p < LEVEL))


def _wins(name: str, floors: pl.DataFrame) -> str:
    """`floors` has a row for each floor that the group played."""
    wins, games, plays = floors["wins", "games", "plays"].sum().row(0)
    rates = (floors["wins"] / floors["games"]).to_list()
    low, high = mean_rate_interval(rates, plays) if rates[1:] else wilson_interval(wins / games, games)
    where = f" on {len(rates)} floors. Its mean win rate over floors is" if rates[1:] else ". Its win rate is"
    repeats = f" Only {counted(plays, 'play')} of these {'is' if plays == 1 else 'are'} distinct." * (plays < games)
    rate = f"{fmean(rates):.0%} (95% interval {low:.0%} to {high:.0%})"
    return f"{name} won {wins} of {counted(games, 'game')}{where} {rate}.{repeats}"


def win_findings(corpus: Corpus) -> list[str]:
    """A sentence for each group over all its floors, the best first. Each floor counts once, as in a comparison."""
    keys = [key for key in corpus.group_keys if key not in ("floor", "floor_hash")]
    games = corpus.episodes.filter(~col("interrupted"))
    by_floor = games.group_by(*keys, "floor_hash").agg(
        **{"<wins>": (col("outcome") == "won").sum(), "<games>": pl.len(), "<plays>": PLAY.n_unique()}
    )
    found, played = [], set()
    for group in by_floor.sort("floor_hash").partition_by(keys) if keys else [by_floor] * bool(len(by_floor)):
        floors = group.select(wins="<wins>", games="<games>", plays="<plays>")
        sentence = _wins(group_label(group.row(0, named=True), keys), floors)
        found.append((-fmean(floors["wins"] / floors["games"]), sentence))
        played.add(frozenset(group["floor_hash"]))
    caution = ["These groups did not all play the same floors, so their rates do not rank them."] * (len(played) > 1)
    return caution + [sentence for _, sentence in sorted(found)]


def group_label(row: Mapping[str, object], keys: Sequence[str]) -> str:
    """A metadata key or a setting is named, since a bare number says nothing."""
    named = {key: "" if key in ("agent", "condition", "arm") else f"{key} " for key in keys}
    words = [f"{named[key]}{row[key]}" for key in keys if row[key] is not None]
    return " · ".join(words) or ("unnamed" if keys else "all episodes")


def failure_findings(corpus: Corpus, mistake_kinds: pl.DataFrame) -> list[str]:
    """How the failures came about, and the causes of the agents' own moves that lost a game."""

    def largest_first(counts: pl.DataFrame) -> list[tuple[str, int]]:
        return sorted((row for row in counts.rows() if row[1]), key=lambda row: (-row[1], row[0]))

    failures = largest_first(corpus.scan("episodes").collect()["failure"].drop_nulls().value_counts())
    causes = largest_first(mistake_kinds.group_by(col("cause").fill_null("unknown")).agg(col("losses").sum()))
    return [
        f"{opening.format(sum(count for _, count in counts))}: {listed([f'{n} {words[name]}' for name, n in counts])}."
        for opening, counts, words in (
            ("Games not won, {} in all", failures, FAILURE_WORDS),
            ("The agents' own losing moves, {} in all", causes, _CAUSE_WORDS),
        )
        if counts
    ]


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
