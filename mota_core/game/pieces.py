"""The things on a map, and what the hero carries."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct

from mota_core.game.abilities import INERT_ABILITIES, STRENGTHS, Ability
from mota_core.game.errors import InputError

KEY_COLOURS = ("yellow", "blue", "red", "green")


class Position(NamedTuple):
    level: int
    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x},{self.y})" + (f" on level {self.level}" if self.level else "")

    def neighbours(self) -> list["Position"]:
        return [Position(self.level, self.x + dx, self.y + dy) for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))]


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


class Monster(Struct, frozen=True, array_like=True):
    """Build one with `make_monster`. The fields and their order are part of every floor's hash."""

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
    **strengths: float | None,
) -> Monster:
    """Build a monster in its one canonical form, so that equal monsters hash equally whatever their source.

    `strengths` are named after the fields of `Monster`. Those of abilities that the monster lacks are ignored.
    """
    numbers = set(abilities) - {0, *INERT_ABILITIES.values()}  # 0 stands for no ability
    if unknown := numbers - set(Ability):
        raise InputError(f"monster ability {min(unknown)} is not supported", "unsupported")
    active = tuple(sorted(map(Ability, numbers)))
    fields: dict[str, Any] = {}
    for ability in active:
        if strength := STRENGTHS.get(ability):
            given = strengths.get(strength.field)
            if given is None and ability.needs_strength:
                raise InputError(f"monster ability {ability} is given without its strength", "unsupported")
            fields[strength.field] = strength.number_type(given or strength.default or 0)
    return Monster(hp, atk, defense, gold, exp, active, **fields)


class Kind(StrEnum):
    FIGHT = "fight"
    DOOR = "door"
    COLLECT = "collect"
    SHOP = "shop"
    TALK = "talk"
    STAIRS = "stairs"
    PASSAGE = "passage"  # opens by itself once its prerequisites are met, so it is never an action


class Action(NamedTuple):
    """What a player does in one turn. `State.actions` lists the legal ones, and `State.play` takes one.

    Attributes:
        kind: "fight", "door", "collect", "shop", "talk" or "stairs".
        level: The level of the tile acted on, counted from 0.
        x: Its column, counted from 0 at the left.
        y: Its row, counted from 0 at the top.
        choice: At a shop, the offer that is taken, such as "atk". None elsewhere.
        target: The name of what stands on the tile. It is only for display.
    """

    kind: str
    level: int
    x: int
    y: int
    choice: str | None = None
    target: str = ""

    def __str__(self) -> str:
        offer = f" ({self.choice})" if self.choice else ""
        return f"{self.kind} {self.target}{offer} at {Position(self.level, self.x, self.y)}"
