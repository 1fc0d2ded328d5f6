"""Small floors and towers on which a shortcut in the model would give a wrong value."""

import shutil

import pytest

import mota_core
from mota_core.bounds.easier_game import easier_game
from mota_core.encoding.board import Board
from mota_core.game.errors import SolverError
from mota_core.values.brackets import Bracket
from mota_core.values.play_brackets import bracket_play
from mota_core.values.solve import search_state
from mota_core.values.state import State
from tests.conftest import ROOT
from tests.naive_tower import Tower
from tests.projects import edit

CASES = ROOT / "tests" / "cases"


@pytest.mark.parametrize(
    ("case", "optimum"),
    [
        ("floors/free_first_purchase.toml", 310),
        ("towers/flag_cycle", 591),
        ("towers/long_chain", 390),
        ("towers/one_way_down", 90),
        ("towers/round_trip", 590),
        ("towers/skips_a_floor", 590),
        ("towers/trade_chain", 70),
    ],
)
def test_the_optimum(case, optimum):
    floor = mota_core.load_floor(CASES / case)
    solution, table = mota_core.solve(floor), mota_core.ValueTable(floor)
    assert solution.optimum == solution.upper_bound == table.probe(table.start).best == optimum


@pytest.fixture
def tower(tmp_path):
    """A potion behind a door on L0, its key on L1, and the boss on L2."""
    return shutil.copytree(CASES / "towers" / "round_trip", tmp_path / "tower")


@pytest.mark.parametrize(("item", "optimum"), [("nowhere", 90), ("in hand", 590), ("on the way", 590)])
def test_flying_needs_its_item(tower, item, optimum):
    for name in "L0", "L1", "L2":
        edit(tower / "floors" / f"{name}.js", lambda level: level.update(canFlyTo=True, downFloor=[1, 0]))
    edit(tower / "floors" / "L2.js", lambda level: level.update(changeFloor={}))
    edit(tower / "items.js", lambda items: items.update(fly={"cls": "constants"}))
    edit(tower / "maps.js", lambda tiles: tiles.update({"46": {"cls": "items", "id": "fly"}}))
    if item == "in hand":
        edit(tower / "data.js", lambda data: data["firstData"]["hero"]["items"].update(constants={"fly": 1}))
    if item == "on the way":
        edit(tower / "floors" / "L0.js", lambda level: level["map"].append([1, 46, 1, 1]))
    naive = Tower(tower)
    assert mota_core.solve(mota_core.load_floor(tower)).optimum == naive.value(naive.start) == optimum


def test_a_stair_may_land_on_a_stair(tower):
    edit(tower / "floors" / "L2.js", lambda level: level["changeFloor"]["0,0"].update(loc=[0, 0]))
    assert mota_core.solve(mota_core.load_floor(tower)).optimum == 590


def test_a_way_back_that_may_stay_shut_is_refused(tower):
    edit(tower / "floors" / "L2.js", lambda level: level.update(map=[[88, 301, 0, 209]]))
    edit(tower / "floors" / "L2.js", lambda level: level.update(afterBattle={"3,0": [{"type": "win"}]}))
    edit(tower / "floors" / "L1.js", lambda level: level["changeFloor"]["2,0"].update(loc=[2, 0]))
    with pytest.raises(mota_core.InputError, match=r"L0\.js, tile \(0,0\): the way back .* fought for"):
        mota_core.load_floor(tower)


def test_upgrades_stack_in_the_order_of_play(tmp_path):
    """The monster that must be fought first stands furthest to the right."""
    tower = shutil.copytree(CASES / "towers" / "two_upgrades", tmp_path / "tower")
    changes = {f"{x},0": [{"type": "setEnemy", "id": "m9", "name": "atk", "value": 10 * x + 5}] for x in (1, 2)}
    battles = changes | {"0,0": [{"type": "win"}]}
    edit(tower / "floors" / "L0.js", lambda level: level.update(map=[[209, 201, 202, 0]], afterBattle=battles))
    edit(tower / "data.js", lambda data: data["firstData"]["hero"]["loc"].update(x=3))
    assert mota_core.solve(mota_core.load_floor(tower)).optimum == 100 - 15


def test_endless_trade_is_refused():
    with pytest.raises(mota_core.InputError, match=r"S 0 at \(0,0\): .* need never end"):
        mota_core.load_floor(CASES / "towers" / "endless_trade")


def test_upgrades_in_no_fixed_order_are_refused():
    with pytest.raises(mota_core.InputError, match=r"L0\.js, tile \(2,0\): .*L0 \(0,0\) both change the monster 'm9'"):
        mota_core.load_floor(CASES / "towers" / "two_upgrades")


def test_an_item_that_can_vanish_counts_in_the_easier_game():
    board = Board(mota_core.load_floor(CASES / "towers" / "vanishing_item"))
    state = State(board, board.start).play((2, 1)).play((2, 2))
    assert search_state(easier_game(board) or board, state.row, 10**5).high >= 27_618


def test_a_win_above_a_proven_bound_fails_loudly():
    board = Board(mota_core.load_floor(CASES / "floors" / "free_first_purchase.toml"))
    states = board.start[None]
    with pytest.raises(SolverError, match="passes the proven bound"):
        bracket_play(board, Bracket(9_999, 9_999, []), states, [], board.options(states), 100)
    with pytest.raises(SolverError, match="passes the proven bound"):
        Bracket(2, 1, [])
