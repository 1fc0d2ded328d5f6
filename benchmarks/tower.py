"""The 24-floor tower: its best routes, and how closely episodes are bracketed."""

import argparse
import logging
import math
import resource
from logging.handlers import BufferingHandler
from pathlib import Path

import numba
from msgspec.structs import replace

import mota_core
from benchmarks.measure import SHARED, report, seconds
from benchmarks.spoiling import Spoiled, spoiled_episodes
from mota_core.agents.heuristic import heuristic_game
from mota_core.analysis.judge import judge
from mota_core.encoding.board import Board
from mota_core.game.episode import Episode, Turn
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, SOLVE_BUDGET
from mota_core.values.brackets import Bracket
from mota_core.values.plays import replay_nodes
from mota_core.values.solve import tightened
from mota_core.values.state import State
from mota_core.values.value_table import ValueTable, restore_table

TOWER = SHARED / "tower24-unabridged" / "project"
HIDDEN_RECORD, THESIS_MARK = 251_602, 566_188
_ROUND_OF_A_MILLION_STATES = 3


def varied(floor: Floor, hp: int, potions: float) -> Floor:
    """Another start HP, and other potions."""
    nodes = (
        replace(node, gain=node.gain._replace(hp=int(potions * node.gain.hp))) if node.kind == "collect" else node
        for node in floor.nodes
    )
    return replace(floor.with_hp(hp), nodes=tuple(nodes))


CASES = {
    "hidden": (lambda: mota_core.load_floor(TOWER, ending="MT_1"), HIDDEN_RECORD),
    "game": (lambda: mota_core.load_floor(TOWER), None),
    "thesis": (lambda: mota_core.load_floor(SHARED / "tower24" / "project", "thesis"), THESIS_MARK),
    "ten_of_fifty": (lambda: mota_core.load_floor(SHARED / "hard-floors" / "ten_of_fifty.toml"), None),
    "hidden-varied": (lambda: varied(mota_core.load_floor(TOWER, ending="MT_1"), 1200, 1.1), None),
    "thesis-varied": (lambda: varied(mota_core.load_floor(TOWER, "thesis,BLUE_KEY_PURCHASE=1"), 2000, 0.8), None),
}


def report_route(name: str, max_states: int) -> list[mota_core.Action]:
    """A smaller budget plays the first of the same rounds of annealing, so the log says what it would have found."""
    (load, mark), found, log = CASES[name], [], BufferingHandler(1000)
    logger = logging.getLogger("mota_core.routes.planner")
    logger.setLevel(logging.INFO)
    logger.addHandler(log)
    taken = seconds(lambda: found.append(mota_core.solve(load(), max_states=max_states)))
    best, memory = found[0].optimum, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    result = f"{best:,} to {found[0].upper_bound:,} HP; the bound is {found[0].upper_bound / best:.2f} times the route"
    result += f"; the route is {best / mark:.3f} times the mark" if mark else ""
    for record in log.buffer[_ROUND_OF_A_MILLION_STATES:][:1]:
        result += f"; a million states give {record.args[1]:,}, or {record.args[1] / best:.1%} of it"
    report(f"{name}, in {taken:.0f} s and {memory:.0f} MB", result)
    return list(found[0].route)


def report_episodes(project: Path, route: list[mota_core.Action]) -> None:
    board = Board(mota_core.load_floor(project, "thesis"))
    start = State(board, board.start)
    nodes = replay_actions(start, route)
    final_hp = int(replay_nodes(board, [nodes]).hp[-1])
    high = tightened(board, board.start, final_hp, board.hazards.best.hp, PIPELINE_BUDGET)
    table = restore_table(board, Bracket(final_hp, high, nodes), None, PIPELINE_BUDGET)
    heuristic = replay_actions(start, [action for action, _ in heuristic_game(board) if action.kind != "stairs"])
    episodes = spoiled_episodes(start, nodes)
    numba.set_num_threads(1)
    gaps = [report_episode(table, episode) for episode in episodes]
    lost = [gap for gap in gaps if gap is not None]
    pinned = f"{lost.count(1)} pinned to one turn, {sum(gap <= 10 for gap in lost)} to ten"
    report(f"{len(episodes)} spoiled episodes, {len(lost)} not won", pinned)
    for other in Spoiled("the heuristic", heuristic, None), Spoiled("the route", nodes, None):
        report_episode(table, other)


def replay_actions(state: State, actions: list[mota_core.Action]) -> list[int]:
    moves = []
    for action in actions:
        moves.append(state.node_of(action))
        state = state.after(moves[-1])
    return moves


def report_episode(table: ValueTable, spoiled: Spoiled) -> float | None:
    """Returns among how many turns the loss lies, or None for a win."""
    turns = tuple(Turn(n, *table.board.floor.nodes[move].action[:5]) for n, move in enumerate(spoiled.moves, 1))
    judged = []
    taken = seconds(lambda: judged.append(judge(table, [Episode(spoiled.name, "", None, turns)], [""], [""])))
    outcome, won, lost, why = (
        judged[0].episodes["outcome", "last_winnable_turn", "first_lost_turn", "loss_reason"].row(0)
    )
    costliest = judged[0].decisions.sort("estimated_regret", descending=True, nulls_last=True, maintain_order=True)
    regrets = ", ".join(
        f"{regret:,} at {turn}" for turn, regret in costliest["turn", "estimated_regret"].head(2).rows()
    )
    result = "won" if outcome == "won" else f"winnable to {won}, lost from {lost}: {why}"
    planted = f"; planted at {spoiled.planted}" if spoiled.planted else ""
    report(f"{spoiled.name}: {len(turns)} turns, {taken:.0f} s", f"{result}; estimated regrets {regrets}{planted}")
    return None if outcome == "won" else math.inf if lost is None else lost - won


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--max-states", type=int, default=SOLVE_BUDGET)
    parser.add_argument("--episodes", action="store_true", help="with thesis: judge spoiled episodes of its route")
    arguments = parser.parse_args()
    winning = report_route(arguments.case, arguments.max_states)
    if arguments.episodes:
        report_episodes(SHARED / "tower24" / "project", winning)
