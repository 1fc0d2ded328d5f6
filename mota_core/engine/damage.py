"""What a fight costs.

Other kernels call the formula through its address. So an edit here recompiles this file alone, in about a second.
"""

from functools import cache
from typing import Any

import numba

from mota_core.engine.intrinsics import Address
from mota_core.engine.jit import compile_callback, inline, kernel
from mota_core.engine.layout import IMPOSSIBLE, MONSTER, Records
from mota_core.game.abilities import Ability


@inline
def _has(abilities: int, ability: Ability) -> int:
    """`abilities` has one bit for each ability, at the game's number for it."""
    return abilities & (1 << ability.value)


@inline
def damage(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    """The HP that the hero loses, or IMPOSSIBLE if the monster cannot be hurt."""
    abilities = monster["abilities"]
    its_atk, its_defense = monster["atk"], monster["defense"]
    if _has(abilities, Ability.MIMIC):
        its_atk, its_defense = atk, defense
    if _has(abilities, Ability.SOLID):
        its_defense = max(its_defense, atk - 1)
    if atk <= its_defense:
        return IMPOSSIBLE
    answers = (monster["hp"] - 1) // (atk - its_defense)  # one fewer than the hero's strikes

    blow = its_atk if _has(abilities, Ability.MAGIC) else max(0, its_atk - defense)
    if _has(abilities, Ability.DOUBLE):
        blow *= 2
    elif _has(abilities, Ability.TRIPLE):
        blow *= 3
    elif _has(abilities, Ability.MULTI_STRIKE):
        blow *= monster["strikes"]

    opening = blow if _has(abilities, Ability.FIRST_STRIKE) else 0
    if _has(abilities, Ability.VAMPIRE):
        opening += int(hp * monster["vampire"])
    if _has(abilities, Ability.BREAK_ARMOUR):
        opening += 9 * defense // 10
    if _has(abilities, Ability.PURIFY):
        opening += 3 * mdef
    counter = atk // 10 if _has(abilities, Ability.COUNTER) else 0
    return int(max(0, opening + (blow + counter) * answers + monster["fixed"] - mdef))


def _formula(monster: Any, hp: int, atk: int, defense: int, mdef: int) -> int:
    return damage(monster, hp, atk, defense, mdef)


@cache
def formula_address() -> Address:
    if numba.config.DISABLE_JIT:
        return damage
    return compile_callback(_formula, numba.int64(numba.from_dtype(MONSTER), *[numba.int64] * 4))


@kernel
def damage_of(monsters: Records, index: int, hp: int, atk: int, defense: int, mdef: int) -> int:
    return damage(monsters[index], hp, atk, defense, mdef)
