"""What game/abilities.py says about each ability must be true of the damage formula."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mota_core.encoding.hazards import stats_that_backfire
from mota_core.encoding.packing import pack_monsters
from mota_core.engine.damage import damage_of
from mota_core.game.abilities import STRENGTHS, Ability
from mota_core.game.errors import InputError
from mota_core.game.pieces import Resources, make_monster

STATS = "hp", "atk", "defense", "mdef"
each_ability = pytest.mark.parametrize("ability", Ability, ids=lambda ability: ability.name)
quick = settings(max_examples=25, derandomize=True, deadline=None)
company = st.sets(st.sampled_from(Ability), max_size=3)
seeds = st.integers(0, 2**32)


def cost(monster, hero):
    return damage_of(pack_monsters([monster]), 0, *hero[:4])


def fights(abilities, seed, count=20):
    """Monsters and heroes so close in strength that every term of the formula matters in some of the fights."""
    rng = Random(seed)
    for _ in range(count):
        strengths = {s.field: rng.random() if s.number_type is float else rng.randint(1, 9) for s in STRENGTHS.values()}
        stats = rng.randint(1, rng.choice([30, 900])), rng.randint(0, 60), rng.randint(0, 20)
        hero = Resources(rng.randint(1, 500), rng.randint(1, 80), rng.randint(0, 60), rng.randint(0, 20))
        yield make_monster(*stats, abilities=abilities, **strengths), hero


def stats_that_raise_the_cost(monster, hero):
    for stat in STATS:
        for rise in 1, 12:
            stronger = hero._replace(**{stat: getattr(hero, stat) + rise})
            if cost(monster, stronger) > cost(monster, hero):
                yield stat, stronger


@each_ability
@quick
@given(others=company, seed=seeds)
def test_no_stat_that_makes_a_fight_dearer_is_forgotten(ability, others, seed):
    for monster, hero in fights({ability, *others}, seed):
        for stat, stronger in stats_that_raise_the_cost(monster, hero):
            assert stat in stats_that_backfire(monster, stronger)


@each_ability
def test_each_listed_stat_does_make_some_fight_dearer(ability):
    found = {stat for fight in fights({ability}, 0, 300) for stat, _ in stats_that_raise_the_cost(*fight)}
    assert found == set(ability.traits.dearer_with)


@pytest.mark.parametrize("ability", [a for a in Ability if a.traits.only_adds_cost], ids=lambda a: a.name)
@quick
@given(others=company, seed=seeds)
def test_an_ability_that_only_adds_cost_never_makes_a_fight_cheaper(ability, others, seed):
    for monster, hero in fights({ability, *others}, seed):
        assert cost(monster, hero) >= cost(monster.without({ability}), hero)


@each_ability
def test_the_formula_knows_the_ability(ability):
    assert any(cost(monster, hero) != cost(monster.without({ability}), hero) for monster, hero in fights({ability}, 0))


def test_abilities_that_feed_on_hp_can_be_left_out_of_the_relaxed_game():
    assert all(ability.traits.only_adds_cost for ability in Ability if "hp" in ability.traits.dearer_with)


def test_a_strength_is_defaulted_dropped_or_asked_for():
    assert make_monster(1, 1, 1, abilities=[6]).strikes == 4
    assert make_monster(1, 1, 1, abilities=[0, 12], vampire=0.5, fixed=3) == make_monster(1, 1, 1)
    with pytest.raises(InputError, match="strength"):
        make_monster(1, 1, 1, abilities=[11])
