"""The children of a state: the states that a search reaches from it in one step."""

import numpy as np

from mota_core.engine.layout import (
    BITS,
    COINS,
    HP,
    NODES,
    SHOPS,
    SPARE,
    STATS,
    STATS_SET_COST,
    WORTH_STOPPING,
    Graph,
    Scratch,
)
from mota_core.engine.moves import copy_state, has_won, hp_cost, is_allowed, is_automatic, is_spent, is_standing, play
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import mask_of, meets, pop_lowest, trailing_zeros, without_lowest
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import wrapping_product

LOWEST_HP = SPARE  # in a child: the least HP that the hero had on the way from its parent
# The `trail_to` that traces no child. It is an np.int64 because Numba compiles a function again for each literal
# argument.
NO_TRAIL = np.int64(-1)
_STEPS_PER_CHILD = 8


@inline
def _slot_for_costs(scratch: Scratch, stats: int) -> int:
    """The row of `cached_costs` for these stats. Many states share their stats, so few fights are worked out twice."""
    slot = (wrapping_product(stats, 0x2545F4914F6CDD1D) >> 52) & (len(scratch.cached_stats) - 1)
    if scratch.cached_stats[slot] != stats:
        scratch.cached_stats[slot] = stats
        for node in range(scratch.cached_costs.shape[1]):
            scratch.cached_costs[slot, node] = -1
    return slot


@inline
def _cost(graph: Graph, state: Ints, node: int, costs: Ints) -> int:
    """Like `hp_cost`, given the cached costs for the state's stats."""
    cost = int(costs[node])
    if cost < 0:
        cost = hp_cost(graph, state, node)
        if graph.nodes[node]["flags"] & STATS_SET_COST:
            costs[node] = cost
    return cost


@inline
def _unspent(graph: Graph, state: Ints, word: int) -> int:
    """The nodes of one word that are in reach and not spent. There is no branch here for the CPU to guess wrongly."""
    in_reach = state[BITS + word] & graph.masks[NODES, word]
    unspent = np.int64(0)
    while in_reach:
        bit = trailing_zeros(in_reach)
        in_reach = without_lowest(in_reach)
        unspent |= np.int64(not is_spent(graph, state, 64 * word + bit)) << bit
    return int(unspent)


@inline
def _find_moves(graph: Graph, state: Ints, moves: Ints, costs: Ints) -> int:
    """Return an automatic move if there is one. Otherwise fill the bit set `moves` with the survivable ones.

    In that case the result is -1.
    """
    for word in range(graph.words):
        unspent, survivable = _unspent(graph, state, word), np.int64(0)
        while unspent:
            bit = trailing_zeros(unspent)
            unspent = without_lowest(unspent)
            node: int = 64 * word + bit
            if is_allowed(graph, state, node):
                cost = _cost(graph, state, node, costs)
                if cost < state[HP]:
                    if is_automatic(graph, state, node, cost):
                        return node
                    survivable |= mask_of(bit)
        moves[word] = survivable
    return -1


@inline
def _is_gain(graph: Graph, before: Ints, after: Ints, node: int) -> bool:
    """Whether the move from `before` to `after` gained something, and so ends a chain."""
    if graph.nodes[node]["flags"] & WORTH_STOPPING:
        return True
    # Gold can wait until a shop is within reach.
    shops = graph.masks[SHOPS]
    if not meets(after[BITS:], shops, graph.words):
        return False
    return bool(after[COINS] > before[COINS]) or not meets(before[BITS:], shops, graph.words)


@inline
def _walk_chains(graph: Graph, scratch: Scratch, costs: Ints, macros: int, trail_to: Int) -> int:
    """List the children of `scratch.path[0]` by a depth-first search that starts with the moves in `todo[0]`.

    With `macros`, a chain of moves goes on through obstacles that give nothing, and ends at the first gain. Without,
    every move gives a child. Returns the number of children, or -1 if the chains are too many to list.
    """
    words, capacity = graph.words, len(scratch.children)
    count = depth = steps = 0
    while depth >= 0:
        node = pop_lowest(scratch.todo[depth], words)
        if node < 0:
            depth -= 1
            continue
        here = scratch.path[depth]
        if depth and not is_standing(graph, here, node):
            continue
        cost = _cost(graph, here, node, costs)  # a change of stats ends a chain, so `costs` hold all along it
        if cost >= here[HP]:
            continue
        steps += 1
        if count == capacity or steps > _STEPS_PER_CHILD * capacity:
            return -1
        child = scratch.children[count]
        copy_state(here, child, words)
        found_items = play(graph, child, node, cost)
        lowest = min(scratch.lowest[depth], here[HP] - cost)
        scratch.chain[depth] = node
        if found_items or not macros or _is_gain(graph, here, child, node):
            child[LOWEST_HP] = lowest
            if count == trail_to:
                for step in range(depth + 1):
                    scratch.trail[step] = scratch.chain[step]
                scratch.trail[depth + 1] = -1
            count += 1
        else:
            # Go on only with what this obstacle uncovered. Any other move could have been made first, at no more cost.
            depth += 1
            copy_state(child, scratch.path[depth], words)
            scratch.lowest[depth] = lowest
            for word in range(words):
                scratch.todo[depth, word] = child[BITS + word] & ~here[BITS + word] & graph.masks[NODES, word]
    return count


@inline
def expand(graph: Graph, state: Ints, scratch: Scratch, trail_to: Int) -> int:
    """Write the state's children into `scratch.children`, and return how many there are.

    A state with automatic moves has one child, in which all of them are made. The moves that lead to the child with the
    index `trail_to` are left in `scratch.trail`.
    """
    here = scratch.path[0]
    copy_state(state, here, graph.words)
    lowest, automatic, macros = here[HP], 0, graph.macros
    while not has_won(graph, here):
        costs = scratch.cached_costs[_slot_for_costs(scratch, here[STATS])]
        node = _find_moves(graph, here, scratch.todo[0], costs)
        if node >= 0:
            cost = hp_cost(graph, here, node)
            lowest = min(lowest, here[HP] - cost)
            play(graph, here, node, cost)
            scratch.trail[automatic] = node
            automatic += 1
        elif automatic:
            break
        else:
            scratch.lowest[0] = lowest
            count = _walk_chains(graph, scratch, costs, macros, trail_to)
            if count >= 0:
                return count
            macros = 0  # Too many chains, as in an open field of monsters. Single moves give exact results too.
    scratch.trail[automatic] = -1
    copy_state(here, scratch.children[0], graph.words)
    scratch.children[0, LOWEST_HP] = lowest
    return min(automatic, 1)


@kernel
def list_children(graph: Graph, state: Ints, scratch: Scratch, trail_to: Int) -> int:
    """The same as `expand`, but not inlined. Callers outside the innermost loop use it to save compile time."""
    return expand(graph, state, scratch, trail_to)
