"""The thesis's figures that need no episodes, with the errata applied."""

import pytest

import mota_core
from mota_core.encoding.board import Board
from mota_core.values.winning_sets import count_winning_sets


@pytest.mark.parametrize(("name", "hp"), [("simple", 458), ("complex", 940), ("hand01", 387), ("hand03", 641)])
def test_lowest_winnable_hp(shared, name, hp):
    floor = mota_core.load_floor(shared / "floors" / f"{name}.txt")
    assert mota_core.solve(floor.with_hp(hp)).optimum
    assert mota_core.solve(floor.with_hp(hp - 1)).upper_bound == 0


def test_obstacles_are_not_merged_when_counting(shared):
    floor = mota_core.load_floor(shared / "floors" / "hand01.txt").with_hp(700)
    assert count_winning_sets(Board(floor), 314, 10**6) == 64


@pytest.mark.parametrize(("worth", "optimum"), [(1, 254), (3, 575), (10, 865)])
def test_three_levels_with_a_sword_and_a_shield(shared, tmp_path, worth, optimum):
    text = (shared / "floors" / "three-levels.txt").read_text()
    (tmp_path / "variant.txt").write_text(text.replace("200 500 0 0", f"200 500 {worth} {worth}"))
    solution = mota_core.solve(mota_core.load_floor(tmp_path / "variant.txt"))
    assert (solution.optimum, solution.exact) == (optimum, True)
