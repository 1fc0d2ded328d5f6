"""Whatever a reader is given, it returns a result or raises `InputError`."""

import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mota_core
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.logs.result_files import read_result_file
from mota_core.formats.sources import find_files
from mota_core.game.episode import Episode
from tests.conftest import judge_episodes
from tests.run_logs import run_log
from tests.spoiling import mangled, spoiled
from tests.yard import BOSS, DRAWN, FLOOR, GEM, NUMERIC, SLIME

LINE = {"floor": "yard", "episode": "a", "map": DRAWN, "actions": [[1, 0], {"x": 2, "y": 0, "level": 0, "hp": 90}]}
RESULTS = {"label": "a", "config": {"floor": "simple", "env": {}}, "runs": [{"run_log": "a.json"}, {"error": "x"}]}


def written(path, data):
    path.write_bytes(data)
    return find_files(path, ())[0]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_episodes(tmp_path, name):
    document = LINE if name == "a.jsonl" else run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS])
    rng, judged = random.Random(name), 0
    for _ in range(400):
        data = spoiled(document, rng) if rng.random() < 0.7 else mangled(json.dumps(document).encode(), rng)
        found = list(read_episodes(written(tmp_path / name, data)))
        assert found
        for episode in (entry for entry in found if isinstance(entry, Episode)):
            judged += len(judge_episodes(episode.floor or FLOOR, [episode]).episodes)
    assert 20 < judged < 390


@pytest.mark.parametrize(("name", "text"), [("a.txt", NUMERIC), ("a.toml", DRAWN)])
def test_floors(tmp_path, name, text):
    rng, solved = random.Random(name), 0
    for _ in range(1500):
        (tmp_path / name).write_bytes(mangled(text.encode(), rng))
        with suppress(mota_core.InputError):
            solved += mota_core.solve(mota_core.load_floor(tmp_path / name)).exact
    assert 50 < solved < 1400


def test_result_files(tmp_path):
    rng, runs = random.Random(0), 0
    for _ in range(500):
        with suppress(mota_core.InputError):
            runs += len(read_result_file(written(tmp_path / "a.json", spoiled(RESULTS, rng))))
    assert runs > 300


@given(st.binary(max_size=60), st.sampled_from(["a.json", "a.json.gz", "a.jsonl"]))
def test_noise_is_one_problem_or_more(tmp_path_factory, data, name):
    found = list(read_episodes(written(tmp_path_factory.getbasetemp() / name, data)))
    assert found and all(problem.source == name and problem.message for problem in found)
