"""A run records what it was made from, and `mota verify` checks that."""

import hashlib
import json
import shutil

import polars as pl
import pyarrow.parquet as pq
import pytest

import mota_core
from tests.commands import mota, mota_json
from tests.workflow_runs import copy_source, run, write_inputs

ENGINE = """import mota_core
from tuning import EXTRA
def damage(monster, hp, atk, defense, mdef):
    monster["fixed"] += EXTRA
    return mota_core.damage(monster, hp, atk, defense, mdef)
"""


def run_under_an_engine(folder):
    write_inputs(folder)
    (folder / "mine.py").write_text(ENGINE)
    (folder / "tuning.py").write_text("EXTRA = 1")
    run(folder)
    (folder / "printed.txt").write_text(run(folder, "--engine", "mine.py"))


@pytest.fixture
def study(build_once, tmp_path):
    """A copy, whose engine has therefore never been run."""
    return shutil.copytree(build_once(run_under_an_engine), tmp_path / "study")


def manifest_of(outputs):
    return json.loads((outputs / "manifest.json").read_text())


def faults(study, *flags):
    found = json.loads(mota("verify", "out", "--engine", "mine.py", "--json", *flags, cwd=study, status=1).stdout)
    return {part: found[part] for part in ("outputs", "inputs", "rules", "values") if found[part]}


def test_the_manifest_and_the_marks_of_its_run(study):
    out, manifest = study / "out", manifest_of(study / "out")
    assert manifest["version"] == mota_core.__version__ and manifest["config"]["engine"] == "../mine.py"
    assert manifest["sources"].items() >= {"../mine.py": ENGINE, "../tuning.py": "EXTRA = 1"}.items()
    for folder, hashes in (out, manifest["outputs"]), (study / "logs", manifest["inputs"]["episodes"]):
        assert hashes and all(hashlib.sha256((folder / n).read_bytes()).hexdigest() == h for n, h in hashes.items())
    assert set(manifest["kept_from"].values()) == {manifest_of(out / "previous")["run_id"]} != {manifest["run_id"]}
    assert "calls.parquet" in manifest["kept_from"] and "decisions.parquet" not in manifest["kept_from"]
    for name in manifest["outputs"]:
        run_id = manifest["kept_from"].get(name, manifest["run_id"])
        if name.endswith(".parquet"):
            assert pq.read_schema(out / name).metadata[b"run_id"] == run_id.encode(), name
        elif name.endswith((".md", ".tex", ".html")):
            assert run_id in (out / name).read_text(), name


def test_the_id_follows_the_content_and_not_the_place(study):
    run(study, "--engine", "mine.py", outputs="elsewhere")
    assert manifest_of(study / "elsewhere")["run_id"] == manifest_of(study / "out")["run_id"]


def test_conclusions_lead_the_summary_and_the_grid_marks_divergence(study):
    printed = (study / "printed.txt").read_text()
    assert printed.index("The optimum of yard is now 12; it was 14.") < printed.index("3 episodes:")
    assert "‡1" in (study / "out" / "tables" / "grid.md").read_text()
    moved = pl.read_parquet(study / "out" / "conclusions.parquet")
    assert moved["kind", "old", "new"].rows()[:2] == [("diverged", "0", "3"), ("optimum", "14", "12")]
    assert mota_json("diff", study / "out" / "previous", study / "out", "--conclusions") == moved.to_dicts()


def test_whole_outputs_hold(build_once):
    found = mota_json("verify", build_once(run_under_an_engine) / "out")
    assert found["holds"] and found["agreeing"] == 5


def test_a_manifest_alone_gets_no_code_run(study):
    (study / "tuning.py").write_text("open(__file__ + '.ran', 'w'); EXTRA = 1")
    assert "name it with --engine" in mota("verify", "out", cwd=study, status=1).stdout
    assert not (study / "tuning.py.ran").exists()


def test_verify_names_what_differs(study):
    (study / "out" / "tables" / "grid.tex").write_text("mine")
    (study / "logs" / "won.json").rename(study / "logs" / "other.json")
    (study / "floors" / "yard.toml").write_text("")
    assert faults(study) == {
        "outputs": ["tables/grid.tex differs"],
        "inputs": [
            "in the episodes, other.json is new",
            "in the episodes, won.json is missing",
            "in the floors, yard.toml differs",
        ],
    }
    (study / "tuning.py").write_text("EXTRA = 2")
    found = faults(study)
    assert "another damage formula" in found["rules"][0] and "does not replay" in found["values"][0]


def test_verify_finds_a_wrong_value_behind_right_hashes(study):
    path, manifest = study / "out" / "decisions.parquet", manifest_of(study / "out")
    pl.read_parquet(path).with_columns(pl.col("value_after", "value_after_max").replace(12, 11)).write_parquet(path)
    manifest["outputs"][path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    (study / "out" / "manifest.json").write_text(json.dumps(manifest))
    ((part, found),) = faults(study).items()
    assert part == "values" and "the value is 12, and the tables say 11" in found[0]


def test_explain_and_convert_do_not_mix_rules(study):
    stored, engine = ("--outputs", "out"), ("--engine", "mine.py")
    assert "made under other rules" in mota("explain", "won", *stored, cwd=study).stderr
    assert not mota("explain", "won", *stored, *engine, cwd=study).stderr
    convert = "convert", "won", "then.toml", "--turn", 1, *stored
    assert "does not replay as it is stored" in mota(*convert, cwd=study, status=2).stderr
    mota(*convert, *engine, cwd=study)
    assert mota_core.solve(mota_core.load_floor(study / "then.toml"), engine=study / "mine.py").optimum == 12


def test_a_breach_publishes_nothing(folder):
    before, table = manifest_of(folder / "out"), copy_source(folder / "copy") / "mota_core" / "search" / "backward.py"
    table.write_text(table.read_text().replace("return np.asarray(found)", "return np.asarray(found - (found > 0))"))
    arguments = "run", "--episodes", "logs", "--floors", "floors", "--outputs", "out"
    assert (
        "a self-check failed" in mota(*arguments, cwd=folder, env={"PYTHONPATH": str(folder / "copy")}, status=1).stderr
    )
    assert manifest_of(folder / "out") == before
