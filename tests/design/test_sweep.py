"""A sweep over the starting HP is right, and hides no change."""

from itertools import groupby

import pytest

import mota_core
from tests import naive
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor

CASES = ROOT / "tests" / "cases" / "floors"


def test_a_sweep_reaches_the_highest_hp_that_a_floor_may_have():
    rows = mota_core.sweep(mota_core.load_floor(CASES / "sweep_needs_much_hp.toml"))
    assert [(row.start_hp, row.optimum) for row in rows] == [(20_000 * 1_000_000 + 1, 1)]


def test_a_sweep_shows_where_the_count_is_undefined():
    path = CASES / "sweep_hides_undefined.toml"
    rows = mota_core.sweep(mota_core.load_floor(path))
    in_force = {hp: [row for row in rows if row.start_hp <= hp][-1].winning_sets for hp in (40, 41, 48, 76)}
    assert in_force == {40: None, 41: 1, 48: None, 76: None}


@pytest.mark.parametrize("seed", range(25))
def test_a_default_sweep_lists_every_change(seed):
    drawing = random_floor(seed, things=7)
    rows = mota_core.sweep(as_floor(drawing))

    def count(hp):
        game = naive.Game(drawing | {"hero": drawing["hero"] | {"hp": hp}})
        wins = game.winning_sets()
        return len(wins) if max(wins.values(), default=0) == game.value(game.start) else None

    hps = range(rows[0].start_hp, min(rows[0].start_hp + 30, 2 * drawing["hero"]["hp"])) if rows else ()
    changes = [(next(run), sets) for sets, run in groupby(hps, count)]
    assert [(row.start_hp, row.winning_sets) for row in rows if row.start_hp in hps] == changes


def test_table_4_5(published):
    known = {
        "hand01": "395:9:1 400:14:1 405:19:1 410:24:3 420:34:5 460:74:15 700:314:64",
        "hand03": "641:1:1 645:5:1 649:9:1 655:15:2 670:30:10 700:60:55 800:160:711",
    }
    for name, text in known.items():
        rows = mota_core.sweep(published(name), [int(row.partition(":")[0]) for row in text.split()])
        assert " ".join(f"{row.start_hp}:{row.optimum}:{row.winning_sets}" for row in rows) == text
    assert [row.start_hp for row in mota_core.sweep(published("hand01"))[:3]] == [387, 407, 411]


def test_a_sweep_against_the_naive_game():
    for seed in range(40):
        drawing = random_floor(seed, things=8)
        rows = mota_core.sweep(as_floor(drawing))
        for row in [*rows[:3], *mota_core.sweep(as_floor(drawing), [7, 30])]:
            game = naive.Game(drawing | {"hero": drawing["hero"] | {"hp": row.start_hp}})
            optimum, wins = game.value(game.start), game.winning_sets()
            sets = len(wins) if max(wins.values(), default=0) == optimum else None
            assert (row.optimum or 0, row.winning_sets) == (optimum, sets), seed
        if rows and rows[0].start_hp > 1:
            assert not mota_core.solve(as_floor(drawing).with_hp(rows[0].start_hp - 1)).optimum, seed
