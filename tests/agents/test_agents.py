"""The reference agents."""

import json
from functools import cache
from types import SimpleNamespace

import pytest

import mota_core
from mota_core.agents.match import Match
from tests import naive
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor
from tests.yard import FLOOR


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


def test_the_mean_final_hp_is_that_of_the_wins(tmp_path):
    mixed = 0
    for seed in range(20):
        game, out = naive.Game(random_floor(seed)), tmp_path / f"{seed}.jsonl"
        result = mota_core.play(as_floor(game.floor), "random", 20, out=out)
        lines = map(json.loads, out.read_text().splitlines())
        ends = [game.play([(a.get("level", 0), a["x"], a["y"], a.get("choice")) for a in x["actions"]]) for x in lines]
        won = [end.hero.hp for end in ends if end.over]
        assert result.mean_final_hp == (sum(won) / len(won) if won else None)
        mixed += 0 < len(won) < 20
    assert mixed


def test_the_optimal_agent_does_not_lose_where_it_does_not_know(monkeypatch):
    assert mota_core.play(FLOOR.with_hp(1), "optimal").wins == 0
    monkeypatch.setattr(Match, "table", SimpleNamespace(root=SimpleNamespace(low=0, high=14)))
    with pytest.raises(mota_core.InputError, match="not settled"):
        mota_core.play(FLOOR, "optimal")


def test_the_heuristic_sees_stairs_that_are_taken_from_beside_them():
    assert mota_core.play(ROOT / "floors" / "lighthouse").highest_level == 3
