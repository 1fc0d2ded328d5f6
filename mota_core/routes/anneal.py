"""Improves a route by simulated annealing. The route that it starts from need not be legal, and need not win."""

import math
from collections.abc import Sequence

import numpy as np

from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.packing import bit_set, is_set, pack_bits
from mota_core.encoding.pruning import ANNEALING
from mota_core.engine.layout import HP
from mota_core.game.floor import Node
from mota_core.game.limits import most_purchases
from mota_core.game.pieces import Kind, Resources
from mota_core.jit.arrays import Ints
from mota_core.jit.intrinsics import worker_for
from mota_core.jit.threads import borrowed_threads
from mota_core.routes import agenda, anneal_kernels
from mota_core.routes.anneal_kernels import (
    BEST,
    BEST_HP,
    CURRENT,
    DEBT_PRICE,
    GOLD_CREDIT,
    STEPS,
    TEMPERATURE,
    TRIAL,
    Chain,
)

CHAINS = 4  # fixed, so that the result is the same for any number of threads
_ALL_FLAGS = agenda.CASH_IN | agenda.SELL_KEYS
_FIRST_DEBT_PRICE = 10
_ROUNDS, _LEAST_STEPS_PER_ROUND = 100, 20
_ROUNDS_BETWEEN_REPLACEMENTS = 10
_PADDING = 16  # unused entries, so that two threads never share a cache line


def _queue_of(node: Node) -> int | None:
    """The queue in which the node is bought: 0 for gold, 1 for EXP, or None if it costs neither."""
    return 0 if node.price.gold or node.price_rise else 1 if node.price.exp else None


def _is_potion(node: Node) -> bool:
    plain = node.kind == Kind.COLLECT and not any(node.price) and not node.scale and not node.wins
    return plain and node.gain.hp > 0 and node.gain == Resources(hp=node.gain.hp)


def _sells_only_hp(node: Node) -> bool:
    """Such an offer is taken when a fight needs it. In a queue it would be taken early, and could feed a vampire."""
    return node.kind == Kind.SHOP and node.gain == Resources(hp=node.gain.hp)


class Annealer:
    def __init__(self, board: Board, state: Ints, seeds: Sequence[Sequence[int]], chains: int = CHAINS) -> None:
        """`seeds` are routes, as nodes of the floor. Each chain starts from the next seed, cycling through them."""
        self._board, self._state, self._count = board, state, chains
        encoding = board.encoding(ANNEALING)
        self._graph, self._blueprint = encoding.graph, encoding.blueprint
        self._bit_of = {index: bit for bit, index, _ in self._blueprint.numbered()}
        nodes = self._blueprint.nodes
        exits = {self._bit_of[index] for index, _ in board.floor.beyond.exits} if board.floor.beyond else set()
        unqueued = (bit for bit, node in enumerate(nodes) if node.kind != Kind.SHOP and _queue_of(node) is None)
        self._targets = [bit for bit in unqueued if bit not in exits]  # an exit from the model leads to no route
        self._problem = self._make_problem()
        size, width, purchases = len(self._targets), len(self._problem.start), most_purchases(board.floor) + len(nodes)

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
            generator=zeros(_PADDING),
            counts=zeros(_PADDING),
            params=np.zeros((chains, _PADDING)),
        )
        self._chains.generator[:, 0] = np.arange(chains) << 40
        self._chains.params[:, DEBT_PRICE], self._chains.params[:, TEMPERATURE] = _FIRST_DEBT_PRICE, 1
        for index in range(chains):
            self._seed(self._chain(index), seeds[index % len(seeds)])

    @property
    def best_hp(self) -> int:
        """The final HP of the best win so far, or 0. Only `run` and `best_route` check it by a replay."""
        return int(self._chains.counts[:, BEST_HP].max())

    def move_on(self, state: Ints, node: int | None, debt_price: float) -> None:
        """Go on from the state that a move led to, with what is left of the best agenda."""
        leader = self._chain(int(self._chains.counts[:, BEST_HP].argmax()))
        which, bit = BEST if self.best_hp else CURRENT, self._bit_of.get(-1 if node is None else node)
        order, queues = leader.orders[which], leader.queues[which].copy()
        order = order[order & agenda.NODE_MASK != bit] if len(order) > 1 else order.copy()
        for queue in queues:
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
        return Chain(**{name: array[index] for name, array in self._chains._asdict().items()})

    def _make_problem(self) -> agenda.AnnealProblem:
        blueprint, nodes = self._blueprint, self._blueprint.nodes
        offers = [bit for bit, node in enumerate(nodes) if node.kind == Kind.SHOP]
        queueable = np.zeros((agenda.QUEUES, len(nodes) + 1), np.int64)
        for queue in range(agenda.QUEUES):
            members = [bit for bit, node in enumerate(nodes) if _queue_of(node) == queue and not node.monster]
            queueable[queue, : len(members) + 1] = len(members), *members
        node_words = len(nodes) // 64 + 1
        start = self._board.project(ANNEALING, self._state[None])[0]
        sells_hp = [bit for bit in offers if nodes[bit].gain.hp]
        turning_points = (
            bit
            for bit, index, n in blueprint.numbered()
            if n.scale or n.wins or index in blueprint.hazards.harmful_events
        )
        sells_hp.sort(key=lambda bit: sum(nodes[bit].price) / nodes[bit].gain.hp)
        sells_keys = [bit for bit in offers if any(nodes[bit].gain.key_counts)]
        buys_keys = [bit for bit in offers if any(nodes[bit].price.key_counts) and nodes[bit].gain.gold]
        return agenda.AnnealProblem(
            start=np.concatenate([start, np.zeros(node_words + agenda.EXTRA_COLUMNS, np.int64)]),
            potions=pack_bits([bit_set(bit for bit, node in enumerate(nodes) if _is_potion(node))], node_words)[0],
            hp_offers=np.array(sells_hp, np.int64),
            key_offers=np.array(sells_keys, np.int64),
            key_sales=np.array(buys_keys, np.int64),
            queueable=queueable,
            milestones=np.array(sorted(set(turning_points) & set(self._targets)), np.int64),
        )

    def _seed(self, chain: Chain, route: Sequence[int]) -> None:
        nodes, taken = self._blueprint.nodes, [self._bit_of[index] for index in route if index in self._bit_of]
        passages = [bit for bit in self._targets if nodes[bit].kind == Kind.PASSAGE]
        targets, (flags, cashed_in) = set(self._targets), self._cash_ins(taken)
        order = dict.fromkeys(bit for bit in [*passages, *taken, *self._targets] if bit in targets)
        chain.orders[TRIAL] = [bit | flags.get(bit, _ALL_FLAGS * nodes[bit].wins) for bit in order]
        queued = [bit for place, bit in enumerate(taken) if place not in cashed_in and not _sells_only_hp(nodes[bit])]
        for queue in range(agenda.QUEUES):
            bought = [bit for bit in queued if _queue_of(nodes[bit]) == queue]
            chain.queues[TRIAL, queue, : len(bought) + 1] = len(bought), *bought
        self._play_and_accept(chain)

    def _cash_ins(self, route: list[int]) -> tuple[dict[int, int], set[int]]:
        """The flags that repeat what a route bought and sold just before each of its multipliers.

        Also the places in the route of the purchases that these flags make, which therefore need no place in a queue.
        """
        nodes, flags, covered = self._blueprint.nodes, {}, set[int]()
        pending, purchases = 0, list[int]()
        for place, bit in enumerate(route):
            if nodes[bit].scale and not nodes[bit].wins:
                flags[bit] = pending
                covered.update(purchases)
            if bit in self._problem.key_sales:
                pending |= agenda.SELL_KEYS
            elif bit in self._problem.hp_offers or _is_potion(nodes[bit]):
                pending |= agenda.CASH_IN * _sells_only_hp(nodes[bit])
                if pending & agenda.CASH_IN and bit in self._problem.hp_offers:
                    purchases.append(place)
            else:
                pending, purchases = 0, []
        return flags, covered

    def _play_and_accept(self, chain: Chain) -> None:
        verdict, count = anneal_kernels.play_trial(self._graph, self._problem, chain, 0, 0, math.inf)
        anneal_kernels.accept_trial(self._graph, chain, 0, count, verdict)

    def run(self, steps: int, hot: float, cold: float, any_win_will_do: bool = False, gold_credit: float = 0) -> Route:
        """Take about `steps` steps, while the temperature falls from `hot` to `cold` HP. Returns the best win yet.

        Each coin that is left at the end counts as `gold_credit` HP while agendas are compared, but not in the result.
        """
        chains = self._chains
        job = self._graph, self._problem, chains
        chains.params[:, GOLD_CREDIT] = gold_credit
        rounds = min(_ROUNDS, steps // (self._count * _LEAST_STEPS_PER_ROUND) + 1)
        chains.counts[:, STEPS] = steps // (self._count * rounds) + 1
        for number in range(rounds if self._targets else 0):
            if any_win_will_do and chains.counts[:, BEST_HP].any():
                break
            chains.params[:, TEMPERATURE] = hot * (cold / hot) ** (number / rounds)
            with borrowed_threads() as account:
                anneal_kernels.anneal_chains(job, worker_for(anneal_kernels.anneal_chain, job), account)
            if self._count > 1 and number % _ROUNDS_BETWEEN_REPLACEMENTS == _ROUNDS_BETWEEN_REPLACEMENTS - 1:
                self._replace_the_worst()
        return self.best_route()

    def _replace_the_worst(self) -> None:
        """Restart the worst chain from the current agenda of the best one."""
        objectives = [
            anneal_kernels.objective(self._graph, self._chain(index), CURRENT) for index in range(self._count)
        ]
        worst, best = self._chain(int(np.argmin(objectives))), self._chain(int(np.argmax(objectives)))
        worst.orders[TRIAL], worst.queues[TRIAL] = best.orders[CURRENT], best.queues[CURRENT]
        worst.params[:] = best.params
        self._play_and_accept(worst)

    def best_route(self) -> Route:
        chain = self._chain(int(self._chains.counts[:, BEST_HP].argmax()))
        if not chain.counts[BEST_HP]:
            return NO_ROUTE
        chain.orders[TRIAL], chain.queues[TRIAL] = chain.orders[BEST], chain.queues[BEST]
        self._play_and_accept(chain)
        end = chain.ends[CURRENT]
        if end[agenda.DEBT] or not is_set(end, self._graph.won):
            return NO_ROUTE
        return self._board.replay_route(ANNEALING, self._state, chain.log[: end[agenda.LOGGED]].tolist(), int(end[HP]))
