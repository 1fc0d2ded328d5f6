"""The solver, beside the C++ solver of ckcz123/magic-tower-AI."""

import argparse
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numba

import mota_core
from benchmarks.measure import SHARED, median_seconds, report, run_command, seconds
from mota_core.agents.random_play import random_games
from mota_core.analysis.judge import judge
from mota_core.bounds.priced import find_prices
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import OPTIMUM
from mota_core.formats.floors.numeric import write_numeric
from mota_core.game.episode import Episode, Turn
from mota_core.game.limits import SOLVE_BUDGET
from mota_core.routes.planner import quick_route
from mota_core.values.plays import replay_nodes, value_plays
from mota_core.values.solve import search_state
from mota_core.values.value_table import solve_floor
from tests.random_floors import as_floor, maze_floor

STATED_PEER_SECONDS = 36.0
PEER_LIMIT, PEER_BYTES = 120, 12 << 30


class PeerRun(NamedTuple):
    seconds: float
    finished: bool = True  # if not, it passed its time or memory, and the ratio is a lower bound
    optimum: int | None = None


def run_peer(peer: Path, floor: Path) -> PeerRun:
    command = list(map(str, ["timeout", PEER_LIMIT, peer, "--file", floor, "--print", 10**6]))
    limit, began = partial(resource.setrlimit, resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES)), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    taken, route = time.perf_counter() - began, re.findall(r"Hero: \((\d+)", done.stdout.partition("FINISHED")[2])
    return PeerRun(taken, done.returncode == 0, int(route[-1]) if route else None)


def report_optimum(name: str, floor: mota_core.Floor, peer: PeerRun) -> None:
    ours, optimum = median_seconds(lambda: mota_core.solve(floor), 21), mota_core.solve(floor).optimum
    ratio = f"{'' if peer.finished else 'at least '}{peer.seconds / ours:,.0f} times as fast"
    theirs = f"peer {peer.seconds:.1f} s" if peer.finished else f"peer stopped at {peer.seconds:.0f} s"
    report(f"optimum of {name} ({theirs})", f"{1000 * ours:.1f} ms, {ratio}")
    if peer.optimum not in (None, optimum):
        print(f"the peer ends with {peer.optimum} HP, and we with {optimum}")


def report_random_floor(peer: Path, rooms: int, seed: int) -> None:
    with tempfile.NamedTemporaryFile("w") as file:
        floor = as_floor(maze_floor(seed, rooms))
        print(write_numeric(floor), file=file, flush=True)
        report_optimum(f"{rooms} by {rooms} rooms, seed {seed}", floor, run_peer(peer, Path(file.name)))


def report_busy_machine(floor: mota_core.Floor) -> None:
    """One and two threads take turns, while other processes keep every core busy."""
    times: dict[int, list[float]] = {1: [], 2: []}
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 2)]
    try:
        for threads in (1, 2) * 100:
            numba.set_num_threads(threads)
            times[threads].append(1000 * seconds(lambda: mota_core.solve(floor)))
    finally:
        for other in others:
            other.kill()
            other.wait()
    for threads, taken in times.items():
        result = f"median {statistics.median(taken):.1f} ms, mean {statistics.mean(taken):.1f} ms"
        report(f"complex on a busy machine, threads: {threads}", result)


def report_table(path: Path) -> None:
    floor = mota_core.load_floor(path)
    script = "import sys, mota_core; mota_core.ValueTable(mota_core.load_floor(sys.argv[1]))"
    memory = run_command([sys.executable, "-c", script, path])
    taken = median_seconds(lambda: mota_core.ValueTable(floor))
    report("whole value table of complex", f"{1000 * taken:.0f} ms, {memory.megabytes:.0f} MB with Python and Numba")


def report_judging(floor: mota_core.Floor) -> None:
    numba.set_num_threads(1)
    table = solve_floor(floor, 10**7)
    plays = [moves for games in random_games(table.board, 2000, 0) for moves in games.listed()]
    turns = [tuple(Turn(n, None, *floor.nodes[move].at) for n, move in enumerate(moves, 1)) for moves in plays]
    episodes, labels = [Episode(f"{n}", "", None, play) for n, play in enumerate(turns)], [""] * len(turns)
    options = len(judge(table, episodes, labels, labels).options)
    taken = median_seconds(lambda: judge(table, episodes, labels, labels))
    report("judging on one core, from episodes to rows", f"{options / taken / 1e6:.1f} million options a second")
    starts = replay_nodes(table.board, [[]] * 200_000)
    options = table.board.options(starts.states)
    taken = median_seconds(lambda: value_plays(table, starts))
    report("valuing alone, all in winnable states", f"{len(options) / taken / 1e6:.1f} million options a second")
    numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)


def report_threads(floor: mota_core.Floor) -> None:
    """One search without prices, which would settle the floor at once."""
    board, times = Board(floor), []
    search = partial(search_state, board, board.start, SOLVE_BUDGET)
    for threads in (1, 2):
        numba.set_num_threads(threads)
        times.append(median_seconds(search, 3))
    report(f"a search of {search().states:,} states on two cores", f"{times[0] / times[1]:.2f} times one")


def report_prices(floor: mota_core.Floor) -> None:
    """Both searches pass their budget. Finding the prices is not counted."""
    board, budget = Board(floor), 1_000_000
    route = quick_route(board, board.start, budget)
    prices = find_prices(board.encoding(OPTIMUM), board.project(OPTIMUM, board.start[None])[0], route.final_hp, budget)
    search = partial(search_state, board, board.start, budget, route)
    plain, priced = (median_seconds(partial(search, prices=given), 3) for given in (None, prices))
    report("a search past its budget, with prices", f"{priced / plain:.2f} times as long as without")


def report_stairs(floors: Path) -> None:
    for name in ("three-levels", "four-levels"):
        floor = mota_core.load_floor(floors / f"{name}.txt")
        taken = median_seconds(lambda floor=floor: mota_core.solve(floor))
        report(name, f"upper bound {mota_core.solve(floor).upper_bound} in {1000 * taken:.0f} ms")


def main(floors: Path, peer: Path | None, seeds: list[int], small_seeds: list[int]) -> None:
    path = floors / "complex.txt"
    report_table(path)  # first, because a child process starts with its parent's peak of memory
    floor = mota_core.load_floor(path)
    report_optimum("complex", floor, run_peer(peer, path) if peer else PeerRun(STATED_PEER_SECONDS))
    report_judging(floor)
    report_threads(mota_core.load_floor(floors / "four-levels.txt").with_hp(1200))
    report_prices(mota_core.load_floor(floors / "four-levels.txt").with_hp(3000))
    report_busy_machine(floor)
    if peer:
        for rooms, its_seeds in (4, small_seeds), (5, seeds):
            for seed in its_seeds:
                report_random_floor(peer, rooms, seed)
    report_stairs(floors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floors", type=Path, default=SHARED / "floors", help="the thesis's floors")
    parser.add_argument("--peer", type=Path, help="the C++ solver, compiled with -O2")
    parser.add_argument(
        "--seeds", type=int, nargs="*", default=[101, 102], help="of random floors too large for the peer"
    )
    parser.add_argument("--small-seeds", type=int, nargs="*", default=range(102, 107), help="of ones that it finishes")
    arguments = parser.parse_args()
    main(arguments.floors, arguments.peer, arguments.seeds, arguments.small_seeds)
