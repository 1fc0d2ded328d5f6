"""The backward pass over a finished search, and look-ups in the table that it makes.

Each way to win from a state is described by a pair: the HP that it needs, and the HP that it adds. A state keeps the
Pareto front of its pairs, sorted by need. Pairs that need more than the state's highest HP are left out.

This works where costs are *additive*, which means that none depends on the hero's HP.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.layout import HP, Graph, Scratch
from mota_core.engine.moves import copy_state, has_won, settle
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import Address, address_of
from mota_core.jit.threads import run_short_parts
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
    """Compute the front of each state of this part and layer, from the fronts of its children.

    It starts at the part's CURSOR, and leaves that at an unfinished row if `fronts.pairs` is full.
    """
    graph, store, fronts, scratches, additive = job[0]
    scratch, counters, pairs = scratch_of(scratches, part), store.counters[part], fronts.pairs[part]
    while counters[CURSOR] >= 0:
        row = counters[CURSOR]
        state = store.rows[part, row]
        first = last = counters[PAIRS]
        if first == len(pairs):
            return
        if has_won(graph, state):
            pairs[first, NEED], pairs[first, ADDS], last = 1, 0, first + 1
        for index in range(list_children(graph, state, scratch, NO_TRAIL)):
            child = scratch.children[index]
            child_part, child_row = find(store, child, graph.words)
            if child_row < 0:
                continue
            change, drop = child[HP] - state[HP], state[HP] - child[LOWEST_HP]
            for pair in range(fronts.spans[child_part, child_row, FIRST], fronts.spans[child_part, child_row, LAST]):
                need, adds = fronts.pairs[child_part, pair, NEED], fronts.pairs[child_part, pair, ADDS]
                if last == len(pairs):
                    return  # the caller enlarges `pairs`, and this state is then done again
                if not additive:  # costs depend on HP, so the pair only records that a win may lie ahead
                    pairs[first, NEED], pairs[first, ADDS], last = 1, 0, first + 1
                elif need <= child[HP]:
                    last = _add_pair(pairs, first, last, max(drop + 1, need - change), adds + change)
        fronts.spans[part, row, FIRST], fronts.spans[part, row, LAST] = first, last
        counters[PAIRS], counters[CURSOR] = last, store.links[part, row]


@kernel
def back_up_layer(
    job: tuple[Graph, Store, Fronts, Scratch, int], worker: Address, worth_threads: bool, account: Ints
) -> None:
    run_short_parts(worker, address_of(job), len(job[1].rows), worth_threads, account)


@kernel
def look_up(graph: Graph, table: Store, fronts: Fronts, states: Ints, rows: Ints, values: Ints) -> None:
    """Settle each state in place, and fill `rows` and `values` from a table that has a single part.

    The row is -1 for a state that is dead, has won or is not in the table. For a state that has a row, the value is
    right only where costs are additive.
    """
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
    """The value of row `start` with this HP, found by a forward pass over the table's rows.

    The rows are sorted by layer, so children come after their parents. `best_hp` is all zero before and after.
    """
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
def search_table(job: tuple[Graph, Store, Scratch, Ints, Ints, Ints], worker: Address, account: Ints) -> None:
    """Find the value of each query, a row and an HP. This is for floors whose costs are not additive."""
    run_short_parts(worker, address_of(job), len(job[3]), len(job[4]) > 1, account)
