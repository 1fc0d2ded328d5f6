"""What every error-analysis table starts from: the episodes and decisions of a run, each labelled with its group."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.schema import empty
from mota_core.study.labels import SOURCES, Labels
from mota_core.study.registry import GROUP_KEYS, StudySettings

# True for a decision that is proven to lower the value, even if neither value is exact.
LOWERS_VALUE = col("value_after_max") < col("value_before")
# The turns that `summary.decisions` counts. Routine moves are left out whoever made them, because only some logs say
# when the engine made one.
AGENTS_DECISION = (
    col("actor").is_in(["agent", "plan"]) & ~col("routine") & (col("n_options") > 1) & col("regret").is_not_null()
)
# True for an episode that is proven lost, whether or not one turn is known to have lost it.
IS_LOST = col("first_lost_turn").is_not_null()
# Equal for episodes with the same moves on the same floor.
PLAY = pl.concat_str("floor_hash", pl.coalesce("play", "episode"))


def share(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return pl.when(whole > 0).then(part / whole)


def steady_mean(values: pl.Expr) -> pl.Expr:
    """A group's mean, rounded alike in every run. Polars would drop a sort that came right before `mean`."""
    return values.sort().implode().list.mean()


class Corpus:
    """The tables of one outputs folder, grouped by the config key `group_by`.

    `episodes` and `decisions` have the columns in `group_keys`. An episode that several result files list appears
    once in each group that they put it in, and so do its decisions.
    """

    def __init__(self, outputs: Path | Mapping[str, pl.DataFrame], settings: StudySettings) -> None:
        self.settings = settings
        self._outputs = outputs
        self._episodes, self._runs = self.scan("episodes").collect(), self.scan("conditions").collect()
        names = [key if key in GROUP_KEYS else self.labels.column_name(key) for key in settings.group_by]
        # Different floors can share a name, so grouping by floor also groups by its hash.
        keys = (key for name in names for key in ([name, "floor_hash"] if name == "floor" else [name]))
        self.group_keys = list(dict.fromkeys(keys))
        self.conditions = self._with_labels(self._runs, self.group_keys)
        self.episodes = self.labelled(self.group_keys)
        self.decisions = self.in_groups("decisions")

    def in_groups(self, name: str) -> pl.LazyFrame:
        """A table of turns, with each one's group and floor hash."""
        labels = dict.fromkeys(["floor_hash", *self.group_keys])
        rows = self.scan(name).drop(labels, strict=False)
        return rows.join(self.episodes.lazy().select("episode", *labels), on="episode")

    def scan(self, name: str) -> pl.LazyFrame:
        """A table of the outputs folder as it is stored, without groups."""
        if isinstance(self._outputs, Path):
            return scan_table(self._outputs, name)
        return self._outputs.get(name, empty(name)).lazy()

    def labelled(self, keys: Sequence[str]) -> pl.DataFrame:
        """The episodes, with a column for each key: one of `GROUP_KEYS`, or any key of `metadata` or `settings`.

        An episode that several result files list appears once for each distinct set of values that they give it.
        Raises `InputError` for a key that no episode has, and for one that `labels.column_name` would change.
        """
        keys = [key for key in dict.fromkeys(keys) if key not in ("floor", "floor_hash", "agent")]
        if not keys:
            return self._episodes
        # A scratch file counts only for episodes that no other result file lists.
        listed = self._runs.filter(col("scratch") == col("scratch").min().over("episode"), status="judged")
        unlisted = self._episodes.join(listed, on="episode", how="anti").with_columns(arm=pl.lit(None, pl.String))
        rows = pl.concat(frame.select("episode", "condition", "arm", *SOURCES) for frame in (listed, unlisted))
        values = self._with_labels(rows, keys).select("episode", *keys).unique(maintain_order=True)
        return self._episodes.drop(keys, strict=False).join(values, on="episode", maintain_order="left_right")

    @cached_property
    def labels(self) -> Labels:
        return Labels(pl.concat([self._episodes.select(SOURCES), self._runs.select(SOURCES)]))

    def _with_labels(self, rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
        own_keys = [key for key in keys if key not in GROUP_KEYS]
        return self.labels.add_to(rows, own_keys) if own_keys else rows
