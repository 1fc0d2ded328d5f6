"""How hard each floor is along its optimal route, and its traps: the moves that look cheapest and lose."""

import polars as pl
from polars import col

from mota_core.study.corpus import Corpus, steady_mean
from mota_core.study.registry import ACTION

_ALTERNATIVES = col("n_options") - 1
_TRAP = "floor_hash", "kind", "level", "x", "y", "choice"
_STAKES = "cost", "winning_cost", "hp_short"
_IS_HABIT = (col("kind") == "collect") | ((col("kind") == "fight") & (col("cost") == 0))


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


def traps(corpus: Corpus) -> pl.LazyFrame:
    on_route = corpus.scan("route_traps").select("floor_hash", *ACTION, *_STAKES, "step")
    met = _met_by_episodes(corpus).with_columns(falls_here=col("chosen").sum().over(*_TRAP, "state"))
    cases = pl.concat([on_route, met], how="diagonal").with_columns(
        col("falls_here").fill_null(0), col("chosen").fill_null(False)
    )
    # The costs are those of one state: where most episodes fell, or else the first on the route, or else the earliest.
    telling_first = cases.sort(
        "falls_here", "chosen", "step", "turn", "episode", descending=[True, True, False, False, False], nulls_last=True
    )
    found = telling_first.group_by(_TRAP).agg(
        col("target", *_STAKES, "turn").first(),
        col("step").min(),
        met=col("episode").drop_nulls().n_unique(),
        fell=col("chosen").sum(),
        example=col("episode").first(),
    )
    return found.join(corpus.scan("floors").select("floor", "floor_hash").unique("floor_hash"), on="floor_hash")


def _met_by_episodes(corpus: Corpus) -> pl.LazyFrame:
    """One row for each trap at each turn."""
    turn = "episode", "turn"
    choices = corpus.scan("decisions").filter("critical", ~_IS_HABIT, col("actor") != "resumed").select(*turn, "state")
    options = corpus.scan("options").filter(~col("lethal"), ~_IS_HABIT).join(choices, on=turn)
    # Streaming keeps the options of all the other turns, which are most of them, out of memory.
    options = options.collect(engine="streaming").lazy()
    found = options.filter(col("value_max") == 0, col("cost") == col("cost").min().over(*turn, "kind"))
    # The cost stays null if a move of unknown value is cheaper than every known win.
    least = col("cost").min()
    cheapest_win = pl.when(col("cost").filter(col("value").is_not_null()).min() == least).then(least)
    not_lost = options.filter(col("value_max") > 0)
    of_its_kind = not_lost.group_by(*turn, "kind").agg(of_its_kind=cheapest_win, has_its_kind=True)
    of_any_kind = not_lost.group_by(turn).agg(of_any_kind=cheapest_win)
    return (
        found.join(of_its_kind, on=[*turn, "kind"], how="left")
        .join(of_any_kind, on=turn, how="left")
        .with_columns(winning_cost=pl.when("has_its_kind").then("of_its_kind").otherwise("of_any_kind"))
        .join(corpus.scan("episodes").select("episode", "floor_hash"), on="episode")
        .select("floor_hash", *ACTION, *_STAKES, *turn, "state", "chosen")
    )
