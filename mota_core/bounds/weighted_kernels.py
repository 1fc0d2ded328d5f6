"""The weighted bound of a state, from the weights that `weighted.py` lays into its graph."""

import numpy as np

from mota_core.engine.layout import BITS, HP, HP_WEIGHT, KEY_GUARD, KEY_WEIGHT, KEYS, Graph
from mota_core.engine.moves import has_won, purchases_made
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import trailing_zeros, without_lowest
from mota_core.jit.compiler import inline, kernel

_BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8)) & 1


@inline
def weights_used(graph: Graph, before: Ints, after: Ints) -> tuple[int, int]:
    """The summed weights of the bits that `after` has set and `before` has not."""
    hp = keys = 0
    for word in range(graph.words):
        fresh = after[word] & ~before[word]
        while fresh:
            weights = graph.bound_weights[64 * word + trailing_zeros(fresh)]
            hp += weights[HP_WEIGHT]
            keys += weights[KEY_WEIGHT]
            fresh = without_lowest(fresh)
    return hp, keys


@inline
def remaining_weights(graph: Graph, state: Ints) -> tuple[int, int]:
    """The most HP and the most keys that the rest of the game can add to a state. Either may be negative."""
    hp, keys = graph.bound_weights[-1, HP_WEIGHT], graph.bound_weights[-1, KEY_WEIGHT]
    for word in range(graph.words):
        reached = state[BITS + word]
        while reached:
            weights = graph.bound_weights[64 * word + trailing_zeros(reached)]
            hp -= weights[HP_WEIGHT]
            keys -= weights[KEY_WEIGHT]
            reached = without_lowest(reached)
    return hp, keys


def weights_by_byte(graph: Graph) -> Ints:
    """For a graph of one word, what each value of each byte adds to `remaining_weights`: [byte, value, column]."""
    weights = np.zeros((64, 2), np.int64)
    used = min(64, len(graph.bound_weights) - 1)
    weights[:used] = -graph.bound_weights[:used]
    table: Ints = _BITS_OF_BYTES @ weights.reshape(8, 8, 2)
    table[0] += graph.bound_weights[-1]
    return table


@inline
def remaining_by_byte(table: Ints, bits: int) -> tuple[int, int]:
    """The same as `remaining_weights`, in eight look-ups and without a branch."""
    hp = keys = 0
    for byte in range(8):
        weights = table[byte, (bits >> 8 * byte) & 255]
        hp += weights[HP_WEIGHT]
        keys += weights[KEY_WEIGHT]
    return hp, keys


@inline
def bound_given(graph: Graph, state: Ints, hp: int, keys: int) -> int:
    """The state's upper bound, given its `remaining_weights`. It is 0 if the state cannot win."""
    if has_won(graph, state):
        return int(state[HP])
    if (state[KEYS] + keys + KEY_GUARD) & KEY_GUARD != KEY_GUARD:
        return 0  # fewer keys than unavoidable doors
    return int(max(0, state[HP] + hp - graph.purchase_hp * purchases_made(state)))


@kernel
def upper_bounds(graph: Graph, states: Ints, bounds: Ints) -> None:
    for index in range(len(states)):
        hp, keys = remaining_weights(graph, states[index])
        bounds[index] = bound_given(graph, states[index], hp, keys)
