"""An example for `--engine`: a monster falls only below 0 HP, so at exactly 0 it strikes once more."""

import mota_core


def damage(monster, hp, atk, defense, mdef):
    monster["hp"] += 1
    return mota_core.damage(monster, hp, atk, defense, mdef)
