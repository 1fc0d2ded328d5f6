"""A monster that breaks armour costs twice the hero's DEF, and not 90 % of it."""

import mota_core
from mota_core import Ability, has_ability


def damage(monster, hp, atk, defense, mdef):
    cost = mota_core.damage(monster, hp, atk, defense, mdef)
    if cost < 0 or not has_ability(monster, Ability.BREAK_ARMOUR):
        return cost
    return cost + 2 * defense - 9 * defense // 10
