"""The numbers behind the grid of agents by floors."""

import polars as pl
from polars import col

from mota_core.study.corpus import Corpus, steady_mean


def grid_cells(corpus: Corpus) -> pl.LazyFrame:
    keys = dict.fromkeys([*corpus.group_keys, "floor", "floor_hash"])
    counting = corpus.episodes.lazy().filter(~col("interrupted"))
    cells = counting.group_by(list(keys)).agg(
        episodes=pl.len(),
        wins=(col("outcome") == "won").sum(),
        deaths=(col("outcome") == "died").sum(),
        diverged=(col("status") == "diverged").sum(),
        mean_hp_ratio=steady_mean(col("hp_ratio").filter(outcome="won")),
        highest_floor=col("highest_floor").sort_by("highest_level").last(),
    )
    optima = corpus.scan("floors").select("floor_hash", "optimum", "upper_bound").unique("floor_hash")
    return cells.join(optima, on="floor_hash", how="left")
