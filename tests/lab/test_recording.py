"""Episodes recorded from the environment, as they are read and judged."""

import json
from functools import partial

import gymnasium
import pytest

import mota_core
from mota_core.analysis.single import Lookup, judge_log
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from mota_core.lab.environment import THING_COLUMNS, TILES, RecordEpisodes
from tests.conftest import ROOT, judge_episodes
from tests.doc_examples import example

ID = "mota_core:MagicTower-v0"
FLOORS = ROOT / "floors"


def episodes_in(path):
    return [episode for source in find_logs(path) for episode in read_episodes(source)]


def follow_the_route(env, steps=None, seed=None):
    """Returns the sum of the rewards."""
    env.reset(seed=seed)
    route = mota_core.solve(env.unwrapped.floor).route[:steps]
    return sum(env.step({its: n for n, its in env.unwrapped.legal_actions().items()}[action])[1] for action in route)


def test_every_way_to_end(tmp_path):
    record = partial(RecordEpisodes, out=tmp_path / "a.jsonl", agent="me", condition="c", metadata={"lr": 0.5})
    env = record(gymnasium.make(ID, observation="text"))
    total = follow_the_route(env, seed=4)
    follow_the_route(env, 2, seed=4)
    env.step(-1)
    follow_the_route(env, 0, seed=4)
    follow_the_route(env, 3, seed=4)
    follow_the_route(env, 4, seed=4)
    env.close()
    env.close()
    follow_the_route(limited := record(gymnasium.make(ID, max_episode_steps=5)), 5, seed=4)
    with pytest.raises(gymnasium.error.ResetNeeded):
        limited.step(0)
    limited.close()

    episodes, (floor, optimum) = episodes_in(tmp_path), next(mota_core.generate(1, 4))
    assert {episode.floor.hash for episode in episodes} == {floor.hash}
    judged = judge_episodes(episodes[0].floor, episodes)
    assert judged.problems.is_empty() and set(judged.episodes["agent", "condition"].rows()) == {("me", "c")}
    rows = judged.episodes.sort("turns")
    assert rows["turns", "outcome", "interrupted"].rows()[:4] == [(n, "unfinished", n in (3, 4)) for n in (2, 3, 4, 5)]
    assert rows["outcome", "final_hp"].row(4) == ("won", total) and total == optimum
    labels = list(map(json.loads, rows["metadata"]))
    assert [label.get("stopped_by") for label in labels] == ["illegal_answer", "reset", "close", "turn_limit", None]
    assert {label["lr"] for label in labels} == {0.5}


def test_a_tower_keeps_its_goal_and_start_hp(tmp_path):
    env = RecordEpisodes(gymnasium.make(ID, floor=FLOORS / "lighthouse", goal="T2", hp=777), tmp_path / "a.jsonl")
    total = follow_the_route(env)
    rows = judge_log(tmp_path / "a.jsonl", Lookup(FLOORS), None).rows
    assert rows.episodes["status", "outcome", "final_hp", "floor_hash"].row(0) == (
        *("ok", "won", total, env.unwrapped.floor.hash),
    )


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_processes_share_a_file(tmp_path, name):
    envs, ends = gymnasium.make_vec(ID, 2, "async", wrappers=[partial(RecordEpisodes, out=tmp_path / name)]), []
    _, info = envs.reset(seed=0)
    for _ in range(60):
        _, _, over, _, info = envs.step(info["action_mask"].argmax(axis=1))
        ends += zip(info["outcome"][over], info["hp"][over], strict=True)
    envs.close()
    episodes = episodes_in(tmp_path)
    rows = [judge_episodes(e.floor, [e]).episodes.row(0, named=True) for e in episodes if not e.cut_off]
    assert sorted((row["outcome"], max(0, row["final_hp"])) for row in rows) == sorted(ends) != []
    assert {row["status"] for row in rows} == {"ok"} and len({e.id for e in episodes}) == len(episodes)


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_a_line_that_was_cut_off_spoils_no_other(tmp_path, name):
    env = RecordEpisodes(gymnasium.make(ID, floor=FLOORS / "crypt.toml"), tmp_path / name)
    follow_the_route(env)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:300])
    follow_the_route(env)
    assert [type(entry).__name__ for entry in episodes_in(tmp_path)] == ["Problem", "Episode"]


@pytest.mark.parametrize(("name", "metadata", "cause"), [("a.txt", {}, "must end in"), ("a.jsonl", {"a": [1]}, "'a'")])
def test_what_a_run_would_refuse_is_refused_at_once(tmp_path, name, metadata, cause):
    with pytest.raises(mota_core.InputError, match=cause):
        RecordEpisodes(gymnasium.make(ID), tmp_path / name, metadata=metadata)
    assert not any(tmp_path.iterdir())


def test_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "floors").symlink_to(FLOORS)
    exec(example("environment.md", "python"), {})
    assert len(episodes_in(tmp_path / "played")) == 10
    page = (ROOT / "docs" / "environment.md").read_text(encoding="utf-8")
    assert [name for name in (*TILES, *THING_COLUMNS) if f"`{name}`" not in page] == []
