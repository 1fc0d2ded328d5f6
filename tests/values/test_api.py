"""The public Python names."""

import random

import pytest

import mota_core
from tests import naive
from tests.random_floors import as_floor, random_floor, random_play
from tests.yard import FLOOR


@pytest.mark.parametrize("seed", range(12))
def test_a_table_answers_every_state_of_a_game(seed):
    game = naive.Game(random_floor(seed))
    table = mota_core.ValueTable(as_floor(game.floor))
    state, known = table.start, game.start
    for action in random_play(game, random.Random(seed), takes_items=False):
        options = {option[1:5]: (option, value.best or 0) for option, value in table.options(state).items()}
        assert {key: value for key, (_, value) in options.items()} == {
            key: game.value(after) for key, after in game.moves(known).items()
        }
        state, known = state.play(options[action][0]), game.moves(known)[action]
    assert table.probe(state).lost == (game.value(known) == 0)


def test_an_illegal_action_is_its_own_error():
    with pytest.raises(mota_core.IllegalActionError, match=r"no legal action at \(0,0\)"):
        mota_core.start(FLOOR).play((0, 0))


def test_more_obstacles_than_one_word_holds():
    drawing = random_floor(0) | {"goal": "boss", "map": [["@" + "1p" * 90 + "Z"]], "hero": {"hp": 9, "atk": 5}}
    drawing["monsters"] = {"1": {"hp": 6, "atk": 3, "def": 0}, "Z": {"hp": 6, "atk": 7, "def": 0, "boss": True}}
    assert mota_core.solve(as_floor(drawing)).optimum == 9 + 90 * (drawing["items"]["p"]["hp"] - 3) - 7
