"""Routes, proofs and episodes on the 24-floor tower."""

import msgspec
import pytest

import mota_core
from benchmarks.tower import replay_actions
from mota_core.agents.heuristic import heuristic_game
from mota_core.analysis.replaying import replay_episodes
from mota_core.analysis.towers import Towers
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.encoding.board import Board
from mota_core.formats.logs.run_log import read_run_log
from mota_core.formats.mota_js.assemble import Setup, compile_tower
from mota_core.formats.mota_js.project import read_project
from mota_core.game.pieces import Position, Resources
from mota_core.routes.anneal import Annealer
from tests.naive_tower import Tower
from tests.run_logs import tower_log


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "tower24" / "project"


@pytest.fixture(scope="module")
def project(folder):
    return read_project(folder)


def test_the_heuristic(folder):
    game = heuristic_game(Board(mota_core.load_floor(folder, "thesis")))
    climbs = [(turn, state.hero.hp) for turn, (action, state) in enumerate(game, 1) if action.kind == "stairs"]
    assert climbs[:5] == [(2, 1000), (15, 550), (16, 550), (51, 358), (76, 610)]
    assert len(climbs) == 8


@pytest.mark.parametrize(("rules", "budget", "least"), [("thesis", 50_000, 400_000), ("game", 250_000, 250_000)])
def test_a_route_that_the_naive_game_replays(folder, rules, budget, least):
    floor = mota_core.load_floor(folder, rules)
    solution, naive = mota_core.solve(floor, max_states=budget), Tower(folder, thesis=rules == "thesis")
    state = naive.start
    for action in solution.route:
        state = naive.play(state, action)
    assert state.won and least < state.values["status:hp"] == solution.optimum < solution.upper_bound < 10**7

    start = mota_core.start(floor)  # two talks with the fairy are the same action, so only a replay tells them apart
    seeded = Annealer(start.board, start.row, [replay_actions(start, solution.route)])
    assert seeded.best_hp > 0.99 * solution.optimum  # an agenda keeps nearly all that its route gained by timing

    episode = read_run_log(msgspec.json.encode(tower_log(start, solution.route, "MT0-MT23w")), "a")
    assert Towers([read_project(folder)]).floors_for(episode)[0].rules == rules


def test_a_proof_gives_its_reason(project):
    start, weak = Position(19, 10, 11), Resources(9000, 900, 900, yellow=9, blue=9, red=9)
    board = Board(compile_tower(project, Setup("thesis", reach=20, start=start, hero=weak)))
    assert "DEF, and ATK cannot pass" in proof_of_loss(board, board.start)
    board = Board(compile_tower(project, Setup("thesis", reach=1, hero=Resources(1000, 10, 10))))
    assert proof_of_loss(board, board.start) == "no yellow key is left for MT0 (6,8)"


@pytest.mark.parametrize(("goal", "wins"), [("stairs", "stairs"), ("clear_all_enemies", "clear")])
def test_one_floor_played_alone(project, goal, wins):
    hero = Resources(9000, 90, 90, yellow=5, blue=2)
    setup = Setup(
        "thesis", reach=4 if goal == "stairs" else None, clear=goal != "stairs", start=Position(3, 2, 11), hero=hero
    )
    floor = compile_tower(project, setup)
    log = tower_log(mota_core.start(floor), mota_core.solve(floor).route, "mota-floor:MT3") | {"result": {"goal": goal}}
    episode = read_run_log(msgspec.json.encode(log), "a")
    board = Board(Towers([project]).floors_for(episode)[0])
    replayed = replay_episodes(board, [episode])
    assert (board.floor.hash, board.floor.goal, replayed.divergences) == (floor.hash, wins, {})
    assert board.has_won(replayed.plays.states[-1])
