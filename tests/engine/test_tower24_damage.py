"""The damage formula against costs published for the 24-floor tower."""

import pytest

from mota_core.encoding.board import Board
from mota_core.formats.mota_js.assemble import Setup, compile_tower
from mota_core.formats.mota_js.project import read_project
from mota_core.game.pieces import Resources


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "tower24" / "project"


@pytest.fixture(scope="module")
def project(folder):
    return read_project(folder)


@pytest.mark.parametrize(("atk", "defense", "cost"), [(33, 35, 1470), (40, 42, 322)])
def test_the_big_bat(project, atk, defense, cost):
    board = Board(compile_tower(project, Setup(hero=Resources(1000, atk, defense))))
    costs = zip(board.floor.nodes, board.costs(board.start), strict=True)
    assert {found for node, found in costs if node.name == "Big Bat"} == {cost}
