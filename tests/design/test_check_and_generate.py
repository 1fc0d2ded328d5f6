"""The checks of a floor, and the generator."""

from collections import Counter

import pytest

import mota_core
from mota_core.formats.floors.drawn import write_drawn
from tests.commands import mota, mota_json
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor


def test_check(shared):
    found = mota_json("check", shared / "floors" / "simple.txt")
    assert all(found["targets"].values())
    figures = "heuristic_hp", "critical", "forced", "optimal_sets", "lowest_winnable_hp", "suggested_hp"
    assert [found[name] for name in figures] == [443, 17, 10, 1, 458, 472]
    assert found["lose_share"] == pytest.approx(0.87, abs=0.005)


def test_check_tells_winning_sets_apart_and_says_why_there_is_none(tmp_path):
    twins = random_floor(0) | {"goal": "boss", "map": [["@1.", "1#.", "..Z"]], "hero": {"hp": 30, "atk": 5}}
    twins["monsters"] = {"1": {"hp": 6, "atk": 15, "def": 0}, "Z": {"hp": 6, "atk": 7, "def": 0, "boss": True}}
    found = mota_core.check(as_floor(twins))
    assert (found.winning_sets, found.optimal_sets, found.suggested_hp) == (2, 2, None)
    assert {*found.other_sets[0].adds, *found.other_sets[0].omits} == {"Monster (1,0)", "Monster (0,1)"}
    twins["monsters"]["Z"]["def"] = 5
    (tmp_path / "a.toml").write_text(write_drawn(as_floor(twins)))
    for command in ("check", "sweep", "solve"):
        assert "Monster at (2,2) has 5 DEF, and ATK cannot pass 5" in mota(command, tmp_path / "a.toml").stdout


def test_generated_floors(tmp_path):
    rows = mota_json("generate", "--count", 150, "--seed", 3, "--out", tmp_path)
    floors = [mota_core.load_floor(tmp_path / row["file"]) for row in rows]
    assert floors == [floor for floor, _ in mota_core.generate(150, 3)] and len({floor.hash for floor in floors}) == 150
    for floor, row in zip(floors, rows, strict=True):
        counts = Counter(node.name for node in floor.nodes)
        assert 1 <= mota_core.solve(floor).optimum == row["optimum"] <= 250
        assert counts["Red Gem"] in (5, 6) and counts["Blue Gem"] in (3, 4, 5) and counts["Blue Potion"] in (1, 2)
        assert counts["Yellow Key"] in (max(1, counts["Yellow Door"] - 1), max(1, counts["Yellow Door"]))
        assert floor.start.y > 7 and [node.at.y < 3 for node in floor.nodes if node.wins] == [True]
        assert "".join(floor.terrain[0]).count("#") in (30, 31)


def test_tight_floors_meet_every_target():
    shipped = [mota_core.load_floor(path) for path in sorted((ROOT / "floors").glob("tight*.txt"))]
    for floor in [*shipped, next(mota_core.generate(1, 1, tight=True))[0]]:
        assert all(mota_core.check(floor).targets.values()), floor.name
    assert len(shipped) > 3
