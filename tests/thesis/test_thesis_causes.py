"""Why the thesis's searches miss the optimum: the costly drops, and the rules that hide wins."""

import pytest

from mota_core.encoding.board import Board
from mota_core.game.errors import InputError
from mota_core.thesis.algorithm import MOST_DECISIONS, ThesisSearch
from mota_core.thesis.gaps import Gap, find_gaps
from mota_core.thesis.trace import costly_drops
from tests.naive import Game
from tests.random_floors import as_floor, random_floor
from tests.short_cut import SHORT_CUT

BUDGET = 100_000


def drops_of(floor, budget=BUDGET):
    board = Board(floor)
    return costly_drops(ThesisSearch(board, True, budget), ThesisSearch(board, False, budget), budget)


def gaps_of(floor, budget=BUDGET):
    return find_gaps(ThesisSearch(Board(as_floor(floor)), False, budget), budget)


def test_the_drop_has_both_states_and_what_each_can_win():
    [drop] = drops_of(as_floor(SHORT_CUT))
    assert [(r.reached.state.hero.hp, len(r.reached.path), r.step, r.best_win) for r in drop] == [
        (70, 1, 3, 40),
        (88, 2, 4, 58),
    ]
    game = Game(SHORT_CUT)
    assert drop.dropped.best_win == game.value(game.start)


def test_a_drop_that_costs_nothing_is_not_shown():
    assert drops_of(as_floor(SHORT_CUT | {"map": [["d1@2aZ"]]})) == []


def test_merging_hides_a_winning_set():
    gaps = gaps_of(SHORT_CUT | {"map": [["a11@2aZ"]]})
    assert [(gap.rule, gap.gained, gap.lost, len(gap.nodes)) for gap in gaps.causes] == [("merging", 1, 0, 1)]


def test_the_limit_of_decisions_hides_a_win():
    floor = SHORT_CUT | {"map": [["@a" + "1p" * MOST_DECISIONS + "Z"]], "items": {"a": {"atk": 10}, "p": {"hp": 10}}}
    assert gaps_of(floor).causes == [Gap("decisions", (0, 64), gained=1)]


@pytest.mark.parametrize("seed", range(0, 120, 40))
def test_the_causes_add_up_to_the_naive_game(seed):
    explained = 0
    for floor in map(random_floor, range(seed, seed + 40)):
        try:
            search = ThesisSearch(Board(as_floor(floor)), False, BUDGET)
        except InputError:  # it has a shop
            continue
        gaps, game = find_gaps(search, BUDGET), Game(floor)
        hp, sets = search.best_hp, len(search.winning_sets)
        for gap in gaps.causes:
            assert gap.hp[0] == hp
            hp, sets = gap.hp[1], sets + gap.gained - gap.lost
        assert gaps.settled and hp == gaps.optimum.low == gaps.optimum.high == game.value(game.start)
        assert gaps.winning_sets is None or sets == gaps.winning_sets
        explained += bool(gaps.causes)
    assert explained
