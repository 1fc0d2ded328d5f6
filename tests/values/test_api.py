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


@pytest.mark.parametrize("max_states", [3, 10**6])
@pytest.mark.parametrize("seed", range(12))
def test_every_move_of_a_game_is_explained(seed, max_states):
    game = naive.Game(random_floor(seed))
    table = mota_core.ValueTable(as_floor(game.floor), max_states=max_states)
    state, known = table.start, game.start
    for key in random_play(game, random.Random(seed), takes_items=False):
        action, result = next(a for a in state.actions() if a[1:5] == key), game.moves(known)[key]
        found, before, after = mota_core.explain_move(table, state, action), game.value(known), game.value(result)
        assert (found.before.best or 0) <= before <= found.before.upper_bound
        assert (found.after.best or 0) <= after <= found.after.upper_bound
        assert found.regret == (before - after if before and found.before.exact and found.after.exact else None)
        assert bool(found.severity) == bool(found.played_line) == bool(found.regret)
        assert ("optimal" in found.text, "already lost" in found.text) == (found.regret == 0, found.before.lost)
        ahead = known
        for step in found.best_line:
            ahead = game.moves(ahead)[step.action[1:5]]
        assert not found.best_line or game.value(ahead) == before == found.best_line[-1].hp_after
        state, known = state.play(action), result


def test_a_losing_move_is_explained():
    table = mota_core.ValueTable(FLOOR)
    found = mota_core.explain_move(table, table.start.play((1, 0)), (2, 1))
    assert (found.regret, found.hp_short, found.short_of) == (14, 7, "hp")
    assert (found.cause, found.severity, found.principle) == ("needless", "blunder", "S5")
    steps = [(step.action.target, step.hp_after) for step in found.played_line]
    assert steps == [("Bat", 30), ("Red Gem", 37), ("Boss", 1)]


def test_an_illegal_action_is_its_own_error():
    with pytest.raises(mota_core.IllegalActionError, match=r"no legal action at \(0,0\)"):
        mota_core.start(FLOOR).play((0, 0))


def test_more_obstacles_than_one_word_holds():
    drawing = random_floor(0) | {"goal": "boss", "map": [["@" + "1p" * 90 + "Z"]], "hero": {"hp": 9, "atk": 5}}
    drawing["monsters"] = {"1": {"hp": 6, "atk": 3, "def": 0}, "Z": {"hp": 6, "atk": 7, "def": 0, "boss": True}}
    assert mota_core.solve(as_floor(drawing)).optimum == 9 + 90 * (drawing["items"]["p"]["hp"] - 3) - 7
