"""Tables that say why value and games were lost, whatever the turn or the way there."""

import polars as pl
from polars import col

from mota_core.study.corpus import AGENTS_DECISION, IS_LOST, Corpus
from mota_core.study.registry import ACTION


def mistake_kinds(corpus: Corpus) -> pl.LazyFrame:
    """The counts are those of `summary.errors`. The other mistakes are counted beside them."""
    mistakes = corpus.in_groups("mistakes").with_columns(is_error=AGENTS_DECISION)
    worst_first = mistakes.sort(~col("is_error"), ~col("is_loss_point"), -col("regret"), "episode", "turn")
    return worst_first.group_by(*corpus.group_keys, "cause", "principle").agg(
        errors=col("is_error").sum(),
        episodes=col("episode").filter("is_error").n_unique(),
        regret=col("regret").filter("is_error").sum(),
        losses=col("is_loss_point").filter("is_error").sum(),
        other_mistakes=(~col("is_error")).sum(),
        other_losses=col("is_loss_point").filter(~col("is_error")).sum(),
        example=col("episode").first(),
        turn=col("turn").first(),
    )


def losses_by_target(corpus: Corpus) -> pl.LazyFrame:
    """Every lost episode is in one row. Those without a loss point have no target."""
    actions = corpus.scan("loss_points").select("episode", "turn", *ACTION)
    reasons = corpus.scan("mistakes").filter("is_loss_point").select("episode", "cause", "explanation")
    losses = corpus.scan("episodes").filter(IS_LOST).join(actions, on="episode", how="left")
    lost_at = pl.when(col("turn").is_not_null()).then(pl.lit("turn")).when(first_lost_turn=0).then(pl.lit("start"))
    losses = losses.join(reasons, on="episode", how="left").with_columns(lost_at=lost_at.otherwise(pl.lit("unknown")))
    keys = ["floor", "floor_hash", *ACTION, "lost_at"]
    losses = losses.with_columns(with_cause=col("cause").count().over(*keys, "cause"))
    commonest_cause_first = losses.sort("with_cause", "episode", descending=[True, False])
    return commonest_cause_first.group_by(keys).agg(
        col("cause", "with_cause", "turn").first(),
        episodes=pl.len(),
        mean_hp_short=col("hp_short_at_loss").mean(),
        no_hp_short=col("hp_short_at_loss").null_count(),
        example=col("episode").first(),
        explanation=pl.coalesce("explanation", "loss_reason").first(),
    )
