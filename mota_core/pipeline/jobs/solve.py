"""Solves a group of floors, and stores their values for the jobs that judge."""

import io
import time

import msgspec
from msgspec import Raw

from mota_core.pipeline.job import Job
from mota_core.pipeline.progress import say
from mota_core.pipeline.records import Solved
from mota_core.values.brackets import Bracket
from mota_core.values.value_table import ValueTable, load_table, solve_floor

_FLOORS_NAMED = 12


def run(job: Job) -> None:
    def solve(key: str) -> Solved:
        table, stored = solve_floor(job.floor(key), job.plan.settings.max_states), io.BytesIO()
        if table.stored:
            table.stored.save(stored)
        return Solved(Raw(msgspec.msgpack.encode(table.root)), stored.getvalue() or None)

    began = time.monotonic()
    if names := [job.catalog.floors[key].name for key in job.for_each_floor(solve, Solved)]:
        what = ", ".join(names) if len(names) <= _FLOORS_NAMED else f"{len(names)} floors"
        say(f"solve: {what} in {time.monotonic() - began:.2f} s")


def table_of(job: Job, key: str, solved: Solved) -> ValueTable:
    root = msgspec.msgpack.decode(solved.root, type=Bracket)
    return load_table(job.floor(key), root, solved.stored, job.plan.settings.max_states)
