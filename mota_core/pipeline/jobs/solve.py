"""Solves a group of floors, and leaves their value tables for the judges."""

import time
from dataclasses import astuple

from mota_core.analysis.floor_rows import floor_row, route_rows
from mota_core.encoding.board import Board
from mota_core.game.floor import Floor
from mota_core.pipeline import work
from mota_core.pipeline.work import Catalog, Plan, Solved
from mota_core.search.backward import Table
from mota_core.values.solve import Bracket
from mota_core.values.value_table import ValueTable, restore_table, solve_floor


def solve_group(plan: Plan, name: str) -> None:
    for key in work.load(work.catalog_path(plan.run), Catalog).groups[name].floors:
        if work.solved_path(key).exists():
            continue
        began = time.monotonic()
        table = solve_floor(work.load(work.floor_path(key), Floor), plan.settings.max_states)
        if table.stored:
            with work.atomically(work.solved_path(key, "npz")) as file:
                table.stored.save(file)
        work.save(work.solved_path(key), Solved(astuple(table.root), floor_row(table), route_rows(table)))
        work.say(f"solve: {table.board.floor.name} in {time.monotonic() - began:.2f} s")
    work.save(work.solved_path(name, "done"), None)


def load_table(key: str, max_states: int) -> ValueTable:
    board, table = Board(work.load(work.floor_path(key), Floor)), None
    if work.solved_path(key, "npz").exists():
        with work.solved_path(key, "npz").open("rb") as file:
            table = Table.load(board, file)
    return restore_table(board, Bracket(*work.load(work.solved_path(key), Solved).finding), table, max_states)
