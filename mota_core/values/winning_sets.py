"""The distinct sets of monsters and doors with which a floor can be won."""

from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import as_integer, bit_set, pack_bits
from mota_core.encoding.pruning import HABIT
from mota_core.engine.layout import BITS, HP
from mota_core.game.pieces import Kind
from mota_core.jit.arrays import Ints
from mota_core.search.forward import Search


class WinningSets(NamedTuple):
    sets: Ints  # as bits of the HABIT graph; the best first
    final_hp: Ints
    states: int


def obstacle_sets(board: Board, states: Ints) -> Ints:
    """The monsters and doors that are cleared in states of the HABIT graph."""
    blueprint = board.encoding(HABIT).blueprint
    obstacles = bit_set(
        blueprint.cleared_bit[i] for _, i, node in blueprint.numbered() if node.kind in (Kind.FIGHT, Kind.DOOR)
    )
    return np.asarray(states[:, BITS:] & pack_bits([obstacles], blueprint.words))


def nodes_of(board: Board, obstacles: Ints) -> set[int]:
    bits = as_integer(obstacles)
    return {index for index, bit in board.encoding(HABIT).blueprint.cleared_bit.items() if bits >> bit & 1}


def find_winning_sets(board: Board, max_states: int, hp_less: int = 0) -> WinningSets | None:
    """For a hero who starts with `hp_less` fewer HP than the floor gives."""
    encoding = board.encoding(HABIT)
    start = encoding.start.copy()
    start[HP] -= hp_less
    search = Search(encoding, start[None], max_states)
    if not search.finished:
        return None
    wins = np.unique(search.wins(), axis=0)[::-1]
    sets = obstacle_sets(board, wins)
    firsts = np.sort(np.unique(sets, axis=0, return_index=True)[1])
    return WinningSets(sets[firsts], wins[firsts, HP], search.states)


def count_winning_sets(board: Board, optimum: int | None, max_states: int, hp_less: int = 0) -> int | None:
    """The count, or None if it is past the budget or undefined.

    Sets are defined for a player who takes every pickup and free fight at once, so the count is undefined where that
    player cannot reach the exact `optimum`.
    """
    if optimum is None:
        return 0
    found = find_winning_sets(board, max_states, hp_less)
    return len(found.sets) if found and found.final_hp.max(initial=0) == optimum else None
