"""Tables that say who lost the value: the agent, or the engine that sometimes plays in its place."""

import polars as pl
from polars import col

from mota_core.study.corpus import LOWERS_VALUE, Corpus
from mota_core.study.registry import ACTION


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
