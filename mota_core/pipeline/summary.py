"""The few lines with which a run ends."""

import polars as pl

from mota_core.study.changes import outdated_maps

_PROBLEMS_SHOWN = 5


def _counted(column: pl.Series) -> str:
    counts = column.value_counts().sort("count", column.name, descending=[True, False])
    return ", ".join(f"{count} {value}" for value, count in counts.rows())


def summarise_run(tables: dict[str, pl.DataFrame]) -> list[str]:
    floors, episodes, problems = tables["floors"], tables["episodes"], tables["problems"]
    lines = [f"{len(episodes)} episodes" + (f": {_counted(episodes['outcome'])}" if len(episodes) else "")]
    if diverged := len(episodes.filter(status="diverged")):
        lines.append(f"  {diverged} diverged from their logs, and count as far as they replay")
    if interrupted := episodes["interrupted"].sum():
        lines.append(f"  {interrupted} were interrupted, and are left out of win rates")
    lines.append(
        f"{len(floors)} floors, {floors['exact'].sum()} solved exactly; {len(tables['loss_points'])} loss points"
    )
    lines += [f"  {line}" for line in outdated_maps(floors, episodes)]
    lines.append(f"{len(problems)} problems" + (f": {_counted(problems['code'])}" if len(problems) else ""))
    for source, episode, message in problems["source", "episode", "message"].head(_PROBLEMS_SHOWN).rows():
        lines.append(f"  {source}{f', episode {episode}' if episode else ''}: {message}")
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append("  ... the others are in problems.parquet")
    return lines
