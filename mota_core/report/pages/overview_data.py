"""The tables of the overview, the floor pages and the lists, and the episodes that each of their rows counts."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from polars import col

from mota_core.analysis.tables import TABLES
from mota_core.game.floor import Floor
from mota_core.jit.fingerprint import digest
from mota_core.report.pages.table_text import page_table
from mota_core.report.tables.grid import grid
from mota_core.report.tables.readable import floor_labels, level_names_of, with_floor_labels
from mota_core.study.changes import by_importance
from mota_core.study.corpus import AGENTS_DECISION, IS_LOST, Corpus
from mota_core.study.pairing import COUPLE, FLOOR, pair_episodes
from mota_core.study.registry import ACTION, GRID, STUDY_TABLES

_ROWS_SHOWN = 2_000
# These are sorted before they are cut, so that the largest rows are never the ones left out.
_LARGEST_FIRST = {"loss_census": ["episodes"], "departures": ["episodes"], "mistake_kinds": ["losses", "regret"]}


class Selections:
    """Sets of episodes. An id depends only on what the set means, so an address that holds one outlives the run."""

    def __init__(self, corpus: Corpus, level_names: Mapping[str, Sequence[str]]) -> None:
        self._corpus, self._level_names = corpus, level_names
        self.labels = floor_labels(corpus.scan("floors").collect())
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
            case "comparisons" if len(rows):
                return {f"episodes_{side}": self._side(rows, side) for side in "ab"}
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

    def _side(self, rows: pl.DataFrame, side: str) -> list[str | None]:
        members = pair_episodes(self._corpus).members.filter("shared", ~col("interrupted"), is_a=side == "a")
        overall = members.with_columns(pl.lit(None, pl.String).alias(name) for name in FLOOR)
        title = f"Side {side} of a comparison by {self._corpus.settings.compare}"
        return self._add(title, rows, pl.concat([members, overall]), [*FLOOR, *COUPLE])

    def _add(
        self, title: str, rows: pl.DataFrame, members: pl.DataFrame | pl.LazyFrame, keys: Sequence[str]
    ) -> list[str | None]:
        numbered = members.lazy().select("episode", *keys).join(self._numbers.lazy(), on="episode").collect()
        found = {row[:-1]: row[-1] for row in numbered.group_by(keys).agg(col("<number>").unique().sort()).rows()}
        words = page_table(with_floor_labels(rows.select(keys), self.labels), (), self._level_names)
        ids: list[str | None] = []
        for key, cells in zip(rows.select(keys).rows(), words["rows"], strict=True):
            ids.append(name := digest(title, key) if key in found else None)
            if name:
                about = [pair for pair in zip(words["headings"], cells, strict=True) if pair[1]]
                self.by_id[name] = {"title": title, "about": about, "episodes": found[key]}
        return ids


def page_tables(corpus: Corpus, floors: Mapping[str, Floor], tables: Mapping[str, pl.DataFrame]) -> dict[str, Any]:
    level_names = level_names_of(floors)
    selections = Selections(corpus, level_names)
    whole = {name: table for name, table in tables.items() if STUDY_TABLES[name].heading}
    whole |= {name: whole[name].sort(by, descending=True, maintain_order=True) for name, by in _LARGEST_FIRST.items()}
    whole |= {name: corpus.scan(name).collect() for name in ("route_moves", "problems", "changes")}
    changes = _in_plain_words(by_importance(whole["changes"]))
    whole["changes"], whole["turn_changes"] = (changes.filter(col("turn").is_null() == side) for side in (True, False))
    encoded = {}
    for name, table in whole.items():
        by_floor = "floor_hash" in table
        shown = table.filter(pl.int_range(pl.len()).over("floor_hash" if by_floor else 0) < _ROWS_SHOWN)
        declared = STUDY_TABLES[name].columns if name in tables else TABLES[name.removeprefix("turn_")].columns
        encoded[name] = page_table(with_floor_labels(shown, selections.labels), declared, level_names) | {
            "floors": shown["floor_hash"].to_list() if by_floor else None,
            "total": len(table),
            "totals": dict(table["floor_hash"].drop_nulls().value_counts().rows()) if by_floor else None,
            "file": f"{'tables/' * (name in tables)}{name.removeprefix('turn_')}.parquet",
            "selections": selections.for_table(name, shown),
        }
    encoded[GRID] = _grid_json(tables["grid_cells"], selections)
    return {"tables": encoded, "selections": selections.by_id}


def _grid_json(cells: pl.DataFrame, selections: Selections) -> dict[str, Any]:
    """The grid twice: with its numbers, and with the id of each cell's episodes in their place."""
    keys = [name for name in cells.columns if name != "floor"]  # the grid adds to the names that floors share
    ids = dict(zip(cells.select(keys).rows(), selections.for_table("grid_cells", cells)["episodes"], strict=True))
    cells = with_floor_labels(cells, selections.labels)
    texts = grid(cells)
    links = grid(cells, lambda row: ids[tuple(row[key] for key in keys)] or "")
    return {"columns": texts.columns, "rows": texts.rows(), "selections": links.rows()}


def _in_plain_words(changes: pl.DataFrame) -> pl.DataFrame:
    """A whole row that came or went is stored as a change from or to "present"."""
    is_whole = col("field").is_in(["floor", "episode", "turn"])
    fate = pl.when(col("old").is_null()).then(pl.lit("added")).otherwise(pl.lit("gone"))
    return changes.select(
        "floor",
        "episode",
        "turn",
        change=pl.when(is_whole).then(pl.format("{} {}", "field", fate)).otherwise("field"),
        old=pl.when(~is_whole).then(col("old").fill_null("—")),
        new=pl.when(~is_whole).then(col("new").fill_null("—")),
    )


def unsettled_floors(corpus: Corpus) -> set[str]:
    """The hashes of the floors on which the budget left the optimum, or the fate of some move, unknown."""
    is_open = col("n_losing").is_null()
    turns = corpus.scan("decisions").filter(is_open | ~col("exact")).select("episode")
    parts = [
        corpus.scan("floors").filter(~col("exact")),
        corpus.scan("route_moves").filter(is_open),
        corpus.scan("episodes").join(turns, on="episode", how="semi"),
    ]
    return set(pl.concat(part.select("floor_hash") for part in parts).collect()["floor_hash"])
