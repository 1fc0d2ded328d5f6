"""The best win from one state."""

import logging
from dataclasses import dataclass, replace

from mota_core.budgets import SOLVE_BUDGET
from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.pruning import OPTIMUM, Pruning
from mota_core.engine.layout import HP, Ints
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.game.pieces import Action
from mota_core.routes.planner import annealed_route, quick_route
from mota_core.search.forward import Search
from mota_core.values.loss_proof import proof_of_loss

_log = logging.getLogger(__name__)
_ALWAYS_TRIED = 1_000_000  # states
_MOST_NODES_FOR_A_PROOF = 500  # on a larger map that the first search cannot finish, a route gains more from the time


@dataclass(frozen=True)
class Bracket:
    """The value lies in [low, high]. 0 stands for no win, and `route` is replayed to `low`."""

    low: int
    high: int
    route: list[int]
    states: int = 0

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise AssertionError(f"a win with {self.low} HP passes the proven bound of {self.high} HP")

    @property
    def exact(self) -> bool:
        return self.low == self.high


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
    found = solve_state(board, board.start, max_states)
    return Solution(found.low or None, found.high, tuple(floor.nodes[n].action for n in found.route), found.states)


def search_state(
    board: Board, state: Ints, max_states: int, known: Route = NO_ROUTE, pruning: Pruning = OPTIMUM
) -> Bracket:
    """One exact search for a win better than `known`."""
    if state[HP] <= 0 or board.has_won(state):
        return Bracket(max(0, int(state[HP])), max(0, int(state[HP])), [])
    search = Search(board.encoding(pruning), board.project(pruning, state[None]), max_states, known.final_hp)
    if not search.finished:
        return Bracket(known.final_hp, min(search.upper_bound(), board.hazards.best.hp), known.nodes, search.states)
    if search.best_hp > known.final_hp:
        known = board.replay_route(pruning, state, search.best_moves(), search.best_hp)
    return Bracket(known.final_hp, known.final_hp, known.nodes, search.states)


def solve_state(board: Board, state: Ints, max_states: int) -> Bracket:
    """Most floors need only the first, small search. A good route then shrinks the full one, or else is the answer."""
    found = search_state(board, state, min(max_states, max(max_states // 16, _ALWAYS_TRIED)))
    if found.exact:
        return found
    if proof_of_loss(board, state):
        return replace(found, high=0)
    _log.info("%s: not settled in %s states; looking for a route", board.floor.name, f"{found.states:,}")
    route = quick_route(board, state, max_states)
    if len(board.floor.nodes) <= _MOST_NODES_FOR_A_PROOF:
        _log.info("%s: searching for a win above %s HP", board.floor.name, route.final_hp)
        found = search_state(board, state, max_states, route)
    if not found.exact:
        _log.info("%s: past the budget; improving the route", board.floor.name)
        route = max(route, annealed_route(board, state, max_states, route.nodes))
        found = replace(found, low=route.final_hp, route=route.nodes)
    return found
