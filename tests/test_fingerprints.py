"""An edit changes the fingerprint of every job and kernel that it can affect, and of no other."""

import runpy

import pytest

from mota_core.jit.fingerprint import PACKAGE, _read, code_fingerprint, imported_by
from mota_core.pipeline.job import JOBS, job_fingerprint
from tests.conftest import ROOT
from tests.imports import imports_in
from tests.workflow_runs import copy_source

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
JOB_MODULES = {job: f"pipeline.jobs.{job}" for job in ("compile", *JOBS)}
KERNELS = {m.partition(".")[2] for m, path in MODULES.items() if "\n@kernel\n" in path.read_text(encoding="utf-8")}
FINGERPRINTED = JOB_MODULES | {module: module for module in KERNELS}


def test_the_pattern_finds_every_import_that_the_parser_does():
    for module, path in MODULES.items():
        parsed = {name if name in MODULES else name.rpartition(".")[0] for _, name in imports_in(path)}
        assert parsed & MODULES.keys() <= _read(module).imports, module
    assert {"mota_core.engine.moves", "numba"} <= imported_by("mota_core.engine.replay")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return copy_source(tmp_path_factory.mktemp("clone")) / "mota_core"


def fingerprints_of(package):
    """As that copy's own code computes them."""
    fingerprint = runpy.run_path(str(package / "jit" / "fingerprint.py"))["code_fingerprint"]
    return {name: fingerprint(module) for name, module in FINGERPRINTED.items()}


@pytest.fixture
def changed_by(copy):
    def changed(name):
        path, before = copy / name, fingerprints_of(copy)
        original = path.read_bytes()
        path.write_bytes(original + b"# A comment.\n")
        after = fingerprints_of(copy)
        path.write_bytes(original)
        return {name for name in before if before[name] != after[name]}

    return changed


def test_a_copy_elsewhere_has_the_same_fingerprints(copy):
    here = {job: job_fingerprint(job) for job in JOB_MODULES} | {name: code_fingerprint(name) for name in KERNELS}
    assert fingerprints_of(copy) == here
    assert len(set(here.values())) == len(here)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("study/outcomes.py", {"report", "figures"}),
        ("design/nine_rooms.py", set()),
        ("thesis/algorithm.py", set()),
        ("formats/logs/episode_lines.py", {"ingest"}),
        ("formats/mota_js/rule_sets.toml", {"catalog"}),
        ("report/pages/assets/style.css", {"report", "pages"}),
    ],
)
def test_an_edit_outside_the_engine_changes_only_the_jobs_that_use_it(changed_by, file, expected):
    assert changed_by(file) == expected


def test_the_damage_formula_is_in_the_values_but_in_no_kernel_that_plays(changed_by):
    changed = changed_by("engine/damage.py")
    assert {"compile", "solve", "judge"} <= changed and "ingest" not in changed
    assert changed & KERNELS == {"encoding.formula"}


def test_the_moves_are_in_every_kernel_that_plays(changed_by):
    changed = changed_by("engine/moves.py")
    assert {"compile", "solve", "judge"} <= changed and "ingest" not in changed
    assert KERNELS - changed == {"encoding.formula"}


@pytest.mark.parametrize(
    ("statement", "file"),
    [
        ("from .tuning import BONUS", "engine/tuning.py"),
        ("from . import layout, tuning as knobs", "engine/tuning.py"),
        ("from ..game.tuning import *", "game/tuning.py"),
        ("import os, mota_core.game.tuning as tuning", "game/tuning.py"),
        ("from mota_core.game import (  # (two)\n    floor,\n    tuning,\n)", "game/tuning.py"),
        ("from mota_core.game \\\n    import tuning", "game/tuning.py"),
        ("try: import tuning\nexcept ImportError: pass", "../tuning.py"),
        ("x = 1; from knobs.deep import BONUS", "../knobs/__init__.py"),
        ("import importlib\ntuning = importlib.import_module('mota_core.game.tuning')", "game/tuning.py"),
        ("tuning = __import__('tuning')", "../tuning.py"),
        ("from mota_core.engine import BONUS", "engine/__init__.py"),
        ("BONUS = int(Path(__file__).with_name('bonus.txt').read_text())", "engine/bonus.txt"),
    ],
)
def test_a_module_counts_by_whatever_form_it_is_imported(copy, changed_by, statement, file):
    formula = copy / "engine" / "damage.py"
    original = formula.read_text()
    formula.write_text(f"{original}\n{statement}\n")
    (copy.parent / "knobs").mkdir(exist_ok=True)
    for name in "../knobs/deep.py", file:
        (copy / name).touch()
    changed = changed_by(file)
    formula.write_text(original)
    assert {"solve", "judge", "encoding.formula"} <= changed
