"""Random numbers that depend on nothing but their seed."""

from mota_core.jit.arrays import Int, Ints
from mota_core.jit.compiler import inline
from mota_core.jit.intrinsics import wrapping_product, wrapping_sum


@inline
def _next_bits(generator: Ints) -> int:
    """The next 31 random bits from SplitMix64, whose state is `generator[0]`."""
    generator[0] = wrapping_sum(generator[0], -0x61C8864680B583EB)
    mixed = generator[0]
    mixed = wrapping_product(mixed ^ ((mixed >> 30) & 0x3FFFFFFFF), -0x40A7B892E31B1A47)
    mixed = wrapping_product(mixed ^ ((mixed >> 27) & 0x1FFFFFFFFF), -0x6B2FB644ECCEEE15)
    return int((mixed >> 33) & 0x7FFFFFFF)


@inline
def below(generator: Ints, count: Int) -> int:
    """A random integer from 0 to `count` - 1."""
    return int((_next_bits(generator) * count) >> 31)


@inline
def uniform(generator: Ints) -> float:
    """A random number above 0 and at most 1."""
    return (_next_bits(generator) + 1) / 2**31
