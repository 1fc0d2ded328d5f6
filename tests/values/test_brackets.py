"""With too small a budget the true value lies inside the bracket, and unknown is never lost."""

import random

import polars as pl

import mota_core
from tests import naive
from tests.conftest import judge_plays
from tests.random_floors import as_floor, random_floor, random_play


def test_the_optimum_is_inside():
    inexact = dict.fromkeys([1, 3, 10], 0)
    for seed in range(120):
        game = naive.Game(random_floor(seed, things=9))
        for max_states in inexact:
            solution = mota_core.solve(as_floor(game.floor), max_states=max_states)
            assert (solution.optimum or 0) <= game.value(game.start) <= solution.upper_bound, (seed, max_states)
            if solution.optimum:
                end = game.play([action[1:5] for action in solution.route])
                assert (end.over, end.hero.hp) == (True, solution.optimum), (seed, max_states)
            inexact[max_states] += not solution.exact
    assert min(inexact.values()) > 5


def check_episode(game, play, max_states):
    """Returns how many of its values are not exact."""
    judged = judge_plays(as_floor(game.floor), [play], max_states)
    states = [game.play(play[:turn]) for turn in range(len(play) + 1)]
    truth = [game.value(state) for state in states]
    for row in judged.options.iter_rows(named=True):
        after = game.moves(states[row["turn"] - 1])[row["level"], row["x"], row["y"], row["choice"]]
        assert (row["value"] or 0) <= game.value(after) <= row["value_max"]
    for turn, row in enumerate(judged.decisions.iter_rows(named=True), 1):
        assert (row["value_after"] or 0) <= truth[turn] <= row["value_after_max"]
        assert row["regret"] in (None, truth[turn - 1] - truth[turn])
        assert row["regret"] in (None, row["estimated_regret"])
        assert row["is_loss_point"] in (None, truth[turn - 1] > 0 == truth[turn])
    episode = judged.episodes.row(0, named=True)
    assert episode["last_winnable_turn"] is None or truth[episode["last_winnable_turn"]] > 0
    if episode["outcome"] == "won":
        assert judged.decisions.filter(pl.col("value_after").fill_null(0) < episode["final_hp"]).is_empty()
    return (~judged.decisions["exact"]).sum() + (judged.options["value"] < judged.options["value_max"]).sum()


def test_every_value_of_an_episode_is_inside():
    inexact = dict.fromkeys([1, 6, 30], 0)
    for seed in range(70):
        game = naive.Game(random_floor(seed, things=9))
        play = random_play(game, random.Random(seed), takes_items=seed % 2)
        for max_states in inexact:
            print("seed", seed, "budget", max_states)
            inexact[max_states] += check_episode(game, play, max_states)
    assert inexact[1] > 0 and inexact[6] > 0


def test_a_bracket_does_not_depend_on_the_other_episodes():
    game = naive.Game(random_floor(15, things=9))
    plays = [random_play(game, random.Random(seed), takes_items=False) for seed in range(3)]
    together, alone = (judge_plays(as_floor(game.floor), some, 4).options for some in (plays, plays[:1]))
    assert together.filter(episode="0").equals(alone)
