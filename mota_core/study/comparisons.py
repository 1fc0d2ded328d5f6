"""Compares two sides' win rates, with intervals and tests."""

from collections.abc import Callable
from functools import cache

import polars as pl
from polars import col

from mota_core.study.corpus import AGENTS_DECISION, Corpus, steady_mean
from mota_core.study.outcomes import wilson_interval
from mota_core.study.pairing import FLOOR, ROW, Pairing, for_side, pair_episodes, per_floor_and_overall

_WINS = "wins_a", "episodes_a", "wins_b", "episodes_b"
_SIGNS = "pairs", "only_a", "only_b"
_KIND = "cause", "principle"


def newcombe_interval(wins_a: pl.Expr, size_a: pl.Expr, wins_b: pl.Expr, size_b: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """The ends of the 95 % interval for rate a minus rate b: method 10 of Newcombe (1998). Null if a size is 0."""
    rate_a, rate_b = wins_a / size_a, wins_b / size_b
    (low_a, high_a), (low_b, high_b) = wilson_interval(wins_a, size_a), wilson_interval(wins_b, size_b)
    below = ((rate_a - low_a) ** 2 + (high_b - rate_b) ** 2).sqrt()
    above = ((high_a - rate_a) ** 2 + (rate_b - low_b) ** 2).sqrt()
    return rate_a - rate_b - below, rate_a - rate_b + above


@cache
def fisher_test(wins_a: int, size_a: int, wins_b: int, size_b: int) -> float | None:
    """The exact two-sided p value. None if either side has no episodes."""
    from scipy.stats import fisher_exact  # this takes over a second, which a run that compares nothing is spared

    if not (size_a and size_b):
        return None
    return float(fisher_exact([[wins_a, size_a - wins_a], [wins_b, size_b - wins_b]]).pvalue)


@cache
def sign_test(pairs: int, only_a: int, only_b: int) -> float | None:
    """The exact two-sided p value. None without pairs, and 1 if they all tie."""
    from scipy.stats import binomtest

    if not pairs:
        return None
    return float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0


def holm(p: pl.Expr) -> pl.Expr:
    """Holm's adjusted p values, for the family of all those in `p` that are not null."""
    ascending = p.sort(nulls_last=True)
    remaining = p.count().cast(pl.Int64) - pl.int_range(p.len())
    return (ascending * remaining).cum_max().clip(upper_bound=1).gather(p.rank("ordinal") - 1)


def comparisons(corpus: Corpus) -> pl.LazyFrame:
    pairing = pair_episodes(corpus)
    counting = per_floor_and_overall(pairing.episodes.lazy().filter(~col("interrupted")))
    # Sorting fixes the order of the additions, so that rounding is the same in every run.
    totals = counting.group_by(*FLOOR, "value").agg(
        episodes=pl.len(), wins=col("won").sum(), mean_hp_ratio=steady_mean(col("hp_ratio").filter("won"))
    )
    no_value = counting.group_by(FLOOR).agg(no_value=col("value").null_count())
    rows = _with_both_sides(pairing.rows.lazy(), totals, *FLOOR)
    rows = rows.join(_pair_totals(pairing), on=ROW, how="left", nulls_equal=True)
    rows = rows.join(no_value, on=FLOOR, how="left", nulls_equal=True)
    counts = col(*_WINS, *_SIGNS, "paired_a", "paired_b", "hp_ratio_pairs", "no_value")
    table = rows.with_columns(counts.fill_null(0).cast(pl.Int64)).collect()
    low, high = newcombe_interval(*map(col, _WINS))
    table = table.with_columns(
        difference=_rate("wins_a", "episodes_a") - _rate("wins_b", "episodes_b"),
        difference_low=low,
        difference_high=high,
        p_fisher=_p_values(fisher_test, table.select(_WINS)),
        p_sign=_p_values(sign_test, table.select(_SIGNS)),
        unpaired_a=col("episodes_a") - col("paired_a"),
        unpaired_b=col("episodes_b") - col("paired_b"),
        hp_ratio_difference=col("mean_hp_ratio_a") - col("mean_hp_ratio_b"),
    )
    # The rows over all floors use the same episodes as the others, so they are a family of their own.
    families = table.filter(col("floor_hash").is_null()), table.filter(col("floor_hash").is_not_null())
    adjusted = {f"{name}_holm": holm(col(name)) for name in ("p_fisher", "p_sign")}
    return pl.concat(family.with_columns(**adjusted) for family in families).drop("paired_a", "paired_b").lazy()


def mistake_differences(corpus: Corpus) -> pl.LazyFrame:
    """Errors and decisions are those that `summary` counts. A kind has a row if either side made such an error."""
    pairing = pair_episodes(corpus)
    labels = per_floor_and_overall(pairing.episodes.lazy().select("episode", *FLOOR, "value").drop_nulls("value"))

    def count(table: str, name: str, *kind: str) -> pl.LazyFrame:
        turns = corpus.scan(table).filter(AGENTS_DECISION).select("episode", *kind)
        return turns.join(labels, on="episode").group_by(*FLOOR, "value", *kind).len(name)

    errors = count("mistakes", "errors", *_KIND)
    rows = pairing.rows.lazy().join(errors.select(*FLOOR, *_KIND).unique(), on=FLOOR, nulls_equal=True)
    rows = _with_both_sides(rows, errors, *FLOOR, *_KIND).filter(pl.coalesce("errors_a", "errors_b").is_not_null())
    rows = _with_both_sides(rows, count("decisions", "decisions"), *FLOOR)
    rows = rows.with_columns(col("errors_a", "errors_b", "decisions_a", "decisions_b").fill_null(0))
    rate_a, rate_b = _rate("errors_a", "decisions_a"), _rate("errors_b", "decisions_b")
    return rows.with_columns(error_rate_a=rate_a, error_rate_b=rate_b, difference=rate_a - rate_b)


def _with_both_sides(rows: pl.LazyFrame, by_value: pl.LazyFrame, *keys: str) -> pl.LazyFrame:
    for side in "ab":
        rows = rows.join(for_side(by_value, side, *keys), on=[*keys, side], how="left", nulls_equal=True)
    return rows


def _pair_totals(pairing: Pairing) -> pl.LazyFrame:
    """A pair that spans two floors counts only over all floors."""
    pairs = pairing.pairs.lazy().with_columns(floor="floor_a", floor_hash="floor_hash_a")
    one_floor = (col("floor_a") == col("floor_b")) & (col("floor_hash_a") == col("floor_hash_b"))
    gaps = (col("hp_ratio_a") - col("hp_ratio_b")).drop_nulls()
    return (
        per_floor_and_overall(pairs)
        .filter(one_floor | col("floor_hash").is_null())
        .group_by(ROW)
        .agg(
            pairs=pl.len(),
            only_a=(col("won_a") & ~col("won_b")).sum(),
            only_b=(col("won_b") & ~col("won_a")).sum(),
            paired_a=col("episode_a").n_unique(),
            paired_b=col("episode_b").n_unique(),
            hp_ratio_pairs=gaps.len(),
            paired_hp_ratio_difference=steady_mean(gaps),
        )
    )


def _rate(part: str, whole: str) -> pl.Expr:
    return pl.when(col(whole) > 0).then(col(part) / col(whole))


def _p_values(test: Callable[..., float | None], counts: pl.DataFrame) -> pl.Series:
    return pl.Series([test(*row) for row in counts.rows()], dtype=pl.Float64)
