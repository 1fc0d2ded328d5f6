"""Plays an agenda: an order of targets, and a queue of purchases for gold and another for EXP.

A target that cannot be taken yet waits until it can. The head of each queue is bought as soon as it is affordable.
Potions, keys and HP are taken only when a target needs them. HP that is still missing is borrowed, and counted as debt.

A queue says up to which ATK or DEF to buy an offer, and not how often. So after a change early in the game, the hero
still meets later monsters with about the same stats, and the change shows as gold that is saved or spent.
"""

from typing import NamedTuple

import numpy as np

from mota_core.engine.layout import (
    BITS,
    COIN_BITS,
    COIN_MASK,
    COINS,
    HP,
    IMPOSSIBLE,
    KEYS,
    REPEATS,
    SCALES,
    SPARE,
    STAT_BITS,
    STAT_MASK,
    STATS,
    WAITS,
    Graph,
)
from mota_core.engine.moves import (
    can_pay,
    coin_price,
    has_won,
    hp_cost,
    is_allowed,
    is_away,
    is_spent,
    play,
    present_form,
    receive,
)
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import has, mask_of, trailing_zeros, without_lowest
from mota_core.jit.compiler import helper, inline

QUEUES = 2
# An entry of the order is a node, plus flags for what to do just before its move. SELL_KEYS sells every key that a shop
# will take. CASH_IN takes every potion in reach and buys all the HP that the hero can pay for.
# An entry of a queue is a node, plus the stat up to which it is bought, shifted by NODE_BITS.
NODE_BITS = 20
SELL_KEYS, CASH_IN = 1 << NODE_BITS, 2 << NODE_BITS
NODE_MASK = SELL_KEYS - 1
ONCE = -1  # in `AnnealProblem.raises`
# A walk records how far the play of an agenda has got. It is a state, then a bit set of the nodes taken, and then these
# columns, counted from the end:
HEADS = -7  # and the next: the position in each queue
LOST = -5  # the HP that fights have cost
KEPT = -4  # how much of _WHOLE HP, bought at the last CASH_IN, multipliers and vampires have made
TALLY = -3  # a sum of what depends on when a target is taken: rewards, the gains from multipliers, and keys bought
CHANGE = -2  # the worth of the gold and EXP that the last CASH_IN left over, and at the end, of the stats to spare
LOGGED = -1  # the number of moves made
EXTRA_COLUMNS = -HEADS
DEBT = SPARE  # the HP that has been borrowed so far
_FREE, _WHOLE = np.int64(0), 1 << 20
# Most nodes are plain: they wait for no other, multiply nothing, and set bits in at most PLAIN_WORDS words. They are
# played from a row that holds for each word its column, the bits to set and the rooms among them, and then its bars.
# That restates `moves.play` for the sake of speed. It cannot make a result wrong, since every route is replayed.
PLAIN_WORDS = 4
COLUMN, OPENS, ROOM_BITS = 0, PLAIN_WORDS, 2 * PLAIN_WORDS
BAR_COLUMN, BAR_BITS, IS_PLAIN = range(3 * PLAIN_WORDS, 3 * PLAIN_WORDS + 3)
_LOANS_PER_FIGHT = 64  # a vampire drains a share of each loan, so one fight can need several


class Worth(NamedTuple):
    """What leftovers are worth in HP.

    HP and stats are sold in large lots, so a small saving changes nothing until a whole lot is saved. Crediting what is
    left lets annealing get there in small steps.
    """

    gold: float
    exp: float
    point: float  # of ATK or DEF
    largest_lot: int  # of those


class AnnealProblem(NamedTuple):
    """What all chains share: the start, and the nodes that play a special part."""

    start: Ints  # the walk before any move
    plain: Ints  # [node, column]
    potions: Ints  # a bit set of nodes
    hp_offers: Ints  # the offers that sell HP, cheapest per HP first
    key_offers: Ints  # the offers that sell keys to the hero
    key_sales: Ints  # the offers that buy keys from the hero
    queueable: Ints  # [queue, index]: a count, and then the nodes that the queue may hold
    raises: Ints  # for each node, the shift of the stat up to which a queue buys it, or ONCE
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
def _is_taken(graph: Graph, walk: Ints, node: int) -> bool:
    return has(walk[BITS + graph.words :], node)


@inline
def _is_open(graph: Graph, walk: Ints, node: int) -> bool:
    """Whether the node is in reach, and its prerequisites hold."""
    return has(walk[BITS:], node) and is_allowed(graph, walk, node)


@inline
def _log(walker: Walker, node: int) -> None:
    walker.log[walker.walk[LOGGED]] = node
    walker.walk[LOGGED] += 1


@inline
def _buy(graph: Graph, walker: Walker, offer: int) -> bool:
    """Take an open offer of a shop, if the hero can pay. Returns whether it could."""
    walk, price = walker.walk, coin_price(graph, walker.walk, offer)
    if not can_pay(graph, walk, offer):
        return False
    walk[COINS] -= price
    walk[KEYS] -= graph.nodes[offer]["key_price"]
    receive(walk, graph.gains[offer])
    _log(walker, offer)
    return True


@inline
def _take(graph: Graph, walker: Walker, node: int, cost: Int) -> None:
    walk = walker.walk
    details, hp, stats, coins = graph.nodes[node], walk[HP], walk[STATS], walk[COINS]
    play(graph, walk, node, cost)
    walk[LOST] += cost
    if details["flags"] & SCALES:
        walk[TALLY] ^= walk[HP] - hp + walk[STATS] - stats
    elif details["monster"] >= 0:
        walk[TALLY] += walk[COINS] - coins
    if walk[KEPT]:
        drained = graph.monsters[details["monster"]]["vampire"] if details["monster"] >= 0 else 0.0
        walk[KEPT] = int(walk[KEPT] * (1 - drained) * details["numerator"] / details["denominator"])
    walk[BITS + graph.words + (node >> 6)] |= mask_of(node)
    _log(walker, node)


@helper
def _take_if_free(graph: Graph, walker: Walker, node: int) -> bool:
    """Make the node's move if it is legal and costs no HP. Returns whether it was made."""
    walk = walker.walk
    if not _is_open(graph, walk, node):
        return False
    if graph.nodes[node]["flags"] & REPEATS:
        return _buy(graph, walker, node)
    if _is_taken(graph, walk, node) or is_spent(graph, walk, node) or hp_cost(graph, walk, node):
        return False
    _take(graph, walker, node, _FREE)
    return True


@inline
def _potions_in_reach(graph: Graph, problem: AnnealProblem, walk: Ints, word: int) -> int:
    return int(problem.potions[word] & walk[BITS + word] & ~walk[BITS + graph.words + word])


@inline
def _best_potion(graph: Graph, problem: AnnealProblem, walk: Ints, wanted: Int) -> int:
    """The smallest potion in reach that gives `wanted` HP. Failing that, the largest in reach, or -1 if none is."""
    best, best_hp = -1, 0
    for word in range(len(problem.potions)):
        in_reach = _potions_in_reach(graph, problem, walk, word)
        while in_reach:
            node: int = 64 * word + trailing_zeros(in_reach)
            in_reach = without_lowest(in_reach)
            hp = graph.gains[node, HP]
            is_better = hp > best_hp if best_hp < wanted else wanted <= hp < best_hp
            if is_better and is_allowed(graph, walk, node) and not is_spent(graph, walk, node):
                best, best_hp = node, hp
    return best


@helper
def heal(graph: Graph, problem: AnnealProblem, walker: Walker, wanted: Int) -> bool:
    """Take one potion, or else buy HP once. Returns whether either was possible."""
    potion = _best_potion(graph, problem, walker.walk, wanted)
    if potion >= 0 and _take_if_free(graph, walker, potion):
        return True
    index = 0
    while index < len(problem.hp_offers) and not _take_if_free(graph, walker, problem.hp_offers[index]):
        index += 1
    return index < len(problem.hp_offers)


@inline
def _take_all_potions(graph: Graph, problem: AnnealProblem, walker: Walker) -> None:
    """One potion can uncover another."""
    moves = -1
    while moves < walker.walk[LOGGED]:
        moves = walker.walk[LOGGED]
        for word in range(len(problem.potions)):
            in_reach = _potions_in_reach(graph, problem, walker.walk, word)
            while in_reach:
                _take_if_free(graph, walker, 64 * word + trailing_zeros(in_reach))
                in_reach = without_lowest(in_reach)


@inline
def _buy_all(graph: Graph, walker: Walker, offers: Ints) -> bool:
    """Returns whether any of the offers is open."""
    is_open = False
    for offer in offers:
        if _is_open(graph, walker.walk, offer):
            is_open = True
            while _buy(graph, walker, offer):
                pass
    return is_open


@helper
def cash_in(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> None:
    """Do what the entry's flags ask for."""
    if entry & SELL_KEYS and not graph.nodes[entry & NODE_MASK]["key_price"]:
        _buy_all(graph, walker, problem.key_sales)
    if entry & CASH_IN:
        _take_all_potions(graph, problem, walker)
        if _buy_all(graph, walker, problem.hp_offers):
            gold, exp = walker.walk[COINS] & COIN_MASK, walker.walk[COINS] >> COIN_BITS
            walker.walk[CHANGE] = int(problem.worth.gold * gold + problem.worth.exp * exp)
            walker.walk[KEPT] = _WHOLE


@inline
def value_the_change(graph: Graph, problem: AnnealProblem, walker: Walker) -> None:
    """At the end, add the ATK and DEF without which the last move would have cost no more, up to a few lots."""
    walk = walker.walk
    if not (walk[KEPT] and walk[LOGGED]):
        return
    node, stats, spare = walker.log[walk[LOGGED] - 1], walk[STATS], 0
    cost = hp_cost(graph, walk, node)
    for shift in (0, STAT_BITS):
        points = 1
        while points < problem.worth.largest_lot:
            points *= 2
        while points:
            if stat_of(walk, shift) >= points:
                walk[STATS] -= points << shift
                is_needed = hp_cost(graph, walk, node) > cost
                walk[STATS] += is_needed * points << shift
                spare += points * (not is_needed)
            points //= 2
    walk[STATS] = stats
    walk[CHANGE] = int((walk[CHANGE] + problem.worth.point * spare) * walk[KEPT] / _WHOLE)


@inline
def make_purchases(graph: Graph, problem: AnnealProblem, agenda: Agenda, walker: Walker) -> None:
    """Buy from the front of each queue for as long as the hero can."""
    walk = walker.walk
    for queue in range(QUEUES):
        while walk[HEADS + queue] < agenda.queues[queue, 0]:
            entry = agenda.queues[queue, walk[HEADS + queue] + 1]
            node = entry & NODE_MASK
            is_once = problem.raises[node] == ONCE
            if _is_taken(graph, walk, node) if is_once else stat_of(walk, problem.raises[node]) >= entry >> NODE_BITS:
                walk[HEADS + queue] += 1
                continue
            if not _is_open(graph, walk, node):
                break
            if not (_take_if_free(graph, walker, node) if is_once else _buy(graph, walker, node)):
                break
            walker.has_bought[queue, walk[HEADS + queue] + 1] = 1
            walk[HEADS + queue] += is_once
            walk[CHANGE] = walk[KEPT] = 0
            if is_once and has_won(graph, walk):
                return


@inline
def _prepare(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> int:
    """Get the key or the HP that a target needs, and do what its flags ask for. Returns its cost then."""
    walk, node = walker.walk, entry & NODE_MASK
    cost = hp_cost(graph, walk, node)
    for offer in problem.key_offers:
        is_wanted = cost == IMPOSSIBLE and graph.gains[offer, KEYS] & graph.nodes[node]["key_price"]
        if is_wanted and _take_if_free(graph, walker, offer):
            walk[TALLY] += graph.nodes[offer]["coin_price"]
            cost = hp_cost(graph, walk, node)
            break
    if cost == IMPOSSIBLE:
        return cost
    if entry > node:
        cash_in(graph, problem, walker, entry)
        cost = hp_cost(graph, walk, node)
    loans = 0
    while walk[HP] <= cost < IMPOSSIBLE and loans < _LOANS_PER_FIGHT:
        missing = cost + 1 - walk[HP]
        if loans or not heal(graph, problem, walker, missing):
            walk[HP] += missing
            walk[DEBT] += missing
            loans += 1
        cost = hp_cost(graph, walk, node)
    return cost


@inline
def attempt(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> bool:
    """Try an entry of the order. Returns True if it was played or is no longer needed, and False if it must wait."""
    walk, node = walker.walk, entry & NODE_MASK
    if not is_in_reach(walk, entry):
        return False
    row, details, unset = problem.plain[node], graph.nodes[node], 0
    if entry > NODE_MASK or not row[IS_PLAIN] or walk[KEPT]:
        return _attempt_any(graph, problem, walker, entry)
    for word in range(PLAIN_WORDS):
        unset |= row[OPENS + word] & ~walk[np.uint64(row[COLUMN + word])]
    if not unset:
        return True
    if row[BAR_BITS] & walk[np.uint64(row[BAR_COLUMN])] or (details["flags"] & WAITS and is_away(graph, walk)):
        return False
    cost = hp_cost(graph, walk, node)
    if cost >= walk[HP]:
        return not (cost == IMPOSSIBLE and details["monster"] >= 0) and _attempt_any(graph, problem, walker, entry)
    walk[HP] -= cost
    walk[LOST] += cost
    walk[KEYS] -= details["key_price"]
    if details["monster"] >= 0:
        reward = graph.monsters[np.uint64(present_form(graph, walk, node))]["reward"]
        walk[COINS] += reward
        walk[TALLY] += reward
    receive(walk, graph.gains[node])
    for word in range(PLAIN_WORDS):
        column = np.uint64(row[COLUMN + word])
        rooms = row[ROOM_BITS + word] & ~walk[column]
        walk[column] |= row[OPENS + word]
        while rooms:
            receive(walk, graph.gains[64 * (row[COLUMN + word] - BITS) + trailing_zeros(rooms)])
            rooms = without_lowest(rooms)
    walk[np.uint64(BITS + graph.words + (entry >> 6))] |= mask_of(entry)
    _log(walker, entry)
    return True


@helper
def _attempt_any(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> bool:
    """`attempt` for an entry in reach, without its short cut."""
    walk, node = walker.walk, entry & NODE_MASK
    if is_spent(graph, walk, node):
        return True
    if not is_allowed(graph, walk, node):
        return False
    cost = hp_cost(graph, walk, node)
    if cost == IMPOSSIBLE and graph.nodes[node]["monster"] >= 0:
        return False
    if cost >= walk[HP] or entry > node:
        cost = _prepare(graph, problem, walker, entry)
        if cost >= walk[HP]:
            return False
        if has_won(graph, walk) or is_spent(graph, walk, node):
            return True
    _take(graph, walker, node, cost)
    return True
