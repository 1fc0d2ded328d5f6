"""How a floor and a state are laid out in arrays.

A state is one row of 64-bit integers: HP, three words of packed amounts, a back pointer, and a bit set of what has
been reached. Bit n stands for "node n can be walked up to". The bits after the nodes stand for a win, for rooms whose
items have been taken, and for nodes that are cleared.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Int = int | np.int64
Ints = NDArray[np.int64]
Records = NDArray[Any]

# Columns of a state. The rules never read SPARE. An algorithm may keep one number there, under a name of its own.
HP, STATS, KEYS, COINS, SPARE, BITS = range(6)
AMOUNTS = 4

# STATS holds ATK, DEF and MDEF; KEYS the four colours and then the count of purchases; COINS gold and EXP.
STAT_BITS, KEY_BITS, COIN_BITS = 21, 12, 31
STAT_MASK, KEY_MASK, COIN_MASK = (1 << STAT_BITS) - 1, (1 << KEY_BITS) - 1, (1 << COIN_BITS) - 1
PURCHASE_SHIFT = 4 * KEY_BITS
# The top bit of each field is spare. Set before a subtraction, it survives exactly where the field sufficed.
KEY_GUARD = sum(1 << (KEY_BITS * (field + 1) - 1) for field in range(4))
COIN_GUARD = sum(1 << (COIN_BITS * (field + 1) - 1) for field in range(2))

IMPOSSIBLE = 1 << 62  # the cost of a move that cannot be made

# Flags of a node.
REPEATS = 1  # a shop's offer
CONDITIONAL = 2  # has `needs` or `bars`
AUTOMATIC = 4  # made as soon as it is free and its `hazards` are gone
SPARE_KEY = 8  # a door that is opened as soon as there are keys for every door of its colour
WORTH_STOPPING = 16  # a gain in itself, or dearer later, so never put off
SCALES = 32
SCALES_STATS = 64

NODE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "flags",
            "touched",  # the length of its row of `Graph.touches`
            "monster",  # index into `monsters`, or -1
            "upgrades",  # how many later forms follow that index
            "key_price",
            "coin_price",
            "price_rise",
            "numerator",
            "denominator",
            "least_cost",  # at or below this cost the fight repays itself and cannot get cheaper
            "next_door",  # the next node in the ring of doors of one colour
        )
    ]
)
MONSTER = np.dtype(
    [(name, np.int64) for name in ("hp", "atk", "defense", "abilities", "strikes", "fixed", "reward", "after")]
    + [("vampire", np.float64)]
)

# Rows of `Graph.masks`.
NODES, ROOMS, SHOPS, MUST_DIE = range(4)
# Rows of `Graph.conditions[node]`.
NEEDS, BARS, HAZARDS = range(3)
# Columns of `Graph.bound_weights`.
HP_WEIGHT, KEY_WEIGHT = range(2)


class Graph(NamedTuple):
    """Switches are 0 or 1, because Numba cannot load a bool through a pointer to a tuple."""

    words: int
    won: int  # the bit that marks a win
    macros: int  # clear a gainless obstacle only on the way to a gain
    clear_all: int
    purchase_hp: int  # the most HP that one purchase gives
    nodes: Records
    monsters: Records
    opens: Ints  # [node, word]: the bits that its move sets
    conditions: Ints  # [node, NEEDS | BARS | HAZARDS, word]
    touches: Ints  # [node, index]: the few words in which its `opens`, NEEDS and BARS have bits
    gains: Ints  # [bit, amount]: given by a node's move, or by reaching a room
    masks: Ints
    bound_weights: Ints  # [bit, HP_WEIGHT | KEY_WEIGHT]: what the bit can still be worth while unset; last, a constant


class Scratch(NamedTuple):
    """One thread's working memory for listing successors."""

    path: Ints  # [depth, column]: the states along the present chain of moves
    todo: Ints  # [depth, word]
    chain: Ints  # [depth]: the moves of that chain
    trail: Ints  # the moves to one chosen child, and then -1
    lowest: Ints  # [depth]: the least HP so far along it
    children: Ints  # [successor, column]
