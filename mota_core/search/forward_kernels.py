"""The forward search: layer by layer, each key's highest HP.

Threads never write to the same memory. In a round each one expands states of its own part of the store and mails the
children to the parts that own them; then each one files its mail.
"""

from typing import Any, NamedTuple

import numpy as np

from mota_core.engine.intrinsics import Address, address_of
from mota_core.engine.jit import inline, kernel
from mota_core.engine.layout import BITS, HP, Graph, Ints, Scratch
from mota_core.engine.moves import copy_state, has_won
from mota_core.engine.threads import run_parts
from mota_core.search.bounds import bound_given, remaining_weights, weights_used
from mota_core.search.store import BEST_HP, COUNT, CURSOR, PARENT_HASH, Store, hash_state, keep_best, part_of
from mota_core.search.successors import NO_TRAIL, expand

# Entries of `Outboxes.progress`.
LAYER, TO_BEAT, RAISE_THE_BAR, BUDGET = range(4)
# Why `advance` returned.
FINISHED, OVER_BUDGET, NEEDS_ROOM, PAUSED = range(4)
_ROUNDS_BETWEEN_PAUSES = 2_000
WORTH_THREADS = 4_000  # states


class Outboxes(NamedTuple):
    mail: Ints  # [sender, receiver, letter, column]; the last column is the hash
    sent: Ints  # [sender, receiver]
    progress: Ints


@inline
def scratch_of(scratches: Scratch, part: int) -> Scratch:
    path, todo, chain, trail, lowest, children = scratches
    return Scratch(path[part], todo[part], chain[part], trail[part], lowest[part], children[part])


@inline
def one_word(graph: Graph) -> Graph:
    """The same graph with its width as a constant, so that the compiler drops every loop over words."""
    _, won, macros, clear, bought_hp, nodes, monsters, opens, conditions, touches, gains, masks, bound_weights = graph
    return Graph(
        1, won, macros, clear, bought_hp, nodes, monsters, opens, conditions, touches, gains, masks, bound_weights
    )


@inline
def _scatter_children(graph: Graph, store: Store, post: Outboxes, scratch: Scratch, part: int) -> None:
    words, parts = graph.words, len(store.rows)
    mail, sent, tally = post.mail[part], post.sent[part], store.tally[part]
    to_beat, room = post.progress[TO_BEAT], mail.shape[1] - len(scratch.children)
    for receiver in range(parts):
        sent[receiver] = 0
    fullest = 0
    while tally[CURSOR] >= 0 and fullest <= room:
        state = store.rows[part, tally[CURSOR]]
        tally[CURSOR] = store.links[part, tally[CURSOR]]
        if has_won(graph, state):
            tally[BEST_HP] = max(tally[BEST_HP], state[HP])
            continue
        hp_ahead, keys_ahead = remaining_weights(graph, state)
        if bound_given(graph, state, hp_ahead, keys_ahead) <= to_beat:
            continue
        parent = hash_state(state, words)
        for index in range(expand(graph, state, scratch, NO_TRAIL)):
            child = scratch.children[index]
            hp_used, keys_used = weights_used(graph, state[BITS:], child[BITS:])
            if bound_given(graph, child, hp_ahead - hp_used, keys_ahead - keys_used) > to_beat:
                hashed = hash_state(child, words)
                receiver = part_of(hashed, parts)
                letter = mail[receiver, sent[receiver]]
                copy_state(child, letter, words)
                letter[PARENT_HASH], letter[BITS + words] = parent, hashed
                sent[receiver] += 1
                fullest = max(fullest, sent[receiver])


def scatter_children(job: Any, part: int) -> None:
    graph, store, post, scratches = job[0]
    _scatter_children(graph, store, post, scratch_of(scratches, part), part)


def scatter_children_of_one_word(job: Any, part: int) -> None:
    graph, store, post, scratches = job[0]
    _scatter_children(one_word(graph), store, post, scratch_of(scratches, part), part)


def merge_outboxes(job: Any, part: int) -> None:
    graph, store, post, _ = job[0]
    for sender in range(len(store.rows)):
        for index in range(post.sent[sender, part]):
            letter = post.mail[sender, part, index]
            if graph.words == 1:
                keep_best(store, part, letter, letter[BITS + 1], np.int64(1))
            else:
                keep_best(store, part, letter, letter[BITS + graph.words], graph.words)


@kernel
def advance(job: tuple[Graph, Store, Outboxes, Scratch], scatter: Address, merge: Address) -> int:
    """Search on until done, over budget, out of memory or due to let Python see a signal."""
    _, store, post, _ = job
    parts, progress, shared = len(store.rows), post.progress, address_of(job)
    for _round in range(_ROUNDS_BETWEEN_PAUSES):
        states = fullest = best = 0
        layer_done = True
        for part in range(parts):
            states += store.tally[part, COUNT]
            fullest = max(fullest, store.tally[part, COUNT])
            best = max(best, store.tally[part, BEST_HP])
            layer_done &= store.tally[part, CURSOR] < 0
        if states > progress[BUDGET]:
            return OVER_BUDGET
        if fullest + parts * post.mail.shape[2] > min(store.rows.shape[1], store.slots.shape[1] * 5 // 8):
            return NEEDS_ROOM
        if layer_done:
            # The bar moves only between layers, so what is pruned does not depend on the threads' timing.
            if progress[RAISE_THE_BAR]:
                progress[TO_BEAT] = max(progress[TO_BEAT], best)
            progress[LAYER] += 1
            if progress[LAYER] == store.heads.shape[1]:
                return FINISHED
            for part in range(parts):
                store.tally[part, CURSOR] = store.heads[part, progress[LAYER]]
            continue
        run_parts(scatter, shared, parts, states > WORTH_THREADS)
        run_parts(merge, shared, parts, states > WORTH_THREADS)
    return PAUSED
