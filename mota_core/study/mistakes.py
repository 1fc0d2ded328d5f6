"""Tables that say why value and games were lost, who lost them, and how many episodes made the same decision."""

import polars as pl
from polars import col

from mota_core.study.corpus import AGENTS_DECISION, IS_LOST, LOWERS_VALUE, Corpus
from mota_core.study.registry import ACTION, BEST_ACTION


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


def blame(corpus: Corpus) -> pl.LazyFrame:
    return (
        _decisions_up_to_loss(corpus)
        .group_by(*corpus.group_keys, "actor")
        .agg(
            decisions=pl.len(),
            costly=LOWERS_VALUE.sum(),
            regret=col("regret").sum(),
            losses=col("is_loss_point").sum(),
            unknown=col("regret").null_count(),
            overrides_that_saved=(col("verdict") == "saved").sum(),
            overrides_that_lost=(col("verdict") == "lost").sum(),
        )
    )


def overrides(corpus: Corpus) -> pl.LazyFrame:
    own_choice = "own_target", "own_level", "own_x", "own_y", "own_value", "own_value_max"
    columns = *corpus.group_keys, "episode", "turn", *own_choice, *ACTION, "value_after", "value_after_max", "verdict"
    return _decisions_up_to_loss(corpus).filter(actor="override").select(*columns, "override_reason")


def _decisions_up_to_loss(corpus: Corpus) -> pl.LazyFrame:
    return corpus.decisions.filter(col("value_before_max") > 0).with_columns(verdict=_override_verdict())


def _override_verdict() -> pl.Expr:
    """How the action that the engine played compares with the agent's own choice. Null unless it was an override."""
    played, played_max = col("value_after"), col("value_after_max")
    own, own_max = col("own_value"), col("own_value_max")
    cases = {
        "own choice illegal": own_max.is_null() & col("own_target").is_not_null(),
        "saved": (own_max == 0) & (played > 0),
        "lost": (own > 0) & (played_max == 0),
        "better": played > own_max,
        "worse": own > played_max,
        "same": (own_max == played_max) & (own.fill_null(0) == own_max) & col("exact"),
    }
    first_that_applies = pl.coalesce(*(pl.when(case).then(pl.lit(name)) for name, case in cases.items()))
    return pl.when(actor="override").then(first_that_applies.fill_null("unknown"))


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
