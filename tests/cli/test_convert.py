"""Converting floors, and saving a turn of an episode as a floor."""

import json
import shutil

import pytest

import mota_core
from tests.commands import mota, mota_json
from tests.conftest import ROOT

MARKET = ROOT / "floors" / "market.toml"


def test_convert(tmp_path):
    for seed, (floor, _) in enumerate(mota_core.generate(5)):
        for name in ("a.toml", "a.txt"):
            assert mota_core.save_floor(floor, tmp_path / name) == [], seed
            assert mota_core.load_floor(tmp_path / name).nodes == floor.nodes
    assert "Guildmaster" in mota_json("convert", MARKET, tmp_path / "b.txt")["names_lost"]
    assert mota_core.load_floor(tmp_path / "b.txt").hash == mota_core.load_floor(MARKET).hash
    assert (
        "cannot hold Vampire at" in mota("convert", ROOT / "floors" / "crypt.toml", tmp_path / "c.txt", status=2).stderr
    )
    assert not (tmp_path / "c.txt").exists()


@pytest.mark.parametrize("agent", ["heuristic", "random", "optimal"])
def test_any_turn_as_a_floor_keeps_its_value(tmp_path, agent):
    table = mota_core.ValueTable(mota_core.load_floor(MARKET))
    mota_core.play(mota_core.load_floor(MARKET), agent, out=tmp_path / "a.jsonl")
    state = table.start
    for turn, step in enumerate(json.loads((tmp_path / "a.jsonl").read_text())["actions"][:-1], 1):
        if step["kind"] != "stairs":
            state = state.play(
                mota_core.Action(step["kind"], step.get("level", 0), step["x"], step["y"], step.get("choice"))
            )
        mota_core.save_floor(mota_core.load_turn(tmp_path / "a.jsonl", turn), tmp_path / "a.txt")
        assert mota_core.solve(mota_core.load_floor(tmp_path / "a.txt")).optimum == table.probe(state).best
    assert turn > 5


def test_an_id_gives_what_its_log_gives(report_outputs, tmp_path):
    logs, bare = report_outputs.parent / "logs", tmp_path / "bare"
    expected = mota_core.load_turn(logs / "thrown.json", 2).hash
    command = "convert", "thrown", tmp_path / "a.toml", "--turn", 2, "--outputs"
    assert mota_json(*command, report_outputs)["floor_hash"] == expected
    shutil.copytree(report_outputs, bare, ignore=shutil.ignore_patterns(".work", "report", "figures"))
    assert "--episodes, the folder that holds thrown.json" in mota(*command, bare, status=2).stderr
    assert mota_json(*command, bare, "--episodes", logs)["floor_hash"] == expected
    assert "did you mean thrown?" in mota("convert", "throw", *command[2:], bare, status=2).stderr
