"""Each monster ability, described once. The readers, the writers and the limits follow from it.

To add an ability, give it an entry in `Ability` and a line in `engine.damage.damage`. A new kind of strength also needs
a field in `Monster` and in `layout.FIGHTER`. Every field of `Monster` is part of a floor's hash, so `Floor.hash` must
then leave the new one out wherever it is 0.
"""

from enum import IntEnum
from typing import NamedTuple


class Strength(NamedTuple):
    """The number that says how strong an ability is. It runs from 0 to `most`."""

    field: str  # of `Monster`, and of a monster in a drawn floor
    number_type: type[int] | type[float]
    most: int
    default: int | None = None  # None if the input has to state it


class Ability(IntEnum):
    """A monster's special rule, under the number that the game gives it."""

    FIRST_STRIKE = 1
    MAGIC = 2
    SOLID = 3
    DOUBLE = 4
    TRIPLE = 5
    MULTI_STRIKE = 6
    BREAK_ARMOUR = 7
    COUNTER = 8
    PURIFY = 9
    MIMIC = 10
    VAMPIRE = 11
    FIXED_DAMAGE = 22

    @property
    def label(self) -> str:
        """Its name in a drawn floor."""
        return self.name.lower().replace("_", " ")

    @property
    def needs_strength(self) -> bool:
        """Whether an input that names the ability must also say how strong it is."""
        return self in STRENGTHS and STRENGTHS[self].default is None


STRENGTHS = {
    Ability.MULTI_STRIKE: Strength("strikes", int, most=1_000, default=4),
    Ability.VAMPIRE: Strength("vampire", float, most=1),
    Ability.FIXED_DAMAGE: Strength("fixed", int, most=10**12),
}
# The rules of single floors define these three but never apply them, so a monster is read as if it lacked them.
INERT_ABILITIES = {"poison": 12, "weaken": 13, "curse": 14}
