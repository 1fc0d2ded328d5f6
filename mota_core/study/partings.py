"""Finds the move at which the play of two paired episodes first parts."""

import polars as pl
from polars import col

from mota_core.study.corpus import Corpus
from mota_core.study.pairing import ROW, pair_episodes
from mota_core.study.registry import ACTION, PARTING_MOVE

_PAIR = [*ROW, "episode_a", "episode_b"]


def partings(corpus: Corpus) -> pl.LazyFrame:
    pairing = pair_episodes(corpus)
    pairs = pairing.pairs.lazy().filter(col("floor_hash_a") == col("floor_hash_b"))
    pairs = pairs.with_columns(floor="floor_a", floor_hash="floor_hash_a").select(_PAIR)
    moves = _moves(corpus, pairing.episodes.lazy().select("episode", "won").unique())
    a, b = (
        pairs.join(moves.select("move", pl.exclude("move").name.suffix(f"_{side}")), on=f"episode_{side}")
        for side in "ab"
    )
    side_by_side = a.join(b, on=[*_PAIR, "move"], how="full", coalesce=True)
    shown = [f"{name}_{side}" for side in "ab" for name in PARTING_MOVE]
    first = side_by_side.filter(_differ()).group_by(_PAIR).agg(col(shown).sort_by("move").first(), parted=True)
    return pairs.join(first, on=_PAIR, how="left").with_columns(col("parted").fill_null(False))


def _moves(corpus: Corpus, episodes: pl.LazyFrame) -> pl.LazyFrame:
    """Each episode's numbered moves. Routine ones are skipped unless they win, since the other side may not win."""
    turns = corpus.scan("decisions").select("episode", "routine", *PARTING_MOVE).join(episodes, on="episode")
    moves = turns.filter(~col("routine") | (col("won") & (col("turn") == col("turn").max().over("episode"))))
    return moves.with_columns(move=col("turn").rank("ordinal").over("episode"))


def _differ() -> pl.Expr:
    """The same action is a parting too if a pickup that only one side has made changes its cost or its value."""
    place = [name for name in ACTION if name != "target"]
    other_action = pl.any_horizontal(col(f"{name}_a").ne_missing(col(f"{name}_b")) for name in [*place, "cost"])
    both_win_for_free = (col("routine_a") & col("routine_b")).fill_null(False)
    other_value = (col("value_after_max_a") < col("value_after_b")) | (col("value_after_max_b") < col("value_after_a"))
    return (other_action & ~both_win_for_free) | other_value.fill_null(False)
