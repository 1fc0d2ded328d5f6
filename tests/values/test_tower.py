"""The sample tower against the naive one."""

import random

import pytest

import mota_core
from tests.commands import mota, mota_json
from tests.naive_tower import Tower
from tests.projects import SAMPLE


def test_the_optimum_and_its_route():
    solution, naive = mota_core.solve(mota_core.load_floor(SAMPLE)), Tower(SAMPLE)
    state = naive.start
    for action in solution.route:
        state = naive.play(state, action)
    assert state.won and solution.exact
    assert solution.optimum == state.values["status:hp"] == naive.value(naive.start)


@pytest.mark.parametrize("seed", range(4))
def test_values_along_a_game(seed):
    table, naive, rng = mota_core.ValueTable(mota_core.load_floor(SAMPLE)), Tower(SAMPLE), random.Random(seed)
    state, known, turn = table.start, naive.start, 0
    while options := table.options(state):
        action = rng.choice(
            [action for action, value in options.items() if value.best or rng.random() < 0.05] or list(options)
        )
        state, known, turn = state.play(action), naive.play(known, action), turn + 1
        assert state.hero[:6] == tuple(
            known.values[f"status:{n}"] for n in ("hp", "atk", "def", "mdef", "money", "exp")
        )
        if turn > 12:
            assert (options[action].best or 0) == options[action].upper_bound == naive.value(known)
    assert turn > 12


def test_rules_and_goals_change_the_game():
    optima = [mota_core.solve(mota_core.load_floor(SAMPLE, rules)).optimum for rules in ("game", "thesis")]
    assert optima[0] < optima[1]  # with a way back, the elixir can wait until the last leech is dead
    answer = mota_json("solve", SAMPLE, "--goal", "T1")
    assert [(step["kind"], step["level"]) for step in answer["route"]][-1] == ("stairs", 0)
    assert answer["optimum"] == 200 + 120
    assert "use game, thesis" in mota("solve", SAMPLE, "--rules", "thesis,FLYING=1", status=2).stderr
