"""With NUMBA_DISABLE_JIT=1 the kernels run as plain Python, warn of nothing and give the compiled results."""

import json
import os
import random
import subprocess
import sys

import pytest

import mota_core
from mota_core.agents.random_play import random_games
from mota_core.agents.search import search_game
from mota_core.encoding.board import Board
from mota_core.routes.anneal import Annealer
from mota_core.routes.beam import beam_route
from tests import naive, random_floors
from tests.conftest import ROOT, judge_plays
from tests.random_floors import as_floor, maze_floor, random_floor

SEEDS = range(16)


def wide_board():
    """Its states take more than one word, so the sign bit of a word is in use."""
    board = Board(as_floor(maze_floor(0, 7)).with_hp(50_000))
    assert board.graph.words > 1
    return board


def solutions():
    floors = [*(random_floor(seed) for seed in SEEDS), maze_floor(0, 3)]
    found = [mota_core.solve(as_floor(floor)) for floor in floors]
    return [[one.optimum or 0, one.upper_bound, one.states, [action[1:5] for action in one.route]] for one in found]


def table_values():
    """The value of every option along one random game on each floor."""
    values = []
    for seed in SEEDS:
        table, rng = mota_core.ValueTable(as_floor(random_floor(seed))), random.Random(seed)
        state = table.start
        while options := table.options(state):
            values.append([value.upper_bound for value in options.values()])
            state = state.after(rng.choice(list(state.moves())))
    return values


def reviews():
    """The shortfalls, mistakes and lines of one random game on each floor."""
    rows = []
    for seed in SEEDS:
        drawn = random_floor(seed, things=7)
        play = random_floors.random_play(naive.Game(drawn), random.Random(seed), takes_items=False)
        game = judge_plays(as_floor(drawn), [play])
        rows += [game.decisions["hp_short_after", "short_of"].rows(), game.mistakes.rows(), game.lines.rows()]
    assert any(rows[2::3])
    return rows


def beam():
    board = wide_board()
    return beam_route(board, board.start, width=1, fights_in_percent=30)


def annealer():
    """The wide board is far from solved in so few steps, so its route depends on every random choice."""
    boards = [wide_board(), *(Board(as_floor(random_floor(seed))) for seed in SEEDS[:3])]
    return [Annealer(board, board.start, [[]]).run(steps=400, hot=500.0, cold=1.0) for board in boards]


def random_play():
    return [game for games in random_games(wide_board(), 2, seed=0) for game in games.listed()]


def search_agent():
    return [search_game(Board(as_floor(random_floor(seed))), 3, 10**4) for seed in SEEDS[:3]]


def generator():
    return [[optimum, [node.at for node in floor.nodes]] for floor, optimum in mota_core.generate(1, seed=0)]


def thesis():
    found = mota_core.thesis_search(as_floor(maze_floor(0, 3)))
    return [found.optimum, found.winning_sets, found.states, found.decisions]


ALGORITHMS = solutions, table_values, reviews, beam, annealer, random_play, search_agent, generator, thesis


@pytest.fixture(scope="module")
def uncompiled():
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", __name__]
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_plain_python_gives_the_compiled_result(uncompiled, algorithm):
    assert uncompiled[algorithm.__name__] == json.loads(json.dumps(algorithm()))


def test_plain_python_finds_the_optimum_of_the_naive_game(uncompiled):
    games = [naive.Game(random_floor(seed)) for seed in SEEDS]
    optima = [game.value(game.start) for game in games]
    assert [found[0] for found in uncompiled["solutions"][: len(SEEDS)]] == optima
    assert any(optima)


def test_the_route_finders_win_so_that_there_are_routes_to_compare(uncompiled):
    assert uncompiled["beam"][0] > 0
    assert any(final_hp for final_hp, _ in uncompiled["annealer"])


if __name__ == "__main__":
    print(json.dumps({algorithm.__name__: algorithm() for algorithm in ALGORITHMS}))
