"""Builds `loss_points` and `conditions`, and fills in each episode's condition."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import asdict

from mota_core.analysis.schema import conform, from_rows
from mota_core.formats.logs.result_files import Run


def loss_points(decisions: pl.LazyFrame, episodes: pl.DataFrame) -> pl.DataFrame:
    """The decisions that lost an episode. No regret follows a loss, so all other regret came earlier."""
    about = episodes.select("episode", "floor", "floor_hash", "agent", episode_regret="regret")
    losses = decisions.filter("is_loss_point").collect().join(about, on="episode")
    losses = losses.with_columns(earlier_regret=pl.col("episode_regret") - pl.col("regret"))
    return conform("loss_points", losses.drop("episode_regret", "routine"))


def conditions(runs: Sequence[Run], logged_ids: pl.DataFrame) -> pl.DataFrame:
    """Every run of every result file.

    `logged_ids` pairs the id in a log (`logged`) with the id in the tables (`episode`). The two differ where
    several logs share an id.
    """
    listed = from_rows("conditions", map(asdict, runs)).rename({"episode": "logged"})
    joined = listed.join(logged_ids, on="logged", how="left", maintain_order="left_right")
    status = (
        pl.when(pl.col("episode").is_not_null())
        .then(pl.lit("judged"))
        .when(pl.col("logged").is_not_null())
        .then(pl.lit("missing"))
        .when(pl.col("error").is_not_null())
        .then(pl.lit("crashed"))
        .otherwise(pl.lit("no_log"))
    )
    joined = joined.with_columns(status=status, episode=pl.coalesce("episode", "logged"))
    return conform("conditions", joined.drop("logged"))


def with_conditions(episodes: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """Give each episode the condition of the first result file, by path, that lists it. Scratch files come last."""
    first = listed.sort("scratch", maintain_order=True).unique("episode", keep="first")
    first = first.select("episode", "condition", "settings")
    return conform("episodes", episodes.drop("condition", "settings").join(first, on="episode", how="left"))
