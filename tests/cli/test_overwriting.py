"""No command writes over the user's own file unasked, and each can be repeated."""

import shutil

import polars as pl
import pytest

import mota_core
from tests.commands import mota
from tests.conftest import ROOT
from tests.yard import FLOOR

CRYPT = ROOT / "floors" / "crypt.toml"


def check_guard(command, target, folder):
    """The target holds something of the user's."""
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert f"{target} would be overwritten" in mota(*command, cwd=folder, status=2).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    mota(*command, "--force", cwd=folder)
    assert (folder / target).read_bytes() != before[folder / target]
    mota(*command, cwd=folder)


@pytest.mark.parametrize(
    ("command", "target"),
    [
        (["convert", CRYPT, "a.toml"], "a.toml"),
        (["generate", "--count", 2, "--out", "."], "gen0_02.txt"),
        (["explore", CRYPT, "--max-steps", 1, "--out", "a.html"], "a.html"),
        (["positions", CRYPT, "--limit", 1], "positions.parquet"),
        (["explain", ROOT / "episodes" / "crypt.optimal.jsonl", "--figure", "a.svg"], "a.svg"),
    ],
)
def test_a_file_with_the_right_ending(tmp_path, command, target):
    (tmp_path / target).write_text("<!doctype html> My own work")
    check_guard(command, target, tmp_path)


@pytest.mark.parametrize("name", ["positions", "diff"])
def test_other_tables(tmp_path, report_outputs, name):
    sources = [CRYPT, "--limit", 1] if name == "positions" else [report_outputs] * 2
    command, target = [name, *sources, "--out", "a.parquet"], tmp_path / "a.parquet"
    shutil.copy(report_outputs / "changes.parquet", target)
    check_guard(command, target.name, tmp_path)
    pl.read_parquet(target).with_columns(answer=1).write_parquet(target)
    check_guard(command, target.name, tmp_path)


def test_save_floor_keeps_what_it_replaces(tmp_path, caplog):
    target = shutil.copy(CRYPT, tmp_path / "a.toml")
    for _ in range(2):
        mota_core.save_floor(FLOOR, target)
    mota_core.save_floor(FLOOR.with_hp(7), target, force=True)
    (copy,) = tmp_path.glob("*.bak")
    assert copy.read_bytes() == CRYPT.read_bytes() and str(copy) in caplog.text
    assert mota_core.load_floor(target).hero.hp == 7
