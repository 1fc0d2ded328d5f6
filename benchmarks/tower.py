"""The 24-floor tower: its best routes, and how closely episodes are bracketed."""

import argparse
import json
import random
import resource
from pathlib import Path

import numba

import mota_core
from benchmarks.measure import SHARED, median_seconds, report, seconds
from mota_core.analysis.judge import judge
from mota_core.analysis.replaying import replay_episodes
from mota_core.budgets import PIPELINE_BUDGET
from mota_core.encoding.board import Board
from mota_core.game.episode import Episode, Turn
from mota_core.lab.agents.heuristic import heuristic_game
from mota_core.values.solve import Bracket
from mota_core.values.state import State
from mota_core.values.value_table import restore_table

THESIS_MARK = 566_188


def report_route(project: Path, rules: str) -> list[mota_core.Action]:
    found = []
    taken = seconds(lambda: found.append(mota_core.solve(mota_core.load_floor(project, rules))))
    best, memory = found[0].optimum, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    result = f"{best:,} to {found[0].upper_bound:,} HP"
    if rules == "thesis":
        result += f", {best / THESIS_MARK:.3f} times the mark"
    report(f"rules {rules}, in {taken:.0f} s and {memory:.0f} MB", result)
    return list(found[0].route)


def spoiled(start: State, route: list[mota_core.Action], turn: int) -> list[mota_core.Action]:
    """The route up to that turn, and then any survivable actions."""
    state, actions, rng = start, route[:turn], random.Random(turn)
    for action in actions:
        state = state.play(action)
    while moves := list(state.survivable()):
        actions.append(start.board.floor.nodes[move := rng.choice(moves)].action)
        state = state.after(move)
    return actions


def report_brackets(project: Path, route: list[mota_core.Action]) -> None:
    board = Board(mota_core.load_floor(project, "thesis"))
    state, nodes = (start := State(board, board.start)), []
    for action in route:
        state = state.after(node := state.node_of(action))
        nodes.append(node)
    table = restore_table(board, Bracket(state.hero.hp, board.hazards.best.hp, nodes), None, PIPELINE_BUDGET)
    plays = {"the heuristic": [action for action, _ in heuristic_game(board)], "the route": route}
    plays |= {f"spoiled after turn {turn}": spoiled(start, route, turn) for turn in (100, 300, 500, 650)}
    numba.set_num_threads(1)
    for name, actions in plays.items():
        episode, rows = Episode(name, "", None, tuple(Turn(n, *a[:5]) for n, a in enumerate(actions, 1))), []
        replay = median_seconds(lambda episode=episode: replay_episodes(board, [episode]))
        taken = seconds(lambda episode=episode, rows=rows: rows.append(judge(table, [episode], [""], [""]).episodes))
        won, lost, why = rows[0]["last_winnable_turn", "first_lost_turn", "loss_reason"].row(0)
        timing = f"{name}: {len(actions)} turns, {1000 * replay:.0f} ms, {taken:.0f} s"
        report(timing, f"winnable to {won}" + (f", lost from {lost}: {why}" if lost else ""))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, default=SHARED / "tower24" / "project")
    parser.add_argument("--route", type=Path, help="the output of mota solve --rules thesis --json, to skip the solves")
    arguments = parser.parse_args()
    if arguments.route:
        steps = json.loads(arguments.route.read_text())["route"]
        winning = [mota_core.Action(*(step[key] for key in mota_core.Action._fields)) for step in steps]
    else:
        winning, _ = (report_route(arguments.project, rules) for rules in ("thesis", "game"))
    report_brackets(arguments.project, winning)
