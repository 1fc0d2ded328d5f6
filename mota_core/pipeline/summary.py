"""The few lines with which a run ends."""

import polars as pl

from mota_core.report.tables.readable import as_text
from mota_core.study.changes import outdated_maps

_PROBLEMS_SHOWN = 5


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
        lines.append(f"  {copies} more repeat the id and the play of one of these, and are not counted")
    if diverged := len(episodes.filter(status="diverged")):
        lines.append(f"  {diverged} diverged from their logs, and count as far as they replay")
    if interrupted := episodes["interrupted"].sum():
        lines.append(f"  {interrupted} were interrupted, and are left out of win rates")
    lines.append(
        f"{len(floors)} floors, {floors['exact'].sum()} solved exactly; {len(tables['loss_points'])} loss points"
    )
    lines += _commonest_loss(tables["loss_points"], episodes["first_lost_turn"].count())
    lines += [f"  {line}" for line in outdated_maps(floors, episodes)]
    lines.append(f"{len(problems)} problems" + (f": {_counted(problems['code'])}" if len(problems) else ""))
    for source, episode, message in problems["source", "episode", "message"].head(_PROBLEMS_SHOWN).rows():
        lines.append(f"  {source}{f', episode {episode}' if episode else ''}: {message}")
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append("  ... the others are in problems.parquet")
    return lines
