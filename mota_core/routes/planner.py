"""Chooses the settings of the beam search and the annealer. Their `effort` is counted in states, like every budget."""

import logging
from collections.abc import Sequence

from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.packing import purchases_of
from mota_core.engine.layout import HP
from mota_core.game.limits import MOST
from mota_core.game.pieces import Kind
from mota_core.jit.arrays import Ints
from mota_core.routes.anneal import Annealer
from mota_core.routes.beam import beam_route, typical_cost

_log = logging.getLogger(__name__)
_FIGHT_WEIGHTS = 10, 30, 100  # values of `fights_in_percent`; a beam is run with each, as none suits every map
_LEAST_BEAM_EFFORT = 50_000  # states; a fraction of a second
_LONG_GAME = 5_000  # moves; in a longer game each step of annealing counts for more against the budget
WORTH_ANNEALING = 10_000  # states; a smaller budget does not pay for compiling the annealer
# The runs of annealing: a share of the steps, and a start temperature in units of `typical_cost`. Hot runs look for a
# strategy, and cool ones refine the best route so far.
_RUNS = (1 / 3, 40), (1 / 6, 15), (1 / 8, 4.5), (1 / 8, 4), (1 / 8, 3.5), (1 / 8, 3)
_RUNS_FOR_ANY_WIN, _COOL = ((1, 5),), 5
END_TEMPERATURE = 0.15
_GOLD_CREDIT = 0.95  # of what a coin buys; a little less, so that spending it is still better
# A repair goes through these stages for as long as the route has lost more than `tolerance` of its final HP.
_STAGES = (
    # tolerance, share of the effort, temperature in units of `typical_cost`
    (0.0, 1 / 6_000, 0.3),
    (0.003, 1 / 400, 2),
    (0.05, 1 / 40, 5),
    (0.999, 1 / 8, 10),
)
_DEBT_PRICE = 60  # a short repair has no time to let the price rise
_FAILURES = 2  # turns in a row without a win, after which the game is given up


def _beams(board: Board, state: Ints, effort: int) -> list[Route]:
    width = min(max(400 * effort // len(board.floor.nodes) ** 3, 8), 500)
    # A beam takes a step for each move, so a game with very many purchases can afford only a single, narrow beam.
    affordable = max(effort, _LEAST_BEAM_EFFORT) // board.longest_game
    weights = _FIGHT_WEIGHTS if affordable >= 8 else _FIGHT_WEIGHTS[-1:]
    return [beam_route(board, state, max(1, min(width, affordable)), weight) for weight in weights]


def quick_route(board: Board, state: Ints, effort: int) -> Route:
    """The best win that a few beam searches find, or NO_ROUTE."""
    best = max(_beams(board, state, effort))
    return best if best.final_hp else NO_ROUTE


def _rest_of(board: Board, route: Sequence[int], state: Ints) -> list[int]:
    """A route from the floor's start, without as many of its first purchases as the state has already made."""
    purchases = [place for place, node in enumerate(route) if board.floor.nodes[node].kind == Kind.SHOP]
    made = set(purchases[: purchases_of(state)])
    return [node for place, node in enumerate(route) if place not in made]


def _final_hp_per_coin(board: Board, state: Ints, route: Sequence[int]) -> float:
    """What a coin is worth at the route's last purchase of HP, or 0 if it makes none.

    HP is sold in large lots, so saving a few coins changes nothing until a whole lot is saved. Crediting the coins that
    are left lets annealing get there in small steps.
    """
    worth, purchases = 0.0, purchases_of(state)
    for node in (board.floor.nodes[index] for index in route):
        if node.kind == Kind.SHOP:
            if node.gain.hp and (price := node.price.gold + node.price_rise * purchases):
                worth = node.gain.hp / price
            purchases += 1
        elif node.scale:
            worth *= node.scale.numerator / node.scale.denominator
    return worth


def annealed_route(
    board: Board, state: Ints, effort: int, hint: Sequence[int] = (), any_win_will_do: bool = False
) -> Route:
    """The best win that annealing finds from the state, or NO_ROUTE.

    Annealing starts from the routes that beam searches find for a hero with plenty of HP, and from `hint`, which is a
    route from the floor's start.
    """
    if effort < WORTH_ANNEALING:
        return NO_ROUTE
    wealthy = state.copy()
    wealthy[HP] = MOST.hp // 1000
    seeds = [route.nodes for route in _beams(board, wealthy, 0)]
    annealer = Annealer(board, state, [_rest_of(board, hint, state), *seeds] if hint else seeds)
    steps, unit, best = effort * min(len(board.floor.nodes), 600) // 750, typical_cost(board), NO_ROUTE
    steps = steps * _LONG_GAME // max(_LONG_GAME, board.longest_game)
    credit = 0.0
    for share, temperature in _RUNS_FOR_ANY_WIN if any_win_will_do else _RUNS:
        # Chains drift away from the best route while they are hot. So a cool run starts from that route afresh, unless
        # the agenda that is made of it plays worse.
        if best.final_hp and temperature <= _COOL:
            fresh = Annealer(board, state, [best.nodes])
            annealer = fresh if fresh.best_hp >= best.final_hp else annealer
            credit = _GOLD_CREDIT * _final_hp_per_coin(board, state, best.nodes)
        hot, cold = temperature * unit, END_TEMPERATURE * unit
        best = max(best, annealer.run(int(share * steps), hot, cold, any_win_will_do, credit))
        if not any_win_will_do:
            _log.info("%s: the best route so far ends with %s HP", board.floor.name, best.final_hp)
    return best


def follow(board: Board, states: Ints, moves: Sequence[int | None], route: Sequence[int], effort: int) -> list[int]:
    """For each state of a game, the final HP of a replayed win from it, or 0. `route` wins from the first state.

    `moves[i]` leads from state i to the next. `effort` is the most steps of annealing to take in all.
    """
    if effort < WORTH_ANNEALING:
        return [0] * len(states)
    annealer, unit = Annealer(board, states[0], [route], chains=1), typical_cost(board)
    found, last, steps_left, failures = [annealer.best_route().final_hp], annealer.best_hp, effort, 0
    for state, move in zip(states[1:], moves, strict=True):
        if failures == _FAILURES or board.has_won(state):
            break
        annealer.move_on(state, move, _DEBT_PRICE)
        for tolerance, share, temperature in _STAGES:
            if annealer.best_hp < max(1, (1 - tolerance) * last):
                steps_left -= (steps := min(int(share * effort), steps_left // 2))
                annealer.run(steps, temperature * unit, END_TEMPERATURE * unit)
        found.append(annealer.best_route().final_hp)
        last, failures = found[-1] or last, 0 if found[-1] else failures + 1
    return found + [0] * (len(states) - len(found))
