"""Merges the jobs' results into the tables, in a staging folder."""

import shutil
from pathlib import Path

import polars as pl
from msgspec.structs import asdict

from mota_core.analysis.outputs import file_metadata
from mota_core.analysis.schema import conform, empty, from_rows
from mota_core.game.episode import Problem
from mota_core.game.errors import InputError
from mota_core.pipeline import work
from mota_core.pipeline.jobs.publish import count_episodes
from mota_core.pipeline.ownership import PREVIOUS
from mota_core.pipeline.summary import summarise_run
from mota_core.pipeline.work import Catalog, Plan, Solved
from mota_core.study import changes, derived

_TURNS_AT_ONCE = 100_000


def write_tables(plan: Plan) -> None:
    catalog, stage = work.load(work.catalog_path(plan.run), Catalog), work.stage_path(plan.run)
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir(parents=True)
    metadata = file_metadata(plan.engine)

    def judged(table: str) -> pl.LazyFrame:
        parts = [work.judged_path(batch, table) for batch in catalog.batches]
        return pl.scan_parquet(parts) if parts else empty(table).lazy()

    ids = [(placed.logged_id, placed.id) for batch in catalog.batches.values() for placed in batch.episodes]
    logged_ids = pl.DataFrame(sorted(ids), {"logged": pl.String, "episode": pl.String}, orient="row")
    tables = _floor_tables(catalog)
    tables["conditions"] = derived.conditions(catalog.runs, logged_ids)
    tables["episodes"] = derived.with_conditions(judged("episodes").collect(), tables["conditions"])
    tables["loss_points"] = derived.loss_points(judged("decisions"), tables["episodes"])
    found = from_rows(
        "problems", map(asdict, catalog.problems + _crashed_runs(tables["conditions"]) + _vanished(catalog))
    )
    tables["problems"] = conform("problems", pl.concat([found, judged("problems").collect()]))
    for name, table in tables.items():
        table.write_parquet(stage / f"{name}.parquet", metadata=metadata)
    for name in ("decisions", "options"):
        _merge(name, judged(name), tables["episodes"], stage / f"{name}.parquet", metadata)

    try:
        moved = changes.compare(work.OUTPUTS, stage)
        notes = changes.summarise(moved)
    except (InputError, pl.exceptions.PolarsError):
        moved, notes = empty("changes"), ["No earlier tables to compare with."]
    moved.write_parquet(stage / "changes.parquet", metadata=metadata)
    work.save(stage / work.SUMMARY, work.Summary(summarise_run(tables), notes, len(tables["problems"])))


def _floor_tables(catalog: Catalog) -> dict[str, pl.DataFrame]:
    floors, routes = [], []
    for floor in catalog.floors:
        solved = work.load(work.solved_path(floor.key), Solved)
        floors.append(solved.row | {"floor": floor.name, "source": floor.source})
        routes += [step | {"floor": floor.name} for step in solved.route]
    return {"floors": from_rows("floors", floors), "routes": from_rows("routes", routes)}


def _crashed_runs(conditions: pl.DataFrame) -> list[Problem]:
    crashed = conditions.filter(status="crashed")["source", "run", "error"]
    return [Problem(source, "crashed_run", f"run {run} left no log: {error}") for source, run, error in crashed.rows()]


def _vanished(catalog: Catalog) -> list[Problem]:
    """A mistyped or unmounted episodes folder must not pass for a result."""
    if catalog.batches or not (count := count_episodes(work.OUTPUTS) or count_episodes(work.OUTPUTS / PREVIOUS)):
        return []
    message = f"no episode was judged, where an earlier run had {count}; its tables are kept in {PREVIOUS}/"
    return [Problem("episodes", "no_episodes", message)]


def _merge(name: str, parts: pl.LazyFrame, episodes: pl.DataFrame, target: Path, metadata: dict[str, str]) -> None:
    """Sort a range of episodes at a time, so that memory does not grow with the corpus."""
    piece = (pl.col("turns").cum_sum() // _TURNS_AT_ONCE).alias("piece")
    ranges = episodes.group_by(piece, maintain_order=True).agg(low=pl.first("episode"), high=pl.last("episode"))
    if len(ranges) <= 1:
        conform(name, parts.collect()).write_parquet(target, metadata=metadata)
        return
    pieces = [target.with_suffix(f".{number}.piece") for number in range(len(ranges))]
    for path, (_, low, high) in zip(pieces, ranges.rows(), strict=True):
        rows = parts.filter(pl.col("episode").is_between(pl.lit(low), pl.lit(high))).collect()
        conform(name, rows).write_parquet(path, compression="lz4")
    pl.scan_parquet(pieces).sink_parquet(target, metadata=metadata)
    for path in pieces:
        path.unlink()
