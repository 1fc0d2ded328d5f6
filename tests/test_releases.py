"""What users wrote and stored with an earlier release keeps working."""

import json
import runpy
import shutil
import tarfile

import polars as pl
import pytest

from tests.commands import mota, mota_json
from tests.conftest import ROOT, read_tables

RELEASES = ROOT / "tests" / "releases"


@pytest.fixture
def stored(tmp_path):
    """Floors, episodes of the random and the optimal player, and the outputs of release 1, without `.work`."""
    with tarfile.open(RELEASES / "1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_a_program_for_release_1_prints_the_same(stored, monkeypatch, capsys):
    """But for `mean_final_hp`, into which release 1 averaged the HP of lost games."""
    monkeypatch.chdir(stored)
    runpy.run_path(str(RELEASES / "program_1.py"))
    assert json.loads(capsys.readouterr().out) == json.loads((RELEASES / "program_1.json").read_text())


def test_outputs_of_release_1_open(stored):
    for episode, outcome in read_tables(stored / "outputs")["episodes"]["episode", "outcome"].rows():
        text = mota("explain", episode, cwd=stored).stdout
        assert f": {outcome} with" in text and "Run the workflow again to add reasons" in text
        assert outcome == "won" or "-> lost.\n  Best: " in text


def test_an_id_of_release_1_converts(stored):
    loss = read_tables(stored / "outputs")["loss_points"].row(0, named=True)
    mota("convert", loss["episode"], "before.toml", "--turn", loss["turn"] - 1, cwd=stored)
    assert mota_json("solve", stored / "before.toml")["optimum"] == loss["value_before"]


def test_a_run_takes_over_the_outputs_of_release_1(stored):
    old, new = shutil.copytree(stored / "outputs", stored / "old"), stored / "outputs"
    mota("run", "--episodes", "episodes", "--floors", "floors", "--outputs", "outputs", "--strict", cwd=stored)
    assert mota_json("diff", old, new) == []
    for path in old.rglob("*.parquet"):
        before, after = pl.read_parquet(path), pl.read_parquet(new / path.relative_to(old))
        assert dict(before.schema).items() <= dict(after.schema).items(), path.name
    assert (new / "previous" / "decisions.parquet").read_bytes() == (old / "decisions.parquet").read_bytes()


def test_stale_figures_of_release_1_go_and_the_users_own_stay(stored):
    figures = stored / "outputs" / "figures"
    shutil.copy(figures / "market.route.svg", figures / "final.route.svg")
    (stored / "floors" / "market.toml").unlink()
    mota("run", "--episodes", "episodes/random.jsonl", "--floors", "floors", "--outputs", "outputs", cwd=stored)
    assert not list((stored / "outputs").rglob("market*"))
    assert (figures / "final.route.svg").exists()
