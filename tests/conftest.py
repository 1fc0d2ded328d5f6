import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

import mota_core
from mota_core.analysis.judge import judge
from mota_core.game.episode import Episode, Turn
from mota_core.values.value_table import solve_floor

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
TABLES = ["floors", "routes", "episodes", "decisions", "options", "loss_points", "problems", "conditions"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "spec" / "rules.md").is_file():
        pytest.skip("the published floors and episodes are not in ../shared")
    return SHARED


@pytest.fixture
def published(shared):
    return lambda name: mota_core.load_floor(shared / "floors" / f"{name}.txt")


@pytest.fixture(scope="session")
def report_outputs(tmp_path_factory):
    from tests import report_corpus  # which imports this module

    return report_corpus.build(tmp_path_factory.mktemp("report"))


def mota(*arguments, status=0, cwd=None, env=None):
    """Run the command, and return what it printed."""
    variables = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
    command = [sys.executable, "-m", "mota_core", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=variables)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    return done


def mota_json(*arguments):
    return json.loads(mota(*arguments, "--json").stdout)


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
