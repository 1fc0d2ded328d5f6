"""What is proven about a formula on ranges holds at every point in them."""

import random
import runpy
from itertools import product

import pytest

import mota_core
from mota_core.encoding.fight_costs import FightCosts
from mota_core.encoding.formula import formula_of
from mota_core.encoding.packing import pack_monsters
from mota_core.encoding.trends import HERO, find_trend
from mota_core.engine.layout import FIGHTER, IMPOSSIBLE
from mota_core.game.abilities import Ability
from mota_core.game.pieces import Resources, make_monster
from tests.random_formulas import Monster, random_formula

WEAK, STRONG = Resources(1, 1, 0, 0), Resources(500, 60, 60, 20)


def random_monster(rng):
    abilities = rng.sample(list(Ability), rng.randint(0, 3))
    strengths = {"vampire": rng.choice([0.1, 1 / 3, 1.0]), "fixed": rng.randint(1, 9), "strikes": rng.randint(1, 5)}
    return make_monster(rng.randint(1, 60), rng.randint(0, 20), rng.randint(0, 8), abilities=abilities, **strengths)


def check_trend(formula, rng):
    """Returns whether the formula could be followed."""
    record = pack_monsters([random_monster(rng)])[0]
    fields = {name: record[name] for name in FIGHTER.names}
    lows = rng.randint(1, 90), rng.randint(1, 14), rng.randint(0, 12), rng.randint(0, 4)
    box = {
        name: (low, low + rng.choice([0, 1, 3, 7 if name == "hp" else 2])) for name, low in zip(HERO, lows, strict=True)
    }
    if not (trend := find_trend(formula, fields, box)):
        return False
    monster = Monster({name: value.item() for name, value in fields.items()})
    heroes = product(*(range(low, high + 1) for low, high in box.values()))
    costs = {hero: IMPOSSIBLE if (cost := formula(monster, *hero)) < 0 else cost for hero in heroes}
    for hero, cost in costs.items():
        assert max(trend.least, trend.offset + trend.share * hero[0]) <= cost <= trend.most
        for axis, name in enumerate(HERO):
            stronger, (low, high) = (*hero[:axis], hero[axis] + 1, *hero[axis + 1 :]), trend.slopes.get(name, (0, 0))
            assert stronger not in costs or low <= costs[stronger] - cost <= high
    return True


def test_on_random_formulas(tmp_path):
    followed = 0
    for seed in range(150):
        print("seed", seed)
        (path := tmp_path / f"{seed}.py").write_text(random_formula(seed))
        formula, rng = runpy.run_path(str(path))["damage"], random.Random(seed)
        followed += sum(check_trend(formula, rng) for _ in range(6))
    assert followed > 600


def test_the_built_in_formula_can_always_be_followed():
    assert all(check_trend(mota_core.damage, random.Random(seed)) for seed in range(300))


@pytest.mark.parametrize(
    ("ability", "dearer_with"),
    [
        *((plain, set()) for plain in (0, 1, 2, 3, 4, 5, 6, 22)),
        (Ability.BREAK_ARMOUR, {"defense"}),
        (Ability.COUNTER, {"atk"}),
        (Ability.PURIFY, {"mdef"}),
        (Ability.MIMIC, {"atk", "defense"}),
        (Ability.VAMPIRE, {"hp"}),
    ],
)
def test_only_the_gains_that_do_backfire_are_held_back(ability, dearer_with):
    monster = make_monster(200, 30, 5, abilities=[ability], vampire=1.0, fixed=7)
    assert FightCosts(formula_of(None), WEAK, STRONG).facts(monster)[:3] == (dearer_with, False, False)


def test_armour_that_pays_for_itself_is_harmless():
    monster = make_monster(200, 70, 5, abilities=[Ability.BREAK_ARMOUR])
    assert not FightCosts(formula_of(None), WEAK, STRONG).facts(monster).dearer_with


@pytest.mark.parametrize(
    "formula",
    [
        lambda monster, hp, atk, defense, mdef: 100 // (atk - 3),
        lambda monster, hp, atk, defense, mdef: atk**60,
        lambda monster, hp, atk, defense, mdef: (1, 2)[defense],
    ],
)
def test_nothing_is_proven_of_a_formula_that_may_fail_or_overflow(formula):
    assert find_trend(formula, {}, dict.fromkeys(HERO, (1, 5))) is None
