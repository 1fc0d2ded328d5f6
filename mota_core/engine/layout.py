"""How a floor and a state are laid out in arrays.

A state is one row of 64-bit integers: HP, three words of packed amounts, a spare column, and a bit set of what has been
reached. Bit n means that the hero can walk up to node n. The bits after the nodes stand for a win, for rooms whose
items have been taken, and for nodes that are cleared.

A state's *signature* is all of it except HP and the spare column. A *key* is always a door key.
"""

from typing import Any, NamedTuple

import numpy as np

from mota_core.jit.arrays import Ints, Records

# Columns of a state. The rules never read SPARE. An algorithm may keep one number there, under a name of its own.
HP, STATS, KEYS, COINS, SPARE, BITS = range(6)
AMOUNTS = 4  # the columns from HP to COINS

# STATS packs ATK, DEF and MDEF. KEYS packs the keys of four colours and the number of purchases made. COINS packs gold
# and EXP.
STAT_BITS, COIN_BITS = 21, 31
STAT_MASK, COIN_MASK = (1 << STAT_BITS) - 1, (1 << COIN_BITS) - 1
# Yellow keys get a bit more than the others, because shops sell them cheaply. The purchases reach into the sign bit.
KEY_SHIFTS, KEY_MASKS = (0, 13, 25, 37), (0x1FFF, 0xFFF, 0xFFF, 0xFFF)
PURCHASE_SHIFT, PURCHASE_MASK = 49, 0x7FFF
# The top bit of each field is a guard, so that one subtraction checks a whole price. Set the guards and subtract the
# price: a guard is still set exactly if its field held enough.
KEY_GUARD = sum(1 << (end - 1) for end in (*KEY_SHIFTS[1:], PURCHASE_SHIFT))
COIN_GUARD = sum(1 << (COIN_BITS * (field + 1) - 1) for field in range(2))

IMPOSSIBLE = 1 << 62  # the cost of a move that cannot be made
FORMULA_FAILED = IMPOSSIBLE + 1  # the cost of a fight for which the formula raises an error

# Flags of a node.
REPEATS = 1  # can be played again and again, like a shop's offer
CONDITIONAL = 2  # has prerequisites, in NEEDS or BARS, or WAITS
AUTOMATIC = 4  # played at once when it costs at most its `least_cost` and its HAZARDS are cleared
SPARE_KEY = 8  # a door that is opened as soon as there are keys for every door of its colour
WORTH_STOPPING = 16  # ends a chain of moves, because it is a gain in itself or could cost more later
SCALES = 32  # multiplies HP by `numerator` / `denominator`
SCALES_STATS = 64  # multiplies ATK and DEF as well
STATS_SET_COST = 128  # a fight whose cost depends on nothing but ATK, DEF and MDEF
WAITS = 256  # cannot be played while the hero is away on an excursion

NODE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "flags",
            "touched",  # the length of its row of `Graph.touches`
            "monster",  # index into `monsters`, or -1
            "upgrades",  # how many upgraded forms of the monster follow it in `monsters`
            "key_price",
            "coin_price",
            "price_rise",  # the gold that each earlier purchase adds to the price
            "numerator",
            "denominator",
            "least_cost",  # at or below this cost the fight repays itself and cannot get cheaper
            "next_door",  # the next node in the ring of doors of one colour
        )
    ]
)
# A monster as the damage formula sees it. A MONSTER begins with the same fields.
FIGHTER = np.dtype(
    [(name, np.int64) for name in ("hp", "atk", "defense", "abilities", "strikes", "fixed")] + [("vampire", np.float64)]
)
MONSTER = np.dtype([*FIGHTER.descr, ("reward", np.int64), ("after", np.int64)])

# Rows of `Graph.masks`: the bits of all nodes, of rooms with items, of shops, of monsters that a win must clear, and of
# nodes that are AUTOMATIC or have a SPARE_KEY.
NODES, ROOMS, SHOPS, MUST_DIE, UNASKED = range(5)
# Rows of `Graph.conditions[node]`: the bits that must be set for its move to be allowed, those that must not be, and
# those that must be set before the move is harmless enough to be automatic.
NEEDS, BARS, HAZARDS = range(3)
# Columns of `Graph.bound_weights`.
HP_WEIGHT, KEY_WEIGHT = range(2)


class Graph(NamedTuple):
    """A floor as the kernels see it. Its switches are 0 or 1, because Numba cannot load a bool through a pointer."""

    words: int  # the length of a state's bit set
    won: int  # the bit that marks a win
    away: int  # the bit that marks the start of an excursion; the next one marks its end
    macros: int  # clear a gainless obstacle only on the way to a gain
    clear_all: int  # the game is won by clearing every monster in MUST_DIE
    purchase_hp: int  # the most HP that one purchase gives
    damage: Any  # the address of the damage formula
    nodes: Records
    monsters: Records
    opens: Ints  # [node, word]: the bits that its move sets
    conditions: Ints  # [node, NEEDS | BARS | HAZARDS, word]
    touches: Ints  # [node, index]: the few words in which its `opens`, NEEDS and BARS have bits
    gains: Ints  # [bit, amount]: given by a node's move, or by reaching a room
    masks: Ints  # [NODES | ROOMS | SHOPS | MUST_DIE | UNASKED, word]
    # [bit, HP_WEIGHT | KEY_WEIGHT]: what an unset bit adds to the upper bound. The last row is the total for a state
    # with no bit set.
    bound_weights: Ints


class Scratch(NamedTuple):
    """One thread's working memory for listing the children of a state, each reached by a chain of moves."""

    path: Ints  # [depth, column]: the states along the present chain of moves
    todo: Ints  # [depth, word]: the nodes still to be tried from each of those states
    chain: Ints  # [depth]: the moves of that chain
    trail: Ints  # the moves that lead to the child that the caller asked to trace, ended by -1
    lowest: Ints  # [depth]: the least HP on the way to each state of the path
    children: Ints  # [child, column]
    cached_stats: Ints  # [slot]: the STATS for which that row of `cached_costs` holds, or -1
    cached_costs: Ints  # [slot, node]: the cost of a fight with STATS_SET_COST, or -1 if it is not known yet
