"""A line of play: the steps from some state to the end of the game."""

from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.game.errors import SolverError
from mota_core.game.pieces import Kind
from mota_core.jit.arrays import Ints
from mota_core.values import line_kernels
from mota_core.values.columns import Numbers
from mota_core.values.line_kernels import DROPPED, HP_AFTER, NODE


class Line(NamedTuple):
    nodes: Numbers
    costs: Numbers
    hp_changes: Numbers
    hp_after: Numbers

    def cost_of(self, node: int) -> int | None:
        """None if the line does not take the node."""
        return int(self.costs[self.nodes == node][0]) if node in self.nodes else None

    def then(self, rest: "Line") -> "Line":
        return Line(*map(np.concatenate, zip(self, rest, strict=True)))


def single_move(node: int, cost: int, before: Ints, after: Ints) -> Line:
    return Line(*np.array([[node], [cost], [after[HP] - before[HP]], [after[HP]]]))


class LineMaker:
    def __init__(self, board: Board) -> None:
        self._board, self._state = board, board.start.copy()
        self._is_obstacle = np.array([node.kind in (Kind.FIGHT, Kind.DOOR) for node in board.floor.nodes], np.int64)

    def winning_line(self, start: Ints, moves: Numbers | list[int], final_hp: int, target: int | None = None) -> Line:
        """Replays the moves, and leaves out the free fights and doors that add nothing, unless one is `target`."""
        steps = np.zeros((len(moves), HP_AFTER + 1), np.int64)
        steps[:, NODE] = moves
        kept = len(self._is_obstacle) if target is None else target
        if line_kernels.trim(self._board.graph, start, self._state, steps, self._is_obstacle, kept) != final_hp:
            raise SolverError(f"a line on {self._board.floor.name} does not replay to {final_hp} HP")
        return Line(*steps[steps[:, NODE] != DROPPED].T)
