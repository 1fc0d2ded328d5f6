"""The forward search, which finds the highest HP of each signature, one layer after another.

It works in rounds of two phases, so that threads never write to the same memory. In the scatter phase, each thread
expands states of its own part of the store, and puts each child into an outbox for the part that owns it. In the merge
phase, each thread adds the children that are meant for its part.
"""

from typing import Any, NamedTuple

import numpy as np

from mota_core.bounds.priced_kernels import Prices, priced_bound
from mota_core.bounds.weighted_kernels import bound_given, remaining_by_byte, remaining_weights, weights_used
from mota_core.engine.layout import BITS, HP, Graph, Scratch
from mota_core.engine.moves import copy_state, has_won
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import Address, address_of
from mota_core.jit.threads import run_short_parts
from mota_core.search.store import (
    BEST_HP,
    COUNT,
    CURSOR,
    PARENT_HASH,
    Store,
    hash_state,
    holds,
    keep_best,
    part_of,
    prefetch_slot,
)
from mota_core.search.successors import NO_TRAIL, expand

# Entries of `Outboxes.progress`: the layer being expanded, the final HP that a state must be able to exceed, whether
# each win found raises that HP, and the most states to store.
LAYER, TO_BEAT, WINS_RAISE_TO_BEAT, BUDGET = range(4)
# Why `advance` returned.
FINISHED, OVER_BUDGET, NEEDS_ROOM, PAUSED = range(4)
_ROUNDS_BETWEEN_PAUSES = 2_000
_LOOK_AHEAD = 12  # entries; their slots are on the way from memory while earlier ones are merged
WORTH_THREADS = 4_000  # a search of fewer states than this runs on one thread


class Outboxes(NamedTuple):
    """One outbox for each pair of a sending and a receiving part."""

    entries: Ints  # [sender, receiver, index, column]: a child, with its hash in an extra last column
    counts: Ints  # [sender, receiver]: the entries in use
    progress: Ints  # the search's position and limits, which all threads read
    byte_weights: Ints  # see `bounds.weights_by_byte`


Job = tuple[Graph, Store, Outboxes, Scratch, Prices]


@inline
def scratch_of(scratches: Scratch, part: int) -> Scratch:
    """One thread's share of the working memory of all threads."""
    return Scratch(
        path=scratches.path[part],
        todo=scratches.todo[part],
        chain=scratches.chain[part],
        trail=scratches.trail[part],
        lowest=scratches.lowest[part],
        children=scratches.children[part],
        cached_stats=scratches.cached_stats[part],
        cached_costs=scratches.cached_costs[part],
    )


@inline
def one_word(graph: Graph) -> Graph:
    """The same graph with `words` as the constant 1, so that the compiler removes every loop over words."""
    return Graph(
        words=1,
        won=graph.won,
        away=graph.away,
        macros=graph.macros,
        clear_all=graph.clear_all,
        purchase_hp=graph.purchase_hp,
        damage=graph.damage,
        nodes=graph.nodes,
        monsters=graph.monsters,
        opens=graph.opens,
        conditions=graph.conditions,
        touches=graph.touches,
        gains=graph.gains,
        masks=graph.masks,
        bound_weights=graph.bound_weights,
    )


@inline
def _scatter_children(graph: Graph, store: Store, outboxes: Outboxes, scratch: Scratch, part: int) -> None:
    """Expand this part's states of the present layer, until none is left or an outbox could overflow."""
    words, parts = graph.words, len(store.rows)
    entries, counts, counters = outboxes.entries[part], outboxes.counts[part], store.counters[part]
    to_beat, room = outboxes.progress[TO_BEAT], entries.shape[1] - len(scratch.children)
    for receiver in range(parts):
        counts[receiver] = 0
    fullest = 0
    while counters[CURSOR] >= 0 and fullest <= room:
        state = store.rows[part, counters[CURSOR]]
        counters[CURSOR] = store.links[part, counters[CURSOR]]
        if has_won(graph, state):
            counters[BEST_HP] = max(counters[BEST_HP], state[HP])
            continue
        if words == 1:
            hp_ahead, keys_ahead = remaining_by_byte(outboxes.byte_weights, state[BITS])
        else:
            hp_ahead, keys_ahead = remaining_weights(graph, state)
        if bound_given(graph, state, hp_ahead, keys_ahead) <= to_beat:
            continue
        parent = hash_state(state, words, store.hp_mask)
        for index in range(expand(graph, state, scratch, NO_TRAIL)):
            child = scratch.children[index]
            if words == 1:
                hp_left, keys_left = remaining_by_byte(outboxes.byte_weights, child[BITS])
            else:
                hp_used, keys_used = weights_used(graph, state[BITS:], child[BITS:])
                hp_left, keys_left = hp_ahead - hp_used, keys_ahead - keys_used
            if bound_given(graph, child, hp_left, keys_left) > to_beat:
                hashed = hash_state(child, words, store.hp_mask)
                receiver = part_of(hashed, parts)
                entry = entries[receiver, counts[receiver]]
                copy_state(child, entry, words)
                entry[PARENT_HASH], entry[BITS + words] = parent, hashed
                counts[receiver] += 1
                fullest = max(fullest, counts[receiver])


def scatter_children(job: Any, part: int) -> None:
    graph, store, outboxes, scratches, _ = job[0]
    _scatter_children(graph, store, outboxes, scratch_of(scratches, part), part)


def scatter_children_of_one_word(job: Any, part: int) -> None:
    graph, store, outboxes, scratches, _ = job[0]
    _scatter_children(one_word(graph), store, outboxes, scratch_of(scratches, part), part)


def merge_outboxes(job: Any, part: int) -> None:
    """Add the children in every outbox for this part to the store."""
    graph, store, outboxes, _, _ = job[0]
    for sender in range(len(store.rows)):
        entries, count = outboxes.entries[sender, part], outboxes.counts[sender, part]
        for index in range(count):
            prefetch_slot(store, part, entries[min(index + _LOOK_AHEAD, count - 1), BITS + graph.words])
            entry = entries[index]
            if graph.words == 1:
                keep_best(store, part, entry, entry[BITS + 1], np.int64(1))
            else:
                keep_best(store, part, entry, entry[BITS + graph.words], graph.words)


def merge_at_prices(job: Any, part: int) -> None:
    """Like `merge_outboxes`, but a new signature must pass the priced bound too."""
    graph, store, outboxes, _, prices = job[0]
    for sender in range(len(store.rows)):
        entries, count = outboxes.entries[sender, part], outboxes.counts[sender, part]
        for index in range(count):
            prefetch_slot(store, part, entries[min(index + _LOOK_AHEAD, count - 1), BITS + graph.words])
            entry = entries[index]
            is_known = holds(store, part, entry, entry[BITS + graph.words], graph.words)
            # No win from a state ends above its bound, so a state that is dropped could not have beaten the best.
            if is_known or priced_bound(graph, prices, entry) > outboxes.progress[TO_BEAT]:
                keep_best(store, part, entry, entry[BITS + graph.words], graph.words)


@kernel
def advance(job: Job, scatter: Address, merge: Address, account: Ints) -> int:
    """Run rounds of the search, and return why it stopped.

    After NEEDS_ROOM the caller must enlarge the store and call again. PAUSED only lets Python handle signals such as
    Ctrl-C.
    """
    _, store, outboxes, _, _ = job
    parts, progress, job_address = len(store.rows), outboxes.progress, address_of(job)
    for _round in range(_ROUNDS_BETWEEN_PAUSES):
        states = fullest = best = 0
        layer_done = True
        for part in range(parts):
            states += store.counters[part, COUNT]
            fullest = max(fullest, store.counters[part, COUNT])
            best = max(best, store.counters[part, BEST_HP])
            layer_done &= store.counters[part, CURSOR] < 0
        if states > progress[BUDGET]:
            return OVER_BUDGET
        if fullest + parts * outboxes.entries.shape[2] > min(store.rows.shape[1], store.slots.shape[1] * 5 // 8):
            return NEEDS_ROOM
        if layer_done:
            # TO_BEAT rises only between layers, so what is pruned does not depend on the threads' timing.
            if progress[WINS_RAISE_TO_BEAT]:
                progress[TO_BEAT] = max(progress[TO_BEAT], best)
            progress[LAYER] += 1
            if progress[LAYER] == store.heads.shape[1]:
                return FINISHED
            for part in range(parts):
                store.counters[part, CURSOR] = store.heads[part, progress[LAYER]]
            continue
        run_short_parts(scatter, job_address, parts, states > WORTH_THREADS, account)
        run_short_parts(merge, job_address, parts, states > WORTH_THREADS, account)
    return PAUSED
