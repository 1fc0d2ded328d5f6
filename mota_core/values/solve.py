"""The best win from one state."""

import logging
import math
from dataclasses import dataclass, replace
from functools import partial

from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.bounds.priced import bounds_at, find_prices
from mota_core.bounds.priced_kernels import Prices
from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.pruning import OPTIMUM, Pruning
from mota_core.engine.layout import HP
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.floor import Floor
from mota_core.game.limits import SOLVE_BUDGET, check_floor
from mota_core.game.pieces import Action
from mota_core.jit.arrays import Ints
from mota_core.routes.beam import scored_beam_route
from mota_core.routes.planner import annealed_route, quick_route
from mota_core.search.forward import Search
from mota_core.values.brackets import Bracket
from mota_core.values.open_ends import bound_beyond, covering_state, may_leave
from mota_core.values.rules_check import check_rules
from mota_core.values.state import State, start

_log = logging.getLogger(__name__)
_ALWAYS_TRIED = 1_000_000  # states
# The larger a map, the less chance the full search has where the first one failed, so the time goes into the route.
_NODES_WITH_THE_FULL_BUDGET, _NODES_THAT_HALVE_IT = 500, 40
# A linear programme counts against the budget as this many states for each node. A small map counts as a larger one.
_STATES_PER_NODE, _LEAST_NODES = 12, 100
_WORTH_A_RELAXATION = 10  # programmes
_STATES_PER_BEAM_WIDTH, _WIDEST_BEAM = 1_000, 5_000


@dataclass(frozen=True)
class Solution:
    """The best win from a floor's start, or a bracket around it.

    Attributes:
        optimum: The best final HP known, or None where no win is known.
        upper_bound: No win ends with more HP. It is 0 where no win exists.
        route: Every action of a win with `optimum` HP, pickups included.
        states: How many states the search stored.
    """

    optimum: int | None
    upper_bound: int
    route: tuple[Action, ...]
    states: int

    @property
    def exact(self) -> bool:
        """Whether `optimum` is proven."""
        return (self.optimum or 0) == self.upper_bound


def solve(floor: Floor | State, *, max_states: int = SOLVE_BUDGET, engine: EngineFile = None) -> Solution:
    """Find the highest final HP with which a floor can be won, and a route to it.

    Args:
        floor: The floor, from `load_floor`, or a `State` to go on from.
        max_states: The search's budget. Past it, the answer is the best route found and an upper bound.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        A `Solution`. A floor without a win is a result, not an error.

    Raises:
        InputError: One of the floor's numbers is past the limits.
    """
    nodes = check_floor(floor.board.floor if isinstance(floor, State) else floor).nodes
    state = floor if isinstance(floor, State) else start(floor, engine=engine)
    if isinstance(floor, State) and engine is not None:
        state = State(Board(with_engine(floor.board.floor, engine)), floor.row)
    found = solve_state(state.board, state.row, max_states)
    return Solution(found.low or None, found.high, tuple(nodes[n].action for n in found.route), found.states)


def search_state(
    board: Board,
    state: Ints,
    max_states: int,
    known: Route = NO_ROUTE,
    pruning: Pruning = OPTIMUM,
    prices: Prices | None = None,
) -> Bracket:
    """One exact search for a win better than `known`."""
    if state[HP] <= 0 or board.has_won(state):
        return Bracket(max(0, int(state[HP])), max(0, int(state[HP])))
    check_rules()
    search = Search(board.encoding(pruning), board.project(pruning, state[None]), max_states, known.final_hp, prices)
    if not search.finished:
        return Bracket(known.final_hp, min(search.upper_bound(), board.hazards.best.hp), known.nodes, search.states)
    if search.best_hp > known.final_hp:
        known = board.replay_route(pruning, state, search.best_moves(), search.best_hp)
    return Bracket(known.final_hp, known.final_hp, known.nodes, search.states)


def solve_state(board: Board, state: Ints, max_states: int) -> Bracket:
    """The value of a state. The searches' bounds do not cover play that leaves the modelled part of a tower."""
    found = _solve_in_model(board, state, max_states)
    if not may_leave(board, state):
        return replace(found, high=tightened(board, state, found.low, found.high, max_states))
    high = bound_beyond(board.floor)
    if cover := covering_state(board, state):
        high = min(high, search_state(cover.board, cover.row, min(max_states, _ALWAYS_TRIED)).high)
        high = tightened(cover.board, cover.row, found.low, high, max_states)
    return replace(found, high=high)


def _solve_in_model(board: Board, state: Ints, max_states: int) -> Bracket:
    """Search with a small budget first, which settles most floors.

    Failing that, find a good route. It lets the full search drop more states, and is the answer if that fails too.
    """
    small_budget = min(max_states, max(max_states // 16, _ALWAYS_TRIED))
    found = search_state(board, state, small_budget)
    if found.exact:
        return found
    if proof_of_loss(board, state):
        return replace(found, high=0)
    _log.info("%s: not settled in %s states; looking for a route", board.floor.name, f"{found.states:,}")
    route = quick_route(board, state, max_states)
    halvings = max(0, len(board.floor.nodes) - _NODES_WITH_THE_FULL_BUDGET) / _NODES_THAT_HALVE_IT
    budget = math.ceil(max_states * 0.5**halvings)
    if not (found := _priced_search(board, state, budget, route, found)).exact:
        _log.info("%s: past the budget; improving the route", board.floor.name)
        route = annealed_route(board, state, max_states, Route(found.low, found.route))
        if route.final_hp > found.low:
            found = _priced_search(board, state, min(budget, small_budget), route, found)
    return found


def _priced_search(board: Board, state: Ints, budget: int, known: Route, earlier: Bracket) -> Bracket:
    prices, route = _priced(board, state, budget, known)
    _log.info("%s: searching for a win above %s HP", board.floor.name, route.final_hp)
    found = search_state(board, state, budget, route, prices=prices)
    if found.exact:
        return found
    return replace(found, high=min(found.high, earlier.high), states=max(found.states, earlier.states))


def _priced(board: Board, state: Ints, effort: int, known: Route) -> tuple[Prices | None, Route]:
    """Prices for the search's tighter bound, and the better of `known` and the route of a beam that follows it."""
    encoding = board.encoding(OPTIMUM)
    prices = find_prices(encoding, board.project(OPTIMUM, state[None])[0], known.final_hp, effort)
    if prices is None:
        return None, known
    width = min(max(1, effort // _STATES_PER_BEAM_WIDTH), _WIDEST_BEAM)
    route = scored_beam_route(board, OPTIMUM, state, width, partial(bounds_at, encoding.graph, prices))
    return prices, route if route.final_hp > known.final_hp else known


def tightened(board: Board, state: Ints, low: int, high: int, max_states: int) -> int:
    """The lower of `high` and the strong bound. One below the known win `low` is a fault, and is not hidden."""
    most_programmes = max_states // (_STATES_PER_NODE * max(_LEAST_NODES, len(board.floor.nodes)))
    if most_programmes < _WORTH_A_RELAXATION or low == high:
        return high
    from mota_core.bounds.remainder import Remainder
    from mota_core.bounds.strong import strong_bound  # HiGHS is loaded only for floors past the budget

    return min(high, strong_bound(Remainder(board, state), most_programmes, max(0, low - 1)))
