"""Finds good routes where the exact search is too large. Effort is given in states, like every budget."""

import logging
from collections.abc import Sequence

from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.engine.layout import HP, KEYS, PURCHASE_SHIFT, Ints
from mota_core.game.limits import MOST, most_purchases
from mota_core.game.pieces import Kind
from mota_core.routes.anneal import Annealer
from mota_core.routes.beam import beam_route, typical_cost

_log = logging.getLogger(__name__)
_FIGHT_WEIGHTS = 10, 30, 100  # in percent; no one of them suits every map
_LEAST_BEAM_EFFORT = 50_000  # states; a fraction of a second
_LONG_GAME = 5_000  # moves; in a longer game each step of annealing counts for more against the budget
_WORTH_ANNEALING = 10_000  # states; a smaller budget does not pay for compiling the annealer
# In typical costs. Heat finds another strategy, and the cooler runs polish the best so far.
_HEATS, _HEAT_FOR_ANY_WIN, _COLD = (40, 15, 4), (5,), 0.15


def _longest_game(board: Board) -> int:
    return len(board.floor.nodes) + most_purchases(board.floor)


def _beams(board: Board, state: Ints, effort: int) -> list[Route]:
    width = min(max(400 * effort // len(board.floor.nodes) ** 3, 8), 500)
    # A beam is as deep as the game is long, so a game of very many purchases gets a narrow one, and only one.
    affordable = max(effort, _LEAST_BEAM_EFFORT) // _longest_game(board)
    weights = _FIGHT_WEIGHTS if affordable >= 8 else _FIGHT_WEIGHTS[-1:]
    return [beam_route(board, state, max(1, min(width, affordable)), weight) for weight in weights]


def quick_route(board: Board, state: Ints, effort: int) -> Route:
    best = max(_beams(board, state, effort))
    return best if best.final_hp else NO_ROUTE


def _rest_of(board: Board, route: Sequence[int], state: Ints) -> list[int]:
    """Without as many of its first purchases as the state has made beyond the start."""
    purchases = [place for place, node in enumerate(route) if board.floor.nodes[node].kind == Kind.SHOP]
    made = set(purchases[: state[KEYS] >> PURCHASE_SHIFT])
    return [node for place, node in enumerate(route) if place not in made]


def annealed_route(
    board: Board, state: Ints, effort: int, hint: Sequence[int] = (), any_win_will_do: bool = False
) -> Route:
    """It starts from how a hero with HP to spare would play, and from `hint`, a route from the floor's start."""
    if effort < _WORTH_ANNEALING:
        return NO_ROUTE
    wealthy = state.copy()
    wealthy[HP] = MOST.hp // 1000
    seeds = [route.nodes for route in _beams(board, wealthy, 0)]
    annealer = Annealer(board, state, [_rest_of(board, hint, state), *seeds] if hint else seeds)
    steps, unit, best = effort * min(len(board.floor.nodes), 600) // 750, typical_cost(board), NO_ROUTE
    steps = steps * _LONG_GAME // max(_LONG_GAME, _longest_game(board))
    heats = _HEAT_FOR_ANY_WIN if any_win_will_do else _HEATS
    for heat in heats:
        best = annealer.run(steps // len(heats), heat * unit, _COLD * unit, any_win_will_do)
        if not any_win_will_do:
            _log.info("%s: the best route so far ends with %s HP", board.floor.name, best.final_hp)
    return best
