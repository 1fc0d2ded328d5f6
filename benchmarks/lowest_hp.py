"""Brackets the lowest start HP that wins a floor: a replayed route above, and a proof of loss below."""

import argparse
from pathlib import Path

import mota_core
from benchmarks.measure import SHARED, report
from mota_core.budgets import SOLVE_BUDGET
from mota_core.encoding.board import Board
from mota_core.routes.planner import annealed_route
from mota_core.values.state import State


def lowest_known_win(floor: mota_core.Floor, hp: int) -> int:
    """Takes away what each route had to spare, and looks for a better one, until there is none."""
    hint = []
    while (route := annealed_route(board := Board(floor.with_hp(hp - 1)), board.start, SOLVE_BUDGET, hint)).final_hp:
        state, spare, hint = State(board, board.start), hp, route.nodes
        for node in route.nodes:
            spare = min(spare, state.hero.hp - state.moves()[node] - 1)
            state = state.after(node)
        hp -= 1 + spare
        report("a win", f"from {hp} HP")
    return hp


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floor", type=Path, default=SHARED / "floors" / "four-levels.txt", help="without vampires")
    parser.add_argument("--won", type=int, default=3000, help="a start HP that wins")
    parser.add_argument("--lost", type=int, default=2130, help="the start HP to prove lost")
    parser.add_argument("--max-states", type=int, default=SOLVE_BUDGET)
    arguments = parser.parse_args()
    four_levels = mota_core.load_floor(arguments.floor)
    lowest_known_win(four_levels, arguments.won)
    found = mota_core.solve(four_levels.with_hp(arguments.lost), max_states=arguments.max_states)
    report(f"at {arguments.lost} HP", f"{found.optimum or 0} to {found.upper_bound} HP")
