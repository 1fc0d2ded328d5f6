"""The priced bound is never below the naive game's value, and a search that it prunes finds the same optimum."""

import os
import random

import mota_core
from mota_core.bounds.priced import bounds_at, find_prices
from mota_core.encoding.board import Board, Route
from mota_core.encoding.pruning import OPTIMUM
from mota_core.values.solve import search_state
from tests import naive
from tests.naive_tower import Tower
from tests.random_floors import as_floor, maze_floor, random_floor
from tests.random_games import states_of_a_random_game
from tests.random_towers import write_random_tower

SEEDS = int(os.environ.get("MOTA_TEST_SEEDS", 60))


def check_prices(board, state, value, effort):
    """Returns the bound, or None where it does not apply."""
    encoding, rows = board.encoding(OPTIMUM), board.project(OPTIMUM, state[None])
    if not (prices := find_prices(encoding, rows[0], 0, effort)):
        return None
    bound = bounds_at(encoding.graph, prices, rows)[0]
    assert bound >= value
    # With 1 HP less to beat, a bound that is too low anywhere on the best route would lose that route.
    assert search_state(board, state, 10**6, Route(max(0, value - 1), []), prices=prices).low == value
    return bound


def check_game(board, start, value_of, play, rng):
    """The value and the bound of each state of a random game."""
    found = []
    for row, known in states_of_a_random_game(board, start, play, rng):
        if (bound := check_prices(board, row, value_of(known), rng.randint(10_000, 25_000))) is not None:
            found.append((value_of(known), bound))
    return found


def test_on_floors():
    found = []
    for seed in range(SEEDS):
        print("seed", seed)
        game = naive.Game(random_floor(seed, things=9))

        def play(state, action, game=game):
            return game.moves(state)[action[1:5]]

        found += check_game(Board(as_floor(game.floor)), game.start, game.value, play, random.Random(seed))
    assert sum(value == bound > 0 for value, bound in found) > SEEDS / 2


def test_on_scripted_towers(tmp_path):
    found = []
    for seed in range(SEEDS):
        print("seed", seed)
        try:
            floor = mota_core.load_floor(write_random_tower(tmp_path / str(seed), seed))
        except mota_core.InputError:
            continue
        if not floor.caveats:
            tower = Tower(tmp_path / str(seed))
            found += check_game(Board(floor), tower.start, tower.value, tower.play, random.Random(seed))
    assert sum(value == bound > 0 for value, bound in found) > SEEDS / 10


def test_on_mazes_with_many_ways_round():
    for seed in range(SEEDS // 5):
        print("seed", seed)
        board = Board(as_floor(maze_floor(seed, rooms=4)))
        assert check_prices(board, board.start, search_state(board, board.start, 10**7).low, 100_000) is not None


def test_on_mazes_with_a_shop():
    for seed in range(SEEDS // 5):
        print("seed", seed)
        drawn, rng = maze_floor(seed, rooms=3), random.Random(seed)
        row = rng.choice([1, 3])
        drawn["map"][0][row] = drawn["map"][0][row][:1] + "$" + drawn["map"][0][row][2:]
        drawn["monsters"] = {name: kind | {"gold": rng.randint(0, 9)} for name, kind in drawn["monsters"].items()}
        drawn["shop"] = {"price": 6, "rise": rng.randint(1, 3), "hp": 50, "atk": 2, "def": 3}
        board = Board(as_floor(drawn))
        assert check_prices(board, board.start, search_state(board, board.start, 10**7).low, 100_000) is not None


def test_it_proves_an_optimum_that_is_past_the_budget_without_it():
    board = Board(as_floor(maze_floor(1, rooms=5)))
    optimum = search_state(board, board.start, 10**7).low
    assert not search_state(board, board.start, 12_000, Route(optimum, [])).exact
    found = mota_core.solve(board.floor, max_states=12_000)
    assert (found.optimum, found.exact) == (optimum, True)
