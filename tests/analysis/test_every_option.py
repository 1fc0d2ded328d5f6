"""Every option of every turn against the naive game, on seeded random floors."""

import random

import pytest

from tests import naive
from tests.conftest import judge_plays
from tests.random_floors import as_floor, random_floor, random_play

BLOCKS = [range(first, first + 40) for first in range(0, 200, 40)]


def key(row):
    return row["level"], row["x"], row["y"], row["choice"]


def plays_on(game, seed):
    rng = random.Random(seed)
    return [random_play(game, rng, takes_items) for takes_items in (True, False, True, False)]


@pytest.mark.parametrize("seeds", BLOCKS)
def test_every_option_of_every_turn(seeds):
    for seed in seeds:
        game = naive.Game(random_floor(seed))
        plays = plays_on(game, seed)
        judged = judge_plays(as_floor(game.floor), plays)
        assert judged.problems.is_empty(), seed
        options = judged.options.rows_by_key(["episode", "turn"], named=True)
        decisions = judged.decisions.rows_by_key(["episode", "turn"], named=True, unique=True)
        for index, play in enumerate(plays):
            state = game.start
            for turn, action in enumerate(play, 1):
                moves, before = game.moves(state), game.value(state)
                found = {
                    key(o): (o["value"] or 0, o["value_max"], o["lethal"], o["chosen"])
                    for o in options[str(index), turn]
                }
                assert found == {
                    a: (game.value(s), game.value(s), s.hero.hp <= 0, a == action) for a, s in moves.items()
                }, seed
                state = moves[action]
                worth = [game.value(after) for after in moves.values() if after.hero.hp > 0]
                winning = sum(map(bool, worth))
                expected = {
                    "hp_after": state.hero.hp,
                    "value_before": before or None,
                    "value_after": game.value(state) or None,
                    "exact": True,
                    "regret": before - game.value(state) if before else None,
                    "n_options": len(worth),
                    "n_losing": len(worth) - winning,
                    "critical": 0 < winning < len(worth),
                    "forced": winning == 1 < len(worth),
                    "is_loss_point": before > 0 and not game.value(state),
                    "best_value": before or None,
                }
                assert {name: decisions[str(index), turn][name] for name in expected} == expected, seed
            outcome = "died" if state.hero.hp <= 0 else "won" if state.over else "stuck"
            assert judged.episodes["outcome"][index] == outcome, seed
