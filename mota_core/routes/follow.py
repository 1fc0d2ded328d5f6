"""Keeps a good route alive along a game, by repairing it after each move that departs from it."""

from collections.abc import Sequence

from mota_core.encoding.board import Board
from mota_core.jit.arrays import Ints
from mota_core.routes.anneal import Annealer
from mota_core.routes.beam import typical_cost
from mota_core.routes.planner import END_TEMPERATURE, WORTH_ANNEALING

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
