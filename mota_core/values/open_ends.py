"""Where a tower goes on beyond its model, a state that might still get there has no bound from the model's searches."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from mota_core.bounds.loss_proof import within_reach
from mota_core.encoding.board import Board
from mota_core.engine.layout import BITS, HP
from mota_core.engine.replay import open_passages
from mota_core.game.floor import Beyond, Floor
from mota_core.game.limits import MOST, ceiling
from mota_core.jit.arrays import Flags, Ints
from mota_core.values.state import State


def bound_beyond(floor: Floor) -> int:
    """A final HP that no play exceeds, inside the model or beyond it."""
    supplies = floor.beyond and floor.beyond.supplies
    return min(ceiling(floor.hero, supplies).hp, MOST.hp) if supplies else MOST.hp


@lru_cache(maxsize=1)
def _covering_board(board: Board, beyond: Beyond) -> Board:
    return Board(replace(board.floor, links=board.floor.links + beyond.links, beyond=None))


def covering_state(board: Board, state: Ints) -> State | None:
    """The same state in a game that allows all that real play does, so that its bounds hold. None if none is known."""
    if not (beyond := board.floor.beyond) or not beyond.links:
        return None
    cover = _covering_board(board, beyond)
    row, cleared = state.copy(), list(State(board, state).cleared_nodes())
    row[BITS:] |= cover.start[BITS:] | np.bitwise_or.reduce(cover.graph.opens[cleared], axis=0)
    open_passages(cover.graph, row)
    return State(cover, row)


def exits_left(floor: Floor, cleared: frozenset[int]) -> set[int]:
    return {node for node, bars in floor.beyond.exits if cleared.isdisjoint(bars)} if floor.beyond else set()


def is_at_an_exit(state: State) -> bool:
    """Whether the next move could be one that is not modelled."""
    cleared = state.cleared_nodes() if state.hero.hp > 0 and not state.won else frozenset()
    return bool(cleared & exits_left(state.board.floor, cleared))


def may_leave(board: Board, state: Ints) -> bool:
    """False only if it is proven that play from this state stays inside the model."""
    if not board.floor.beyond or state[HP] <= 0 or board.has_won(state):
        return False
    exits = exits_left(board.floor, cleared := State(board, state).cleared_nodes())
    return bool(exits & cleared or (exits and exits & within_reach(board, state)))


def may_leave_along(board: Board, states: Ints) -> Flags:
    """`may_leave` for the states of one game. A proof for one state holds for all that follow it."""
    return np.arange(len(states)) < bisect_left(states, True, key=lambda state: not may_leave(board, state))
