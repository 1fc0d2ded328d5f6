"""Values stay exact under formulas that nobody tuned for, against the naive game, which has no dominance at all."""

import os
import random

import pytest
from msgspec.structs import replace

import mota_core
from mota_core.bounds.easier_game import easier_game
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.bounds.priced import bounds_at, find_prices
from mota_core.bounds.remainder import Remainder
from mota_core.bounds.strong import strong_bound
from mota_core.encoding.pruning import OPTIMUM
from mota_core.formats.engine_file import with_engine
from mota_core.formats.floors.drawn import read_drawn
from mota_core.routes.planner import annealed_route, quick_route
from mota_core.values.solve import search_state
from mota_core.values.value_table import solve_floor
from mota_core.values.winning_sets import count_winning_sets
from tests import naive
from tests.conftest import ROOT
from tests.judging import AMPLE, judge_plays
from tests.naive_review import FloorRules, Review
from tests.random_floors import as_floor, random_floor, random_play
from tests.random_formulas import naive_formula, random_formula

FORMULAS = int(os.environ.get("MOTA_TEST_SEEDS", 8))


def check_bounds(board, optimum):
    assert strong_bound(Remainder(board, board.start), 20) >= optimum
    assert search_state(easier_game(board) or board, board.start, AMPLE).high >= optimum
    assert not (optimum and proof_of_loss(board, board.start))
    assert quick_route(board, board.start, 1_000).final_hp <= optimum
    assert annealed_route(board, board.start, 10_000).final_hp <= optimum
    encoding, rows = board.encoding(OPTIMUM), board.project(OPTIMUM, board.start[None])
    if prices := find_prices(encoding, rows[0], 0, 10_000):
        assert bounds_at(encoding.graph, prices, rows)[0] >= optimum


def check_floor(drawn, engine, rng):

    damage, floor = naive_formula(engine), with_engine(as_floor(drawn), engine)
    game, table = naive.Game(drawn, damage), solve_floor(floor, AMPLE)
    optimum, wins = game.value(game.start), game.winning_sets()
    assert table.root.low == table.root.high == optimum
    sets = len(wins) if max(wins.values(), default=0) == optimum else None
    assert count_winning_sets(table.board, optimum or None, AMPLE) == sets
    if not game.start.over:
        check_bounds(table.board, optimum)
    plays = {number: random_play(game, rng, takes_items=number == 0) for number in range(3)}
    for budget, judged in (AMPLE, judge_plays(table, plays)), (0, judge_plays(solve_floor(floor, 6), plays)):
        for row in judged.options.to_dicts():
            before = game.play(plays[int(row["episode"])][: row["turn"] - 1])
            value = game.value(game.moves(before)[row["level"], row["x"], row["y"], row["choice"]])
            assert (row["value"] or 0) <= value <= row["value_max"] and (not budget or row["value_max"] == value)
        Review(FloorRules(drawn, damage), complete=False).check(judged)
    weaker = naive.Game(drawn | {"hero": drawn["hero"] | {"hp": floor.hero.hp // 2}}, damage)
    swept = mota_core.sweep(floor, [floor.hero.hp // 2, floor.hero.hp])
    assert [row.upper_bound for row in swept] == [weaker.value(weaker.start), optimum]


@pytest.mark.parametrize("seed", range(FORMULAS))
def test_random_formulas(tmp_path, seed):
    (engine := tmp_path / "engine.py").write_text(random_formula(seed))
    for number in range(6 * seed, 6 * seed + 6):
        print("floor", number)
        drawn = random_floor(number, things=7)
        drawn["hero"]["hp"] *= 2
        check_floor(drawn, engine, random.Random(number))


def engine_with(folder, change):
    head = "from mota_core import Ability, damage as usual, has_ability\n\ndef damage(monster, hp, atk, defense, mdef):"
    body = f"cost = usual(monster, hp, atk, defense, mdef)\n    return cost if cost < 0 else {change}"
    (folder / "engine.py").write_text(f"{head}\n    {body}\n")
    return folder / "engine.py"


def test_armour_that_costs_twice_the_defense():
    floor = mota_core.load_floor(ROOT / "tests" / "cases" / "floors" / "armour.toml")
    solution = mota_core.solve(floor, engine=ROOT / "tests" / "cases" / "heavy_armour.py")
    assert (solution.optimum, solution.exact, [action.x for action in solution.route]) == (80, True, [2, 0, 3])


def test_a_bully_spares_a_hero_with_much_hp(tmp_path):
    text = 'map = "@ Z"\nhero = { hp = 250, atk = 10 }\nmonsters.Z = { hp = 20, atk = 150, def = 0, boss = true }'
    floor, engine = read_drawn(text, "bully"), engine_with(tmp_path, "cost * 2 if hp < 200 else cost")
    assert mota_core.solve(floor, engine=engine).optimum == 100
    table = mota_core.ValueTable(floor.with_hp(160), engine=engine)
    assert (table.probe(table.start).lost, table.probe(table.start).hp_short) == (True, 40)


def test_a_giant_slayer_makes_it_pay_to_lose_hp(tmp_path):
    text = """map = "Z @ 1\\n# d #"
        hero = { hp = 70, atk = 10 }
        monsters.1 = { hp = 20, atk = 15, def = 0 }
        monsters.Z = { hp = 20, atk = 50, def = 0, boss = true }
        items.d = { def = 10 }"""
    engine = engine_with(tmp_path, "cost * 2 if monster.atk == 50 and hp >= 60 else cost")
    solution = mota_core.solve(floor := read_drawn(text, "slayer"), engine=engine)
    assert (solution.optimum, solution.exact, [action.x for action in solution.route]) == (15, True, [2, 1, 0])
    with pytest.raises(mota_core.InputError, match="more HP may be worse"):
        mota_core.sweep(floor, engine=engine)


def test_generated_floors_have_their_optimum_under_the_formula(tmp_path):
    engine = engine_with(tmp_path, "cost + defense // 2")
    ((floor, optimum),) = mota_core.generate(1, engine=engine)
    assert mota_core.solve(floor).optimum == optimum < mota_core.solve(as_built_in(floor)).optimum


def as_built_in(floor):
    return replace(floor, engine=None)
