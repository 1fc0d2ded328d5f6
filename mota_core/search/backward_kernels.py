"""The backward pass over a finished search, and look-ups in the table that it leaves.

A way to finish is a pair: the HP it needs and the HP it adds. Each state keeps the Pareto front of the pairs that its
highest HP can afford, by rising need.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.intrinsics import Address, address_of
from mota_core.engine.jit import inline, kernel
from mota_core.engine.layout import HP, Graph, Ints, Scratch
from mota_core.engine.moves import copy_state, has_won, settle
from mota_core.engine.threads import run_parts
from mota_core.search.forward_kernels import scratch_of
from mota_core.search.store import CURSOR, PAIRS, Store, find
from mota_core.search.successors import LOWEST_HP, NO_TRAIL, list_children

NEED, ADDS = range(2)
FIRST, LAST = range(2)


class Fronts(NamedTuple):
    spans: NDArray[np.int32]  # [part, row, FIRST | LAST]: a half-open range of `pairs[part]`
    pairs: Ints  # [part, pair, NEED | ADDS]


@inline
def _add_pair(pairs: Ints, first: int, last: int, need: int, adds: int) -> int:
    """Merge one pair into the front `pairs[first:last]`, and return its new end."""
    at = last
    while at > first and pairs[at - 1, NEED] > need:
        at -= 1
    if at > first and pairs[at - 1, ADDS] >= adds:
        return last
    if at > first and pairs[at - 1, NEED] == need:
        at -= 1
    beaten = at
    while beaten < last and pairs[beaten, ADDS] <= adds:
        beaten += 1
    shift = at + 1 - beaten
    for step in range(last - beaten):
        index = last - 1 - step if shift > 0 else beaten + step
        pairs[index + shift, NEED], pairs[index + shift, ADDS] = pairs[index, NEED], pairs[index, ADDS]
    pairs[at, NEED], pairs[at, ADDS] = need, adds
    return last + shift


def back_up_part(job: Any, part: int) -> None:
    """Give a front to each state from the cursor on. The cursor stops short if the part runs out of room."""
    graph, store, fronts, scratches, additive = job[0]
    scratch, tally, pairs = scratch_of(scratches, part), store.tally[part], fronts.pairs[part]
    while tally[CURSOR] >= 0:
        row = tally[CURSOR]
        state = store.rows[part, row]
        first = last = tally[PAIRS]
        if first == len(pairs):
            return
        if has_won(graph, state):
            pairs[first, NEED], pairs[first, ADDS], last = 1, 0, first + 1
        for index in range(list_children(graph, state, scratch, NO_TRAIL)):
            child = scratch.children[index]
            its_part, its_row = find(store, child, graph.words)
            if its_row < 0:
                continue
            change, dip = child[HP] - state[HP], state[HP] - child[LOWEST_HP]
            for pair in range(fronts.spans[its_part, its_row, FIRST], fronts.spans[its_part, its_row, LAST]):
                need, adds = fronts.pairs[its_part, pair, NEED], fronts.pairs[its_part, pair, ADDS]
                if last == len(pairs):
                    return  # this state starts over once there is room
                if not additive:  # the pair only notes that a win may lie ahead
                    pairs[first, NEED], pairs[first, ADDS], last = 1, 0, first + 1
                elif need <= child[HP]:
                    last = _add_pair(pairs, first, last, max(dip + 1, need - change), adds + change)
        fronts.spans[part, row, FIRST], fronts.spans[part, row, LAST] = first, last
        tally[PAIRS], tally[CURSOR] = last, store.links[part, row]


@kernel
def back_up_layer(job: tuple[Graph, Store, Fronts, Scratch, int], worker: Address, on_threads: bool) -> None:
    run_parts(worker, address_of(job), len(job[1].rows), on_threads)


@kernel
def look_up(graph: Graph, table: Store, fronts: Fronts, states: Ints, rows: Ints, values: Ints) -> None:
    """Settle each state in place and find its row in a table of one part, and its value where costs are additive."""
    for index in range(len(states)):
        state = states[index]
        rows[index], values[index] = -1, 0
        if state[HP] <= 0:
            continue
        settle(graph, state)
        if has_won(graph, state):
            values[index] = state[HP]
            continue
        rows[index] = row = find(table, state, graph.words)[1]
        if row >= 0:
            for pair in range(fronts.spans[0, row, FIRST], fronts.spans[0, row, LAST]):
                if fronts.pairs[0, pair, NEED] <= state[HP]:
                    values[index] = state[HP] + fronts.pairs[0, pair, ADDS]


@inline
def _search_table(graph: Graph, table: Store, scratch: Scratch, best_hp: Ints, start: int, hp: int) -> int:
    """One state's value by a forward pass over the table's rows, which are in layer order. Leaves `best_hp` zero."""
    state = scratch.path[-1]
    best_hp[start] = hp
    value, row, end = 0, start, start
    while row <= end:
        if best_hp[row]:
            copy_state(table.rows[0, row], state, graph.words)
            state[HP], best_hp[row] = best_hp[row], 0
            if has_won(graph, state):
                value = max(value, state[HP])
            for index in range(list_children(graph, state, scratch, NO_TRAIL)):
                child = find(table, scratch.children[index], graph.words)[1]
                if child >= 0:
                    best_hp[child] = max(best_hp[child], scratch.children[index, HP])
                    end = max(end, child)
        row += 1
    return value


def search_table_part(job: Any, part: int) -> None:
    graph, table, scratches, best_hp, queries, values = job[0]
    scratch = scratch_of(scratches, part)
    for index in range(part, len(queries), len(best_hp)):
        values[index] = _search_table(graph, table, scratch, best_hp[part], queries[index, 0], queries[index, 1])


@kernel
def search_table(job: tuple[Graph, Store, Scratch, Ints, Ints, Ints], worker: Address) -> None:
    """Value (row, HP) queries where HP changes costs, so that pairs cannot."""
    run_parts(worker, address_of(job), len(job[3]), len(job[4]) > 1)
