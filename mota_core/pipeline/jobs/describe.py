"""Finds the route, the traps and the winning sets of a group of solved floors. Judging does not wait for these."""

from mota_core.analysis.floor_rows import floor_row, move_rows, trap_rows
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.jobs.solve import table_of
from mota_core.pipeline.records import Described, Solved
from mota_core.values.optimal_route import value_route


def run(job: Job) -> None:
    solved = files.load(job.input(job.outputs[0].name), dict[str, Solved])

    def describe(key: str) -> Described:
        table = table_of(job, key, solved[key])
        route = value_route(table)
        return Described(floor_row(table), move_rows(route), trap_rows(table, route))

    job.for_each_floor(describe, Described)
