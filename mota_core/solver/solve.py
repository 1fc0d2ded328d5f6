"""The best win from one state."""

from dataclasses import dataclass
from typing import NamedTuple

from mota_core.budgets import SOLVE_BUDGET
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.game.pieces import Action
from mota_core.kernels.layout import HP, Ints
from mota_core.solver.board import Board
from mota_core.solver.pruning import OPTIMUM, Pruning
from mota_core.solver.search import Search


class Finding(NamedTuple):
    """The value lies in [low, high]. 0 stands for no win, and `route` is replayed to `low`."""

    low: int
    high: int
    route: list[int]
    states: int = 0


@dataclass(frozen=True)
class Solution:
    optimum: int | None  # the best final HP known; None without a known win
    upper_bound: int  # proven; 0 where no win exists
    route: tuple[Action, ...]  # every action of a win with `optimum` HP, pickups included
    states: int  # how many the search stored

    @property
    def exact(self) -> bool:
        return (self.optimum or 0) == self.upper_bound


def solve(floor: Floor, *, max_states: int = SOLVE_BUDGET) -> Solution:
    """Find the floor's optimum, or a bracket around it if that takes more than `max_states` states."""
    board = Board(check_floor(floor))
    low, high, route, states = solve_state(board, board.start, max_states)
    return Solution(low or None, high, tuple(floor.nodes[node].action for node in route), states)


def solve_state(board: Board, state: Ints, max_states: int, pruning: Pruning = OPTIMUM) -> Finding:
    if state[HP] <= 0 or board.has_won(state):
        return Finding(max(0, int(state[HP])), max(0, int(state[HP])), [])
    search = Search(board.encoding(pruning), board.project(pruning, state[None]), max_states, to_beat=0)
    if not search.finished:
        return Finding(0, search.upper_bound(), [], search.states)
    route = board.replay_route(pruning, state, search.best_moves(), search.best_hp) if search.best_hp else []
    return Finding(search.best_hp, search.best_hp, route, search.states)
