"""Improves a route by simulated annealing. The route that it starts from need not be legal, and need not win."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.packing import is_set
from mota_core.encoding.pruning import ANNEALING
from mota_core.engine.layout import HP
from mota_core.game.limits import most_purchases
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.intrinsics import worker_for
from mota_core.jit.threads import borrowed_threads
from mota_core.routes import agenda, anneal_kernels
from mota_core.routes.agenda import Agenda
from mota_core.routes.agenda_maker import AgendaMaker
from mota_core.routes.anneal_kernels import (
    BEST,
    BEST_HP,
    CREDIT,
    CURRENT,
    DEBT_PRICE,
    STEPS,
    TEMPERATURE,
    TRIAL,
    Chain,
    objective,
)

CHAINS = 4  # fixed, so that the result is the same for any number of threads
_FIRST_DEBT_PRICE, _PROHIBITIVE = 10, 1e12
_ROUNDS, _LEAST_STEPS_PER_ROUND = 100, 20
_PADDING = 16  # unused entries, so that two threads never share a cache line


class Leader(NamedTuple):
    """A win without debt."""

    score: float  # its final HP, with the credit for its leftovers
    agenda: Agenda  # to go on from, since an agenda that is made from a route need not play it exactly
    route: Route


def _remove(queue: Ints, place: int) -> None:
    queue[place : queue[0]] = queue[place + 1 : queue[0] + 1]
    queue[0] -= 1


class Annealer:
    def __init__(
        self, board: Board, state: Ints, seeds: Sequence[Sequence[int]], chains: int = CHAINS, luck: int = 0
    ) -> None:
        """`seeds` are routes, as nodes of the floor. Each chain starts from the next seed, cycling through them.

        `luck` picks the random numbers.
        """
        self._board, self._state = board, state
        self._maker = AgendaMaker(board, state)
        self._graph, self._problem = self._maker.graph, self._maker.problem
        size, width = len(self._maker.targets), len(self._problem.start)
        purchases = most_purchases(board.floor) + len(self._graph.nodes)

        def zeros(*shape: int) -> Ints:
            return np.zeros((chains, *shape), np.int64)

        self._chains = Chain(
            orders=zeros(3, size),
            queues=zeros(3, agenda.QUEUES, purchases + 2),
            checkpoints=zeros(2, size // anneal_kernels.CHECKPOINT_EVERY + 2, width),
            ends=zeros(4, width),
            waiting=zeros(size + _PADDING),
            played=zeros(size),
            log=zeros(purchases + _PADDING),
            has_bought=zeros(agenda.QUEUES, purchases + 2),
            generator=zeros(_PADDING),
            counts=zeros(_PADDING),
            params=np.zeros((chains, _PADDING)),
        )
        self._chains.generator[:, 0] = (luck * chains + np.arange(chains)) << 40
        self._chains.params[:, DEBT_PRICE], self._chains.params[:, TEMPERATURE] = _FIRST_DEBT_PRICE, 1
        for index in range(chains):
            self._seed(self._chain(index), seeds[index % len(seeds)], state)

    @property
    def _count(self) -> int:
        return len(self._chains.orders)

    @property
    def best_hp(self) -> int:
        """The final HP of the best win so far, or 0. Only `run` and `best_route` check it by a replay."""
        return int(self._chains.counts[:, BEST_HP].max())

    def take_hint(self, route: Sequence[int]) -> None:
        """Start the first chain anew, from a route that begins at the floor's start."""
        self._seed(self._chain(0), route, self._board.start)

    def move_on(self, state: Ints, node: int | None, debt_price: float) -> None:
        """Go on from the state that a move led to, with what is left of the best agenda."""
        leader = self._chain(int(self._chains.counts[:, BEST_HP].argmax()))
        which, bit = BEST if self.best_hp else CURRENT, self._maker.bit_of.get(-1 if node is None else node)
        order, queues = leader.orders[which], leader.queues[which].copy()
        order = order[order & agenda.NODE_MASK != bit] if len(order) > 1 else order.copy()
        for queue in queues:  # an entry with a stat to reach is not equal to its node, and stays
            if len(places := np.flatnonzero(queue[1 : queue[0] + 1] == bit) + 1):
                _remove(queue, places[0])
        self._state, start = state, self._board.project(ANNEALING, state[None])[0]
        self._problem.start[: len(start)] = start
        orders, played = np.tile(order, (self._count, 3, 1)), np.zeros((self._count, len(order)), np.int64)
        self._chains = chains = self._chains._replace(orders=orders, played=played)
        chains.queues[:, TRIAL], chains.counts[:, BEST_HP], chains.params[:, DEBT_PRICE] = queues, 0, debt_price
        for chain in self._each_chain():
            self._play_and_accept(chain)

    def _chain(self, index: int) -> Chain:
        return Chain._make(array[index] for array in self._chains)

    def _each_chain(self) -> Iterator[Chain]:
        return map(self._chain, range(self._count))

    def _seed(self, chain: Chain, route: Sequence[int], start: Ints) -> None:
        chain.orders[TRIAL], queues = self._maker.agenda_of(route, start)
        for queue, entries in zip(chain.queues[TRIAL], queues, strict=True):
            queue[: len(entries) + 1] = len(entries), *entries
        self._play_and_accept(chain)
        self._loosen(chain)

    def _loosen(self, chain: Chain) -> None:
        """Drop each entry of a queue that is of no use. Most only wait, and would stand in the way of changes."""
        for which in range(agenda.QUEUES):
            for place in range(chain.queues[CURRENT, which, 0], 0, -1):
                chain.orders[TRIAL], chain.queues[TRIAL] = chain.orders[CURRENT], chain.queues[CURRENT]
                _remove(chain.queues[TRIAL, which], place)
                anneal_kernels.play_trial(self._graph, self._problem, chain, 0, 0, math.inf)
                if objective(self._graph, chain, TRIAL) >= objective(self._graph, chain, CURRENT):
                    self._play_and_accept(chain)

    def _play_and_accept(self, chain: Chain) -> None:
        chain.checkpoints[CURRENT, 0] = self._problem.start
        verdict, count = anneal_kernels.play_trial(self._graph, self._problem, chain, 0, 0, math.inf)
        anneal_kernels.accept_trial(self._graph, chain, 0, count, verdict)

    def run(self, steps: int, hot: float, cold: float, credit: float = 0, any_win_will_do: bool = False) -> Route:
        """Take about `steps` steps, while the temperature falls from `hot` to `cold` HP. Returns the best win yet.

        While agendas are compared, what is left over at the end counts with this share of its worth.
        """
        self._chains.params[:, CREDIT] = credit
        chains = self._chains
        job = self._graph, self._problem, chains
        rounds = min(_ROUNDS, steps // (self._count * _LEAST_STEPS_PER_ROUND) + 1)
        chains.counts[:, STEPS] = steps // (self._count * rounds) + 1
        for number in range(rounds if self._maker.targets else 0):
            if any_win_will_do and chains.counts[:, BEST_HP].any():
                break
            chains.params[:, TEMPERATURE] = hot * (cold / hot) ** (number / rounds)
            with borrowed_threads() as account:
                anneal_kernels.anneal_chains(job, worker_for(anneal_kernels.anneal_chain, job), account)
        return self.best_route()

    def keep_best(self, count: int) -> None:
        """Go on with so many chains, the best first, each from the better of its current and its best agenda."""
        scores = [self._resume_better(chain) for chain in self._each_chain()]
        kept = sorted(range(self._count), key=scores.__getitem__, reverse=True)[:count]
        self._chains = Chain._make(array[kept] for array in self._chains)

    def leader(self) -> Leader | None:
        self._chains.params[:, DEBT_PRICE] = _PROHIBITIVE
        self.keep_best(self._count)
        self._chains.params[:, DEBT_PRICE], chain = _FIRST_DEBT_PRICE, self._chain(0)
        if not (route := self._route(chain, CURRENT)).final_hp:
            return None
        saved = Agenda(chain.orders[CURRENT].copy(), chain.queues[CURRENT].copy())
        return Leader(objective(self._graph, chain, CURRENT), saved, route)

    def restart(self, leader: Leader) -> None:
        for chain in self._each_chain():
            chain.orders[TRIAL], chain.queues[TRIAL] = leader.agenda
            self._play_and_accept(chain)

    def best_route(self) -> Route:
        return self._route(self._chain(int(self._chains.counts[:, BEST_HP].argmax())), BEST)

    def _resume_better(self, chain: Chain) -> tuple[bool, float]:
        """Returns whether the chain has found a win, and the score of the agenda that it goes on with."""
        if chain.counts[BEST_HP]:
            self._play(chain, BEST)
            if objective(self._graph, chain, TRIAL) > objective(self._graph, chain, CURRENT):
                self._play_and_accept(chain)
        return bool(chain.counts[BEST_HP]), objective(self._graph, chain, CURRENT)

    def _play(self, chain: Chain, which: Int) -> None:
        chain.orders[TRIAL], chain.queues[TRIAL] = chain.orders[which], chain.queues[which]
        anneal_kernels.play_trial(self._graph, self._problem, chain, 0, 0, math.inf)

    def _route(self, chain: Chain, which: Int) -> Route:
        if not chain.counts[BEST_HP]:
            return NO_ROUTE
        self._play(chain, which)
        end = chain.ends[TRIAL]
        if end[agenda.DEBT] or not is_set(end, self._graph.won):
            return NO_ROUTE
        return self._board.replay_route(ANNEALING, self._state, chain.log[: end[agenda.LOGGED]].tolist(), int(end[HP]))
