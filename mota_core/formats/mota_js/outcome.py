"""One way in which an event can go: what must hold, and what then happens."""

from copy import deepcopy
from dataclasses import dataclass, field
from fractions import Fraction

from mota_core.game.errors import InputError
from mota_core.game.pieces import KEY_COLOURS, Position

AMOUNTS = {
    **{f"status:{name}": name for name in ("hp", "atk", "mdef", "exp")},
    **{"status:def": "defense", "status:money": "gold"},
    **{f"item:{colour}Key": colour for colour in KEY_COLOURS},
}


@dataclass
class Effects:
    change: dict[str, int] = field(default_factory=dict)  # by field of `Resources`
    scale: dict[str, Fraction] = field(default_factory=dict)
    facts: dict[str, bool | None] = field(default_factory=dict)  # flags, switches and things; None if it is a counter
    hides: list[Position] = field(default_factory=list)
    shows: list[Position] = field(default_factory=list)
    places: dict[Position, int] = field(default_factory=dict)  # tile numbers
    enemies: dict[str, dict[str, int]] = field(default_factory=dict)
    shop: str | None = None
    goes_to: Position | None = None
    wins: bool = False


@dataclass
class Outcome:
    effects: Effects = field(default_factory=Effects)
    assumes: dict[str, bool] = field(default_factory=dict)
    at_least: dict[str, int] = field(default_factory=dict)
    is_poor: bool = False  # it assumes that the hero has less than some amount
    raises_level: bool = False
    has_exited: bool = False
    answers: tuple[int, ...] = ()  # to the menus on the way
    obstacle: InputError | None = None  # why the path cannot be followed; that counts only if play can take it
    counter: str | None = None  # it assumes that this fact is something other than on or off

    def refused(self, obstacle: InputError) -> "Outcome":
        """The same assumptions, leading to something that is not understood."""
        return Outcome(assumes=dict(self.assumes), has_exited=True, obstacle=obstacle)

    def fork(self) -> "Outcome":
        return deepcopy(self)


def fact_name(name: str, at: Position) -> str:
    """The name under which a fact is tracked. Each tile has its own switches, so their names include the tile."""
    return f"{name}@{at}" if name.startswith("switch:") else name


GONE = "gone:"


def gone(at: Position) -> str:
    """The fact that what stood on a tile at the start has vanished."""
    return f"{GONE}{at}"
