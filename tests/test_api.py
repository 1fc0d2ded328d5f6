"""The public Python names, and the commands that need no workflow."""

import random

import pytest

import mota_core
from tests import naive
from tests.conftest import ROOT, mota, mota_json
from tests.random_floors import as_floor, random_floor, random_play
from tests.run_logs import run_log, write_json
from tests.test_logs import BAT, FLOOR, SLIME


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


def test_solve_prints_a_route_that_replays():
    path = ROOT / "floors" / "market.toml"
    answer, state = mota_json("solve", path, "--winning-sets"), mota_core.start(mota_core.load_floor(path))
    for step in answer["route"]:
        state = state.play(mota_core.Action(*(step[key] for key in ("kind", "level", "x", "y", "choice"))))
    assert (state.won, state.hero.hp, answer["upper_bound"], answer["exact"]) == (True, *[answer["optimum"]] * 2, True)
    assert f"market: optimum {answer['optimum']} HP" in mota("solve", path).stdout


def test_no_win_is_a_result_and_a_missing_file_is_not():
    answer = mota_json("solve", ROOT / "floors" / "courtyard.toml", "--hp", 1)
    assert (answer["optimum"], answer["upper_bound"], answer["exact"], answer["route"]) == (None, 0, True, [])
    assert "nowhere.txt: cannot be read" in mota("solve", "nowhere.txt", status=2).stderr


def test_explain_reads_a_log_by_itself(tmp_path):
    text = mota("explain", write_json(tmp_path / "a.json", run_log(mota_core.start(FLOOR), [SLIME, BAT]))).stdout
    assert "Turn 2: fight Bat at (2,1) took the value 14 -> lost." in text
    assert "Best: collect Red Gem at (0,0), worth 14." in text
