"""One model for a single floor, a map with stairs and a tower."""

import hashlib
from enum import StrEnum

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mota_core.game.pieces import NOTHING, Action, Kind, Monster, Position, Resources

WALL, GROUND, UP_STAIR, DOWN_STAIR = "#", ".", "^", "v"
# Stairs that can be taken, but not walked across.
SOLID_UP_STAIR, SOLID_DOWN_STAIR = "<", ">"
STAIRS = {UP_STAIR: "up", SOLID_UP_STAIR: "up", DOWN_STAIR: "down", SOLID_DOWN_STAIR: "down"}
SOLID = WALL + SOLID_UP_STAIR + SOLID_DOWN_STAIR


class Goal(StrEnum):
    BOSS = "boss"
    CLEAR = "clear"
    STAIRS = "stairs"


class Scale(Struct, frozen=True, array_like=True):
    """Multiplies HP, and with `stats` also ATK and DEF, rounding down."""

    numerator: int
    denominator: int
    stats: bool = False


class Upgrade(Struct, frozen=True, array_like=True):
    """What a monster becomes once node `after` is cleared."""

    after: int
    monster: Monster


class Node(Struct, frozen=True, array_like=True):
    """Something to act on: it has a price, an effect and prerequisites. Only a shop's offer can be taken twice."""

    kind: Kind
    at: Position
    name: str
    monster: Monster | None = None
    price: Resources = NOTHING
    gain: Resources = NOTHING
    wins: bool = False
    choice: str | None = None
    price_rise: int = 0  # gold added for each earlier purchase
    blocks: bool = True  # its tile cannot be crossed while it stands
    leaves: bool = True  # clearing it frees the tile
    needs: tuple[int, ...] = ()  # nodes that must all be cleared first
    barred_by: tuple[int, ...] = ()  # clearing any of these removes it, as one-way stairs do to the levels left behind
    scale: Scale | None = None
    upgrades: tuple[Upgrade, ...] = ()  # its monster's later forms; of those that apply, the last is fought
    leads_to: Position | None = None  # a tile that clearing it makes reachable

    @property
    def action(self) -> Action:
        return Action(self.kind.value, *self.at, self.choice, self.name)

    @property
    def monsters(self) -> tuple[Monster, ...]:
        """Every form that this node's monster can take."""
        return (self.monster, *(upgrade.monster for upgrade in self.upgrades)) if self.monster else ()


class Excursion(Struct, frozen=True, array_like=True):
    """A stair whose way back has to be opened from the far side. Until then, the nodes `behind` it must wait."""

    starts: tuple[int, ...]
    ends: tuple[int, ...]
    behind: tuple[int, ...]


class Beyond(Struct, frozen=True, array_like=True):
    """What is known of the part of a tower that cannot be modelled."""

    # Each exit is a passage that opens when the hero could step out of the model, with the nodes that close it.
    exits: tuple[tuple[int, tuple[int, ...]], ...]
    supplies: tuple[Node, ...] | None  # they give at least as much as the whole tower; None if that is unknown
    # Further `Floor.links`, with which the model allows all that real play does, and more. Empty if no links do that.
    links: tuple[tuple[Position, Position], ...] = ()


class Engine(Struct, frozen=True):
    """A file of the user's that replaces the damage formula."""

    path: str
    fingerprint: str  # of all that the formula depended on when the file was read


class Floor(Struct, frozen=True, eq=False):
    """A map of one or more levels, with the hero at its start. It is immutable. Get one from `load_floor`.

    The public members are `name`, `hash`, `hero` (the starting HP, stats and keys) and `with_hp`.
    `nodes` are ordered by level, x and y, and ties between equally good moves are broken in that order.
    """

    name: str
    terrain: tuple[tuple[str, ...], ...]  # terrain[level][y][x]
    nodes: tuple[Node, ...]
    hero: Resources
    start: Position
    goal: Goal
    links: tuple[tuple[Position, Position], ...] = ()  # pairs of tiles with a free step from the first to the second
    level_ids: tuple[str, ...] = ()  # a tower's names for its levels
    rules: str | None = None  # the rule set under which a tower was compiled
    caveats: tuple[str, ...] = ()  # what could make a tower play differently from this model of it
    engine: Engine | None = None  # None for the built-in formula
    beyond: Beyond | None = None  # None if all of play is modelled
    excursion: Excursion | None = None
    other_endings: tuple[int, ...] = ()  # nodes that would win, had the rules not chosen another ending

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Floor) and self._without_caveats() == other._without_caveats()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._without_caveats())

    def _without_caveats(self) -> tuple[object, ...]:
        return tuple(getattr(self, field) for field in self.__struct_fields__ if field != "caveats")

    def level_name(self, level: int) -> str:
        return self.level_ids[level] if self.level_ids else f"level {level}"

    def place(self, at: Position) -> str:
        if self.level_ids:
            return f"{self.level_ids[at.level]} ({at.x},{at.y})"
        return f"({at.x},{at.y}) on level {at.level}" if len(self.terrain) > 1 else str(at)

    def with_hp(self, hp: int) -> "Floor":
        """Return a copy of this floor in which the hero starts with `hp` HP."""
        return replace(self, hero=self.hero._replace(hp=hp))

    @property
    def hash(self) -> str:
        """16 hexadecimal digits that identify the map, all that is on it and the starting hero. Names do not count."""
        nameless = replace(
            self, name="", level_ids=(), rules=None, nodes=tuple(replace(node, name="") for node in self.nodes)
        )
        fields = msgspec.structs.asdict(nameless)
        del fields["caveats"], fields["engine"]
        for name in "beyond", "excursion", "other_endings":
            if not fields[name]:
                del fields[name]
        return hashlib.sha256(msgspec.json.encode(fields)).hexdigest()[:16]
