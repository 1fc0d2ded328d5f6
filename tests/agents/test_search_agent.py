"""The agent that looks a few decisions ahead, against a plain recursion on the naive game."""

import json
from functools import cache

import pytest

import mota_core
from mota_core.agents import search
from mota_core.encoding.board import Board
from tests import naive
from tests.commands import mota, mota_json
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor

MARKET = ROOT / "floors" / "market.toml"


def naive_search(game, depth):
    """The decisions that it makes, and its last state."""

    def choices(state):
        return {action: game.habit(after) for action, after in game.moves(state).items() if after.hero.hp > 0}

    @cache
    def score(state, depth):
        hero = state.hero
        if state.over:
            return 2, hero.hp
        if not choices(state):
            return 0, 0
        if depth:
            return max(score(after, depth - 1) for after in choices(state).values())
        keys = 60 * hero.yellow + 90 * hero.blue + 120 * (hero.red + hero.green)
        return 1, hero.hp + 70 * hero.atk + 90 * hero.defense + 45 * hero.mdef + hero.gold // 5 + keys

    state, decisions = game.habit(game.start), []
    while options := choices(state):
        scores = {action: score(after, depth - 1) for action, after in options.items()}
        decisions.append(max(scores, key=scores.get))
        state = options[decisions[-1]]
    return decisions, state


def test_it_makes_the_moves_of_a_naive_search(monkeypatch):
    monkeypatch.setattr(search, "_FIRST_ROOM", 2)  # so that the room has to grow, and hashes collide
    depth_matters = 0
    for seed in range(100):
        game, games = naive.Game(random_floor(seed, things=12)), set()
        board = Board(as_floor(game.floor))
        for depth in (1, 2, 4):
            decisions, end = naive_search(game, depth)
            found = search.search_game(board, depth, 10**6)
            assert [action[1:5] for action, automatic, _ in found.turns if not automatic] == decisions, (seed, depth)
            assert found.won == end.over
            games.add(tuple(decisions))
        depth_matters += len(games) > 1
    assert depth_matters > 10


def test_the_least_depth_is_the_first_that_wins():
    seen = set()
    for seed in range(100):
        game = naive.Game(random_floor(seed))
        found = search.least_depth(Board(as_floor(game.floor)), 10**6)
        assert found.wins == bool(game.winning_sets()), seed
        if found.wins:
            wins = [naive_search(game, depth)[1].over for depth in range(1, found.depth + 1)]
            assert wins == [False] * found.losing_depth + [True], seed
        seen.add(found.depth)
    assert seen >= {None, 1, 2}


def test_with_no_horizon_it_wins_a_tower():
    tower = mota_core.load_floor(ROOT / "floors" / "lighthouse", goal="T2")
    result = mota_core.play(tower, "search", depth=10**30)
    assert result.wins == 1 and result.final_hp <= mota_core.solve(tower).optimum


def test_past_the_budget_it_says_so_and_keeps_the_old_file(tmp_path):
    out = tmp_path / "a.jsonl"
    assert mota_json("play", MARKET, "--agent", "search", "--depth", 2, "--out", out)["agent"] == "search-2"
    done = mota("play", MARKET, "--agent", "search", "--depth", 30, "--max-states", 1000, "--out", out, status=2)
    assert "depth 30 needs more than the budget of 1,000" in done.stderr
    assert json.loads(out.read_text())["agent"] == "search-2"
    for agent, depth in ("search", None), ("search", 0), ("random", 2):
        with pytest.raises(mota_core.InputError, match="depth"):
            mota_core.play(MARKET, agent, depth=depth)


def test_check_gives_the_least_depth_and_never_takes_unknown_for_none():
    crypt = ROOT / "floors" / "crypt.toml"
    depth = mota_json("check", crypt)["least_depth"]
    assert [mota_core.play(crypt, "search", depth=n).wins for n in range(1, depth + 1)] == [0] * (depth - 1) + [1]
    short = mota_json("check", crypt, "--max-states", 300)
    assert (short["search_wins"], short["least_depth"]) == (None, None) and 0 < short["losing_depth"] < depth
    assert "wins: unknown; it loses up to depth" in mota("check", crypt, "--max-states", 300).stdout
    assert mota_json("check", crypt, "--hp", 1)["search_wins"] is False
