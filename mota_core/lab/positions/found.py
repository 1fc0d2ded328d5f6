"""What a search of a floor, or of the episodes on it, comes back with."""

from dataclasses import dataclass, field

from mota_core.encoding.board import Board
from mota_core.encoding.pruning import OPTIMUM
from mota_core.engine.layout import KEYS, PURCHASE_SHIFT
from mota_core.jit.fingerprint import digest
from mota_core.values.state import State


@dataclass
class Critical:
    """A critical state, with the exact value and the shortfall after each of its actions."""

    state: State
    history: list[int]
    values: list[int]
    hp_short: list[int | None]
    episodes: int = 0


@dataclass
class Found:
    states: list[Critical] = field(default_factory=list)
    not_exact: int = 0  # states that are or may be critical, and were left out
    over_limit: int = 0  # critical states that were seen, and left out
    is_partial: bool = False  # only some lines of play were followed, so there are more than were seen


def harmless_pickups(board: Board) -> list[int]:
    """The items that are proven to lose nothing if they are taken at once."""
    return board.encoding(OPTIMUM).blueprint.folded


def position_id(floor_hash: str, state: State) -> str:
    """It does not depend on how states are packed. The letter keeps a spreadsheet from reading it as a number."""
    purchases = int(state.row[KEYS]) >> PURCHASE_SHIFT
    return "p" + digest(floor_hash, list(state.hero), sorted(state.cleared_nodes()), purchases)
