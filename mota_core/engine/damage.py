"""What a fight costs. Edit it here, or give a file of your own with `--engine`.

Nothing has to be declared about an edit: the solver works out from the formula itself what it may prune. Kernels call
the formula through its address, so an edit recompiles this file alone, in about a second.
"""

from typing import Any

from mota_core.game.abilities import Ability

CANNOT_HURT = -1


def has_ability(monster: Any, ability: Ability) -> bool:
    """Whether a monster, as a damage formula is given it, has the ability."""
    return bool(monster["abilities"] & (1 << ability.value))


def damage(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    """The HP that the hero loses, or a negative number if the monster cannot be hurt.

    Args:
        monster: Its `hp`, `atk`, `defense`, `strikes`, `vampire` and `fixed`, by name, and its `abilities` as bits.
        hp: The hero's HP before the fight.
        atk: The hero's ATK.
        defense: The hero's DEF.
        mdef: The hero's MDEF.
    """
    its_atk, its_defense = monster["atk"], monster["defense"]
    if has_ability(monster, Ability.MIMIC):
        its_atk, its_defense = atk, defense
    if has_ability(monster, Ability.SOLID):
        its_defense = max(its_defense, atk - 1)
    if atk <= its_defense:
        return CANNOT_HURT
    answers = (monster["hp"] - 1) // (atk - its_defense)  # one fewer than the hero's strikes

    blow = its_atk if has_ability(monster, Ability.MAGIC) else max(0, its_atk - defense)
    if has_ability(monster, Ability.DOUBLE):
        blow *= 2
    elif has_ability(monster, Ability.TRIPLE):
        blow *= 3
    elif has_ability(monster, Ability.MULTI_STRIKE):
        blow *= monster["strikes"]

    opening = blow if has_ability(monster, Ability.FIRST_STRIKE) else 0
    if has_ability(monster, Ability.VAMPIRE):
        opening += int(hp * monster["vampire"])
    if has_ability(monster, Ability.BREAK_ARMOUR):
        opening += 9 * defense // 10
    if has_ability(monster, Ability.PURIFY):
        opening += 3 * mdef
    counter = atk // 10 if has_ability(monster, Ability.COUNTER) else 0
    return int(max(0, opening + (blow + counter) * answers + monster["fixed"] - mdef))
