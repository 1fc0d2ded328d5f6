"""Each ability is known to the damage formula, and has its strength."""

from itertools import product

import pytest

import mota_core
from mota_core.encoding.packing import pack_monsters
from mota_core.game.abilities import Ability
from mota_core.game.errors import InputError
from mota_core.game.pieces import make_monster


@pytest.mark.parametrize("ability", Ability, ids=lambda ability: ability.name)
def test_the_formula_knows_the_ability(ability):
    plain, able = pack_monsters([make_monster(90, 30, 5, abilities=a, vampire=0.5, fixed=3) for a in ([], [ability])])
    heroes = product([100], [12, 40], [4, 20], [0, 2])
    assert any(mota_core.damage(able, *hero) != mota_core.damage(plain, *hero) for hero in heroes)


def test_a_strength_is_defaulted_dropped_or_asked_for():
    assert make_monster(1, 1, 1, abilities=[6]).strikes == 4
    assert make_monster(1, 1, 1, abilities=[0, 12], vampire=0.5, fixed=3) == make_monster(1, 1, 1)
    with pytest.raises(InputError, match="strength"):
        make_monster(1, 1, 1, abilities=[11])
