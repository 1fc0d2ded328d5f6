"""The tables of the overview, the floor pages and the lists, as the data from which the browser draws them."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from polars import col

from mota_core.game.floor import Floor
from mota_core.report.grid import grid
from mota_core.report.readable import as_text, level_names_of
from mota_core.report.selections import Selections
from mota_core.study.changes import by_importance
from mota_core.study.corpus import Corpus
from mota_core.study.registry import GRID, STUDY_TABLES

_ROWS_SHOWN = 2_000
# These are sorted before they are cut, so that the largest rows are never the ones left out.
_LARGEST_FIRST = {"loss_census": ["episodes"], "departures": ["episodes"], "mistake_kinds": ["losses", "regret"]}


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
        encoded[name] = as_text(shown, level_names)._asdict() | {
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
