"""Plays an agenda: an order of targets, and a queue of purchases for gold and another for EXP.

A target that cannot be taken yet waits until it can. The head of each queue is bought as soon as it is affordable.
Potions, keys and HP are taken only when a target needs them. HP that is still missing is borrowed, and counted as debt.
"""

from typing import NamedTuple

import numpy as np

from mota_core.engine.layout import BITS, HP, IMPOSSIBLE, KEYS, SPARE, Graph
from mota_core.engine.moves import has_won, hp_cost, is_allowed, is_spent, is_standing, legal_cost, play
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import has, mask_of, trailing_zeros, without_lowest
from mota_core.jit.compiler import helper, inline

QUEUES = 2
# An entry of the order is a node, plus flags for what to do just before its move. SELL_KEYS sells every key that a shop
# will take. CASH_IN takes every potion in reach and buys all the HP that the hero can pay for.
SELL_KEYS, CASH_IN = 1 << 20, 1 << 21
NODE_MASK = SELL_KEYS - 1
# A walk records how far the play of an agenda has got. It is a state, then a bit set of the nodes taken, and then these
# columns, counted from the end: the position in each queue (from HEADS on), and the number of moves made (LOGGED).
HEADS, LOGGED = -3, -1
DEBT = SPARE  # in a walk: the HP that has been borrowed so far
EXTRA_COLUMNS = QUEUES + 1
_FREE, _ANY_AMOUNT = np.int64(0), np.int64(0)
_LOANS_PER_FIGHT = 64  # a vampire drains a share of each loan, so one fight can need several


class AnnealProblem(NamedTuple):
    """What all chains share: the start, and the nodes that play a special part."""

    start: Ints  # the walk before any move
    potions: Ints  # a bit set of nodes
    hp_offers: Ints  # the offers that sell HP, cheapest per HP first
    key_offers: Ints  # the offers that sell keys to the hero
    key_sales: Ints  # the offers that buy keys from the hero
    queueable: Ints  # [queue, index]: a count, and then the nodes that the queue may hold
    milestones: Ints  # the nodes before which CASH_IN may pay, such as a multiplier or the boss


class Agenda(NamedTuple):
    order: Ints  # the targets, as entries with flags
    queues: Ints  # [queue, index]: a length, and then nodes


class Walker(NamedTuple):
    walk: Ints
    log: Ints  # every move made


@inline
def _take(graph: Graph, walker: Walker, node: int, cost: Int) -> None:
    walk = walker.walk
    play(graph, walk, node, cost)
    walk[BITS + graph.words + (node >> 6)] |= mask_of(node)
    walker.log[walk[LOGGED]] = node
    walk[LOGGED] += 1


@helper
def take_if_possible(graph: Graph, walker: Walker, node: int) -> bool:
    """Make the node's move if it is legal and costs no HP. Returns whether it was made."""
    if legal_cost(graph, walker.walk, node) != 0:
        return False
    _take(graph, walker, node, _FREE)
    return True


@inline
def _best_potion(graph: Graph, problem: AnnealProblem, walk: Ints, wanted: Int) -> int:
    """The smallest potion in reach that gives `wanted` HP. Failing that, the largest in reach, or -1 if none is."""
    best, best_hp = -1, 0
    for word in range(len(problem.potions)):
        in_reach = problem.potions[word] & walk[BITS + word] & ~walk[BITS + graph.words + word]
        while in_reach:
            node: int = 64 * word + trailing_zeros(in_reach)
            in_reach = without_lowest(in_reach)
            hp = graph.gains[node, HP]
            is_better = hp > best_hp if best_hp < max(1, wanted) else wanted <= hp < best_hp
            if is_better and is_standing(graph, walk, node):
                best, best_hp = node, hp
                if wanted == _ANY_AMOUNT:
                    return best
    return best


@helper
def heal(graph: Graph, problem: AnnealProblem, walker: Walker, wanted: Int) -> bool:
    """Take one potion, or else buy HP once. Returns whether either was possible."""
    potion = _best_potion(graph, problem, walker.walk, wanted)
    if potion >= 0 and take_if_possible(graph, walker, potion):
        return True
    index = 0
    while index < len(problem.hp_offers) and not take_if_possible(graph, walker, problem.hp_offers[index]):
        index += 1
    return index < len(problem.hp_offers)


@helper
def cash_in(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> None:
    """Do what the entry's flags ask for."""
    node = entry & NODE_MASK
    for sale in problem.key_sales:
        if entry & SELL_KEYS and not graph.nodes[node]["key_price"]:
            while take_if_possible(graph, walker, sale):
                pass
    while entry & CASH_IN and _best_potion(graph, problem, walker.walk, _ANY_AMOUNT) >= 0:
        heal(graph, problem, walker, _ANY_AMOUNT)
    for offer in problem.hp_offers:
        while entry & CASH_IN and take_if_possible(graph, walker, offer):
            pass


@inline
def make_purchases(graph: Graph, agenda: Agenda, walker: Walker) -> None:
    """Buy from the front of each queue for as long as the hero can."""
    walk = walker.walk
    for queue in range(QUEUES):
        while walk[HEADS + queue] < agenda.queues[queue, 0]:
            node = agenda.queues[queue, walk[HEADS + queue] + 1]
            if legal_cost(graph, walk, node) == 0:
                _take(graph, walker, node, _FREE)
            elif not is_spent(graph, walk, node):
                break
            walk[HEADS + queue] += 1


@inline
def attempt(graph: Graph, problem: AnnealProblem, walker: Walker, entry: int) -> bool:
    """Try an entry of the order. Returns True if it was played or is no longer needed, and False if it must wait."""
    walk, node = walker.walk, entry & NODE_MASK
    if not has(walk[BITS:], node):
        return False
    if is_spent(graph, walk, node):
        return True
    if not is_allowed(graph, walk, node):
        return False
    cost = hp_cost(graph, walk, node)
    if cost == IMPOSSIBLE and graph.nodes[node]["key_price"]:
        for offer in problem.key_offers:
            if graph.gains[offer, KEYS] & graph.nodes[node]["key_price"] and take_if_possible(graph, walker, offer):
                cost = hp_cost(graph, walk, node)
                break
    if cost == IMPOSSIBLE:
        return False
    if entry > node:  # it has flags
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
    if cost >= walk[HP]:
        return False
    if not has_won(graph, walk) and not is_spent(graph, walk, node):
        _take(graph, walker, node, cost)
    return True
