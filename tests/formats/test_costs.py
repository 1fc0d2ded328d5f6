"""What an episode and its turns cost, and the labels of JSON Lines."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw

import mota_core
from mota_core.formats.logs.episode_lines import EpisodeWriter, read_episode_lines
from mota_core.formats.logs.log_events import LogEvent
from mota_core.game.episode import Cost
from mota_core.game.errors import InputError
from tests.judging import judged, read
from tests.run_logs import run_log, turns_of
from tests.yard import BOSS, FLOOR, GEM, SLIME

COSTS = "llm_calls", "parse_errors", "seconds", "reasoning_chars"


def game(moves):
    return run_log(mota_core.start(FLOOR), moves, reasoning=lambda turn: "é\n" * turn)


def line(**keys):
    (found,) = read_episode_lines(json.dumps({"floor": "yard", "actions": []} | keys).encode(), "a")
    return found


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('\\u"\n\x01aé→😀', max_size=6), st.booleans())
def test_long_reasoning_is_counted_exactly(end, ascii_only):
    text = "word " * 2000 + end
    assert LogEvent("", thinking=Raw(json.dumps(text, ensure_ascii=ascii_only).encode())).length("thinking") == len(
        text
    )


def test_retries_belong_to_their_turn_and_a_last_call_to_the_episode():
    log = game([SLIME, GEM])
    start, thought, fight, pickup = log["turns"]
    call, error = {"type": "thinking"}, {"type": "parse_error"}
    tries = [call | {"_ts": 10}, thought, error | {"_ts": 12}, call | {"_ts": 13}, thought]
    fight |= {"_ts": 13.5, "llm_thinking": thought["thinking"]}
    log["turns"] = [start, *tries, fight, pickup, call | {"_ts": 20}, error | {"_ts": 24}]
    rows = judged(log)
    assert rows.decisions.select(COSTS).rows() == [(2, 1, 2.5, 4), (0, 0, 0, 0)]
    assert rows.episodes.select(COSTS).row(0) == (3, 2, 6.5, 4)
    del fight["_ts"]
    assert read(log).cost == Cost(3, 2, None, 4)


def test_what_a_log_does_not_say_is_null():
    log = game([SLIME, GEM, BOSS])
    assert read(log).cost == Cost(reasoning_chars=8)
    log["turns"] = [event for event in log["turns"] if event["type"] != "thinking_result"]
    assert {read(log).cost, line().cost, *(turn.cost for turn in read(log).turns)} == {Cost()}


@pytest.mark.parametrize(
    ("moves", "score"), [([SLIME, GEM, BOSS], 1), ([SLIME], 0.35 / 3), ([BOSS], 0.15 / 3), ([], 0)]
)
def test_goal_score(moves, score):
    assert judged(game(moves)).episodes["goal_score"].item() == pytest.approx(score)


def test_an_override_keeps_its_reason():
    log = game([SLIME, GEM, BOSS])
    log["turns"].insert(1, {"type": "override", "reason": "lethal"})
    turns_of(log)[2].update(corrected_from=1, corrected_reason="unwinnable")
    assert judged(log).decisions["override_reason"].to_list() == ["lethal", None, "unwinnable"]


def test_a_line_sums_the_costs_that_it_does_not_give():
    actions = [{"x": 1, "y": 0, "reasoning": "é" * 900, "seconds": 1.5, "llm_calls": 1}, [2, 0]] * 2
    assert line(actions=actions, llm_calls=0).cost == Cost(0, None, 3, 1800)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seconds": -1}, "seconds"),
        ({"metadata": {"a": [1]}}, "'a' must be a string"),
        ({"metadata": {"rep": 1}, "rep": 2}, "differ"),
        ({"metadata": dict.fromkeys(map(str, range(101)), 1)}, "limit of 100 keys"),
        ({"condition": "a" * 2001}, "limit of 2,000"),
    ],
)
def test_bad_labels_and_costs_are_refused(keys, message):
    assert isinstance(error := line(**keys), InputError) and message in str(error)


def test_written_labels_are_read_back():
    (episode,) = read_episode_lines(EpisodeWriter(FLOOR, "me", "plan").line("a", [], {"t": 0.5, "rep": 0}), "a")
    assert (episode.condition, episode.metadata, episode.unknown_keys) == ("plan", '{"rep":0,"t":0.5}', ())
