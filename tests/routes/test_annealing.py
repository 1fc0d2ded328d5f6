"""Routes that come without proof."""

import random

from msgspec.structs import replace

import mota_core
from mota_core.encoding.board import Board
from mota_core.routes.anneal import Annealer
from mota_core.routes.planner import annealed_route
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor


def test_annealing_nearly_always_finds_the_optimum_of_a_small_floor():
    found = []
    for seed in range(80):
        board = Board(as_floor(random_floor(seed, things=14, side=5)))
        if (optimum := mota_core.solve(board.floor).optimum) and not board.has_won(board.start):
            route = annealed_route(board, board.start, 200_000)
            assert route.final_hp <= optimum, seed
            found.append(route.final_hp == optimum)
    assert sum(found) > 0.9 * len(found) > 20


def test_annealing_takes_nothing_that_an_earlier_move_has_barred():
    """A route with such a move would fail its replay."""
    found = []
    for seed in range(60):
        floor, luck = as_floor(random_floor(seed, things=14, side=5)), random.Random(seed)
        fights = [index for index, node in enumerate(floor.nodes) if node.monster]
        nodes = (
            replace(node, barred_by=(luck.choice(fights),)) if node.kind == "collect" and fights else node
            for node in floor.nodes
        )
        board = Board(replace(floor, nodes=tuple(nodes)))
        if (optimum := mota_core.solve(board.floor).optimum) and not board.has_won(board.start):
            found.append(annealed_route(board, board.start, 50_000).final_hp - optimum)
    assert max(found) == 0 and found.count(0) > 0.8 * len(found) > 10


def test_a_larger_effort_never_finds_less():
    board = Board(mota_core.load_floor(ROOT / "floors" / "lighthouse").with_hp(2_000))
    found = [annealed_route(board, board.start, effort).final_hp for effort in (10_000, 30_000, 60_000, 300_000)]
    assert found == sorted(found) and 0 < found[-1] <= mota_core.solve(board.floor).upper_bound


def test_an_agenda_holds_back_a_purchase_as_its_route_did():
    """The first monster adds nine tenths of the hero's DEF to its damage, so DEF must be bought after that fight."""
    floor = {
        "goal": "boss",
        "map": [["$@1Z"]],
        "hero": {"hp": 100, "atk": 10, "def": 0, "gold": 5},
        "monsters": {
            "1": {"hp": 10, "atk": 0, "def": 0, "abilities": ["break armour"]},
            "Z": {"hp": 30, "atk": 20, "def": 0, "boss": True},
        },
        "items": {},
        "shop": {"price": 5, "rise": 0, "hp": 0, "atk": 0, "def": 10, "mdef": 0},
    }
    board = Board(as_floor(floor))
    actions = [node.action for node in board.floor.nodes]
    route = [actions.index(action) for action in mota_core.solve(board.floor).route]
    assert Annealer(board, board.start, [route]).best_hp == 100 - 2 * (20 - 10)


def test_a_gem_that_makes_a_fight_dearer_is_not_taken_unasked():
    floor = {
        "goal": "boss",
        "map": [["d@Z"]],
        "hero": {"hp": 100, "atk": 10, "def": 0},
        "monsters": {"Z": {"hp": 10, "atk": 0, "def": 0, "abilities": ["break armour"], "boss": True}},
        "items": {"d": {"def": 10}},
    }
    board = Board(as_floor(floor))
    assert annealed_route(board, board.start, 50_000).final_hp == 100
