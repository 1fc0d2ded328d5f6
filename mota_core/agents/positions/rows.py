"""What a search for a floor's critical states finds, and its rows: no state twice, and no more than the limit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mota_core.agents.positions.table import split_of
from mota_core.agents.state_text import option_texts, state_text
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import OPTIMUM
from mota_core.engine.layout import KEYS, PURCHASE_SHIFT
from mota_core.game.floor import Floor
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


@dataclass
class Tally:
    """What was written, and what was left out. The lists name floors."""

    floors: Counter[str] = field(default_factory=Counter)  # with positions, by split
    positions: Counter[str] = field(default_factory=Counter)  # by split
    duplicates: int = 0
    not_exact: int = 0
    over_limit: int = 0
    not_exact_floors: list[str] = field(default_factory=list)
    sampled_floors: list[str] = field(default_factory=list)
    floors_without_positions: list[str] = field(default_factory=list)


def floor_rows(
    floor: Floor, finds: Iterable[Found], limit: int, seed: int, shares: Sequence[int], tally: Tally
) -> list[dict[str, Any]]:
    """The rows in the order of play. `tally` is updated."""
    floor_hash, split, states = floor.hash, split_of(floor, shares), dict[str, Critical]()
    not_exact, over_limit, is_partial = 0, 0, False
    for found in finds:
        not_exact, over_limit = not_exact + found.not_exact, over_limit + found.over_limit
        is_partial |= found.is_partial and not found.not_exact
        for critical in found.states:
            if (first := states.setdefault(position_id(floor_hash, critical.state), critical)) is not critical:
                first.episodes += critical.episodes
                tally.duplicates += 1
            tally.duplicates += max(0, critical.episodes - 1)
    kept = sorted(states, key=lambda position: digest(seed, position))[:limit]
    over_limit += len(states) - len(kept)

    tally.floors[split] += bool(kept)
    tally.positions[split] += len(kept)
    tally.not_exact += not_exact
    tally.over_limit += over_limit
    tally.not_exact_floors += [floor.name] * bool(not_exact)
    tally.sampled_floors += [floor.name] * bool(over_limit or is_partial)
    tally.floors_without_positions += [floor.name] * (not kept)
    about = {"split": split, "floor": floor.name, "floor_hash": floor_hash}
    kept.sort(key=lambda position: (len(states[position].history), position))
    return [{"position": position, **about, **_described(states[position])} for position in kept]


def _described(critical: Critical) -> dict[str, Any]:
    state, values = critical.state, critical.values
    moves, value, wins = state.moves(), max(values), sum(map(bool, values))
    survivable = len(state.survivable())
    return {
        "text": state_text(state),
        "options": option_texts(state),
        "costs": list(moves.values()),
        "values": values,
        "hp_short": critical.hp_short,
        "best": [number for number, its in enumerate(values) if its == value],
        "value": value,
        "hp": state.hero.hp,
        "n_options": survivable,
        "n_losing": survivable - wins,
        "forced": wins == 1,
        "has_pickup": not moves.keys().isdisjoint(harmless_pickups(state.board)),
        "episodes": critical.episodes,
        "history": critical.history,
    }
