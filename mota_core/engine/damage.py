"""What a fight costs."""

from typing import Any

from mota_core.engine.jit import inline, kernel
from mota_core.engine.layout import IMPOSSIBLE, Records

# One bit per ability, at the game's number for it.
FIRST_STRIKE, MAGIC, SOLID, DOUBLE, TRIPLE, MULTI_STRIKE = (1 << number for number in range(1, 7))
BREAK_ARMOUR, COUNTER, PURIFY, MIMIC, VAMPIRE = (1 << number for number in range(7, 12))


@inline
def damage(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    """The HP that the hero loses, or IMPOSSIBLE if the monster cannot be hurt."""
    abilities = monster["abilities"]
    its_atk, its_defense = monster["atk"], monster["defense"]
    if abilities & MIMIC:
        its_atk, its_defense = atk, defense
    if abilities & SOLID:
        its_defense = max(its_defense, atk - 1)
    if atk <= its_defense:
        return IMPOSSIBLE
    answers = (monster["hp"] - 1) // (atk - its_defense)  # one fewer than the hero's strikes

    blow = its_atk if abilities & MAGIC else max(0, its_atk - defense)
    if abilities & DOUBLE:
        blow *= 2
    elif abilities & TRIPLE:
        blow *= 3
    elif abilities & MULTI_STRIKE:
        blow *= monster["strikes"]

    opening = blow if abilities & FIRST_STRIKE else 0
    if abilities & VAMPIRE:
        opening += int(hp * monster["vampire"])
    if abilities & BREAK_ARMOUR:
        opening += 9 * defense // 10
    if abilities & PURIFY:
        opening += 3 * mdef
    counter = atk // 10 if abilities & COUNTER else 0
    return int(max(0, opening + (blow + counter) * answers + monster["fixed"] - mdef))


@kernel
def damage_of(monsters: Records, index: int, hp: int, atk: int, defense: int, mdef: int) -> int:
    return damage(monsters[index], hp, atk, defense, mdef)
