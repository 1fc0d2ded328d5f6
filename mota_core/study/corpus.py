"""What every error-analysis table starts from: the episodes and decisions of a run, each labelled with its group."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from polars import col

from mota_core.analysis.outputs import scan_table

# True for a decision that is proven to lower the value, even if neither value is exact.
LOWERS_VALUE = col("value_after_max") < col("value_before")
# The turns that `summary.decisions` counts. Routine moves are left out whoever made them, because only some logs say
# when the engine made one.
AGENTS_DECISION = (
    col("actor").is_in(["agent", "plan"]) & ~col("routine") & (col("n_options") > 1) & col("regret").is_not_null()
)
# True for an episode that is proven lost, whether or not one turn is known to have lost it.
IS_LOST = col("first_lost_turn").is_not_null()


class Corpus:
    """The tables of one outputs folder, grouped by the config key `group_by`.

    `episodes` and `decisions` have the columns in `group_keys`. When grouping by condition or arm, an episode that
    several result files list appears once for each of their conditions, and so do its decisions.
    """

    def __init__(self, outputs: Path, group_by: Sequence[str]) -> None:
        self._outputs = outputs
        # Different floors can share a name, so grouping by floor also groups by its hash.
        self.group_keys = [key for name in group_by for key in ([name, "floor_hash"] if name == "floor" else [name])]
        self.conditions = self.scan("conditions").collect()
        self.episodes = self._once_per_condition(self.scan("episodes").collect())
        self.decisions = self.in_groups("decisions")

    def in_groups(self, name: str) -> pl.LazyFrame:
        """A table of turns, with each one's group and floor hash."""
        labels = dict.fromkeys(["floor_hash", *self.group_keys])
        rows = self.scan(name).drop(labels, strict=False)
        return rows.join(self.episodes.lazy().select("episode", *labels), on="episode")

    def scan(self, name: str) -> pl.LazyFrame:
        """A table of the outputs folder as it is stored, without groups."""
        return scan_table(self._outputs, name)

    def _once_per_condition(self, episodes: pl.DataFrame) -> pl.DataFrame:
        keys = [key for key in self.group_keys if key in ("condition", "arm")]
        if not keys:
            return episodes
        # A scratch file counts only for episodes that no other result file lists.
        listed = self.conditions.filter(col("scratch") == col("scratch").min().over("episode"), status="judged")
        return episodes.drop("condition").join(listed.select("episode", *keys).unique(), on="episode", how="left")
