"""Bit sets held in as many 64-bit words as a map needs."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from mota_core.engine.jit import inline
from mota_core.engine.layout import Ints


def _count_trailing_zeros(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, args: builder.cttz(args[0], c.get_constant(types.boolean, 0))


def _count_ones(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, s, args: builder.ctpop(args[0])


def _wrapping_sum(context: Any, one: Any, other: Any) -> Any:
    """Numba's own `+` and `-` let the compiler assume that they never overflow."""
    return types.int64(types.int64, types.int64), lambda c, builder, s, args: builder.add(*args)


trailing_zeros, ones, wrapping_sum = map(intrinsic, (_count_trailing_zeros, _count_ones, _wrapping_sum))


@inline
def without_lowest(members: int) -> int:
    return int(members & wrapping_sum(members, -1))


@inline
def has(bits: Ints, bit: int) -> bool:
    return bool((bits[bit >> 6] >> (bit & 63)) & 1)


@inline
def covers(bits: Ints, mask: Ints, words: int) -> bool:
    missing = 0
    for word in range(words):
        missing |= mask[word] & ~bits[word]
    return missing == 0


@inline
def meets(bits: Ints, mask: Ints, words: int) -> bool:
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
