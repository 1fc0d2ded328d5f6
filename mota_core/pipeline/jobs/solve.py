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
from mota_core.values.valuer import Valuer


def solve_group(plan: Plan, name: str) -> None:
    for key in work.load(work.catalog_path(plan.run), Catalog).groups[name].floors:
        if work.solved_path(key).exists():
            continue
        began = time.monotonic()
        valuer = Valuer.solve(Board(work.load(work.floor_path(key), Floor)), plan.settings.max_states)
        if valuer.table:
            with work.atomically(work.solved_path(key, "npz")) as file:
                valuer.table.save(file)
        work.save(work.solved_path(key), Solved(astuple(valuer.root), floor_row(valuer), route_rows(valuer)))
        work.say(f"solve: {valuer.board.floor.name} in {time.monotonic() - began:.2f} s")
    work.save(work.solved_path(name, "done"), None)


def load_valuer(key: str, max_states: int) -> Valuer:
    board, table = Board(work.load(work.floor_path(key), Floor)), None
    if work.solved_path(key, "npz").exists():
        with work.solved_path(key, "npz").open("rb") as file:
            table = Table.load(board, file)
    return Valuer(board, Bracket(*work.load(work.solved_path(key), Solved).finding), table, max_states)
