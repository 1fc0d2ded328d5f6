"""Works out what the agendas of one game are made of, and turns routes into agendas."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np

from mota_core.bounds.remainder import Remainder
from mota_core.encoding.board import Board
from mota_core.encoding.packing import bit_set, hero_of, pack_bits
from mota_core.encoding.pruning import ANNEALING
from mota_core.engine.layout import BARS, BITS, HP, IMPOSSIBLE, ROOMS, STAT_BITS
from mota_core.engine.replay import step
from mota_core.game.floor import Node
from mota_core.game.limits import MOST
from mota_core.game.pieces import Kind, Resources
from mota_core.jit.arrays import Ints
from mota_core.routes import agenda
from mota_core.routes.leftovers import worth_at

PLENTY_OF_HP = MOST.hp // 1000
_ALL_FLAGS = agenda.CASH_IN | agenda.SELL_KEYS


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


def _buying_rank(offer: Node) -> tuple[bool, bool, int | None]:
    """Sales come first, since they pay for the rest. Then come the queues, and last what is bought on demand."""
    return not offer.gain.gold, _is_bought_on_demand(offer), _queue_of(offer)


class AgendaMaker:
    def __init__(self, board: Board, state: Ints) -> None:
        self._board = board
        encoding = board.encoding(ANNEALING)
        self.graph, self._blueprint = encoding.graph, encoding.blueprint
        self.bit_of = {index: bit for bit, index, _ in self._blueprint.numbered()}
        nodes = self._blueprint.nodes
        exits = {self.bit_of[index] for index, _ in board.floor.beyond.exits} if board.floor.beyond else set()
        unqueued = (bit for bit, node in enumerate(nodes) if node.kind != Kind.SHOP and _queue_of(node) is None)
        self._playable = {self.bit_of[index] for index in Remainder(board, state).before if index in self.bit_of}
        self._in_play = self._playable - exits
        self.targets = [bit for bit in unqueued if bit in self._in_play]  # an exit from the model leads to no route
        self.problem = self._make_problem(state)

    def _make_problem(self, state: Ints) -> agenda.AnnealProblem:
        blueprint, nodes = self._blueprint, self._blueprint.nodes
        offers = [bit for bit, node in enumerate(nodes) if node.kind == Kind.SHOP]
        queueable = np.zeros((agenda.QUEUES, len(nodes) + 1), np.int64)
        for queue in range(agenda.QUEUES):
            members = [bit for bit, node in enumerate(nodes) if _queue_of(node) == queue and bit in self._in_play]
            members = [bit for bit in members if not _is_bought_on_demand(nodes[bit])]
            queueable[queue, : len(members) + 1] = len(members), *members
        node_words = len(nodes) // 64 + 1
        start = self._board.project(ANNEALING, state[None])[0]
        sells_hp = [bit for bit in offers if nodes[bit].gain.hp]
        turning_points = (
            bit
            for bit, index, n in blueprint.numbered()
            if n.scale or n.wins or index in blueprint.hazards.harmful_events
        )
        sells_hp.sort(key=lambda bit: sum(nodes[bit].price) / nodes[bit].gain.hp)
        sells_keys = [bit for bit in offers if any(nodes[bit].gain.key_counts)]
        buys_keys = [bit for bit in offers if any(nodes[bit].price.key_counts) and nodes[bit].gain.gold]
        plain = self._plain_rows()
        return agenda.AnnealProblem(
            start=np.concatenate([start, np.zeros(node_words + agenda.EXTRA_COLUMNS, np.int64)]),
            plain=plain,
            ladders=self._ladders(plain, node_words),
            potions=pack_bits([bit_set(bit for bit, node in enumerate(nodes) if _is_potion(node))], node_words)[0],
            hp_offers=np.array(sells_hp, np.int64),
            key_offers=np.array(sells_keys, np.int64),
            key_sales=np.array(buys_keys, np.int64),
            queueable=queueable,
            raises=np.array([_raised_stat(node) for node in nodes], np.int64),
            is_target=np.array([_queue_of(node) is None for node in nodes], np.int64),
            milestones=np.array(sorted(set(turning_points) & set(self.targets)), np.int64),
            worth=worth_at([nodes[bit] for bit in offers]),
        )

    def _ladders(self, plain: Ints, node_words: int) -> Ints:
        """A fight is taken to be free from the ATK that hurts the monster and the DEF that stops its blows."""
        hazards, free_from = self._board.hazards, {}
        for bit, index, node in self._blueprint.numbered():
            may_hurt = any(node.price) or node.gain.hp or hazards.made_dearer_by(node)
            is_harmless = hazards.is_plain(index, node) and not may_hurt
            if is_harmless and plain[bit, agenda.IS_PLAIN] and bit in self._in_play:
                atk, defense = (node.monster.defense + 1, node.monster.atk) if node.monster else (0, 0)
                if not (node.monster and hazards.fights.cheapest(node.monster, Resources(1, atk, defense))):
                    free_from[bit] = atk, defense
        rungs = [sorted({0, *(stats[stat] for stats in free_from.values())}) for stat in range(2)]
        ladders = np.zeros((2, max(map(len, rungs)), node_words + 1), np.int64)
        for stat, levels in enumerate(rungs):
            for rung, (level, higher) in enumerate(pairwise([*levels, IMPOSSIBLE])):
                free = bit_set(bit for bit, stats in free_from.items() if stats[stat] <= level)
                ladders[stat, rung:] = *pack_bits([free], node_words)[0], higher
        return ladders

    def _plain_rows(self) -> Ints:
        graph = self.graph
        rows = np.zeros((len(graph.nodes), agenda.IS_PLAIN + 1), np.int64)
        # A node that is cleared already has put those that it bars out of play, and they are never tried.
        live_bars = graph.conditions[:, BARS] & np.bitwise_or.reduce(graph.opens[sorted(self._playable)])
        for row, opens, bars, node in zip(rows, graph.opens, live_bars, self._blueprint.nodes, strict=True):
            words, is_scripted = np.flatnonzero(opens), node.needs or np.count_nonzero(bars) > 1 or node.scale
            if len(words) <= agenda.PLAIN_WORDS and not (is_scripted or graph.clear_all):
                row[agenda.BAR_COLUMN], row[agenda.BAR_BITS] = BITS + (bars != 0).argmax(), bars.sum()
                parts = row[: agenda.BAR_COLUMN].reshape(3, -1)
                parts[:, : len(words)] = BITS + words, opens[words], (opens & graph.masks[ROOMS])[words]
                parts[0, len(words) :], row[agenda.IS_PLAIN] = agenda.DEBT, 1  # no bits are set there
        return rows

    def agenda_of(self, route: Sequence[int], start: Ints) -> tuple[list[int], list[list[int]]]:
        """The order and the queues that come closest to a route from `start`. The route need not be legal."""
        nodes, moves = self._blueprint.nodes, list(self._heroes_along(route, start))
        passages = [bit for bit in self.targets if nodes[bit].kind == Kind.PASSAGE]
        targets, flags = set(self.targets), self._cash_ins(moves)
        order = dict.fromkeys(bit for bit in [*passages, *(bit for bit, _ in moves), *self.targets] if bit in targets)
        entries = [bit | flags.get(bit, _ALL_FLAGS * nodes[bit].wins) for bit in order]
        return entries, [self._queue_along(moves, which) for which in range(agenda.QUEUES)]

    def _queue_along(self, moves: list[tuple[int, Resources]], which: int) -> list[int]:
        """Each visit to the shops waits for the target before it."""
        queue: list[int] = []
        awaited: list[int] = []
        for bit, hero in moves:
            node = self._blueprint.nodes[bit]
            if _queue_of(node) is None:
                awaited = [bit]
            elif _queue_of(node) == which and bit in self._in_play and not _is_bought_on_demand(node):
                queue, awaited, shift = queue + awaited, [], _raised_stat(node)
                goal = 0 if shift == agenda.ONCE else hero[1 + shift // STAT_BITS]
                if goal and queue and queue[-1] & agenda.NODE_MASK == bit:
                    queue.pop()
                queue.append(bit | goal << agenda.NODE_BITS)
        return queue

    def _in_buying_order(self, route: Sequence[int]) -> Iterator[int]:
        """The route, with the purchases of each visit to the shops in the order in which an agenda makes them."""
        nodes = self._board.floor.nodes
        for is_visit, run in groupby(route, lambda index: nodes[index].kind == Kind.SHOP):
            moves = list(run)
            yield from sorted(moves, key=lambda index: (*_buying_rank(nodes[index]), index)) if is_visit else moves

    def _heroes_along(self, route: Sequence[int], start: Ints) -> Iterator[tuple[int, Resources]]:
        """Each move that is a node of the graph, with the hero after it, who never runs out of HP."""
        state = start.copy()
        for index in self._in_buying_order(route):
            state[HP] = PLENTY_OF_HP
            step(self._board.graph, state, index)
            if index in self.bit_of:
                yield self.bit_of[index], hero_of(state)

    def _cash_ins(self, moves: list[tuple[int, Resources]]) -> dict[int, int]:
        """The flags for where a route sells all its keys, or spends all it has on HP, just before a milestone."""
        nodes, flags, trades = self._blueprint.nodes, dict[int, int](), set[int]()
        offers_of = {agenda.SELL_KEYS: self.problem.key_sales, agenda.CASH_IN: self.problem.hp_offers}
        for (_, hero), (bit, _) in pairwise([(0, Resources()), *moves]):
            for flag, offers in offers_of.items() if bit in self.problem.milestones else ():
                is_used_up = all(min(hero.plus(nodes[offer].price, -1)) < 0 for offer in offers)
                if is_used_up and trades.intersection(offers):
                    flags[bit] = flags.get(bit, 0) | flag
            trades = trades | {bit} if nodes[bit].kind == Kind.SHOP or _is_potion(nodes[bit]) else set()
        return flags
