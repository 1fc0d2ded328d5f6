"""What users wrote and stored with an earlier release keeps working."""

import json
import runpy
import shutil
import tarfile

import polars as pl
import pytest

from mota_core import InputError
from mota_core.analysis.outputs import format_version, scan_table
from mota_core.analysis.schema import SCHEMAS
from tests.commands import mota, mota_json
from tests.conftest import ROOT, read_tables

RELEASES = ROOT / "tests" / "releases"


def unpack(release, folder):
    """Floors, episodes of the random and the optimal player, and that release's outputs, without `.work`."""
    with tarfile.open(RELEASES / f"{release}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(params=[1, 2])
def stored(tmp_path, request):
    assert format_version(unpack(request.param, tmp_path) / "outputs") == request.param
    return tmp_path


def test_a_program_for_release_1_prints_the_same(tmp_path, monkeypatch, capsys):
    """But for `mean_final_hp`, into which release 1 averaged the HP of lost games."""
    monkeypatch.chdir(unpack(1, tmp_path))
    runpy.run_path(str(RELEASES / "program_1.py"))
    assert json.loads(capsys.readouterr().out) == json.loads((RELEASES / "program_1.json").read_text())


def test_old_outputs_open(stored):
    for episode, outcome in read_tables(stored / "outputs")["episodes"]["episode", "outcome"].rows():
        result = mota("explain", episode, cwd=stored)
        assert f": {outcome} with" in result.stdout and "may lack newer columns" in result.stderr
        assert outcome == "won" or ("-> lost.\n" in result.stdout and "  Best: " in result.stdout)
    for name, schema in SCHEMAS.items():
        assert dict(scan_table(stored / "outputs", name).collect().schema) == dict(schema)


def test_what_a_version_had_is_never_made_up(tmp_path):
    outputs = unpack(2, tmp_path) / "outputs"
    (outputs / "lines.parquet").unlink()
    pl.read_parquet(outputs / "options.parquet").drop("hp_short").write_parquet(outputs / "options.parquet")
    pl.read_parquet(outputs / "floors.parquet").write_parquet(
        outputs / "floors.parquet", metadata={"format_version": "99"}
    )
    for name, cause in ("lines", "no such table"), ("options", "lacks the column hp_short"), ("floors", "is newer"):
        with pytest.raises(InputError, match=cause):
            scan_table(outputs, name)


def test_both_versions_give_the_same_positions(tmp_path):
    """But for the shortfalls, which version 1 lacks. The positions that release 2 stored can still be scored."""
    found = []
    for release in 1, 2:
        folder = unpack(release, tmp_path / str(release))
        mota("positions", "outputs", "--out", "new.parquet", cwd=folder)
        found.append(pl.read_parquet(folder / "new.parquet"))
    assert found[0].drop("hp_short").equals(found[1].drop("hp_short"))
    old = pl.read_parquet(folder / "positions.parquet")
    assert found[1].equals(old) and len(old)
    old.select("position", answer=pl.col("best").list.first()).write_ndjson(folder / "answers.jsonl")
    assert mota_json("score", "positions.parquet", "answers.jsonl", cwd=folder)["splits"][-1]["accuracy"] == 1


def test_an_old_id_converts(stored):
    loss = read_tables(stored / "outputs")["loss_points"].row(0, named=True)
    mota("convert", loss["episode"], "before.toml", "--turn", loss["turn"] - 1, cwd=stored)
    assert mota_json("solve", stored / "before.toml")["optimum"] == loss["value_before"]


def test_a_run_takes_over_old_outputs(stored):
    old, new = shutil.copytree(stored / "outputs", stored / "old"), stored / "outputs"
    mota("run", "--episodes", "episodes", "--floors", "floors", "--outputs", "outputs", "--strict", cwd=stored)
    # The changelog tells of the one definition that has changed since.
    changes = {(row["field"], row["old"], row["new"]) for row in mota_json("diff", old, new)}
    assert changes <= {("cause", "too_early", "needless")}
    for path in old.rglob("*.parquet"):
        before, after = pl.read_parquet(path), pl.read_parquet(new / path.relative_to(old))
        assert dict(before.schema).items() <= dict(after.schema).items(), path.name
    assert (new / "previous" / "decisions.parquet").read_bytes() == (old / "decisions.parquet").read_bytes()


def test_stale_old_figures_go_and_the_users_own_stay(stored):
    figures = stored / "outputs" / "figures"
    shutil.copy(figures / "market.route.svg", figures / "final.route.svg")
    (stored / "floors" / "market.toml").unlink()
    mota("run", "--episodes", "episodes/random.jsonl", "--floors", "floors", "--outputs", "outputs", cwd=stored)
    assert not list((stored / "outputs").rglob("market*"))
    assert (figures / "final.route.svg").exists()
