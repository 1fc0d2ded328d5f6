"""Plays the entries of an agenda.

A target that cannot be taken yet waits until it can. The head of each queue is bought as soon as it is affordable.
Potions, keys and HP are taken only when a target needs them. HP that is still missing is borrowed, and counted as debt.
Harmless moves are made as soon as they cost nothing, wherever they stand in the order.
"""

import numpy as np

from mota_core.engine.layout import (
    BITS,
    COINS,
    HP,
    IMPOSSIBLE,
    KEYS,
    REPEATS,
    SCALES,
    SCALES_STATS,
    STAT_BITS,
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
from mota_core.routes.agenda import (
    BAR_BITS,
    BAR_COLUMN,
    CASH_IN,
    CHANGE,
    COLUMN,
    DEBT,
    HEADS,
    IS_PLAIN,
    KEPT,
    LOGGED,
    LOST,
    NODE_BITS,
    NODE_MASK,
    ONCE,
    OPENS,
    PLAIN_WORDS,
    QUEUES,
    ROOM_BITS,
    RUNGS,
    SELL_KEYS,
    TALLY,
    UNSPENT,
    WHOLE,
    Agenda,
    AnnealProblem,
    Walker,
    is_in_reach,
    is_taken,
    stat_of,
)
from mota_core.routes.leftovers import borrow_stats, missed_by_saving, wealth, worth_of_coins

_FREE = np.int64(0)
_LOANS_PER_FIGHT = 64  # a vampire drains a share of each loan, so one fight can need several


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
    if is_taken(graph, walk, node) or is_spent(graph, walk, node) or hp_cost(graph, walk, node):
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
        walk, worth = walker.walk, problem.worth
        without_lots = wealth(worth, walk) + worth_of_coins(worth, walk)
        if _buy_all(graph, walker, problem.hp_offers):
            walk[CHANGE] = int(min(without_lots - wealth(worth, walk), worth.most_change))
            walk[KEPT] = WHOLE


@inline
def make_purchases(graph: Graph, problem: AnnealProblem, agenda: Agenda, walker: Walker) -> None:
    """Buy from the front of each queue for as long as the hero can."""
    walk = walker.walk
    for queue in range(QUEUES):
        while walk[HEADS + queue] < agenda.queues[queue, 0]:
            entry = agenda.queues[queue, walk[HEADS + queue] + 1]
            node = entry & NODE_MASK
            if problem.is_target[node]:
                walker.has_bought[queue, walk[HEADS + queue] + 1] = 1
                if not is_spent(graph, walk, node):
                    break
                walk[HEADS + queue] += 1
                continue
            is_once = problem.raises[node] == ONCE
            if is_taken(graph, walk, node) if is_once else stat_of(walk, problem.raises[node]) >= entry >> NODE_BITS:
                walk[HEADS + queue] += 1
                continue
            if not _is_open(graph, walk, node):
                break
            if not (_take_if_free(graph, walker, node) if is_once else _buy(graph, walker, node)):
                if graph.nodes[node]["coin_price"]:
                    break
                walk[HEADS + queue] += 1  # a key that is not there to be sold must not hold up the queue
                continue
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
def _is_plain_spent(row: Ints, walk: Ints) -> bool:
    unset = 0
    for word in range(PLAIN_WORDS):
        unset |= row[OPENS + word] & ~walk[np.uint64(row[COLUMN + word])]
    return unset == 0


@inline
def _plain_cost(graph: Graph, row: Ints, walk: Ints, node: int) -> int:
    is_barred = row[BAR_BITS] & walk[np.uint64(row[BAR_COLUMN])]
    if is_barred or (graph.nodes[node]["flags"] & WAITS and is_away(graph, walk)):
        return IMPOSSIBLE
    return hp_cost(graph, walk, node)


@inline
def _take_plain(graph: Graph, row: Ints, walker: Walker, node: int, cost: Int) -> None:
    walk, details = walker.walk, graph.nodes[node]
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
    walk[np.uint64(BITS + graph.words + (node >> 6))] |= mask_of(node)
    _log(walker, node)


@inline
def _rung(problem: AnnealProblem, walk: Ints, stat: int) -> int:
    while stat_of(walk, STAT_BITS * stat) >= problem.ladders[stat, walk[RUNGS + stat], -1]:
        walk[RUNGS + stat] += 1
    return int(walk[RUNGS + stat])


@inline
def make_free_moves(graph: Graph, problem: AnnealProblem, walker: Walker) -> bool:
    """Make the harmless moves in reach that cost nothing. Returns whether there were any."""
    walk, moves = walker.walk, walker.walk[LOGGED]
    by_atk, by_defense = problem.ladders[0, _rung(problem, walk, 0)], problem.ladders[1, _rung(problem, walk, 1)]
    for word in range(len(by_atk) - 1):
        at, taken = np.uint64(word), np.uint64(BITS + graph.words + word)
        ready = by_atk[at] & by_defense[at] & walk[np.uint64(BITS + word)] & ~walk[taken]
        while ready:
            node: int = 64 * word + trailing_zeros(ready)
            ready, row = without_lowest(ready), problem.plain[node]
            if _is_plain_spent(row, walk):
                walk[taken] |= mask_of(node)
            elif _plain_cost(graph, row, walk, node) == 0:
                _take_plain(graph, row, walker, node, _FREE)
    return bool(walk[LOGGED] > moves)


@inline
def needs_no_place(problem: AnnealProblem, walk: Ints, entry: int) -> bool:
    """Whether an entry that made no move would only pad the order: a free move or a CASH_IN has dealt with it."""
    return entry <= NODE_MASK and (walk[KEPT] > 0 or has(problem.ladders[0, -1], entry))


@inline
def attempt(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> bool:
    """Try an entry of the order. Returns True if it was played or is no longer needed, and False if it must wait."""
    walk, node = walker.walk, entry & NODE_MASK
    if not is_in_reach(walk, entry):
        return False
    row = problem.plain[node]
    if entry > NODE_MASK or not row[IS_PLAIN] or walk[KEPT]:
        return _attempt_any(graph, problem, walker, entry)
    if _is_plain_spent(row, walk):
        return True
    cost = _plain_cost(graph, row, walk, node)
    if cost >= walk[HP]:
        is_hopeless = cost == IMPOSSIBLE and graph.nodes[node]["monster"] >= 0
        return not is_hopeless and _attempt_any(graph, problem, walker, entry)
    _take_plain(graph, row, walker, node, cost)
    return True


@helper
def _attempt_any(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> bool:
    """`attempt` for an entry in reach, without its short cut."""
    walk, node = walker.walk, entry & NODE_MASK
    if is_spent(graph, walk, node):
        return True
    if not is_allowed(graph, walk, node):
        return False
    if walk[KEPT] and has(graph.opens[node], graph.won):
        borrow_stats(graph, problem.worth, walk, node)
    cost = hp_cost(graph, walk, node)
    if cost == IMPOSSIBLE and graph.nodes[node]["monster"] >= 0:
        return False
    if cost >= walk[HP] or entry > node:
        cost = _prepare(graph, problem, walker, entry)
        if cost >= walk[HP]:
            return False
        if has_won(graph, walk) or is_spent(graph, walk, node):
            return True
    if graph.nodes[node]["flags"] & SCALES_STATS:
        factor = graph.nodes[node]["numerator"] / graph.nodes[node]["denominator"]
        walk[UNSPENT] += missed_by_saving(problem.worth, walk, factor)
    _take(graph, walker, node, cost)
    return True
