"""How each group's episodes ended: win rates, error rates and the grid of agents by floors."""

import polars as pl
from polars import col

from mota_core.analysis.tables import COST_COLUMNS
from mota_core.study.corpus import AGENTS_DECISION, IS_LOST, PLAY, Corpus, share, steady_mean
from mota_core.study.registry import FAILURES
from mota_core.study.statistics import wilson_interval

_SHORTFALLS = "hp_short_at_loss", "hp_short_at_end"


def summary(corpus: Corpus) -> pl.LazyFrame:
    keys = corpus.group_keys
    measures = "failure", "hp_ratio", "goal_score", "highest_level", "highest_floor", *_SHORTFALLS, *COST_COLUMNS
    judged = corpus.episodes.select(*keys, "status", "outcome", "interrupted", *measures, lost=IS_LOST, play=PLAY)
    runs = pl.concat([judged, _runs_not_judged(corpus).select(*keys, "status")], how="diagonal")
    failure = pl.when(~col("failure").is_in(list(FAILURES))).then(pl.lit("other_failures")).otherwise("failure")
    counted = {
        "episodes": ~col("interrupted"),  # this is null for a run without a log, so the sum skips it
        "wins": col("outcome") == "won",
        "deaths": col("outcome") == "died",
        **{name: col("outcome") == name for name in ("stuck", "unfinished")},
        **{name: col("status") == name for name in ("diverged", "crashed")},
        "not_judged": col("status").is_in(["missing", "no_log"]),
        "interrupted": col("interrupted"),
        "lost": col("lost"),
        "undecided": col("interrupted") & ~col("lost"),
        **{name: failure == name for name in FAILURES},
        **{f"no_{name}": col("lost") & col(name).is_null() for name in _SHORTFALLS},
    }
    scores = col("goal_score").filter(~col("interrupted"))
    counts = runs.group_by(keys).agg(
        **{name: applies.sum().cast(pl.Int64) for name, applies in counted.items()},
        distinct=col("play").filter(~col("interrupted")).n_unique(),
        mean_hp_ratio=steady_mean(col("hp_ratio").filter(outcome="won")),
        **{f"mean_{name}": col(name).filter("lost").mean() for name in _SHORTFALLS},
        # Only a win can lack a score, so a mean of the others would be too low.
        mean_goal_score=pl.when(scores.null_count() == 0).then(steady_mean(scores)),
        **{f"mean_{name}": steady_mean(col(name).filter(~col("interrupted"))) for name in COST_COLUMNS},
        highest_floor=col("highest_floor").sort_by("highest_level", "highest_floor").drop_nulls().last(),
    )
    ends = [wilson_interval(wins / n, n) if n else (None, None) for wins, n in counts["wins", "episodes"].rows()]
    counts = counts.hstack(
        pl.DataFrame(ends, dict.fromkeys(["win_rate_low", "win_rate_high"], pl.Float64), orient="row")
    )
    begun = col("episodes") + col("interrupted") + col("crashed")
    rates = (
        counts.lazy()
        .join(_error_counts(corpus), on=keys, how="left", nulls_equal=True)
        .with_columns(
            col("decisions", "errors").fill_null(0),
            win_rate=share(col("wins"), col("episodes")),
            win_rate_min=share(col("wins"), begun),
            win_rate_max=share(col("wins") + col("undecided") + col("crashed"), begun),
            error_rate=share(col("errors"), col("decisions")),
        )
    )
    return rates.drop("undecided")


def _error_counts(corpus: Corpus) -> pl.LazyFrame:
    choices = corpus.decisions.filter(AGENTS_DECISION)
    return choices.group_by(corpus.group_keys).agg(decisions=pl.len(), errors=(col("regret") > 0).sum())


def _runs_not_judged(corpus: Corpus) -> pl.DataFrame:
    """The runs that a result file lists, but that have no judged episode.

    A result file may name a floor or an agent differently from the logs. So that such a run lands in the right group,
    it takes these names from a judged run of the same file on the same floor, if there is one.
    """
    names = corpus.episodes.select("episode", "floor_hash", judged_floor="floor", judged_agent="agent")
    runs = corpus.conditions.filter(~col("scratch"))
    runs = runs.join(names.unique("episode"), on="episode", how="left", maintain_order="left")
    borrowed = col("floor_hash", "judged_floor", "judged_agent").drop_nulls().first().over("source", "floor")
    runs = runs.with_columns(borrowed).filter(col("status") != "judged")
    return runs.with_columns(floor=pl.coalesce("judged_floor", "floor"), agent=pl.coalesce("judged_agent", "agent"))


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


def answers(corpus: Corpus) -> pl.LazyFrame:
    said = {name: pl.when(col(name).count() > 0).then(col(name).sum()) for name in ("truncated", "repaired")}
    return (
        corpus.in_groups("calls")
        .group_by(corpus.group_keys)
        .agg(
            episodes=col("episode").n_unique(),
            calls=pl.len(),
            timed_calls=col("seconds").count(),
            median_seconds=col("seconds").median(),
            p90_seconds=col("seconds").quantile(0.9, "nearest"),
            **said,
            plans=col("plan_valid").count(),
            valid_plans=col("plan_valid").sum(),
            mean_plan_steps=col("plan_steps").mean(),
            mean_plan_legal=col("plan_legal").mean(),
            commonest_break=col("plan_break").drop_nulls().mode().min(),
        )
    )


def progress(corpus: Corpus) -> pl.LazyFrame:
    keys = list(dict.fromkeys([*corpus.group_keys, "floor", "floor_hash"]))
    counting = corpus.episodes.lazy().filter(~col("interrupted")).select("episode", *keys, episodes=pl.len().over(keys))
    medians = {f"median_{name}": name for name in ("turn", "hp", "atk", "def")}
    entered = counting.join(corpus.scan("arrivals").select("episode", "level", "level_name", **medians), on="episode")
    return entered.group_by(*keys, "level", "level_name", "episodes").agg(col(*medians).median(), entered=pl.len())
