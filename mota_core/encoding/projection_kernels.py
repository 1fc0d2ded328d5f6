"""Carries states of the full graph over to a search graph, which has fewer nodes and other bits."""

from typing import NamedTuple

from mota_core.engine.layout import BARS, BITS, COINS, HP, Graph
from mota_core.engine.moves import copy_state, has_won, receive
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import has, meets
from mota_core.jit.compiler import inline, kernel


class Projection(NamedTuple):
    """For each node of the full graph, what it became in a search graph."""

    start: Ints  # the search graph's first state
    cleared_bit: Ints  # in the full graph
    node: Ints  # in the search graph, or -1 for an item that is part of a room
    room_bit: Ints  # that room, or -1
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
    for node in range(len(full.nodes)):
        if projection.node[node] >= 0 and has(reached, projection.cleared_bit[node]):
            for word in range(search.words):
                result[BITS + word] |= search.opens[projection.node[node], word]
    for node in range(len(full.nodes)):
        room = projection.room_bit[node]
        lying = room >= 0 and has(result[BITS:], room) and not has(reached, projection.cleared_bit[node])
        if lying and not meets(reached, full.conditions[node, BARS], full.words):
            receive(result, full.gains[node])
    result[COINS] &= projection.coin_mask


@kernel
def project(full: Graph, search: Graph, projection: Projection, states: Ints, results: Ints) -> None:
    """Turn states of the full graph into the search graph's, taking the harmless items that a player left lying."""
    for index in range(len(states)):
        _project(full, search, projection, states[index], results[index])
