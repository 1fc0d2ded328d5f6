"""Looks a fixed number of decisions ahead, breadth first, on the full graph. It uses nothing that a solver found."""

from typing import NamedTuple

from mota_core.agents.random_play_kernels import Player, make_move, play_to_choice
from mota_core.engine.layout import (
    BITS,
    COIN_MASK,
    COINS,
    HP,
    KEY_BITS,
    KEY_MASK,
    KEYS,
    SPARE,
    STAT_BITS,
    STAT_MASK,
    STATS,
    Graph,
)
from mota_core.engine.moves import copy_state, has_won
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import inline, kernel

FIRST_MOVE = SPARE  # the first move, in the order of nodes, that leads to this state
DEAD_END, WIN = 0, 1 << 62  # the score of a line that cannot go on, and what a win adds to its final HP
OUT_OF_ROOM, OUT_OF_BUDGET = -1, -2  # in place of a move
_MULTIPLIER = 0x2545F491


class Workspace(NamedTuple):
    states: Ints  # [index, column]: those still to be expanded, one depth after another
    slots: Ints  # a hash table of indices into `states`, zeroed by the caller; a power of two, and longer than `states`
    choices: Ints  # the moves of the state that is being expanded


@inline
def _worth(state: Ints) -> int:
    """What the hero holds, at the rates by which the heuristic values items."""
    stats, keys = state[STATS], state[KEYS]
    worth = state[HP] + (state[COINS] & COIN_MASK) // 5
    worth += 70 * (stats & STAT_MASK) + 90 * ((stats >> STAT_BITS) & STAT_MASK) + 45 * (stats >> 2 * STAT_BITS)
    for colour in range(4):
        worth += min(60 + 30 * colour, 120) * ((keys >> KEY_BITS * colour) & KEY_MASK)
    return int(worth)


@inline
def _are_equal(graph: Graph, one: Ints, other: Ints) -> bool:
    differ = 0
    for column in range(BITS + graph.words):
        if column != FIRST_MOVE:
            differ |= one[column] ^ other[column]
    return differ == 0


@inline
def _add_if_new(graph: Graph, space: Workspace, index: int, first_of_depth: int) -> bool:
    """Enter a state in the hash table, unless an equal one lies at the same depth."""
    state, mask, slot = space.states[index], len(space.slots) - 1, 0
    for column in range(BITS + graph.words):
        if column != FIRST_MOVE:
            # Each step stays within 63 bits, so that it gives the same without the compiler.
            slot = ((slot ^ state[column] ^ (state[column] >> 32)) & 0xFFFFFFFF) * _MULTIPLIER
            slot ^= slot >> 29
    slot &= mask
    # An entry of an earlier depth is of no more use, so its slot counts as free.
    while space.slots[slot] >= first_of_depth:
        if _are_equal(graph, state, space.states[space.slots[slot]]):
            return False
        slot = (slot + 1) & mask
    space.slots[slot] = index
    return True


@kernel
def look_ahead(
    graph: Graph, player: Player, space: Workspace, start: Ints, depth: int, budget: int
) -> tuple[int, int, int]:
    """The first move of the best line, that line's score, and the number of moves tried. `start` must offer a choice.

    Each depth stays in the order of first moves, so of two equal states the one kept has the move that wins a tie.
    """
    copy_state(start, space.states[0], graph.words)
    best_move, best_score, tried, begin, end = -1, -1, 0, 0, 1
    while begin < end:
        depth -= 1
        stored = end
        for parent in range(begin, end):
            count = play_to_choice(graph, player, space.states[parent])
            for index in range(count):
                space.choices[index] = player.choices[index]
            for index in range(count):
                if tried == budget:
                    return OUT_OF_BUDGET, 0, tried
                if stored == len(space.states):
                    return OUT_OF_ROOM, 0, tried
                tried += 1
                child = space.states[stored]
                copy_state(space.states[parent], child, graph.words)
                if parent == 0:
                    child[FIRST_MOVE] = space.choices[index]
                make_move(graph, player, child, space.choices[index])
                goes_on = play_to_choice(graph, player, child) > 0
                if goes_on and depth > 0:
                    stored += _add_if_new(graph, space, stored, end)
                    continue
                score = WIN + child[HP] if has_won(graph, child) else _worth(child) if goes_on else DEAD_END
                if score > best_score or (score == best_score and child[FIRST_MOVE] < best_move):
                    best_move, best_score = child[FIRST_MOVE], score
        begin, end = end, stored
    return best_move, best_score, tried
