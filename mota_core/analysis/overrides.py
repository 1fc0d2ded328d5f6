"""Finds the action that an agent wanted when the engine played another."""

import numpy as np

from mota_core.analysis.replaying import Replayed
from mota_core.encoding.board import Board
from mota_core.encoding.packing import is_set
from mota_core.engine.layout import Ints
from mota_core.engine.replay import NODE, STATE
from mota_core.game.episode import Turn
from mota_core.game.pieces import Position


def own_choices(board: Board, replayed: Replayed, options: Ints) -> tuple[Ints, Ints]:
    """For each row, the wanted node and its row in `options`. Either is -1 where there is none."""
    nodes, rows = np.full((2, len(replayed.turns)), -1)
    for row, turn in enumerate(replayed.turns):
        if turn and (turn.overridden or turn.overridden_id):
            first, end = np.searchsorted(options[:, STATE], [row - 1, row])
            legal = options[first:end, NODE].tolist()
            nodes[row] = _wanted(board, replayed.states[row - 1], legal, turn, int(replayed.moves[row, NODE]))
            if nodes[row] in legal:
                rows[row] = first + legal.index(nodes[row])
    return nodes, rows


def _wanted(board: Board, state: Ints, legal: list[int], turn: Turn, played: int) -> int:
    nodes = board.floor.nodes
    if turn.overridden:
        return _at(board, legal, turn.overridden)
    assert turn.overridden_id
    wanted, executed = turn.overridden_id
    standing = (i for i, node in enumerate(nodes) if node.monster and not is_set(state, board.cleared_bits[i]))
    # Menus may or may not list monsters that cannot be hurt. The answer counts only if the menus that fit agree on it.
    menus = [legal, sorted({*legal, *(node for node in standing if is_set(state, node))})]
    fitting = {
        m[wanted - 1] for m in menus if 0 < wanted <= len(m) and 0 < executed <= len(m) and m[executed - 1] == played
    }
    return fitting.pop() if len(fitting) == 1 else -1


def _at(board: Board, legal: list[int], at: Position) -> int:
    there = [index for index, node in enumerate(board.floor.nodes) if node.at == at]
    return next((node for node in there if node in legal), there[0] if there else -1)
