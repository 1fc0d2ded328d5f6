"""An act is something that can be done on a tile, or that happens there without the player's choice."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from mota_core.formats.mota_js.outcome import Effects, Outcome
from mota_core.formats.mota_js.project import Tile
from mota_core.game.pieces import NOTHING, Kind, Position, Resources


class Range(Enum):
    """How near the hero must come."""

    BESIDE = auto()
    LEVEL = auto()
    ANYWHERE = auto()


@dataclass(eq=False)
class Act:
    """One way of acting on a tile. It becomes a node for each way in which its assumptions can be met."""

    at: Position
    tile: Tile
    kind: Kind
    outcome: Outcome
    is_latent: bool  # hidden, or not yet placed
    range: Range = Range.BESIDE
    refund: Resources = NOTHING  # keys that a door takes and then gives back
    is_optional: bool = False  # the hero can sometimes cross its tile without it

    @property
    def effects(self) -> Effects:
        return self.outcome.effects

    @property
    def leaves(self) -> bool:
        return self.at in self.effects.hides

    @property
    def is_modelled(self) -> bool:
        """False for an act that only records an obstacle, or the flags that an automatic event sets."""
        return self.kind != Kind.PASSAGE and not self.outcome.obstacle


def title(identifier: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", identifier).title()
