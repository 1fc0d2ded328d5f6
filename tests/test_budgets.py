"""Extreme floors get an answer or a bracket, and a sweep hides nothing."""

from itertools import groupby

import pytest

import mota_core
from mota_core.encoding import board
from mota_core.routes import beam
from tests import naive
from tests.conftest import ROOT, judge_plays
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


def test_a_beam_keeps_to_the_budget_in_a_game_of_very_many_purchases(monkeypatch):
    expanded, children_of = [], beam.children_of
    monkeypatch.setattr(beam, "children_of", lambda *job: expanded.append(len(job[2])) or children_of(*job))
    solution = mota_core.solve(mota_core.load_floor(CASES / "many_purchases.toml"), max_states=5_000)
    assert sum(expanded) <= 50_000
    # Buying 20,192 ATK kills the boss in one blow, and the other 8,808 gold buy HP.
    assert (solution.optimum or 0) <= 130 + 5 * 8_808 <= solution.upper_bound


def test_a_field_of_potions_is_valued_once_a_turn(monkeypatch):
    drawing = random_floor(0) | {"goal": "boss", "hero": {"hp": 9, "atk": 5}, "items": {"p": {"hp": 2}}}
    drawing |= {"map": [["@" + "p" * 18 + "Z", *["p" * 20] * 19]]}
    drawing["monsters"] = {"Z": {"hp": 6, "atk": 7, "def": 0, "boss": True}}
    floor, projected, project = as_floor(drawing), [], board.Board.project
    monkeypatch.setattr(board.Board, "project", lambda *job: projected.append(len(job[2])) or project(*job))
    route = [action[1:5] for action in mota_core.solve(floor).route]
    options = judge_plays(floor, [route]).options
    assert set(options.filter(kind="collect")["value"]) == {9 + 2 * 398 - 7}
    assert sum(projected) < 4 * len(route) < len(options)
