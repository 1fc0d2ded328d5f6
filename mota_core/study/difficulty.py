"""Tables that say how hard each floor is, judged along its optimal route. They do not depend on any episode."""

import polars as pl
from polars import col

from mota_core.study.corpus import Corpus, steady_mean
from mota_core.study.registry import ACTION

_ALTERNATIVES = col("n_options") - 1


def floors(corpus: Corpus) -> pl.LazyFrame:
    losing_shares = (col("n_losing") / _ALTERNATIVES).filter(_ALTERNATIVES > 0)
    along_route = (
        corpus.scan("routes")
        .group_by("floor_hash")
        .agg(
            steps=pl.len(),
            critical=_sum_if_all_known("critical"),
            forced=_sum_if_all_known("forced"),
            lose_share=pl.when(losing_shares.null_count() == 0).then(steady_mean(losing_shares)),
        )
    )
    solved = corpus.scan("floors").select("floor", "floor_hash", "start_hp", "optimum", "upper_bound", "winning_sets")
    return solved.join(along_route, on="floor_hash", how="left")


def routes(corpus: Corpus) -> pl.LazyFrame:
    columns = "floor", "floor_hash", "step", *ACTION, "cost", "hp_after", "n_losing", "critical", "forced"
    return corpus.scan("routes").select(*columns, alternatives=_ALTERNATIVES)


def _sum_if_all_known(column: str) -> pl.Expr:
    return pl.when(col(column).null_count() == 0).then(col(column).sum())
