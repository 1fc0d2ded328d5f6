"""An edit changes the fingerprint of every job and kernel that it can affect, and of no other."""

import runpy

import pytest

from mota_core.fingerprint import PACKAGE, _read, code_fingerprint, imported_by
from mota_core.pipeline.job import JOBS, job_fingerprint
from tests.imports import imports_in
from tests.workflow_runs import copy_source

MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
JOB_MODULES = {job: f"pipeline.jobs.{job}" for job in ("compile", *JOBS)}
KERNELS = {module for module, path in MODULES.items() if "\n@kernel\n" in path.read_text(encoding="utf-8")}
WORKFLOW_KERNELS = KERNELS & imported_by(*JOB_MODULES.values())
FINGERPRINTED = JOB_MODULES | {module: module for module in KERNELS}


def ours_in(module):
    """The dotted names that the parser finds, without `mota_core.`. The package itself is the empty name."""
    names = (name.partition(".") for _, name in imports_in(MODULES[module]))
    return {rest for top, _, rest in names if top == "mota_core"}


def module_of(name):
    return next(module for module in (name, name.rpartition(".")[0], "__init__") if module in MODULES)


def test_the_pattern_finds_every_import_that_the_parser_does():
    parsed = {module: set(map(module_of, ours_in(module))) - {"__init__"} for module in MODULES}
    assert "engine.moves" in parsed["engine.replay"]
    assert {module: missed for module in MODULES if (missed := parsed[module] - _read(module).imports)} == {}
    with_more = {module for module in MODULES if _read(module).imports - parsed[module]}
    assert with_more == {module for module, path in MODULES.items() if imports_by_name(path)}


def imports_by_name(path):
    return any(name == "importlib.import_module" for _, name in imports_in(path))


def test_no_import_has_a_form_that_the_pattern_would_miss():
    for path in MODULES.values():
        for line in map(str.strip, path.read_text(encoding="utf-8").splitlines()):
            assert not line.startswith(("import mota_core.", "from .")), path


def test_no_job_or_kernel_goes_through_a_package():
    """What a package's `__init__.py` holds or hands on is in no fingerprint."""
    used = imported_by(*FINGERPRINTED.values())
    assert [(module, name) for module in used for name in ours_in(module) if module_of(name) == "__init__"] == []


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return copy_source(tmp_path_factory.mktemp("clone")) / "mota_core"


def fingerprints_of(package):
    """As that copy's own code computes them."""
    fingerprint = runpy.run_path(str(package / "fingerprint.py"))["code_fingerprint"]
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
        ("lab/nine_rooms.py", set()),
        ("formats/floors/write_numeric.py", set()),
        ("formats/logs/episode_lines.py", {"ingest"}),
        ("formats/mota_js/rule_sets.toml", {"catalog"}),
        ("report/assets/style.css", {"report", "figures"}),
    ],
)
def test_an_edit_outside_the_engine_changes_only_the_jobs_that_use_it(changed_by, file, expected):
    assert changed_by(file) == expected


def test_the_damage_formula_is_in_the_values_but_in_no_other_kernel(changed_by):
    changed = changed_by("engine/damage.py")
    assert {"compile", "solve", "judge"} <= changed and "ingest" not in changed
    assert changed & WORKFLOW_KERNELS == {"engine.damage"}


def test_the_moves_are_in_every_kernel_that_plays(changed_by):
    changed = changed_by("engine/moves.py")
    assert {"compile", "solve", "judge", "search.forward_kernels", "search.backward_kernels"} <= changed
    assert WORKFLOW_KERNELS - changed == {"engine.damage"} and "ingest" not in changed
