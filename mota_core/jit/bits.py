"""Bit sets held in as many 64-bit words as a map needs."""

import numpy as np

from mota_core.jit.arrays import Int, Ints
from mota_core.jit.compiler import inline
from mota_core.jit.intrinsics import trailing_zeros as trailing_zeros
from mota_core.jit.intrinsics import wrapping_sum


@inline
def mask_of(bit: Int) -> np.int64:
    """The bit's mask within its word. With the JIT off, a plain `1 << 63` would not fit into an array."""
    return np.int64(1) << (bit & 63)


@inline
def without_lowest(members: int) -> int:
    """The word with its lowest set bit cleared."""
    return int(members & wrapping_sum(members, -1))


@inline
def has(bits: Ints, bit: int) -> bool:
    return bool((bits[bit >> 6] >> (bit & 63)) & 1)


@inline
def covers(bits: Ints, mask: Ints, words: int) -> bool:
    """Whether every member of `mask` is in `bits`."""
    missing = 0
    for word in range(words):
        missing |= mask[word] & ~bits[word]
    return missing == 0


@inline
def meets(bits: Ints, mask: Ints, words: int) -> bool:
    """Whether any member of `mask` is in `bits`."""
    shared = 0
    for word in range(words):
        shared |= mask[word] & bits[word]
    return shared != 0


@inline
def pop_lowest(bits: Ints, words: int) -> int:
    """Remove and return the lowest member, or return -1 if there is none."""
    for word in range(words):
        members = bits[word]
        if members:
            bits[word] = without_lowest(members)
            return int(64 * word + trailing_zeros(members))
    return -1
