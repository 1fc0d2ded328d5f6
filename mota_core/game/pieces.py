"""The things on a map, and what the hero carries."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import NamedTuple

from msgspec import Struct

from mota_core.game.errors import InputError

KEY_COLOURS = ("yellow", "blue", "red", "green")


class Position(NamedTuple):
    level: int
    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x},{self.y})" + (f" on level {self.level}" if self.level else "")


class Resources(NamedTuple):
    """What a hero has, an item gives or a door costs."""

    hp: int = 0
    atk: int = 0
    defense: int = 0
    mdef: int = 0
    gold: int = 0
    exp: int = 0
    yellow: int = 0
    blue: int = 0
    red: int = 0
    green: int = 0

    @property
    def key_counts(self) -> tuple[int, ...]:
        return self[-len(KEY_COLOURS) :]

    def plus(self, other: "Resources", times: int = 1) -> "Resources":
        return Resources(*[mine + theirs * times for mine, theirs in zip(self, other, strict=True)])

    def describe(self) -> str:
        return ", ".join(f"{amount} {label}" for amount, label in zip(self, RESOURCE_LABELS, strict=True) if amount)


NOTHING = Resources()
RESOURCE_LABELS = ("HP", "ATK", "DEF", "MDEF", "gold", "EXP", *(f"{colour} keys" for colour in KEY_COLOURS))


def total(amounts: Iterable[Resources]) -> Resources:
    return Resources(*map(sum, zip(*amounts, strict=True)))


class Ability(IntEnum):
    """Numbered as in the game."""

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


# No ability, then poison, weaken and curse, which the rules define but never apply.
_INERT_ABILITIES = frozenset({0, 12, 13, 14})
_DEFAULT_STRIKES = 4


class Monster(Struct, frozen=True, array_like=True):
    hp: int
    atk: int
    defense: int
    gold: int = 0
    exp: int = 0
    abilities: tuple[Ability, ...] = ()
    strikes: int = 0
    vampire: float = 0.0
    fixed: int = 0


def make_monster(
    hp: int,
    atk: int,
    defense: int,
    gold: int = 0,
    exp: int = 0,
    abilities: Iterable[int] = (),
    *,
    strikes: int = 0,
    vampire: float = 0.0,
    fixed: int = 0,
) -> Monster:
    """Build a monster in its one canonical form, so that equal monsters hash equally whatever their source."""
    numbers = set(abilities) - _INERT_ABILITIES
    if unknown := numbers - set(Ability):
        raise InputError(f"monster ability {min(unknown)} is not supported", "unsupported")
    active = tuple(sorted(map(Ability, numbers)))
    return Monster(
        hp,
        atk,
        defense,
        gold,
        exp,
        active,
        strikes=(strikes or _DEFAULT_STRIKES) if Ability.MULTI_STRIKE in active else 0,
        vampire=float(vampire) if Ability.VAMPIRE in active else 0.0,
        fixed=fixed if Ability.FIXED_DAMAGE in active else 0,
    )


class Kind(StrEnum):
    FIGHT = "fight"
    DOOR = "door"
    COLLECT = "collect"
    SHOP = "shop"
    TALK = "talk"
    STAIRS = "stairs"
    PASSAGE = "passage"  # opens by itself once its prerequisites are met, so it is never an action


class Action(NamedTuple):
    """One turn: what is done, where, and at a shop which offer is taken."""

    kind: str
    level: int
    x: int
    y: int
    choice: str | None = None
    target: str = ""

    def __str__(self) -> str:
        offer = f" ({self.choice})" if self.choice else ""
        return f"{self.kind} {self.target}{offer} at {Position(self.level, self.x, self.y)}"
