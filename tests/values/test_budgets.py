"""An extreme floor is valued with little work."""

import mota_core
from mota_core.encoding import board
from tests.conftest import ROOT, judge_plays
from tests.random_floors import as_floor, random_floor

CASES = ROOT / "tests" / "cases" / "floors"


def test_a_field_of_potions_is_valued_once_a_turn(monkeypatch):
    drawing = random_floor(0) | {"goal": "boss", "hero": {"hp": 9, "atk": 5}, "items": {"p": {"hp": 2}}}
    drawing |= {"map": [["@" + "p" * 18 + "Z", *["p" * 20] * 19]]}
    drawing["monsters"] = {"Z": {"hp": 6, "atk": 7, "def": 0, "boss": True}}
    floor, projected, project = as_floor(drawing), [], board.Board.project
    monkeypatch.setattr(board.Board, "project", lambda *job: projected.append(len(job[2])) or project(*job))
    route = [action[1:5] for action in mota_core.solve(floor).route]
    options = judge_plays(floor, [route]).options
    assert set(options.filter(kind="collect")["value"]) == {9 + 2 * 398 - 7}
    assert sum(projected) < 4 * len(route) < len(options)
