"""The error-analysis tables. docs/report.md defines them."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table

_Z = 1.959963984540054  # 95 %
_ACTION = ["kind", "target", "level", "x", "y", "choice"]
_BEST = ["best_target", "best_level", "best_x", "best_y", "best_choice"]
_OWN_ACTORS = ["agent", "plan"]
_IS_DROP = col("value_after_max") < col("value_before")


def wilson(wins: pl.Expr, trials: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    centre = (wins + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * (wins * (trials - wins) / trials + _Z**2 / 4).sqrt() / (trials + _Z**2)
    low, high = (
        pl.when(wins == 0).then(0.0).otherwise(centre - half),
        pl.when(wins == trials).then(1.0).otherwise(centre + half),
    )
    return pl.when(trials > 0).then(low), pl.when(trials > 0).then(high)


def _share(part: str, whole: str) -> pl.Expr:
    return pl.when(col(whole) > 0).then(col(part) / col(whole))


class Summaries:
    def __init__(self, outputs: Path, group_by: Sequence[str]) -> None:
        self._outputs = outputs
        # Two floors with one name are two floors.
        self._keys = [key for name in group_by for key in ([name, "floor_hash"] if name == "floor" else [name])]
        self._conditions = scan_table(outputs, "conditions").collect()
        self._episodes = self._under_each_condition(scan_table(outputs, "episodes").collect())
        replays = self._episodes.lazy().select(*dict.fromkeys(["episode", "floor_hash", *self._keys]))
        self._decisions = scan_table(outputs, "decisions").join(replays, on="episode")

    def all(self) -> dict[str, pl.DataFrame]:
        tables = self.summary, self.loss_census, self.decision_census, self.departures, self.blame, self.overrides
        return {table.__name__: table().collect() for table in (*tables, self.floors, self.routes)}

    def _under_each_condition(self, episodes: pl.DataFrame) -> pl.DataFrame:
        if not {"condition", "arm"} & set(self._keys):
            return episodes
        listed = self._conditions.filter(col("scratch") == col("scratch").min().over("episode"), status="judged")
        listed = listed.select("episode", *({"condition", "arm"} & set(self._keys))).unique()
        return episodes.drop("condition").join(listed, on="episode", how="left")

    def _without_logs(self) -> pl.DataFrame:
        """Runs that only a result file knows of. They join the group of that file's other runs on the same floor."""
        episodes = self._episodes.select("episode", "floor_hash", name="floor", player="agent").unique("episode")
        runs = self._conditions.filter(~col("scratch")).join(episodes, on="episode", how="left", maintain_order="left")
        like_siblings = (col(c).drop_nulls().first().over("source", "floor") for c in ("floor_hash", "name", "player"))
        runs = runs.with_columns(like_siblings).filter(col("status") != "judged")
        return runs.with_columns(floor=pl.coalesce("name", "floor"), agent=pl.coalesce("player", "agent"))

    def _counted(self, rows: pl.LazyFrame, columns: list[str]) -> pl.LazyFrame:
        """The most frequent first, in each group. A resumed run's opening was counted with its parent."""
        rows = rows.filter(col("actor") != "resumed")
        counted = rows.group_by(*self._keys, *columns).agg(
            episodes=pl.len().cast(pl.Int64), example=col("episode").min()
        )
        return counted.sort(*self._keys, -col("episodes"), *columns)

    def summary(self) -> pl.LazyFrame:
        # Routine moves are left out whoever made them, since logs differ in whether they say that the engine did.
        own = self._decisions.filter(
            col("actor").is_in(_OWN_ACTORS), ~col("routine"), col("n_options") > 1, col("regret").is_not_null()
        )
        errors = own.group_by(self._keys).agg(decisions=pl.len(), errors=(col("regret") > 0).sum())
        judged = self._episodes.select(*self._keys, "status", "outcome", "interrupted", "hp_ratio")
        runs = pl.concat([judged, self._without_logs().select(*self._keys, "status")], how="diagonal").lazy()
        counted = {
            "episodes": ~col("interrupted"),  # null, and so not counted, for a run without a log
            "wins": col("outcome") == "won",
            "deaths": col("outcome") == "died",
            **{name: col("outcome") == name for name in ("stuck", "unfinished")},
            **{name: col("status") == name for name in ("diverged", "crashed")},
            "not_judged": col("status").is_in(["missing", "no_log"]),
            "interrupted": col("interrupted"),
        }
        counts = runs.group_by(self._keys).agg(
            **{name: applies.sum().cast(pl.Int64) for name, applies in counted.items()},
            mean_hp_ratio=col("hp_ratio").filter(outcome="won").sort().mean(),
        )
        low, high = wilson(col("wins"), col("episodes"))
        return (
            counts.join(errors, on=self._keys, how="left", nulls_equal=True)
            .select(
                *self._keys,
                "episodes",
                "wins",
                _share("wins", "episodes").alias("win_rate"),
                low.alias("win_rate_low"),
                high.alias("win_rate_high"),
                *("deaths", "stuck", "mean_hp_ratio"),
                col("decisions", "errors").fill_null(0).cast(pl.Int64),
                _share("errors", "decisions").alias("error_rate"),
                *("diverged", "unfinished", "crashed", "not_judged", "interrupted"),
            )
            .sort(self._keys)
        )

    def loss_census(self) -> pl.LazyFrame:
        drops = scan_table(self._outputs, "decisions").filter(_IS_DROP, col("value_after").is_not_null())
        described = pl.format(
            "{} → {} at turn {}, {} ({},{})", "value_before", "value_after", "turn", "target", "x", "y"
        )
        earlier = drops.sort("episode", "turn").group_by("episode").agg(earlier_drops=described.str.join("; "))
        losses = self._decisions.filter("is_loss_point").join(earlier, on="episode", how="left")
        return self._counted(losses, ["turn", *_ACTION, "value_before", *_BEST, "earlier_drops"])

    def decision_census(self) -> pl.LazyFrame:
        reached = self._decisions.with_columns(reached_by=col("episode").n_unique().over("floor_hash", "state"))
        shared = reached.filter(col("reached_by") > 1).with_columns(col("turn").min().over("floor_hash", "state"))
        state = ["turn", "state", "reached_by", "hp_before", "value_before", "value_before_max"]
        counted = self._counted(shared, [*state, "actor", *_ACTION, "value_after", "value_after_max"])
        floor = [key for key in self._keys if key.startswith("floor")]
        return counted.with_columns(col("reached_by").cast(pl.Int64)).sort(*floor, "turn", "state", maintain_order=True)

    def departures(self) -> pl.LazyFrame:
        """Only where every turn before it is known to be optimal."""
        first_doubt = col("turn").filter(col("regret").ne_missing(0)).min().over("episode")
        departures = self._decisions.filter(col("turn") == first_doubt).filter(_IS_DROP)
        columns = ["turn", *_ACTION, "value_before", "value_after", "value_after_max", "fatal", *_BEST]
        return self._counted(departures.with_columns(fatal="is_loss_point"), columns)

    def _verdicts(self) -> pl.LazyFrame:
        """Each decision up to the loss. An override gets a verdict on what the engine did."""
        executed, executed_max, own, own_max = (
            col("value_after"),
            col("value_after_max"),
            col("own_value"),
            col("own_value_max"),
        )
        verdict = (
            pl.when(col("actor") != "override")
            .then(None)
            .when(own_max.is_null() & col("own_target").is_not_null())
            .then(pl.lit("own choice illegal"))
        )
        cases = {
            "saved": (own_max == 0) & (executed > 0),
            "lost": (own > 0) & (executed_max == 0),
            "better": executed > own_max,
            "worse": own > executed_max,
            "same": (own_max == executed_max) & (own.fill_null(0) == own_max) & col("exact"),
        }
        for name, applies in cases.items():
            verdict = verdict.when(applies).then(pl.lit(name))
        return self._decisions.filter(col("value_before_max") > 0).with_columns(
            verdict=verdict.otherwise(pl.lit("unknown"))
        )

    def blame(self) -> pl.LazyFrame:
        sums = {
            "decisions": pl.len(),
            "costly": _IS_DROP.sum(),
            "regret": col("regret").sum(),
            "losses": col("is_loss_point").sum(),
            "unknown": col("regret").null_count(),
            "overrides_that_saved": (col("verdict") == "saved").sum(),
            "overrides_that_lost": (col("verdict") == "lost").sum(),
        }
        groups = self._verdicts().group_by(*self._keys, "actor")
        return groups.agg(**{name: total.cast(pl.Int64) for name, total in sums.items()}).sort(*self._keys, "actor")

    def overrides(self) -> pl.LazyFrame:
        own = "own_target", "own_level", "own_x", "own_y", "own_value", "own_value_max"
        columns = *self._keys, "episode", "turn", *own, *_ACTION, "value_after", "value_after_max", "verdict"
        return self._verdicts().filter(actor="override").select(columns).sort(*self._keys, "episode", "turn")

    def floors(self) -> pl.LazyFrame:
        def total(column: str) -> pl.Expr:
            return pl.when(col(column).null_count() == 0).then(col(column).sum().cast(pl.Int64))

        shares = (col("n_losing") / (col("n_options") - 1)).filter(col("n_options") > 1)
        along_route = (
            scan_table(self._outputs, "routes")
            .group_by("floor_hash")
            .agg(
                steps=pl.len().cast(pl.Int64),
                critical=total("critical"),
                forced=total("forced"),
                lose_share=pl.when(shares.null_count() == 0).then(shares.mean()),
            )
        )
        floors = scan_table(self._outputs, "floors")
        floors = floors.select("floor", "floor_hash", "start_hp", "optimum", "upper_bound", "winning_sets")
        return floors.join(along_route, on="floor_hash", how="left", maintain_order="left")

    def routes(self) -> pl.LazyFrame:
        columns = "floor", "floor_hash", "step", *_ACTION, "cost", "hp_after", "n_losing"
        alternatives = (col("n_options") - 1).alias("alternatives")
        return scan_table(self._outputs, "routes").select(*columns, alternatives, "critical", "forced")
