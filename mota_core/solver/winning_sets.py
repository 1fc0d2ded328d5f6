"""The distinct sets of monsters and doors with which a floor can be won."""

import numpy as np

from mota_core.game.pieces import Kind
from mota_core.kernels.layout import BITS, HP
from mota_core.solver.board import Board
from mota_core.solver.packing import bit_set, pack_bits
from mota_core.solver.pruning import HABIT
from mota_core.solver.search import Search


def count_winning_sets(board: Board, optimum: int | None, max_states: int) -> int | None:
    """None past the budget, or where taking everything at once misses the exact `optimum`."""
    if optimum is None:
        return 0
    encoding = board.encoding(HABIT)
    search = Search(encoding, encoding.start[None], max_states)
    if not search.finished or search.best_hp != optimum:
        return None
    plan = encoding.plan
    obstacles = bit_set(plan.cleared_bit[i] for _, i, node in plan.numbered() if node.kind in (Kind.FIGHT, Kind.DOOR))
    wins = search.wins()
    return len(np.unique(wins[wins[:, HP] > 0, BITS:] & pack_bits([obstacles], plan.words), axis=0))
