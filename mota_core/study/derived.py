"""The tables that follow from others."""

from collections.abc import Sequence

import polars as pl
from msgspec.structs import asdict

from mota_core.analysis.schema import conform, from_rows
from mota_core.formats.logs.result_files import Run


def loss_points(decisions: pl.LazyFrame, episodes: pl.DataFrame) -> pl.DataFrame:
    """The regrets before a loss add up to the drop in value, and the loss itself takes all the rest."""
    about = episodes.select("episode", "floor", "floor_hash", "agent", whole_regret="regret")
    losses = decisions.filter("is_loss_point").collect().join(about, on="episode")
    return conform("loss_points", losses.with_columns(earlier_regret=pl.col("whole_regret") - pl.col("regret")))


def conditions(runs: Sequence[Run], logged_ids: pl.DataFrame) -> pl.DataFrame:
    """Every run of every result file. `logged_ids` maps each id as `logged` to the `episode` ids made of it."""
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
    return conform("conditions", joined.with_columns(status=status, episode=pl.coalesce("episode", "logged")))


def with_conditions(episodes: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """The first result file by path names the condition. A scratch file does so only if no other lists the log."""
    first = listed.sort("scratch", maintain_order=True).unique("episode", keep="first")[
        "episode", "condition", "settings"
    ]
    return conform("episodes", episodes.drop("condition", "settings").join(first, on="episode", how="left"))
