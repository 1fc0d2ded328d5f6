"""Each monster ability, described once. The readers, the writers, the limits and the solver's pruning follow from it.

To add an ability, give it an entry in `Ability` and a line in `engine.damage.damage`. tests/game/test_abilities.py
checks the entry against the formula. A new kind of strength also needs a field in `Monster` and in `layout.MONSTER`.
Every field of `Monster` is part of a floor's hash, so `Floor.hash` must then leave the new one out wherever it is 0.
"""

from enum import IntEnum
from typing import NamedTuple, Self


class Strength(NamedTuple):
    """The number that says how strong an ability is. It runs from 0 to `most`."""

    field: str  # of `Monster`, and of a monster in a drawn floor
    number_type: type[int] | type[float]
    most: int
    default: int | None = None  # None if the input has to state it


class Traits(NamedTuple):
    """What must be known about an ability apart from its line in the damage formula."""

    # The hero's stats that can make the fight cost more by rising. The solver takes any other gain as early as it can,
    # so a stat that is missing here leads to wrong values.
    dearer_with: tuple[str, ...] = ()
    # Whether no fight is ever cheaper with the ability than without it. If so, an upper bound may ignore the ability.
    only_adds_cost: bool = False
    strength: Strength | None = None


class Ability(IntEnum):
    """A monster's special rule, under the number that the game gives it."""

    traits: Traits

    def __new__(cls, number: int, traits: Traits = Traits()) -> Self:  # noqa: B008
        member = int.__new__(cls, number)
        member._value_, member.traits = number, traits
        return member

    FIRST_STRIKE = 1, Traits(only_adds_cost=True)
    MAGIC = 2, Traits(only_adds_cost=True)
    SOLID = 3, Traits(only_adds_cost=True)
    # Of the next three, only the first that a monster has counts, so DOUBLE and TRIPLE can make a fight cheaper.
    DOUBLE = 4, Traits()
    TRIPLE = 5, Traits()
    MULTI_STRIKE = 6, Traits(only_adds_cost=True, strength=Strength("strikes", int, most=1_000, default=4))
    BREAK_ARMOUR = 7, Traits(dearer_with=("defense",), only_adds_cost=True)
    COUNTER = 8, Traits(dearer_with=("atk",), only_adds_cost=True)
    PURIFY = 9, Traits(dearer_with=("mdef",), only_adds_cost=True)
    MIMIC = 10, Traits(dearer_with=("atk", "defense"))
    VAMPIRE = 11, Traits(dearer_with=("hp",), only_adds_cost=True, strength=Strength("vampire", float, most=1))
    FIXED_DAMAGE = 22, Traits(only_adds_cost=True, strength=Strength("fixed", int, most=10**12))

    @property
    def label(self) -> str:
        """Its name in a drawn floor."""
        return self.name.lower().replace("_", " ")

    @property
    def needs_strength(self) -> bool:
        """Whether an input that names the ability must also say how strong it is."""
        return self.traits.strength is not None and self.traits.strength.default is None


STRENGTHS = {ability: ability.traits.strength for ability in Ability if ability.traits.strength}
# The rules of single floors define these three but never apply them, so a monster is read as if it lacked them.
INERT_ABILITIES = {"poison": 12, "weaken": 13, "curse": 14}
