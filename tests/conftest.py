import fcntl
import gc
import hashlib
import shutil
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import settings

import mota_core
from mota_core.analysis.judge import judge
from mota_core.formats.mota_js import assemble
from mota_core.game.episode import Episode, Turn
from mota_core.values.value_table import solve_floor
from tests import report_corpus, warm_up

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
TABLES = ["floors", "routes", "episodes", "decisions", "options", "loss_points", "problems", "conditions"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# Numba's compiler and the naive games make millions of objects that live long, so frequent collections find nothing.
gc.set_threshold(200_000, 20, 20)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "spec" / "rules.md").is_file():
        pytest.skip("the published floors and episodes are not in ../shared")
    return SHARED


@pytest.fixture
def published(shared):
    return lambda name: mota_core.load_floor(shared / "floors" / f"{name}.txt")


@pytest.fixture(scope="session")
def build_once(tmp_path_factory, worker_id):
    """`build_once(build)` is a folder that `build(folder)` has filled, once for all workers. Tests only read it."""
    common = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent

    def built(build):
        name = f"{build.__module__}.{build.__name__}"
        folder, done = common / name, common / f"{name}.done"
        with (common / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)  # what a failed attempt left
                folder.mkdir()
                build(folder)
                done.touch()
        return folder

    return built


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels(build_once, worker_id):
    """Workers would each compile the same kernels. A single process compiles only those that its tests need."""
    if worker_id != "master":
        parts = [warm_up.workflow_kernels, warm_up.other_kernels]
        for part in parts if worker_id == "gw0" else reversed(parts):
            build_once(part)


@pytest.fixture(scope="session", autouse=True)
def large_towers_compile_once():
    """The 24-floor tower takes seconds under each rule set, and many tests read it. Any edit gives another key."""
    compile_anew, known = assemble._compile, {}

    def compile_once(project, setup, first_ending):
        if len(project.levels) < 10:
            return compile_anew(project, setup, first_ending)
        key = hashlib.sha256(repr((project, setup, first_ending)).encode()).digest()
        return known.get(key) or known.setdefault(key, compile_anew(project, setup, first_ending))

    with patch.object(assemble, "_compile", compile_once):
        yield


@pytest.fixture(scope="session")
def report_outputs(build_once):
    return build_once(report_corpus.build) / "out"


@pytest.fixture(scope="session")
def review_outputs(build_once):
    return build_once(report_corpus.build_review) / "out"


def read_tables(outputs, names=TABLES):
    return {name: pl.read_parquet((outputs / f"{name}.parquet").read_bytes()) for name in names}


def assert_same_tables(one, other):
    for (name, mine), theirs in zip(read_tables(one).items(), read_tables(other).values(), strict=True):
        assert mine.equals(theirs), name


def judge_plays(floor, plays, max_states=10**6):
    """Judge lists of (level, x, y, choice) as the episodes 0, 1 and so on."""
    episodes = [
        Episode(f"{index}", floor.name, None, tuple(Turn(n, None, *action) for n, action in enumerate(play, 1)))
        for index, play in enumerate(plays)
    ]
    return judge_episodes(floor, episodes, max_states)


def judge_episodes(floor, episodes, max_states=10**6):
    return judge(solve_floor(floor, max_states), episodes, ["test"] * len(episodes), [floor.name] * len(episodes))
