"""Finds good routes where the exact search is too large. Effort is given in states, like every budget."""

from collections.abc import Sequence

from mota_core.game.limits import MOST
from mota_core.kernels.layout import HP, Ints
from mota_core.solver.annealer import Annealer
from mota_core.solver.beam import beam_route, typical_cost
from mota_core.solver.board import NO_ROUTE, Board, Route

_FIGHT_WEIGHTS = 10, 30, 100  # in percent; no one of them suits every map
_WORTH_ANNEALING = 10_000  # states; a smaller budget does not pay for compiling the annealer
_RUNS = 3


def quick_route(board: Board, state: Ints, effort: int) -> Route:
    width = min(max(400 * effort // len(board.floor.nodes) ** 3, 8), 2_000)
    return max(beam_route(board, state, width, weight) for weight in _FIGHT_WEIGHTS)


def annealed_route(
    board: Board, state: Ints, effort: int, hints: Sequence[Sequence[int]], any_win_will_do: bool = False
) -> Route:
    """Without a hint, it starts from how a hero with HP to spare would win."""
    if effort < _WORTH_ANNEALING:
        return NO_ROUTE
    wealthy = state.copy()
    wealthy[HP] = MOST.hp // 1000
    annealer = Annealer(board, state, [hint for hint in hints if hint] or [quick_route(board, wealthy, 0).nodes])
    steps, unit, best = effort * min(len(board.floor.nodes), 600) // 500, typical_cost(board), NO_ROUTE
    for _ in range(_RUNS):
        best = annealer.run(steps // _RUNS, 10 * unit, unit / 20, any_win_will_do)
    return best
