"""Routes that come without proof."""

import mota_core
from mota_core.encoding.board import Board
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


def test_a_larger_effort_never_finds_less():
    board = Board(mota_core.load_floor(ROOT / "floors" / "lighthouse").with_hp(2_000))
    found = [annealed_route(board, board.start, effort).final_hp for effort in (10_000, 30_000, 60_000, 300_000)]
    assert found == sorted(found) and 0 < found[-1] <= mota_core.solve(board.floor).upper_bound
