"""An agenda is what annealing changes: an order of targets, and a queue of purchases for gold and another for EXP.

A queue says up to which ATK or DEF to buy an offer, and not how often. So after a change early in the game, the hero
still meets later monsters with about the same stats, and the change shows as gold that is saved or spent.
"""

from typing import NamedTuple

import numpy as np

from mota_core.engine.layout import (
    BITS,
    SPARE,
    STAT_MASK,
    STATS,
    Graph,
)
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import inline

QUEUES = 2
# An entry of the order is a node, plus flags for what to do just before its move. SELL_KEYS sells every key that a shop
# will take. CASH_IN takes every potion in reach and buys all the HP that the hero can pay for.
# An entry of a queue is a node, plus the stat up to which it is bought, shifted by NODE_BITS. If the node is a target,
# the queue only waits until that has been taken.
NODE_BITS = 20
SELL_KEYS, CASH_IN = 1 << NODE_BITS, 2 << NODE_BITS
NODE_MASK = SELL_KEYS - 1
ONCE = -1  # in `AnnealProblem.raises`
# A walk records how far the play of an agenda has got. It is a state, then a bit set of the nodes taken, and then these
# columns, counted from the end:
UNSPENT = -10  # what the gold and EXP held at a multiplier of stats would have gained, had they been spent before it
RUNGS = -9  # and the next: the rungs of `AnnealProblem.ladders` that the hero's ATK and DEF have reached
HEADS = -7  # and the next: the position in each queue
LOST = -5  # the HP that fights have cost
KEPT = -4  # how much of WHOLE HP, bought at the last CASH_IN, multipliers and vampires have made
TALLY = -3  # a sum of what depends on when a target is taken: rewards, the gains from multipliers, and keys bought
CHANGE = -2  # the worth of the gold and EXP that the last CASH_IN left over, and at the end, of the stats to spare
LOGGED = -1  # the number of moves made
EXTRA_COLUMNS = -UNSPENT
DEBT = SPARE  # the HP that has been borrowed so far
WHOLE = 1 << 20
# Most nodes are plain: they wait for no other, multiply nothing, and set bits in at most PLAIN_WORDS words. They are
# played from a row that holds for each word its column, the bits to set and the rooms among them, and then its bars.
# That restates `moves.play` for the sake of speed. It cannot make a result wrong, since every route is replayed.
PLAIN_WORDS = 4
COLUMN, OPENS, ROOM_BITS = 0, PLAIN_WORDS, 2 * PLAIN_WORDS
BAR_COLUMN, BAR_BITS, IS_PLAIN = range(3 * PLAIN_WORDS, 3 * PLAIN_WORDS + 3)


class Currency(NamedTuple):
    """What gold or EXP buys at the best offers."""

    hp: float  # for one coin, with the worth of the stats that come with it
    points: float  # of ATK or DEF, for one coin
    lot: int  # the price of the offer that sells those points


class Worth(NamedTuple):
    """What leftovers are worth in HP."""

    gold: Currency
    exp: Currency
    most_change: float  # that a CASH_IN can leave because HP is sold in lots
    point: float  # of ATK or DEF
    largest_lot: int  # of those points


class AnnealProblem(NamedTuple):
    """What all chains share: the start, and the nodes that play a special part."""

    start: Ints  # the walk before any move
    plain: Ints  # [node, column]
    potions: Ints  # a bit set of nodes
    # [ATK | DEF, rung, column]: a bit set of the harmless moves for which this rung's stat is high enough, and then the
    # stat of the next rung. A move that is in the sets of both stats is likely to be free.
    ladders: Ints
    hp_offers: Ints  # the offers that sell HP, cheapest per HP first
    key_offers: Ints  # the offers that sell keys to the hero
    key_sales: Ints  # the offers that buy keys from the hero
    queueable: Ints  # [queue, index]: a count, and then the nodes that the queue may hold
    raises: Ints  # for each node, the shift of the stat up to which a queue buys it, or ONCE
    is_target: Ints  # for each node, 0 if it is bought
    milestones: Ints  # the nodes before which CASH_IN may pay, such as a multiplier or the boss
    worth: Worth


class Agenda(NamedTuple):
    order: Ints  # the targets, as entries with flags
    queues: Ints  # [queue, index]: a length, and then entries


class Walker(NamedTuple):
    walk: Ints
    log: Ints  # every move made
    has_bought: Ints  # [queue, index]: set to 1 for each entry that makes a purchase


@inline
def stat_of(walk: Ints, shift: int) -> int:
    return int((walk[STATS] >> shift) & STAT_MASK)


@inline
def is_in_reach(walk: Ints, entry: int) -> bool:
    return bool((walk[np.uint64(BITS + ((entry & NODE_MASK) >> 6))] >> (entry & 63)) & 1)


@inline
def is_taken(graph: Graph, walk: Ints, node: int) -> bool:
    return has(walk[BITS + graph.words :], node)
