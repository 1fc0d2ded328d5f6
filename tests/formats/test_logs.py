"""Run logs and episode lines, from their bytes to their rows."""

import codecs
import json

import pytest

import mota_core
from mota_core.formats.logs.episode_lines import read_episode_lines
from mota_core.formats.logs.labels import parse_label
from mota_core.formats.logs.run_log import read_run_log
from tests.conftest import judge_episodes
from tests.judging import judged, read
from tests.run_logs import run_log, turns_of
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME


@pytest.fixture
def log():
    return run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS])


def test_a_log_holds_its_floor(log):
    assert read(log).floor.hash == FLOOR.hash
    assert judged(log).decisions["actor", "value_after"].rows() == [("agent", 14), ("assist", 14), ("agent", 14)]


@pytest.mark.parametrize(
    ("moves", "outcome", "loss_turn"),
    [([SLIME], "unfinished", None), ([BAT], "unfinished", 1), ([BOSS], "died", 1), ([BAT, SLIME, GEM], "stuck", 1)],
)
def test_the_outcome_comes_from_the_replay(moves, outcome, loss_turn):
    log = run_log(mota_core.start(FLOOR), moves) | {"result": {"success": True, "goal_reached": True}}
    assert judged(log).episodes["outcome", "loss_turn"].row(0) == (outcome, loss_turn)


@pytest.mark.parametrize(
    "save",
    [
        lambda log: codecs.BOM_UTF8 + json.dumps(log, indent=1).replace("\n", "\r\n").encode(),
        lambda log: json.dumps(log | {"score": float("nan"), "note": "\ud83d"}).encode(),
        lambda log: json.dumps(log | {"turns": [{"type": "new", "hero": 5, "turn": "x"}, *log["turns"]]}).encode(),
    ],
)
def test_oddities_change_nothing(log, save):
    assert read_run_log(save(log), "episode") == read(log)


def test_a_turn_needs_only_its_action(log):
    bare = {"turns": [{"type": "turn", "action": turn["action"]} for turn in turns_of(log)]}
    assert read(bare).floor is None
    assert judge_episodes(FLOOR, [read(bare)]).episodes["final_hp", "status"].row(0) == (14, "ok")


def test_an_incomplete_map_is_not_guessed(log):
    del log["turns"][0]["map"]["grid"][0][1]["specials"]
    assert (read(log).floor, "lacks hp, atk, def or specials" in read(log).no_floor_because) == (None, True)


def test_replay_goes_on_after_a_wrong_hero(log):
    turns_of(log)[0]["hero"]["hp"] = 55
    found = judged(log)
    assert found.episodes["status", "diverged_turn", "outcome"].row(0) == ("diverged", 1, "won")
    assert found.problems["message"].item() == "turn 1: the log has 55 HP, the rules give 50"


def test_replay_stops_at_an_illegal_action(log):
    del log["turns"][1:3]
    found = judged(log)
    assert found.episodes["status", "outcome", "turns"].row(0) == ("diverged", "unfinished", 0)
    assert "Red Gem at (0,0) is out of reach" in found.problems["message"].item()


def test_a_wrong_dmg_is_reported_and_judged(log):
    log["turns"][0]["map"]["grid"][0][1]["dmg"] = 11
    found = judged(log)
    assert (found.problems["code"].item(), found.episodes["status"].item()) == ("damage_mismatch", "ok")


@pytest.mark.parametrize(
    ("fields", "actor", "own"),
    [
        ({"fallback": True}, "fallback", None),
        ({"planned": True}, "plan", None),
        ({"forced": True, "forced_reason": "resumed from a.json"}, "resumed", None),
        ({"corrected_from": 2, "corrected_from_label": "Fight Bat at (2,1) dmg=20"}, "override", "Bat"),
        ({"llm_response": "FINAL_CHOICE: 3"}, "override", "Boss"),
    ],
)
def test_actors(log, fields, actor, own):
    turns_of(log)[0].update(fields)
    assert judged(log).decisions["actor", "own_target"].row(0) == (actor, own)


@pytest.mark.parametrize("mode", ["heuristic", "llm-plan3", "manual", "bfs", "java_bfs"])
def test_every_mode(log, mode):
    log |= {"mode": mode, "task_model": None}
    for turn, kind in zip(turns_of(log), ["fight", "move", "fight"], strict=True):
        if mode == "java_bfs":
            turn["action"] = "[JAVA STEP] Fight Monster #201"
            turn["action_detail"] = {"type": kind, "x": turn["hero"]["x"], "y": turn["hero"]["y"]}
    if mode == "java_bfs":
        # One step stands for the fight and the gem behind it.
        fight, gem, _ = turns_of(log)
        fight.update(hero=gem["hero"], removed=gem["removed"])
        log["turns"] = [{"type": "status"}, *(event for event in log["turns"] if event is not gem)]
    assert judged(log).episodes["agent", "status", "final_hp", "turns"].row(0) == (mode, "ok", 14, 3)


def test_the_last_position_in_a_label_counts():
    assert parse_label("[MT4] Fight 骷髅 at (1,2) (elite) at (11,8) dmg=103") == ("fight", 11, 8, None, 103, None)


def test_a_bad_line_costs_only_itself():
    good = {"floor": "yard", "actions": [[1, 0], {"x": 0, "y": 0, "hp": 50}, [3, 0]]}
    first, error, last = read_episode_lines(f'{json.dumps(good)}\r\n\n{{"floor": 1}}\n{json.dumps(good)}'.encode(), "a")
    assert (first.id, last.id) == ("a-1", "a-4")
    assert str(error).startswith("line 3: not an episode")
    assert judge_episodes(FLOOR, [first]).episodes["final_hp", "status"].row(0) == (14, "ok")


@pytest.mark.parametrize(
    ("key", "known"),
    [
        ("actor", "agent, assist, override, fallback, plan, resumed"),
        ("kind", "fight, door, collect, shop, talk, stairs"),
    ],
)
def test_an_unknown_word_lists_the_known_ones(key, known):
    line = {"floor": "yard", "actions": [[1, 0], {"x": 0, "y": 0, key: "llm"}]}
    (error,) = read_episode_lines(json.dumps(line).encode(), "a")
    assert str(error) == f"line 1: action 2: the {key} 'llm' is not known; use {known}"
