"""Chooses the settings of the beam search and the annealer. Their `effort` is counted in states, like every budget."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mota_core.bounds.endings import by_ending
from mota_core.bounds.remainder import Remainder
from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.engine.layout import HP
from mota_core.jit.arrays import Ints
from mota_core.routes.agenda_maker import PLENTY_OF_HP
from mota_core.routes.anneal import Annealer, Leader
from mota_core.routes.beam import beam_route, typical_cost

_log = logging.getLogger(__name__)
_FIGHT_WEIGHTS = 10, 30, 100  # values of `fights_in_percent`; a beam is run with each, as none suits every map
_LEAST_BEAM_EFFORT = 50_000  # states; a fraction of a second
_LONG_GAME = 5_000  # moves; in a longer game each step of annealing counts for more against the budget
WORTH_ANNEALING = 10_000  # states; a smaller budget does not pay for compiling the annealer
_LARGE_MAP = 200  # nodes
_STEPS_PER_STATE = 4
_FIRST_ROUNDS = WORTH_ANNEALING, 50_000, 250_000, 1_000_000  # states
_LATER_ROUND, _STATES_PER_LATER_ROUND = 500_000, 4_000_000


class _Heat(NamedTuple):
    """One run of annealing in a tournament. Temperatures are in units of `typical_cost`."""

    chains: int
    share: float  # of the steps
    hot: float
    cold: float
    credit: float  # for leftovers. The last heat gives little, so that they are turned into HP.


_CREDIT = 0.98
_TOURNAMENT = _Heat(8, 0.3, 6, 0.2, _CREDIT), _Heat(4, 0.35, 0.8, 0.04, _CREDIT), _Heat(2, 0.3, 0.3, 0.01, _CREDIT)
# In a tight game, cool chains stay with an opening that cannot win, and only far more heat shakes them loose.
_FIRST_HEAT_AFTER_FAILURE = _TOURNAMENT[0]._replace(hot=150)
_REFINEMENT = _Heat(4, 0.6, 0.4, 0.02, _CREDIT), _Heat(2, 0.35, 0.15, 0.01, _CREDIT)
_LAST_HEAT = _Heat(2, 0.05, 0.1, 0.02, 0.3)
_LEAST_CEILING = 2  # on the temperature, in units of `typical_cost`
_HOT_FOR_ANY_WIN, _COLD_REPAIR = 5, 0.15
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


def _steps(board: Board, seeds: list[Sequence[int]], steps: float) -> int:
    """A small map needs fewer steps, and a very long game can afford fewer."""
    size, length = min(len(board.floor.nodes), _LARGE_MAP), max(_LONG_GAME, *map(len, seeds))
    return int(steps * size / _LARGE_MAP * _LONG_GAME / length)


def _seeds(board: Board, state: Ints) -> list[Sequence[int]]:
    """The routes that narrow beams find for a hero with plenty of HP."""
    wealthy = state.copy()
    wealthy[HP] = PLENTY_OF_HP
    return [route.nodes for route in _beams(board, wealthy, 0)]


def any_route(board: Board, state: Ints, effort: int, hint: Sequence[int]) -> Route:
    """The first win that annealing finds, or NO_ROUTE. `hint` is a route from the floor's start."""
    if effort < WORTH_ANNEALING:
        return NO_ROUTE
    annealer, unit = Annealer(board, state, seeds := _seeds(board, state)), typical_cost(board)
    if hint:
        annealer.take_hint(hint)
    steps = _steps(board, seeds, effort)
    return annealer.run(steps, _HOT_FOR_ANY_WIN * unit, _COLD_REPAIR * unit, any_win_will_do=True)


class _Ending:
    """The search for the best route to one ending."""

    def __init__(self, board: Board, state: Ints, known: Route = NO_ROUTE) -> None:
        self._board, self._state, self._unit, self.best = board, state, typical_cost(board), known
        self._seeds: list[Sequence[int]] = [known.nodes] if known.final_hp else _seeds(board, state)
        self._leader: Leader | None = None

    def _run(self, annealer: Annealer, heat: _Heat, effort: int) -> None:
        steps = _steps(self._board, self._seeds, _STEPS_PER_STATE * effort * heat.share)
        hot, cold = heat.hot * self._unit, heat.cold * self._unit
        # Where a win leaves less HP than the temperature, a chain would only wander.
        if self.best.final_hp:
            hot = min(hot, max(self.best.final_hp, _LEAST_CEILING * self._unit))
        self.best = max(self.best, annealer.run(steps, hot, cold, heat.credit))

    def _finish(self, annealer: Annealer, effort: int) -> None:
        """Note the best agenda, and turn what it leaves over into HP."""
        if leader := annealer.leader():
            if not self._leader or leader.score >= self._leader.score:
                self._leader = leader
            if leader.score > max(self.best.final_hp, leader.route.final_hp):
                from mota_core.routes.purchases import with_best_purchases  # HiGHS is loaded only when it is needed

                self.best = max(self.best, with_best_purchases(self._board, self._state, leader.route))
        annealer.keep_best(_LAST_HEAT.chains)
        self._run(annealer, _LAST_HEAT, effort)

    def hold_tournament(self, effort: int, round_number: int) -> None:
        """Hot chains settle on different strategies, which can be told apart only once they have cooled."""
        annealer = Annealer(self._board, self._state, self._seeds, _TOURNAMENT[0].chains, luck=round_number)
        has_failed = round_number > 0 and not self.best.final_hp
        self._run(annealer, _FIRST_HEAT_AFTER_FAILURE if has_failed else _TOURNAMENT[0], effort)
        for heat in _TOURNAMENT[1:]:
            annealer.keep_best(heat.chains)
            self._run(annealer, heat, effort)
        self._finish(annealer, effort)

    def refine(self, effort: int, round_number: int) -> None:
        annealer = Annealer(self._board, self._state, self._seeds, _REFINEMENT[0].chains, luck=round_number)
        if self._leader:
            annealer.restart(self._leader)
        for heat in _REFINEMENT:
            annealer.keep_best(heat.chains)
            self._run(annealer, heat, effort)
        self._finish(annealer, effort)


def _rounds(effort: int) -> Iterator[tuple[int, bool]]:
    """The effort of each round, and whether it refines. A larger effort only adds rounds, so it never finds less."""
    yield from ((least, False) for least in _FIRST_ROUNDS if least <= effort)
    yield from ((_LATER_ROUND, number % 2 == 0) for number in range(effort // _STATES_PER_LATER_ROUND))


def annealed_route(board: Board, state: Ints, effort: int, known: Route = NO_ROUTE) -> Route:
    """The best win that annealing finds from the state, or NO_ROUTE. If `known` is better still, it is refined.

    Each ending is searched apart, and given up once it lags too far behind.
    """
    if effort < WORTH_ANNEALING:
        return known
    endings, best = [_Ending(rest.board, state) for rest in by_ending(Remainder(board, state))], NO_ROUTE
    for number, (share, refines) in enumerate(_rounds(effort)):
        for ending in endings:
            (ending.refine if refines and ending.best.final_hp else ending.hold_tournament)(share, number)
            best = max(best, ending.best)
        endings = [ending for ending in endings if ending.best.final_hp >= (1 - 0.5**number) * best.final_hp]
        _log.info("%s: the best route so far ends with %s HP", board.floor.name, best.final_hp)
    if known.final_hp <= best.final_hp:
        return best
    whole = _Ending(board, state, known)
    whole.refine(min(effort, _LATER_ROUND), 0)
    return whole.best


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
                annealer.run(steps, temperature * unit, _COLD_REPAIR * unit)
        found.append(annealer.best_route().final_hp)
        last, failures = found[-1] or last, 0 if found[-1] else failures + 1
    return found + [0] * (len(states) - len(found))
