"""Converts between Python values and the words of a state. Bit sets are Python integers until they are packed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from mota_core.engine import layout
from mota_core.engine.layout import COIN_BITS, COIN_MASK, KEY_MASKS, KEY_SHIFTS, STAT_BITS, STAT_MASK
from mota_core.game.abilities import STRENGTHS
from mota_core.game.pieces import Monster, Resources
from mota_core.jit.arrays import Ints, Records

# The column, shift and mask of each field of `Resources` after HP.
_FIELDS = (
    *((layout.STATS, STAT_BITS * field, STAT_MASK) for field in range(3)),
    *((layout.COINS, COIN_BITS * field, COIN_MASK) for field in range(2)),
    *((layout.KEYS, shift, mask) for shift, mask in zip(KEY_SHIFTS, KEY_MASKS, strict=True)),
)


@lru_cache(maxsize=1024)  # most nodes of a floor share their gain and their price with others
def pack(amounts: Resources) -> tuple[int, ...]:
    words = [amounts.hp, 0, 0, 0]
    for amount, (column, shift, _) in zip(amounts[1:], _FIELDS, strict=True):
        words[column] += amount << shift
    return tuple(words)


@lru_cache(maxsize=1 << 14)  # play meets the same amounts again and again
def _unpacked(words: tuple[int, ...]) -> list[int]:
    return [(words[column - 1] >> shift) & mask for column, shift, mask in _FIELDS]


def hero_of(state: Ints) -> Resources:
    hp, *words = state[: layout.AMOUNTS].tolist()
    return Resources(hp, *_unpacked(tuple(words)))


def purchases_of(state: Ints) -> int:
    return (int(state[layout.KEYS]) >> layout.PURCHASE_SHIFT) & layout.PURCHASE_MASK


def unpack(states: Ints) -> Ints:
    """The fields of `Resources` along the last axis."""
    fields = [(states[..., column] >> shift) & mask for column, shift, mask in _FIELDS]
    return np.stack([states[..., layout.HP], *fields], axis=-1)


def pack_monsters(monsters: Sequence[Monster]) -> Records:
    records = np.zeros(len(monsters), layout.MONSTER)
    for field in ("hp", "atk", "defense", *(strength.field for strength in STRENGTHS.values())):
        records[field] = [getattr(monster, field) for monster in monsters]
    records["abilities"] = [bit_set(monster.abilities) for monster in monsters]
    records["reward"] = [monster.gold + (monster.exp << COIN_BITS) for monster in monsters]
    return records


def pack_bits(sets: Sequence[int], words: int) -> Ints:
    packed = b"".join(bits.to_bytes(8 * words, "little") for bits in sets)
    return np.frombuffer(packed, "<i8").reshape(len(sets), words).copy()


def as_integer(words: Ints) -> int:
    return int.from_bytes(words.astype("<i8").tobytes(), "little")


def bit_set(bits: Iterable[int]) -> int:
    result = 0
    for bit in bits:
        result |= 1 << bit
    return result


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def is_set(states: Ints, bit: int) -> np.ndarray:
    return np.asarray((states[..., layout.BITS + (bit >> 6)] >> (bit & 63)) & 1, dtype=bool)


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, and for each row the place of its set among those."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, which = np.unique(whole, return_index=True, return_inverse=True)
    return firsts, which
