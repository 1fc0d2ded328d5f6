"""The episodes that a row of a table counts, so that the report can lead from the row to them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from polars import col

from mota_core.jit.fingerprint import digest
from mota_core.report.readable import as_text
from mota_core.study.corpus import AGENTS_DECISION, IS_LOST, Corpus
from mota_core.study.pairing import compared_episodes, per_floor_and_overall
from mota_core.study.registry import ACTION


class Selections:
    """Sets of episodes. An id depends only on what the set means, so an address that holds one outlives the run."""

    def __init__(self, corpus: Corpus, level_names: Mapping[str, Sequence[str]]) -> None:
        self._corpus, self._level_names = corpus, level_names
        self._numbers = corpus.scan("episodes").select("episode").with_row_index("<number>").collect()
        self.by_id: dict[str, dict[str, Any]] = {}

    def for_table(self, name: str, rows: pl.DataFrame) -> dict[str, list[str | None]]:
        """For each column that counts episodes, the id of each row's set; None where that is empty."""
        corpus, counted = self._corpus, self._corpus.episodes.filter(~col("interrupted"))
        match name:
            case "summary":
                return {"episodes": self._add("Counted in the summary", rows, counted, corpus.group_keys)}
            case "grid_cells":
                keys = list(dict.fromkeys(["floor", "floor_hash", *corpus.group_keys]))
                return {"episodes": self._add("Counted in the grid", rows, counted, keys)}
            case "mistake_kinds":
                errors = corpus.in_groups("mistakes").filter(AGENTS_DECISION)
                return {
                    "episodes": self._add("With an error", rows, errors, [*corpus.group_keys, "cause", "principle"])
                }
            case "losses_by_target":
                return {"episodes": self._losses(rows)}
            case "comparisons" if corpus.compare and len(rows):
                return {f"episodes {side}": self._side(rows, side, corpus.compare) for side in "ab"}
        return {}

    def _losses(self, rows: pl.DataFrame) -> list[str | None]:
        actions = self._corpus.scan("loss_points").select("episode", *ACTION)
        lost = self._corpus.scan("episodes").filter(IS_LOST).join(actions, on="episode", how="left")
        lost = lost.with_columns(
            lost_at=pl.when(col("kind").is_null()).then(
                pl.when(first_lost_turn=0).then(pl.lit("start")).otherwise(pl.lit("unknown"))
            )
        )
        rows = rows.with_columns(col("lost_at").replace("turn", None))
        return self._add("Lost", rows, lost, ["floor", "floor_hash", *ACTION, "lost_at"])

    def _side(self, rows: pl.DataFrame, side: str, compared: str) -> list[str | None]:
        labelled = compared_episodes(self._corpus, self._corpus.labels.column_name(compared), {})
        counted = per_floor_and_overall(labelled.lazy().filter(~col("interrupted")))
        rows = rows.select("floor", "floor_hash", value=side)
        return self._add(f"Compared by {compared}", rows, counted, rows.columns)

    def _add(
        self, title: str, rows: pl.DataFrame, members: pl.DataFrame | pl.LazyFrame, keys: Sequence[str]
    ) -> list[str | None]:
        numbered = members.lazy().select("episode", *keys).join(self._numbers.lazy(), on="episode").collect()
        found = {row[:-1]: row[-1] for row in numbered.group_by(keys).agg(col("<number>").unique().sort()).rows()}
        words = as_text(rows.select(keys), self._level_names)
        ids: list[str | None] = []
        for key, cells in zip(rows.select(keys).rows(), words.rows, strict=True):
            ids.append(name := digest(title, key) if key in found else None)
            if name:
                about = [pair for pair in zip(words.columns, cells, strict=True) if pair[1]]
                self.by_id[name] = {"title": title, "about": about, "episodes": found[key]}
        return ids
