"""Builds `loss_points` and `conditions`, fills in each episode's condition, and tries the keys that group them."""

import json
from collections.abc import Mapping, Sequence

import polars as pl
from msgspec.json import encode
from msgspec.structs import asdict

from mota_core.analysis.schema import conform, from_rows
from mota_core.formats.logs.result_files import ListedRun
from mota_core.game.episode import Problem
from mota_core.study.corpus import Corpus
from mota_core.study.pairing import pair_episodes
from mota_core.study.registry import StudySettings


def loss_points(decisions: pl.LazyFrame, episodes: pl.DataFrame) -> pl.DataFrame:
    """The decisions that lost an episode. No regret follows a loss, so all other regret came earlier."""
    about = episodes.select("episode", "floor", "floor_hash", "agent", episode_regret="regret")
    losses = decisions.filter("is_loss_point").collect().join(about, on="episode")
    losses = losses.with_columns(earlier_regret=pl.col("episode_regret") - pl.col("regret"))
    return conform("loss_points", losses.drop("episode_regret", "routine", "estimated_regret"))


def conditions(runs: Sequence[ListedRun], logged_ids: pl.DataFrame) -> pl.DataFrame:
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


def overruled(listed: pl.DataFrame, episodes: pl.DataFrame) -> list[Problem]:
    """A problem for each result file whose label differs from a condition that its episodes give themselves."""
    both = listed.join(episodes.select("episode", own="condition"), on="episode", maintain_order="left")
    differing = both.filter(pl.col("own") != pl.col("condition")).unique(["source", "own"], keep="first")
    return [
        Problem(source, "condition_mismatch", f"its label is {label!r}, but the episode's own {own!r} is used", episode)
        for source, episode, label, own in differing["source", "episode", "condition", "own"].rows()
    ]


def with_own_labels(listed: pl.DataFrame, episodes: pl.DataFrame) -> pl.DataFrame:
    """What an episode says of itself goes before what a result file says of it."""
    own = episodes.select("episode", own_condition="condition", own_metadata="metadata")
    both = listed.join(own, on="episode", how="left", maintain_order="left")
    metadata = pl.Series([_merged(*pair) for pair in both["metadata", "own_metadata"].rows()], dtype=pl.String)
    both = both.with_columns(condition=pl.coalesce("own_condition", "condition"), metadata=metadata)
    return both.select(listed.columns)


def _merged(listed: str | None, own: str | None) -> str | None:
    return encode(json.loads(listed) | json.loads(own), order="sorted").decode() if listed and own else listed or own


def with_conditions(episodes: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """Give each episode the labels of the first result file, by path, that lists it. Scratch files come last."""
    first = listed.sort("scratch", maintain_order=True).unique("episode", keep="first")
    return conform("episodes", episodes.update(first["episode", "condition", "settings", "metadata"], on="episode"))


def check_keys(labelled: Sequence[Mapping[str, object]], runs: Sequence[ListedRun], settings: StudySettings) -> None:
    """Raises `InputError` as the tables would. Each of `labelled` has columns of `episodes`, and its id as `logged`."""
    episodes = from_rows("episodes", ({key: row[key] for key in row if key != "logged"} for row in labelled))
    ids = pl.DataFrame(labelled, {"logged": pl.String, "episode": pl.String})
    listed = with_own_labels(conditions(runs, ids), episodes)
    tables = {"episodes": with_conditions(episodes, listed), "conditions": listed}
    pair_episodes(Corpus(tables, settings))
