"""Inspect's logs as people have them: whole, of a killed run, edited, damaged, or inside a zip."""

import json
import shutil
import sys

import pytest

from mota_core.formats.logs import inspect_log
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from mota_core.game.episode import Episode, Problem
from tests.conftest import ROOT

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

SAMPLE = ROOT / "episodes" / "smollm2-135m-instruct.costs.eval"
GAME = "samples/crypt_epoch_1.json"


def read(path):
    found = [entry for source in find_logs(path) for entry in read_episodes(source)]
    return [one for one in found if isinstance(one, Episode)], [one for one in found if isinstance(one, Problem)]


def rewritten(folder, change):
    with zipfile.ZipFile(SAMPLE) as log:
        members = {name: json.loads(log.read(name)) for name in log.namelist()}
    change(members)
    with zipfile.ZipFile(folder / "log.eval", "w", zipfile.ZIP_DEFLATED) as log:
        for name, content in members.items():
            log.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return folder / "log.eval"


def test_a_real_log_has_the_tokens_that_inspect_counted():
    episodes, problems = read(SAMPLE)
    with zipfile.ZipFile(SAMPLE) as log:
        ((model, usage),) = json.loads(log.read("header.json"))["stats"]["model_usage"].items()
    assert len(episodes) == 4 and not problems and {episode.agent for episode in episodes} == {model}
    for name in "input_tokens", "output_tokens":
        assert sum(getattr(episode.cost, name) for episode in episodes) == usage[name]


def test_deflated_or_inside_a_zip_it_is_the_same(tmp_path):
    shutil.make_archive(tmp_path / "logs", "zip", SAMPLE.parent, SAMPLE.name)
    assert read(SAMPLE) == read(tmp_path / "logs.zip") == read(rewritten(tmp_path, lambda _: None))


def test_the_indexes_of_a_set_of_runs_are_no_logs(tmp_path):
    (tmp_path / "logs.json").write_text("{}")
    assert len(read(tmp_path)[1]) == 1
    shutil.copy(SAMPLE, tmp_path)
    assert read(tmp_path) == read(SAMPLE)


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        (lambda log: (log.pop("header.json"), log.pop(GAME)), "unfinished", "holds 3 of its 4 games"),
        (lambda log: log.update({GAME: '{"id": "cry'}), "malformed", GAME),
        (lambda log: log[GAME].update(invalidation={"author": "x"}), "invalidated", "sample crypt, epoch 1"),
        (lambda log: log[GAME].update(store={}), "malformed", "it holds no game"),
        (lambda log: log[GAME]["store"][inspect_log.EPISODE].update(actions=3), "malformed", "actions"),
    ],
)
def test_one_bad_sample_is_reported_and_the_rest_are_read(tmp_path, change, code, cause):
    episodes, (problem,) = read(rewritten(tmp_path, change))
    assert len(episodes) == 3 and problem.code == code and cause in problem.message


def test_a_damaged_file_gives_a_problem_or_the_same_episodes(tmp_path):
    data, whole = SAMPLE.read_bytes(), read(SAMPLE)
    for place in range(0, len(data), len(data) // 60):
        for damaged in data[:place], data[:place] + b"\xff\x00\xff" + data[place + 3 :]:
            (tmp_path / "log.eval").write_bytes(damaged)
            episodes, problems = read(tmp_path / "log.eval")
            assert all(episode in whole[0] for episode in episodes) and (problems or episodes == whole[0])


def test_a_sample_past_the_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(inspect_log, "MAX_SAMPLE_BYTES", 10_000)
    assert {problem.code for problem in read(SAMPLE)[1]} == {"too_large"}
