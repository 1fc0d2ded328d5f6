"""The intervals and tests with which two win rates are compared."""

from functools import cache

import polars as pl

from mota_core.study.outcomes import wilson_interval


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
