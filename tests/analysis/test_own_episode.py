"""`judge_episode`, against the naive game."""

import random

import pytest

import mota_core
from tests import naive
from tests.random_floors import as_floor, random_floor, random_play
from tests.yard import FLOOR


def test_every_value_and_regret_is_the_naive_game_s():
    regrets = 0
    for seed in range(15):
        game = naive.Game(random_floor(seed))
        floor, moves = as_floor(game.floor), random_play(game, random.Random(seed), takes_items=False)
        actions = [mota_core.Action("", *move) for move in moves]
        judged = mota_core.judge_episode(mota_core.ValueTable(floor) if seed % 2 else floor, actions)
        values = [game.value(game.play(moves[:count])) for count in range(len(moves) + 1)]
        assert judged.decisions["value_after"].fill_null(0).to_list() == values[1:]
        assert judged.decisions["regret"].sum() == values[0] - values[-1]
        regrets += values[0] > values[-1]
    assert regrets > 3


def test_numbers_and_tiles_name_the_same_game():
    by_number, by_tile = (mota_core.judge_episode(FLOOR, game) for game in ([1, 0], [(2, 1), (1, 0)]))
    assert by_number.episode == by_tile.episode and by_number.decisions.equals(by_tile.decisions)
    assert (by_tile.episode["loss_turn"], by_tile.mistakes["regret"].to_list()) == (1, [14])
    assert mota_core.judge_episode(FLOOR, []).episode["outcome"] == "unfinished"


@pytest.mark.parametrize("action", [7, -1, (0, 1)])
def test_an_illegal_action_names_its_turn(action):
    with pytest.raises(mota_core.IllegalActionError, match="turn 2: "):
        mota_core.judge_episode(FLOOR, [0, action])
