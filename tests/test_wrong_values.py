"""Small floors and towers on which a shortcut in the model would give a wrong value."""

import pytest

import mota_core
from mota_core.solver.board import Board
from mota_core.solver.line import value_line
from mota_core.solver.solve import Finding, search_state
from mota_core.solver.state import State
from tests.conftest import ROOT

CASES = ROOT / "tests" / "cases"


@pytest.mark.parametrize(
    ("case", "optimum"),
    [
        ("floors/free_first_purchase.toml", 310),
        ("towers/flag_cycle", 591),
        ("towers/long_chain", 390),
        ("towers/trade_chain", 70),
    ],
)
def test_the_optimum(case, optimum):
    floor = mota_core.load_floor(CASES / case)
    solution, table = mota_core.solve(floor), mota_core.ValueTable(floor)
    assert solution.optimum == solution.upper_bound == table.probe(table.start).best == optimum


def test_endless_trade_is_refused():
    with pytest.raises(mota_core.InputError, match=r"S 0 at \(0,0\): .* need never end"):
        mota_core.load_floor(CASES / "towers" / "endless_trade")


def test_an_item_that_can_vanish_counts_in_the_easier_game():
    board = Board(mota_core.load_floor(CASES / "towers" / "vanishing_item"))
    state = State(board, board.start).play((2, 1)).play((2, 2))
    assert search_state(board.eased, state.row, 10**5).high >= 27_618


def test_a_win_above_a_proven_bound_fails_loudly():
    board = Board(mota_core.load_floor(CASES / "floors" / "free_first_purchase.toml"))
    states = board.start[None]
    with pytest.raises(AssertionError, match="passes the proven bound"):
        value_line(board, Finding(9_999, 9_999, []), states, board.options(states), 100)
