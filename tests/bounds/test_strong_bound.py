"""The strong bound is never below the naive game's value, and is often no higher."""

import os
import random

import pytest

import mota_core
from mota_core.bounds import stat_range
from mota_core.bounds.gain_order import GainOrder
from mota_core.bounds.remainder import Remainder
from mota_core.bounds.strong import strong_bound
from mota_core.encoding.board import Board
from mota_core.values.state import State
from tests import naive
from tests.conftest import ROOT
from tests.naive_tower import Tower
from tests.random_floors import as_floor, random_floor
from tests.random_games import states_of_a_random_game
from tests.random_towers import write_random_tower

SEEDS = int(os.environ.get("MOTA_TEST_SEEDS", 60))


def bounds_along_a_game(board, start, value_of, play, rng):
    """Checks each state of a random game, and returns its value and its bound."""
    found = []
    for row, known in states_of_a_random_game(board, start, play, rng):
        value, bound = value_of(known), strong_bound(Remainder(board, row), 40)
        assert bound >= value
        found.append((value, bound))
    return found


def test_on_floors():
    found = []
    for seed in range(SEEDS):
        print("seed", seed)
        game = naive.Game(random_floor(seed, things=8))

        def play(state, action, game=game):
            return game.moves(state)[action[1:5]]

        found += bounds_along_a_game(Board(as_floor(game.floor)), game.start, game.value, play, random.Random(seed))
    assert sum(value == bound > 0 for value, bound in found) > len(found) / 10
    assert sum(value == bound == 0 for value, bound in found) > len(found) / 10


def test_by_the_order_of_gains_on_floors_with_gold_for_several_purchases(monkeypatch):
    orders, bound_of = [], GainOrder.upper_bound
    monkeypatch.setattr(GainOrder, "upper_bound", lambda order: orders.append(order) or bound_of(order))
    for seed in range(2 * SEEDS):
        floor = random_floor(seed, things=7)
        if any("$" in row for level in floor["map"] for row in level):
            floor["hero"]["gold"] += 8
            game, board = naive.Game(floor), Board(as_floor(floor))
            assert strong_bound(Remainder(board, board.start), 300) >= game.value(game.start), seed
    assert sum(len(order.gains) > 1 for order in orders) > 20
    assert sum(len(order.phases()) > len(order.gains) + 1 for order in orders) > 20


@pytest.mark.parametrize("feature", [None, "excursion"])
def test_on_scripted_towers(tmp_path, feature):
    found = []
    for seed in range(SEEDS):
        print("seed", seed)
        try:
            floor = mota_core.load_floor(write_random_tower(tmp_path / str(seed), seed, feature=feature))
        except mota_core.InputError:
            continue
        if not floor.caveats:
            tower = Tower(tmp_path / str(seed))
            found += bounds_along_a_game(Board(floor), tower.start, tower.value, tower.play, random.Random(seed))
    assert sum(value == bound > 0 for value, bound in found) > len(found) / 10


@pytest.mark.parametrize("ordered", [0, 1])
def test_more_multipliers_than_are_ordered_loosen_the_bound(monkeypatch, ordered):
    board = Board(mota_core.load_floor(ROOT / "floors" / "lighthouse"))
    rest = Remainder(board, board.start)
    tight = strong_bound(rest, 200)
    monkeypatch.setattr(stat_range, "_ORDERED_MULTIPLIERS", ordered)
    assert mota_core.solve(board.floor).optimum <= tight <= strong_bound(rest, 200) < rest.most.hp


def test_on_the_sample_tower_with_two_multipliers_and_vampires():
    board = Board(mota_core.load_floor(ROOT / "floors" / "lighthouse"))
    for seed in range(4):
        table = mota_core.ValueTable(board.floor)
        assert bounds_along_a_game(
            board, table.start, lambda s, t=table: t.probe(s).best or 0, State.play, random.Random(seed)
        )


def test_the_24_floor_tower(shared):
    board = Board(mota_core.load_floor(shared / "tower24", "thesis"))
    assert 599_664 <= strong_bound(Remainder(board, board.start), 300) < 1.5 * 599_664
