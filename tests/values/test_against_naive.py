"""Every value, on seeded random floors with every ability, stairs, shops and all three goals."""

import pytest

import mota_core
from mota_core.encoding.board import Board
from mota_core.values.winning_sets import count_winning_sets
from tests import naive
from tests.random_floors import as_floor, random_floor

BLOCKS = [range(first, first + 40) for first in range(0, 240, 40)]


@pytest.mark.parametrize("seeds", BLOCKS)
def test_optimum_route_and_winning_sets(seeds):
    for seed in seeds:
        game = naive.Game(random_floor(seed + 1000))
        floor, optimum = as_floor(game.floor), game.value(game.start)
        solution = mota_core.solve(floor)
        assert (solution.optimum or 0, solution.upper_bound, solution.exact) == (optimum, optimum, True), seed
        if optimum:
            end = game.play([action[1:5] for action in solution.route])
            assert (end.over, end.hero.hp) == (True, optimum), seed
        wins = game.winning_sets()
        expected = len(wins) if max(wins.values(), default=0) == optimum else None
        assert count_winning_sets(Board(floor), solution.optimum, 10**6) == expected, seed


def test_the_floors_are_worth_testing_on():
    """Many can be won, and on some of them taking everything at once misses the optimum."""
    games = [naive.Game(random_floor(seed, things=9)) for seed in range(100)]
    optima = [(game.value(game.start), max(game.winning_sets().values(), default=0)) for game in games]
    assert sum(best > 0 for best, _ in optima) > 30
    assert sum(best > habitual for best, habitual in optima) > 3
