"""The reference agents."""

from functools import cache

import pytest

import mota_core
from tests import naive
from tests.random_floors import as_floor, random_floor


def test_the_heuristic_s_published_results(published):
    known = {
        "simple": 443,
        "hand01": 136,
        "hand03": 124,
        "gen01": 118,
        "gen02": 10,
        "gen03": 506,
        "gen04": 110,
        "gen05": 266,
    }
    results = {name: mota_core.play(published(name)) for name in [*known, "complex"]}
    assert {name: results[name].final_hp for name in known} == known
    assert [name for name, result in results.items() if result.wins] == ["gen01", "gen02", "gen04"]


def naive_chance(game):
    @cache
    def chance(state):
        state = game.habit(state)
        if state.over:
            return float(state.hero.hp > 0)
        afters = [after for after in game.moves(state).values() if after.hero.hp > 0]
        return sum(map(chance, afters)) / max(1, len(afters))

    return chance(game.start)


def test_random_play_and_its_exact_chance():
    for seed in range(60):
        game = naive.Game(random_floor(seed))
        result = mota_core.play(as_floor(game.floor), "random", 4000, seed)
        assert result.win_chance == pytest.approx(naive_chance(game)), seed
        assert result.wins / 4000 == pytest.approx(result.win_chance, abs=0.035), seed
