"""Merges the jobs' results into the tables, in a staging folder, and sums them up for the terminal."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
from msgspec.structs import asdict

from mota_core.analysis.parquet import write_table
from mota_core.analysis.schema import conform, empty, from_rows
from mota_core.analysis.tables import JUDGED, TABLES
from mota_core.game.episode import Problem
from mota_core.game.errors import InputError
from mota_core.game.wording import FAILURE_WORDS
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.jobs.provenance import run_metadata
from mota_core.pipeline.ownership import PREVIOUS
from mota_core.pipeline.records import Catalog, Described, Summary
from mota_core.report.tables.readable import as_text, floor_labels, with_floor_labels
from mota_core.study import changes, derived
from mota_core.study.changes import outdated_maps

_PROBLEMS_SHOWN = 5
_TURNS_AT_ONCE = 100_000


def _counted(column: pl.Series) -> str:
    counts = column.value_counts().sort("count", column.name, descending=[True, False])
    return ", ".join(f"{count} {value}" for value, count in counts.rows())


def _commonest_loss(loss_points: pl.DataFrame, lost: int) -> list[str]:
    """The target that lost most games, over all groups."""
    if loss_points.is_empty():
        return []
    target = ["floor", "floor_hash", "target", "level", "x", "y", "choice"]
    top = loss_points.group_by(target).len().sort("len", *target, descending=[True] + [False] * len(target)).head(1)
    floor, action, count = as_text(top).rows[0]
    return [f"  most losses: {count} of {lost} at {action} on {floor}; see tables/losses_by_target"]


def summarise_run(tables: dict[str, pl.DataFrame], copies: int) -> list[str]:
    floors, episodes, problems = tables["floors"], tables["episodes"], tables["problems"]
    lines = [f"{len(episodes)} episodes" + (f": {_counted(episodes['outcome'])}" if len(episodes) else "")]
    if copies:
        lines.append(f"  {copies} more are copies or earlier attempts of these, and are not counted")
    if diverged := len(episodes.filter(status="diverged")):
        lines.append(f"  {diverged} diverged from their logs, and count as far as they replay")
    if failures := _counted(episodes["failure"].drop_nulls().replace(FAILURE_WORDS)):
        lines.append(f"  failures: {failures}")
    if interrupted := episodes["interrupted"].sum():
        lines.append(f"  {interrupted} were interrupted, and are left out of win rates")
    lines.append(
        f"{len(floors)} floors, {floors['exact'].sum()} solved exactly; {len(tables['loss_points'])} loss points"
    )
    lines += _commonest_loss(
        with_floor_labels(tables["loss_points"], floor_labels(floors)), episodes["first_lost_turn"].count()
    )
    lines += [f"  {line}" for line in outdated_maps(floors, episodes)]
    lines.append(f"{len(problems)} problems" + (f": {_counted(problems['code'])}" if len(problems) else ""))
    for source, episode, message in problems["source", "episode", "message"].head(_PROBLEMS_SHOWN).rows():
        lines.append(f"  {source}{f', episode {episode}' if episode else ''}: {message}")
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append("  ... the others are in problems.parquet")
    return lines


def run(job: Job) -> None:
    stage, outputs, catalog = job.outputs[0].parent, job.outputs_folder, job.catalog
    metadata = run_metadata(job)

    def judged(table: str) -> pl.LazyFrame:
        parts = [path for path in job.inputs if path.name == f"{table}.parquet"]
        return pl.scan_parquet(parts, glob=False) if parts else empty(table).lazy()

    ids = [(placed.logged_id, placed.id) for batch in catalog.batches.values() for placed in batch.episodes.values()]
    logged_ids = pl.DataFrame(sorted(ids), {"logged": pl.String, "episode": pl.String}, orient="row")
    tables = _floor_tables(catalog, list(job.inputs_from("described").values()))
    listed, episodes = derived.conditions(catalog.runs, logged_ids), judged("episodes").collect()
    tables["conditions"] = derived.with_own_labels(listed, episodes)
    tables["episodes"] = derived.with_conditions(episodes, tables["conditions"])
    tables["loss_points"] = derived.loss_points(judged("decisions"), tables["episodes"])
    in_outputs, in_previous = _count_episodes(outputs), _count_episodes(outputs / PREVIOUS)
    found = (
        catalog.problems + _crashed_runs(tables["conditions"]) + ([] if ids else _vanished(in_outputs or in_previous))
    )
    found += derived.overruled(listed, episodes)
    tables["problems"] = conform(
        "problems", pl.concat([from_rows("problems", map(asdict, found)), judged("problems").collect()])
    )

    def write(name: str) -> None:
        pieces = [tables[name]] if name in tables else _sorted_pieces(name, judged(name), tables["episodes"])
        write_table(stage / f"{name}.parquet", TABLES[name].columns, pieces, metadata)

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        list(pool.map(write, dict.fromkeys([*JUDGED, *tables])))

    try:
        moved = changes.compare(outputs, stage)
        notes = changes.summarise(moved)
    except (InputError, pl.exceptions.PolarsError):
        moved, notes = empty("changes"), ["No earlier tables to compare with."]
    write_table(stage / "changes.parquet", TABLES["changes"].columns, [moved], metadata)
    # Tables without episodes never push out kept ones that have some.
    keep = bool(in_outputs or not in_previous)
    results = summarise_run(tables, catalog.copies)
    files.save(stage / files.SUMMARY, Summary(results, notes, len(tables["problems"]), keep))


def _floor_tables(catalog: Catalog, groups: list[Path]) -> dict[str, pl.DataFrame]:
    floors, moves, traps = [], [], []
    for path in groups:
        for key, described in files.load(path, dict[str, Described]).items():
            floor = catalog.floors[key]
            floors.append(described.row | {"floor": floor.name, "source": floor.source})
            moves += [move | {"floor": floor.name} for move in described.moves]
            traps += [trap | {"floor": floor.name} for trap in described.traps]
    steps = [{name: cell for name, cell in move.items() if name != "move"} for move in moves if move["step"]]
    found = {"floors": floors, "routes": steps, "route_moves": moves, "route_traps": traps}
    return {name: from_rows(name, rows) for name, rows in found.items()}


def _crashed_runs(conditions: pl.DataFrame) -> list[Problem]:
    crashed = conditions.filter(status="crashed")["source", "run", "error"]
    return [Problem(source, "crashed_run", f"run {run} left no log: {error}") for source, run, error in crashed.rows()]


def _count_episodes(folder: Path) -> int:
    try:
        return int(pl.scan_parquet(folder / "episodes.parquet", glob=False).select(pl.len()).collect().item())
    except (OSError, pl.exceptions.PolarsError):
        return 0


def _vanished(earlier: int) -> list[Problem]:
    """A mistyped or unmounted episodes folder must not pass for a result."""
    message = f"no episode was judged, where an earlier run had {earlier}; its tables are kept in {PREVIOUS}/"
    return [Problem("episodes", "no_episodes", message)] if earlier else []


def _sorted_pieces(name: str, parts: pl.LazyFrame, episodes: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A range of episodes at a time, so that memory does not grow with the corpus."""
    piece = (pl.col("turns").cum_sum() // _TURNS_AT_ONCE).alias("piece")
    ranges = episodes.group_by(piece, maintain_order=True).agg(low=pl.first("episode"), high=pl.last("episode"))
    for _, low, high in ranges.rows():
        yield conform(name, parts.filter(pl.col("episode").is_between(pl.lit(low), pl.lit(high))).collect())
