"""Brackets the lowest start HP that wins a floor, from one solve with HP to spare.

Without vampires and multipliers, each HP less at the start is one less at every turn. So a route wins with its least
spare HP taken away, and no route wins once the whole upper bound is taken away.
"""

import argparse
from pathlib import Path

import mota_core
from benchmarks.measure import SHARED, report


def least_spare_hp(floor: mota_core.Floor, route: tuple[mota_core.Action, ...]) -> int:
    state, spare = mota_core.start(floor), floor.hero.hp - 1
    for action in route:
        spare = min(spare, state.hero.hp - state.cost(action) - 1)
        state = state.play(action)
    return spare


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floor", type=Path, default=SHARED / "floors" / "four-levels.txt")
    parser.add_argument("--won", type=int, default=3000, help="a start HP that wins")
    arguments = parser.parse_args()
    richer = mota_core.load_floor(arguments.floor).with_hp(arguments.won)
    found = mota_core.solve(richer)
    if not found.optimum:
        raise SystemExit(f"no win is known from {arguments.won} HP")
    report(f"at {arguments.won} HP", f"{found.optimum} to {found.upper_bound} HP")
    least, most = max(1, arguments.won + 1 - found.upper_bound), arguments.won - least_spare_hp(richer, found.route)
    report("the lowest start HP that wins", f"{least} to {most}, {most / least - 1:.1%} apart")
