"""Improves a route by simulated annealing. The route that it starts from need not be legal, and need not win."""

import math
from collections.abc import Sequence

import numpy as np

from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.packing import is_set
from mota_core.encoding.pruning import ANNEALING
from mota_core.engine.layout import HP
from mota_core.game.limits import most_purchases
from mota_core.jit.arrays import Ints
from mota_core.jit.intrinsics import worker_for
from mota_core.jit.threads import borrowed_threads
from mota_core.routes import agenda, anneal_kernels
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
)

CHAINS = 4  # fixed, so that the result is the same for any number of threads
_FIRST_DEBT_PRICE = 10
_ROUNDS, _LEAST_STEPS_PER_ROUND = 100, 20
_PADDING = 16  # unused entries, so that two threads never share a cache line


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
                queue[places[0] : queue[0]], queue[0] = queue[places[0] + 1 : queue[0] + 1], queue[0] - 1
        self._state, start = state, self._board.project(ANNEALING, state[None])[0]
        self._problem.start[: len(start)] = start
        orders, played = np.tile(order, (self._count, 3, 1)), np.zeros((self._count, len(order)), np.int64)
        self._chains = chains = self._chains._replace(orders=orders, played=played)
        chains.queues[:, TRIAL], chains.counts[:, BEST_HP], chains.params[:, DEBT_PRICE] = queues, 0, debt_price
        for index in range(self._count):
            self._play_and_accept(self._chain(index))

    def _chain(self, index: int) -> Chain:
        return Chain._make(array[index] for array in self._chains)

    def _seed(self, chain: Chain, route: Sequence[int], start: Ints) -> None:
        chain.orders[TRIAL], queues = self._maker.agenda_of(route, start)
        for queue, entries in zip(chain.queues[TRIAL], queues, strict=True):
            queue[: len(entries) + 1] = len(entries), *entries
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

    def keep_best(self, count: int, rival: Route = NO_ROUTE) -> None:
        """Go on with so many chains, each from its best agenda. A better `rival` replaces the last."""
        scores = [
            (chain.counts[BEST_HP], anneal_kernels.objective(self._graph, chain, CURRENT))
            for chain in map(self._chain, range(self._count))
        ]
        kept = sorted(range(self._count), key=scores.__getitem__, reverse=True)[:count]
        self._chains = Chain._make(array[kept] for array in self._chains)
        for chain in map(self._chain, range(self._count)):
            if chain.counts[BEST_HP]:
                self._resume_best(chain)
        if rival.final_hp > chain.counts[BEST_HP]:
            self._seed(chain, rival.nodes, self._state)

    def _resume_best(self, chain: Chain) -> None:
        chain.orders[TRIAL], chain.queues[TRIAL] = chain.orders[BEST], chain.queues[BEST]
        self._play_and_accept(chain)

    def best_route(self) -> Route:
        chain = self._chain(int(self._chains.counts[:, BEST_HP].argmax()))
        if not chain.counts[BEST_HP]:
            return NO_ROUTE
        self._resume_best(chain)
        end = chain.ends[CURRENT]
        if end[agenda.DEBT] or not is_set(end, self._graph.won):
            return NO_ROUTE
        return self._board.replay_route(ANNEALING, self._state, chain.log[: end[agenda.LOGGED]].tolist(), int(end[HP]))
