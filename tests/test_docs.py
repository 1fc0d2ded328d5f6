"""What the docs show works, and an installed wheel does too."""

import re
import shutil
import subprocess
import sys

import mota_core
from mota_core.analysis.schema import SCHEMAS
from mota_core.formats.floors.drawn import read_drawn
from tests.conftest import ROOT, read_tables
from tests.doc_examples import example

SMALL_MODEL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    for page, index in ("python.md", 0), ("python.md", 1), ("prompts.md", 0):
        exec(example(page, "python", index), {})
    assert mota_core.solve(read_drawn(example("formats.md", "toml"), "example")).optimum == 100 - 10 + 30 - 45


def test_every_public_name_and_column_is_documented():
    python, tables = ((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("python.md", "tables.md"))
    assert [name for name in mota_core.__all__ if not re.search(rf"`(mota_core\.)?{name}\b", python)] == []
    assert [column for schema in SCHEMAS.values() for column in schema if f"`{column}`" not in tables] == []


def test_a_wheel_holds_the_workflow_and_the_assets(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    for name in (
        "Snakefile",
        "config/config.yaml",
        "workflow/profiles/default/config.yaml",
        "report/figures/tiles.svg",
        "formats/mota_js/rule_sets.toml",
    ):
        assert (tmp_path / "site" / "mota_core" / name).is_file()


def test_the_samples_and_five_lines_of_another_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "episodes", tmp_path / "episodes"))
    exec(example("formats.md", "python"), {})
    config = "--config", f"episodes={tmp_path / 'episodes'}", f"outputs={tmp_path / 'out'}"
    subprocess.run([sys.executable, "-m", "snakemake", "--cores", "16", *config], cwd=ROOT, check=True)
    tables = read_tables(tmp_path / "out")
    assert tables["problems"].is_empty() and tables["decisions"]["exact"].all()
    assert set(tables["episodes"]["agent"]) == {"heuristic", "optimal", "random", "my-agent", SMALL_MODEL}
    assert set(tables["episodes"].filter(agent="optimal")["hp_ratio"]) == {1}
    assert len(tables["loss_points"]) > 30
