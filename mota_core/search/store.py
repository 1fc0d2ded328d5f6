"""A hash table that keeps one state for each signature: the one with the highest HP.

A signature is a state without its HP, unless more HP can be worse. The table is split by hash into parts, one for
each thread.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.layout import BITS, COINS, HP, KEYS, SPARE, STATS
from mota_core.engine.moves import copy_state, purchases_made
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import popcount, prefetch, wrapping_product, wrapping_sum

PARENT_HASH = SPARE  # in a stored state: the hash of the state that it was reached from
# Columns of `Store.counters`, for each part: the rows in use, the next row to work on (-1 when the layer is done), the
# pairs that the backward pass has written, and the best win so far.
COUNT, CURSOR, PAIRS, BEST_HP = range(4)
COUNTERS_WIDTH = 32  # wide enough that two threads never share a cache line
_ROW_MASK = (1 << 32) - 1
_TAG_MASK = (1 << 31) - 1


class Store(NamedTuple):
    rows: Ints  # [part, row, column]
    slots: Ints  # [part, slot]: 31 bits of the hash in the high half, and row + 1 in the low half; 0 if empty
    links: NDArray[np.int32]  # [part, row]: the next row of the same layer, or -1
    heads: Ints  # [part, layer]: the first row of each layer, or -1
    counters: Ints  # [part, COUNT | CURSOR | PAIRS | BEST_HP]
    hp_mask: int  # -1 where more HP can be worse, so that HP is part of the signature; else 0


@inline
def _mix(value: int) -> int:
    value = wrapping_product(value, -0x61C8864680B583EB)
    return value ^ ((value >> 32) & _ROW_MASK)


@inline
def hash_state(state: Ints, words: Int, hp_mask: Int) -> int:
    """The hash of the state's signature."""
    value = wrapping_product(state[STATS], 0x2545F4914F6CDD1D)
    value = wrapping_sum(value, wrapping_product(state[HP] & hp_mask, 0x369DEA0F31A53F85))
    value = wrapping_sum(value, wrapping_product(state[KEYS], 0x5851F42D4C957F2D))
    value = wrapping_sum(value, wrapping_product(state[COINS], 0x14057B7EF767814F))
    for word in range(words):
        value = _mix(wrapping_sum(value, state[BITS + word]))
    return _mix(value)


@inline
def part_of(hashed: int, parts: int) -> int:
    return ((hashed & 0xFFFF) * parts) >> 16


@inline
def layer_of(state: Ints, words: Int) -> int:
    """The number of set bits plus the number of purchases.

    Every move sets a bit or makes a purchase, so a child is always in a later layer than its parent.
    """
    layer = purchases_made(state)
    for word in range(words):
        layer += popcount(state[BITS + word])
    return layer


@inline
def _same_signature(one: Ints, other: Ints, words: Int, hp_mask: Int) -> bool:
    difference = (one[STATS] ^ other[STATS]) | (one[KEYS] ^ other[KEYS]) | (one[COINS] ^ other[COINS])
    difference |= (one[HP] ^ other[HP]) & hp_mask
    for word in range(words):
        difference |= one[BITS + word] ^ other[BITS + word]
    return bool(difference == 0)


@inline
def _slot_for(store: Store, part: int, state: Ints, hashed: int, words: Int) -> int:
    """The slot that holds the state's signature, or else the empty slot where it belongs."""
    rows, slots = store.rows[part], store.slots[part]
    tag, mask = (hashed >> 32) & _TAG_MASK, len(slots) - 1
    slot = tag & mask
    while slots[slot]:
        row = (slots[slot] & _ROW_MASK) - 1
        if slots[slot] >> 32 == tag and _same_signature(rows[row], state, words, store.hp_mask):
            break
        slot = (slot + 1) & mask
    return slot


@inline
def prefetch_slot(store: Store, part: int, hashed: int) -> None:
    prefetch(store.slots[part], (hashed >> 32) & _TAG_MASK & (store.slots.shape[1] - 1))


@inline
def _slot_entry(hashed: int, row: int) -> int:
    return (((hashed >> 32) & _TAG_MASK) << 32) | (row + 1)


@inline
def find(store: Store, state: Ints, words: Int) -> tuple[int, int]:
    """The part and the row that hold the state's signature. The row is -1 if there is none."""
    hashed = hash_state(state, words, store.hp_mask)
    part = part_of(hashed, len(store.rows))
    slot = _slot_for(store, part, state, hashed, words)
    return part, (store.slots[part, slot] & _ROW_MASK) - 1


@inline
def holds(store: Store, part: int, state: Ints, hashed: int, words: Int) -> bool:
    return bool(store.slots[part, _slot_for(store, part, state, hashed, words)])


@inline
def keep_best(store: Store, part: int, state: Ints, hashed: int, words: Int) -> None:
    """Add the state, or raise the HP stored for its signature. More HP is never worse, so lower HP is dropped."""
    rows, slots = store.rows[part], store.slots[part]
    slot = _slot_for(store, part, state, hashed, words)
    if slots[slot]:
        known = rows[(slots[slot] & _ROW_MASK) - 1]
        # Ties go by the parent's hash, not by arrival, so routes are the same for any number of threads.
        better = (state[HP] > known[HP]) | ((state[HP] == known[HP]) & (state[PARENT_HASH] < known[PARENT_HASH]))
        known[PARENT_HASH] ^= (known[PARENT_HASH] ^ state[PARENT_HASH]) & -np.int64(better)  # quicker than a branch
        known[HP] = max(known[HP], state[HP])
        return
    row, layer = store.counters[part, COUNT], layer_of(state, words)
    store.counters[part, COUNT] = row + 1
    slots[slot] = _slot_entry(hashed, row)
    copy_state(state, rows[row], words)
    store.links[part, row] = store.heads[part, layer]
    store.heads[part, layer] = row


@inline
def remember(memo: Store, state: Ints, answer: Int, words: Int) -> None:
    """Add a new signature to a store of one part and no layers, with `answer` in place of its HP."""
    hashed, row = hash_state(state, words, memo.hp_mask), memo.counters[0, COUNT]
    memo.slots[0, _slot_for(memo, 0, state, hashed, words)] = _slot_entry(hashed, row)
    copy_state(state, memo.rows[0, row], words)
    memo.rows[0, row, HP], memo.counters[0, COUNT] = answer, row + 1


@kernel
def add_states(store: Store, states: Ints, words: Int) -> None:
    for index in range(len(states)):
        hashed = hash_state(states[index], words, store.hp_mask)
        keep_best(store, part_of(hashed, len(store.rows)), states[index], hashed, words)


@kernel
def find_by_hash(store: Store, hashed: int, words: Int) -> tuple[int, int]:
    """The part and the row of the state with this hash, such as a PARENT_HASH."""
    part = part_of(hashed, len(store.rows))
    slots = store.slots[part]
    slot = (hashed >> 32) & _TAG_MASK & (len(slots) - 1)
    while slots[slot] and hash_state(store.rows[part, (slots[slot] & _ROW_MASK) - 1], words, store.hp_mask) != hashed:
        slot = (slot + 1) & (len(slots) - 1)
    return part, (slots[slot] & _ROW_MASK) - 1


@kernel
def rehash(old: Ints, new: Ints) -> None:
    """Copy the slots of each part into a larger, empty table."""
    mask = new.shape[1] - 1
    for part in range(len(old)):
        for entry in old[part]:
            if entry:
                slot = (entry >> 32) & mask
                while new[part, slot]:
                    slot = (slot + 1) & mask
                new[part, slot] = entry


@kernel
def list_layers(states: Ints, layers: Ints) -> None:
    for index in range(len(states)):
        layers[index] = layer_of(states[index], states.shape[1] - BITS)
