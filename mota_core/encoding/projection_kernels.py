"""Carries states of the full graph over to a search graph, which has fewer nodes and other bits."""

from typing import NamedTuple

from mota_core.engine.layout import BITS, COINS, HP, Graph
from mota_core.engine.moves import copy_state, has_won, is_allowed, receive
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import inline, kernel

# An item's node and cleared bit in the full graph, and its room's bit in the search graph.
NODE, CLEARED, ROOM = range(3)


class Projection(NamedTuple):
    """What the nodes of the full graph became in a search graph."""

    start: Ints  # the search graph's first state
    kept: Ints  # [node of the search graph]: the bit that says in the full graph that it is cleared
    items: Ints  # [item, NODE | CLEARED | ROOM]: those that are part of a room
    coin_mask: int  # 0 where gold and EXP buy nothing


@inline
def _project(full: Graph, search: Graph, projection: Projection, state: Ints, result: Ints) -> None:
    copy_state(projection.start, result, search.words)
    for column in range(BITS):
        result[column] = state[column]
    if has_won(full, state):
        result[BITS + (search.won >> 6)] |= 1 << (search.won & 63)
    if state[HP] <= 0 or has_won(full, state):
        return
    reached = state[BITS:]
    for word in range(search.words):
        opened = result[BITS + word]
        for node in range(len(projection.kept)):  # without a branch, since the CPU could not guess it
            opened |= search.opens[node, word] * has(reached, projection.kept[node])
        result[BITS + word] = opened
    for item in projection.items:
        node = item[NODE]
        lying = has(result[BITS:], item[ROOM]) & (not has(reached, item[CLEARED]))
        if lying and is_allowed(full, state, node):
            receive(result, full.gains[node])
    result[COINS] &= projection.coin_mask


@kernel
def project(full: Graph, search: Graph, projection: Projection, states: Ints, results: Ints) -> None:
    """Turn states of the full graph into the search graph's, taking the harmless items that a player left lying."""
    for index in range(len(states)):
        _project(full, search, projection, states[index], results[index])
