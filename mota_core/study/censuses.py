"""Tables that count how many episodes made the same decision."""

import polars as pl
from polars import col

from mota_core.study.corpus import LOWERS_VALUE, Corpus
from mota_core.study.registry import ACTION, BEST_ACTION


def loss_census(corpus: Corpus) -> pl.LazyFrame:
    drops = corpus.scan("decisions").filter(LOWERS_VALUE, col("value_after").is_not_null())
    described = pl.format("{} → {} at turn {}, {} ({},{})", "value_before", "value_after", "turn", "target", "x", "y")
    earlier = drops.sort("episode", "turn").group_by("episode").agg(earlier_drops=described.str.join("; "))
    losses = corpus.decisions.filter("is_loss_point").join(earlier, on="episode", how="left")
    return _count_episodes(corpus, losses, ["turn", *ACTION, "value_before", *BEST_ACTION, "earlier_drops"])


def decision_census(corpus: Corpus) -> pl.LazyFrame:
    reached = corpus.decisions.with_columns(reached_by=col("episode").n_unique().over("floor_hash", "state"))
    shared = reached.filter(col("reached_by") > 1).with_columns(col("turn").min().over("floor_hash", "state"))
    state = ["turn", "state", "reached_by", "hp_before", "value_before", "value_before_max"]
    return _count_episodes(corpus, shared, [*state, "actor", *ACTION, "value_after", "value_after_max"])


def departures(corpus: Corpus) -> pl.LazyFrame:
    """An episode counts only if every turn before its departure is proven optimal."""
    first_not_proven_optimal = col("turn").filter(col("regret").ne_missing(0)).min().over("episode")
    departed = corpus.decisions.filter(col("turn") == first_not_proven_optimal).filter(LOWERS_VALUE)
    columns = ["turn", *ACTION, "value_before", "value_after", "value_after_max", "fatal", *BEST_ACTION]
    return _count_episodes(corpus, departed.with_columns(fatal="is_loss_point"), columns)


def _count_episodes(corpus: Corpus, decisions: pl.LazyFrame, columns: list[str]) -> pl.LazyFrame:
    """Merge the decisions of a group that agree in `columns` into one row, with their number and an example."""
    # A resumed run repeats the opening of the run that it continues, and those turns are already counted there.
    decisions = decisions.filter(col("actor") != "resumed")
    return decisions.group_by(*corpus.group_keys, *columns).agg(episodes=pl.len(), example=col("episode").min())
