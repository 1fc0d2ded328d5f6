"""The habits of the thesis's log writers: each in a log built here, and in the one from ../shared/cases."""

import json

import pytest

import mota_core
from mota_core.analysis.replaying import replay_episodes
from mota_core.analysis.single import Lookup, as_replayed, load_episode
from mota_core.encoding.board import Board
from mota_core.formats.logs.result_files import read_result_file
from mota_core.formats.sources import find_files
from mota_core.game.floor import Goal
from tests.conftest import judge_episodes
from tests.judging import judged, read
from tests.run_logs import run_log, turns_of, write_json
from tests.yard import BOSS, FLOOR, GEM, SLIME


@pytest.fixture
def log():
    return run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS])


def tower(turns, floor_id="MT0-MT3", first="MT0", **keys):
    events = [{"type": "start", "floor_id": first}, *({"type": "turn"} | turn for turn in turns)]
    return read({"floor_id": floor_id, "mode": "llm", "turns": events} | keys)


@pytest.mark.parametrize(
    ("eval_mode", "answer"),
    [
        ("map-enum", "FINAL_CHOICE: (3,0)"),
        ("map-graph", "FINAL_CHOICE: 3,0"),
        (None, "FINAL_CHOICE: (3, 0)"),
        (None, "ACTION: 3? No. FINAL_CHOICE: (12,0)"),
    ],
)
def test_a_position_is_no_menu_number(log, eval_mode, answer):
    log["turns"][0]["eval_mode"] = eval_mode
    turns_of(log)[0]["llm_response"] = answer
    assert read(log).turns[0].actor == "agent"


@pytest.mark.parametrize("mode", ["heuristic", "manual", "bfs"])
def test_a_model_that_was_not_asked_is_not_the_agent(log, mode, tmp_path):
    assert read(log | {"mode": mode, "task_model": "selected"}).agent == mode
    write_json(tmp_path / "a.json", {"config": {"mode": mode, "model": "selected"}, "runs": [{"success": True}]})
    assert read_result_file(*find_files(tmp_path, (".json",)))[0].agent == mode


@pytest.mark.parametrize(
    ("executed", "own", "floor"),
    [
        (("Use stairs at (1,1)", "MT1", "MT2"), "Open yellow door at (4,3)", "MT1"),
        (("Fight Bat at (2,2)", "MT0", "MT0"), "Open yellow door at (4,3)", "MT1"),
        (("Fight Bat at (2,2)", "MT1", "MT1"), "[MT0] Open yellow door at (4,3)", "MT0"),
        (("Fight Bat at (2,2)", "MT1", "MT1"), "Collect thief on MT0 (talk): opens at (4,3)", "MT0"),
    ],
)
def test_an_own_choice_is_where_the_hero_stood(executed, own, floor):
    keys = "action", "floor_id", "result_floor_id"
    up = dict(zip(keys, ("Use stairs at (6,1)", "MT0", "MT1"), strict=True))
    episode = tower([up, dict(zip(keys, executed, strict=True)) | {"corrected_from": 2, "corrected_from_label": own}])
    level, x, y = episode.turns[1].overridden
    assert (episode.tower.level_ids[level], x, y) == (floor, 4, 3)


def test_manual_play_logs_the_floor_after_the_move():
    moves = [("Use stairs at (6,1)", "MT1"), ("Fight Bat at (2,2)", "MT1"), ("Use stairs at (6,11)", "MT0")]
    episode = tower([{"action": action, "floor_id": floor} for action, floor in moves], mode="manual-multifloor")
    assert [episode.tower.level_ids[turn.level] for turn in episode.turns] == ["MT0", "MT1", "MT1"]


@pytest.mark.parametrize(
    ("floor_id", "result", "clear"),
    [
        ("MT4", None, False),
        ("special-floor:MT4", {"type": "stopped"}, False),
        ("mt4", {"type": "bfs_result"}, False),
        ("MT4", {"goal": "clear_all_enemies"}, True),
        ("MT3", None, True),
    ],
)
def test_the_goal_of_a_floor_played_alone(floor_id, result, clear):
    assert tower([], floor_id, floor_id, result=result).tower.clear == clear


@pytest.fixture
def case(shared):
    def judged_case(name):
        path = shared / "cases" / "logs" / f"{name}.json"
        in_tower = json.loads(path.read_bytes())["floor_id"].startswith("MT")
        episode, floor, _ = load_episode(path, Lookup(shared / "tower24" if in_tower else None))
        found = judge_episodes(floor, [episode], max_states=1_000)
        assert found.episodes["status"].item() == "ok"
        return floor, found

    return judged_case


def test_stuck_with_doors_left(case):
    assert case("stuck_with_doors_left")[1].episodes["outcome", "interrupted"].row(0) == ("unfinished", False)


def test_answers_with_positions(case):
    assert set(case("answers_with_positions")[1].decisions["actor"]) == {"agent", "assist"}


def test_override_on_stairs(case):
    overrides = case("override_on_stairs")[1].decisions.filter(actor="override")
    assert overrides["own_level", "own_x", "own_y"].rows() == [(1, 4, 3)]


def test_heuristic_with_a_model_name(case):
    assert case("heuristic_with_a_model_name")[1].episodes["agent"].item() == "heuristic"


def test_manual_on_two_floors(case):
    assert case("manual_on_two_floors")[1].decisions["level"].to_list() == [0, 0, 1]


def test_mt4_without_a_result(case):
    assert case("mt4_without_a_result")[0].goal == Goal.STAIRS


def test_cannot_hurt(case):
    floor, rows = case("cannot_hurt")
    assert not replay_episodes(Board(floor), [as_replayed(rows)]).divergences
    assert rows.episodes["status", "outcome", "final_hp", "loss_turn"].row(0) == ("ok", "died", -1, 1)
    assert rows.mistakes["cause", "regret", "target"].rows() == [("lethal", 35, "Boss")]
    assert "cannot be hurt with 10 ATK" in rows.mistakes["explanation"].item() and rows.problems.is_empty()


def test_last_number_not_on_menu(case):
    assert case("last_number_not_on_menu")[1].decisions["actor"].to_list() == ["agent", "assist", "agent"]


@pytest.mark.parametrize(("later", "actor", "own"), [((3, 9), "override", "Boss"), ((9,), "agent", None)])
def test_the_last_answer_on_the_menu_counts(log, later, actor, own):
    turns_of(log)[0]["llm_response"] += "".join(f"\nFINAL_CHOICE: {number}" for number in later)
    assert judged(log).decisions["actor", "own_target"].row(0) == (actor, own)


def test_map_only(case):
    rows = case("map_only")[1]
    assert rows.episodes["llm_calls", "parse_errors", "seconds"].row(0) == (3, 0, 13)
    assert rows.decisions["llm_calls", "seconds"].rows() == [(None, 9), (None, 0), (None, 4)]
