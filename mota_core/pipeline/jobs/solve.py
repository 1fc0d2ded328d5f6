"""Solves a group of floors, and stores their values for the jobs that judge."""

import io
import time

import msgspec
from msgspec import Raw

from mota_core.analysis.floor_rows import floor_row, move_rows, trap_rows
from mota_core.game.floor import Floor
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.progress import say
from mota_core.pipeline.records import Solved
from mota_core.values.optimal_route import value_route
from mota_core.values.value_table import solve_floor

_FLOORS_NAMED = 12


def run(job: Job) -> None:
    (output,) = job.outputs
    group, began = job.catalog.groups[output.stem], time.monotonic()
    known: dict[str, Solved] = {}
    for name in group.earlier:
        known |= files.load_if_usable(output.with_stem(name), dict[str, Solved]) or {}
    entries = {key: job.catalog.floors[key] for key in group.floors if key not in known}
    for key in entries:
        known[key] = _solve(job.floor(key), job.plan.settings.max_states)
    files.save(output, {key: known[key] for key in group.floors})
    if entries:
        names = ", ".join(entry.name for entry in entries.values())
        what = names if len(entries) <= _FLOORS_NAMED else f"{len(entries)} floors"
        say(f"solve: {what} in {time.monotonic() - began:.2f} s")


def _solve(floor: Floor, max_states: int) -> Solved:
    table, stored = solve_floor(floor, max_states), io.BytesIO()
    if table.stored:
        table.stored.save(stored)
    root, route = Raw(msgspec.msgpack.encode(table.root)), value_route(table)
    return Solved(root, stored.getvalue() or None, floor_row(table), move_rows(route), trap_rows(table, route))
