"""Improves a route by simulated annealing. The route that it starts from need not be legal, and need not win."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mota_core.bounds.remainder import Remainder
from mota_core.encoding.board import NO_ROUTE, Board, Route
from mota_core.encoding.packing import bit_set, hero_of, is_set, pack_bits
from mota_core.encoding.pruning import ANNEALING
from mota_core.engine.layout import BARS, BITS, HP, ROOMS, STAT_BITS
from mota_core.engine.replay import step
from mota_core.game.floor import Node
from mota_core.game.limits import MOST, most_purchases
from mota_core.game.pieces import Kind, Resources
from mota_core.jit.arrays import Ints
from mota_core.jit.intrinsics import worker_for
from mota_core.jit.threads import borrowed_threads
from mota_core.routes import agenda, anneal_kernels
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
PLENTY_OF_HP = MOST.hp // 1000
_ALL_FLAGS = agenda.CASH_IN | agenda.SELL_KEYS
_FIRST_DEBT_PRICE = 10
_ROUNDS, _LEAST_STEPS_PER_ROUND = 100, 20
_CREDIT = 0.95
_PADDING = 16  # unused entries, so that two threads never share a cache line


def _queue_of(node: Node) -> int | None:
    """The queue in which the node is bought: 1 for EXP, 0 for gold or for keys in a shop, or else None."""
    is_for_gold = node.price.gold or node.price_rise or (node.kind == Kind.SHOP and not node.price.exp)
    return 0 if is_for_gold else 1 if node.price.exp else None


def _raised_stat(node: Node) -> int:
    """The shift, in a state, of the first stat that an offer raises."""
    stats = node.gain.atk, node.gain.defense, node.gain.mdef
    return next((STAT_BITS * field for field in range(3) if stats[field] and node.kind == Kind.SHOP), agenda.ONCE)


def _is_potion(node: Node) -> bool:
    plain = node.kind == Kind.COLLECT and not any(node.price) and not node.scale and not node.wins
    return plain and node.gain.hp > 0 and node.gain == Resources(hp=node.gain.hp)


def _sells_only_hp(node: Node) -> bool:
    """Such an offer is taken when a fight needs it. In a queue it would be taken early, and could feed a vampire."""
    return node.kind == Kind.SHOP and node.gain == Resources(hp=node.gain.hp)


def _is_bought_on_demand(node: Node) -> bool:
    return _sells_only_hp(node) or (node.kind == Kind.SHOP and any(node.gain.key_counts) and not any(node.gain[:6]))


def _worth(offers: list[Node]) -> agenda.Worth:
    """Each is put a little below what the shops make of it, so that spending it is still better."""
    for_gold = [offer for offer in offers if offer.price.gold]
    gold = _CREDIT * min((offer.gain.hp / offer.price.gold for offer in for_gold if offer.gain.hp), default=0.0)
    lots = [(offer.price.gold, points) for offer in for_gold if (points := offer.gain.atk + offer.gain.defense)]
    point = gold * min((price / points for price, points in lots), default=0.0)
    for_exp = [(offer.gain, offer.price.exp) for offer in offers if offer.price.exp and offer.gain.hp]
    exp = _CREDIT * min(((gain.hp + point * (gain.atk + gain.defense)) / price for gain, price in for_exp), default=0.0)
    return agenda.Worth(gold, exp, point, max((points for _, points in lots), default=0))


class Annealer:
    def __init__(
        self, board: Board, state: Ints, seeds: Sequence[Sequence[int]], chains: int = CHAINS, luck: int = 0
    ) -> None:
        """`seeds` are routes, as nodes of the floor. Each chain starts from the next seed, cycling through them.

        `luck` picks the random numbers.
        """
        self._board, self._state, self._count = board, state, chains
        encoding = board.encoding(ANNEALING)
        self._graph, self._blueprint = encoding.graph, encoding.blueprint
        self._bit_of = {index: bit for bit, index, _ in self._blueprint.numbered()}
        nodes = self._blueprint.nodes
        exits = {self._bit_of[index] for index, _ in board.floor.beyond.exits} if board.floor.beyond else set()
        unqueued = (bit for bit, node in enumerate(nodes) if node.kind != Kind.SHOP and _queue_of(node) is None)
        self._in_play = {self._bit_of.get(index) for index in Remainder(board, state).before} - exits
        self._targets = [bit for bit in unqueued if bit in self._in_play]  # an exit from the model leads to no route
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
            has_bought=zeros(agenda.QUEUES, purchases + 2),
            generator=zeros(_PADDING),
            counts=zeros(_PADDING),
            params=np.zeros((chains, _PADDING)),
        )
        self._chains.generator[:, 0] = (luck * chains + np.arange(chains)) << 40
        self._chains.params[:, DEBT_PRICE], self._chains.params[:, TEMPERATURE] = _FIRST_DEBT_PRICE, 1
        for index in range(chains):
            self._seed(self._chain(index), seeds[index % len(seeds)])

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
        which, bit = BEST if self.best_hp else CURRENT, self._bit_of.get(-1 if node is None else node)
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
        return Chain(**{name: array[index] for name, array in self._chains._asdict().items()})

    def _make_problem(self) -> agenda.AnnealProblem:
        blueprint, nodes = self._blueprint, self._blueprint.nodes
        offers = [bit for bit, node in enumerate(nodes) if node.kind == Kind.SHOP]
        queueable = np.zeros((agenda.QUEUES, len(nodes) + 1), np.int64)
        for queue in range(agenda.QUEUES):
            members = [bit for bit, node in enumerate(nodes) if _queue_of(node) == queue and bit in self._in_play]
            members = [bit for bit in members if not _is_bought_on_demand(nodes[bit])]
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
            plain=self._plain_rows(),
            potions=pack_bits([bit_set(bit for bit, node in enumerate(nodes) if _is_potion(node))], node_words)[0],
            hp_offers=np.array(sells_hp, np.int64),
            key_offers=np.array(sells_keys, np.int64),
            key_sales=np.array(buys_keys, np.int64),
            queueable=queueable,
            raises=np.array([_raised_stat(node) for node in nodes], np.int64),
            milestones=np.array(sorted(set(turning_points) & set(self._targets)), np.int64),
            worth=_worth([nodes[bit] for bit in offers]),
        )

    def _plain_rows(self) -> Ints:
        graph = self._graph
        rows = np.zeros((len(graph.nodes), agenda.IS_PLAIN + 1), np.int64)
        for row, opens, bars, node in zip(
            rows, graph.opens, graph.conditions[:, BARS], self._blueprint.nodes, strict=True
        ):
            words, is_scripted = np.flatnonzero(opens), node.needs or np.count_nonzero(bars) > 1 or node.scale
            if len(words) <= agenda.PLAIN_WORDS and not (is_scripted or graph.clear_all):
                row[agenda.BAR_COLUMN], row[agenda.BAR_BITS] = BITS + (bars != 0).argmax(), bars.sum()
                parts = row[: agenda.BAR_COLUMN].reshape(3, -1)
                parts[:, : len(words)] = BITS + words, opens[words], (opens & graph.masks[ROOMS])[words]
                parts[0, len(words) :], row[agenda.IS_PLAIN] = agenda.DEBT, 1  # no bits are set there
        return rows

    def _seed(self, chain: Chain, route: Sequence[int], start: Ints | None = None) -> None:
        """Make an agenda of a route from `start`, which is by default where annealing starts."""
        nodes, moves = self._blueprint.nodes, list(self._heroes_along(route, self._state if start is None else start))
        passages = [bit for bit in self._targets if nodes[bit].kind == Kind.PASSAGE]
        targets, (flags, cashed_in) = set(self._targets), self._cash_ins(moves)
        order = dict.fromkeys(bit for bit in [*passages, *(bit for bit, _ in moves), *self._targets] if bit in targets)
        chain.orders[TRIAL] = [bit | flags.get(bit, _ALL_FLAGS * nodes[bit].wins) for bit in order]
        queues: list[list[int]] = [[] for _ in range(agenda.QUEUES)]
        for place, (bit, hero) in enumerate(moves):
            which, shift = _queue_of(nodes[bit]), _raised_stat(nodes[bit])
            if which is None or bit not in self._in_play or place in cashed_in or _is_bought_on_demand(nodes[bit]):
                continue
            goal = 0 if shift == agenda.ONCE else hero[1 + shift // STAT_BITS]
            if goal and queues[which] and queues[which][-1] & agenda.NODE_MASK == bit:
                queues[which].pop()
            queues[which].append(bit | goal << agenda.NODE_BITS)
        for queue, entries in zip(chain.queues[TRIAL], queues, strict=True):
            queue[: len(entries) + 1] = len(entries), *entries
        self._play_and_accept(chain)

    def _heroes_along(self, route: Sequence[int], start: Ints) -> Iterator[tuple[int, Resources]]:
        """Each move that is a node of the graph, with the hero after it, who never runs out of HP."""
        state = start.copy()
        for index in route:
            state[HP] = PLENTY_OF_HP
            step(self._board.graph, state, index)
            if index in self._bit_of:
                yield self._bit_of[index], hero_of(state)

    def _cash_ins(self, moves: list[tuple[int, Resources]]) -> tuple[dict[int, int], set[int]]:
        """The flags for where a route sells all its keys, or spends all it has on HP, just before a milestone.

        Also the places in the route of the purchases that these flags make, which therefore need no place in a queue.
        """
        nodes, flags, covered, trades = self._blueprint.nodes, {}, set[int](), list[int]()
        offers_of = {agenda.SELL_KEYS: self._problem.key_sales, agenda.CASH_IN: self._problem.hp_offers}
        for place, (bit, _) in enumerate(moves):
            if bit in self._problem.milestones and trades:
                flags[bit] = 0
                for flag, offers in offers_of.items():
                    made = [at for at in trades if moves[at][0] in offers]
                    left = [moves[place - 1][1].plus(nodes[offer].price, -1) for offer in offers]
                    if made and all(min(hero) < 0 for hero in left):
                        flags[bit] |= flag
                        covered.update(made)
            is_trade = bit in self._problem.key_sales or bit in self._problem.hp_offers or _is_potion(nodes[bit])
            trades = [*trades, place] if is_trade else []
        return {bit: flag for bit, flag in flags.items() if flag}, covered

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
        for number in range(rounds if self._targets else 0):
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
        self._chains, self._count = Chain(**{name: a[kept] for name, a in self._chains._asdict().items()}), len(kept)
        for chain in map(self._chain, range(self._count)):
            if chain.counts[BEST_HP]:
                self._resume_best(chain)
        if rival.final_hp > chain.counts[BEST_HP]:
            self._seed(chain, rival.nodes)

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
