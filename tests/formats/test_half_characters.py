"""A reply that was cut off can end in half an emoji, which `json.dumps` writes although JSON forbids it."""

import json
from itertools import product

import msgspec
import pytest

import mota_core
from mota_core.formats.logs.episode_lines import read_episode_lines
from mota_core.formats.logs.run_log import read_run_log
from mota_core.formats.text import decode_json
from tests.conftest import judge_episodes
from tests.run_logs import run_log
from tests.yard import BOSS, FLOOR, GEM, SLIME


def test_each_half_becomes_one_replacement_character():
    for parts in product(["\ud83d", "\ude00", "\\", "ud83d", "\n", "é", " NaN, "], repeat=4):
        text = "".join(parts)
        expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        assert decode_json(json.dumps(text).encode(), msgspec.json.Decoder(), "text") == expected


@pytest.mark.parametrize("text", ["cut off \ud83d", "\ude00 goes on", "\ud83d and a good deal more"])
def test_the_episode_is_kept(text):
    line = {"floor": "yard", "actions": [{"x": 1, "y": 0, "reasoning": text}, [0, 0], [3, 0]]}
    log = run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS], reasoning=lambda turn: text)
    episodes = *read_episode_lines(json.dumps(line).encode(), "a"), read_run_log(json.dumps(log).encode(), "b")
    assert judge_episodes(FLOOR, episodes).episodes["outcome", "final_hp"].rows() == [("won", 14)] * 2
    assert {episode.turns[0].reasoning for episode in episodes} == {text.translate({0xD83D: 0xFFFD, 0xDE00: 0xFFFD})}
