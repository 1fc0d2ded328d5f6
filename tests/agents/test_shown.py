"""The parts of a state's text, against the thesis's listing and the naive game."""

import json
import random
import re

import gymnasium
import pytest

import mota_core
from mota_core.agents.shown import read_shown
from mota_core.lab.environment import RecordEpisodes
from tests import naive
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor, random_play
from tests.yard import FLOOR

EVERYTHING = "map+lookahead+gems+keys+plans"


def notes_by_option(text):
    return re.split(r"^\d+: ", text.partition("Options:\n")[2].partition("\n\n")[0], flags=re.MULTILINE)[1:]


def naive_states(seeds):
    for seed in seeds:
        game = naive.Game(random_floor(seed))
        state, known = mota_core.start(as_floor(game.floor)), game.start
        for move in random_play(game, random.Random(seed), takes_items=False):
            yield game, known, state
            state = state.play(next(action for action in state.actions() if action[1:5] == move))
            known = game.moves(known)[move]


def test_the_figures_of_the_thesis_listing_5_1(published):
    text = mota_core.state_text(mota_core.start(published("simple")).play((5, 1)), "lookahead+gems+keys")
    lord, red, black, door = notes_by_option(text)
    assert "lookahead value 29; effective cost 26" in black
    assert all("lookahead value 0" in option for option in (lord, red, door))
    routes = [re.search(r"take (\d+) HP.* save (\d+) HP", option).groups() for option in (lord, red, black)]
    assert routes == [("228", "22"), ("317", "54"), ("371", "75")]
    assert "would cost 18 HP" in lord and "would cost 15 HP" in red
    assert "Yellow keys: 1 held and 4 on the map; all doors would take 4." in text


def test_each_part_shows_only_its_own():
    state = mota_core.start(FLOOR).play((1, 0))
    texts = {show: mota_core.state_text(state, show) for show in ("map", "menu", "costs", "map+costs")}
    assert texts["map+costs"] == mota_core.state_text(state)
    assert [show for show, text in texts.items() if "a . @ Z" in text] == ["map", "map+costs"]
    assert [show for show, text in texts.items() if "1: fight Bat at (2,1)" in text] == ["menu", "costs", "map+costs"]
    assert [show for show, text in texts.items() if "20 HP" in text] == ["costs", "map+costs"]


@pytest.mark.parametrize(
    ("given", "name"),
    [("Costs + map", "map+costs"), ("menu,costs", "costs"), ("costs+plans+lookahead-2", "lookahead-2+plans-3")],
)
def test_one_choice_of_parts_has_one_name(given, name):
    assert str(read_shown(given)) == name and read_shown(name) == read_shown(given)


@pytest.mark.parametrize("show", ["", "bare", "map-2", "plans-0", "lookahead-99", "plans-1+plans-2"])
def test_an_unknown_part_is_refused(show):
    with pytest.raises(mota_core.InputError, match="show: "):
        mota_core.state_text(mota_core.start(FLOOR), show)


def test_what_is_right_behind_an_option_is_what_the_naive_game_brings_into_reach():
    compared = 0
    for game, known, state in naive_states(range(40)):
        before = game.moves(known)
        notes = notes_by_option(mota_core.state_text(state, "lookahead-1"))
        for action, option in zip(state.actions(), notes, strict=True):
            # An item could make a move legal that was in reach before.
            if (after := before[action[1:5]]).over or action.kind not in ("fight", "door"):
                continue
            listed = next(iter(re.findall(r"behind it: (.*)", option)), "")
            later = state.play(action).actions()
            for other in (one for one in later if one[1:5] not in before and one.kind in ("fight", "door")):
                assert other[1:5] in game.moves(after) and f"({other.x},{other.y})" in listed
                compared += 1
            assert len(game.floor["map"]) > 1 or not any(f"({x},{y})" in listed for _, x, y, _ in before)
    assert compared > 30


def test_a_plan_costs_what_it_says_and_the_best_is_the_search_agents(tmp_path):
    floor, out = mota_core.load_floor(ROOT / "floors" / "crypt.toml"), tmp_path / "search.jsonl"
    mota_core.play(floor, "search", depth=3, out=out)
    state, decisions = mota_core.start(floor), 0
    for step in json.loads(out.read_text())["actions"]:
        action = next(one for one in state.actions() if (one.x, one.y) == (step["x"], step["y"]))
        if "actor" not in step:
            plans = dict(re.findall(r"^Plan (\d+): (.*)", mota_core.state_text(state, "plans"), re.MULTILINE))
            assert not plans or str(state.actions().index(action)) in plans
            for plan in plans.values():
                assert_plan_is_exact(state, plan)
            decisions += bool(plans)
        state = state.play(action)
    assert decisions > 3


def assert_plan_is_exact(state, plan):
    spent = 0
    for x, y, cost in re.findall(r"at \((\d+),(\d+)\)(?: for (\d+) HP)?", plan):
        assert state.cost((int(x), int(y))) == int(cost or 0)
        state, spent = state.play((int(x), int(y))), spent + int(cost or 0)
        while free := [a for a in state.actions() if a.kind == "collect"] or [
            a for a in state.actions() if a.kind == "fight" and not state.cost(a) and not state.play(a).won
        ]:
            state = state.play(free[0])
    assert f"It costs {spent} HP in all, and {'wins with' if state.won else 'leaves'} {state.hero.hp} HP" in plan


def test_no_part_asks_the_solver(monkeypatch):
    monkeypatch.setattr("mota_core.search.forward.Search.__init__", None)
    texts = [mota_core.state_text(state, EVERYTHING) for _, _, state in naive_states(range(10))]
    assert any("Plan 0" in text for text in texts)


@pytest.mark.parametrize("floor", [None, ROOT / "floors" / "lighthouse"])
def test_the_environment_shows_them_and_records_them_as_the_condition(tmp_path, floor):
    env = gymnasium.make("mota_core:MagicTower-v0", floor=floor, observation="text", show=EVERYTHING)
    env, over = RecordEpisodes(env, tmp_path / "games.jsonl"), False
    text, _ = env.reset(seed=1)
    while not over:
        assert text == mota_core.state_text(env.unwrapped.state, EVERYTHING) and text in env.observation_space
        text, _, over, _, _ = env.step(0)
    assert json.loads((tmp_path / "games.jsonl").read_text())["condition"] == "map+lookahead-3+gems+keys+plans-3"


def test_a_function_sees_them_and_its_games_are_kept_apart(tmp_path):
    seen, out = set(), tmp_path / "games.jsonl"

    def first(state):
        seen.add("Options" in state.text)
        return 0

    mota_core.play(FLOOR, first, out=out, show="map", condition="mine")
    assert seen == {False}
    mota_core.play(FLOOR, first, out=out, show="menu", condition="mine")
    mota_core.play(FLOOR, first, out=out, show="menu")
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    labels = [(line["condition"], line["metadata"]["show"]) for line in lines]
    assert labels == [("mine", "map"), ("mine", "menu"), ("menu", "menu")]
