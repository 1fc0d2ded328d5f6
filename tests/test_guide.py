"""The guide's commands run, and give the tables and figures that it shows."""

import re
import shlex
import shutil

import polars as pl

from mota_core.study.registry import STUDY_TABLES
from tests.commands import mota
from tests.conftest import ROOT
from tests.doc_examples import example
from tests.latex import compile_latex, needs_latex

GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")


def follow_the_guide(folder):
    for name in "samples", "floors", "engines":
        shutil.copytree(ROOT / name, folder / name)
    printed = [mota(*shlex.split(command), cwd=folder).stdout for command in re.findall(r"^mota (.*)", GUIDE, re.M)]
    (folder / "printed.txt").write_text("".join(printed), encoding="utf-8")


def columns(markdown):
    names, *rows = (line[2:-2].split(" | ") for line in markdown.splitlines() if line.startswith("|"))
    return dict(zip(names, zip(*rows, strict=True), strict=True))


def test_the_guide_shows_what_its_commands_give(build_once):
    folder = build_once(follow_the_guide)
    outputs = folder / "outputs" / "guide"
    assert pl.read_parquet(outputs / "problems.parquet").is_empty()
    for name, shown in zip(["grid", "comparisons"], re.findall(r"(?:^\|.*\n)+", GUIDE, re.M), strict=True):
        assert columns(shown).items() <= columns((outputs / "tables" / f"{name}.md").read_text("utf-8")).items()
    assert example("guide.md", "text") in (folder / "printed.txt").read_text(encoding="utf-8")
    assert example("guide.md", "python") in (folder / "engines" / "last_blow.py").read_text()
    assert [path for path in re.findall(r"outputs/guide[\w/.]*", GUIDE) if not (folder / path).exists()] == []


@needs_latex
def test_its_latex_compiles(build_once, tmp_path):
    tables = build_once(follow_the_guide) / "outputs" / "guide" / "tables"
    compile_latex([tables / f"{name}.tex" for name in STUDY_TABLES], tmp_path)
