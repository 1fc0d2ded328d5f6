"""The need of a signature: the least HP with which it can be won.

It is the least, over all children, of the HP that survives the way to the child and arrives with the child's own need.
A depth-first search finds it, and notes each result in a memo, so that no signature is searched twice.
"""

from typing import NamedTuple

import numpy as np

from mota_core.bounds.weighted_kernels import bound_given, remaining_weights, weights_used
from mota_core.engine.layout import BITS, HP, Graph, Scratch
from mota_core.engine.moves import copy_state, has_won, hp_cost, play
from mota_core.game.limits import MOST
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.compiler import inline, kernel
from mota_core.search.store import COUNT, Store, find, remember
from mota_core.search.successors import LOWEST_HP, NO_TRAIL, list_children

PLENTY = MOST.hp  # signatures are expanded with this HP, so that every fight that can be survived at all is listed
NEVER = PLENTY + 1  # the need of a signature that no HP wins
# What is asked of a floor: only whether any HP wins, or the need where costs are additive, or where they are not.
ANY_HP, ADDITIVE, NOT_ADDITIVE = range(3)
# Columns of `Stack.frames`: the row of the state, the half-open range of its children's rows, the child being searched,
# and the least need found so far.
ROW, FIRST, END, CHILD, LEAST = range(5)


class Stack(NamedTuple):
    frames: Ints  # [depth, ROW | FIRST | END | CHILD | LEAST]
    rows: Ints  # the root, and then the children of each frame's state
    hopes: Ints  # [row]: a lower bound on its parent's need by way of this child; NEVER once the child is done


@inline
def _need_by_way_of(child: Ints, its_need: Int) -> int:
    """Where costs are additive. The child was reached from a state with PLENTY."""
    return int(PLENTY + max(1 - child[LOWEST_HP], its_need - child[HP]))


@inline
def _expand_with_plenty(graph: Graph, state: Ints, scratch: Scratch, trail_to: Int) -> int:
    copy_state(state, scratch.path[-1], graph.words)
    scratch.path[-1, HP] = PLENTY
    return list_children(graph, scratch.path[-1], scratch, trail_to)


@inline
def _hp_after_trail(graph: Graph, parent: Ints, scratch: Scratch, hp: Int) -> int:
    """The HP that is left after the moves in `scratch.trail`, or 0 if the hero dies."""
    state = scratch.path[-1]
    copy_state(parent, state, graph.words)
    state[HP] = hp
    for node in scratch.trail:
        if node < 0:
            break
        cost = hp_cost(graph, state, node)
        if cost >= state[HP]:
            return 0
        play(graph, state, node, cost)
    return int(state[HP])


@inline
def _bisect_need(graph: Graph, parent: Ints, scratch: Scratch, child: Int, its_need: Int, least: Int) -> int:
    """The need by way of one child where costs depend on HP, or `least` if that is lower. More HP is never worse."""
    _expand_with_plenty(graph, parent, scratch, child)
    too_little, enough, hp = 0, int(least), int(least) - 1
    while too_little + 1 < enough:
        if _hp_after_trail(graph, parent, scratch, hp) >= its_need:
            enough = hp
        else:
            too_little = hp
        hp = (too_little + enough) // 2
    return int(enough)


@inline
def _push(graph: Graph, stack: Stack, scratch: Scratch, frame: Ints, row: Int, first: Int, mode: int) -> None:
    """Begin a frame for the state in `row`, and put its children on the stack from `first` on."""
    state = stack.rows[row]
    count = _expand_with_plenty(graph, state, scratch, NO_TRAIL)
    hp_ahead, keys_ahead = remaining_weights(graph, state)
    for index in range(count):
        child, hope = scratch.children[index], 1
        copy_state(child, stack.rows[first + index], graph.words)
        if mode == ADDITIVE:
            hp_used, keys_used = weights_used(graph, state[BITS:], child[BITS:])
            bound = bound_given(graph, child, hp_ahead - hp_used, keys_ahead - keys_used)
            hope = _need_by_way_of(child, max(1, child[HP] - bound + 1))
        stack.hopes[first + index] = hope
    frame[ROW], frame[FIRST], frame[END], frame[CHILD], frame[LEAST] = row, first, first + count, first, NEVER


@inline
def _learn(graph: Graph, stack: Stack, scratch: Scratch, frame: Ints, need: Int, mode: int) -> None:
    """Lower the frame's least need, given the need of the child that it was searching."""
    if need == NEVER:
        return
    if mode == NOT_ADDITIVE:
        need = _bisect_need(graph, stack.rows[frame[ROW]], scratch, frame[CHILD] - frame[FIRST], need, frame[LEAST])
    elif mode == ADDITIVE:
        need = _need_by_way_of(stack.rows[frame[CHILD]], need)
    frame[LEAST] = min(frame[LEAST], need)


@inline
def _choose_child(stack: Stack, frame: Ints) -> bool:
    """Turn to the most promising child. Returns False if none is left that could lower the frame's least need."""
    best_hope = frame[LEAST]
    for child in range(frame[FIRST], frame[END]):
        if stack.hopes[child] < best_hope:
            frame[CHILD], best_hope = child, stack.hopes[child]
    stack.hopes[frame[CHILD]] = NEVER
    return bool(best_hope < frame[LEAST])


@inline
def _known_need(graph: Graph, memo: Store, state: Ints) -> int:
    """0 if it has to be searched."""
    if has_won(graph, state):
        return 1
    row = find(memo, state, graph.words)[1]
    return int(memo.rows[0, row, HP]) if row >= 0 else 0


@inline
def _search(graph: Graph, memo: Store, stack: Stack, scratch: Scratch, mode: int) -> int:
    """The need of `stack.rows[0]`, or 0 if the memo or the stack is full."""
    depth = np.int64(0)
    _push(graph, stack, scratch, stack.frames[0], depth, depth + 1, mode)
    while True:
        frame = stack.frames[depth]
        if _choose_child(stack, frame):
            need = _known_need(graph, memo, stack.rows[frame[CHILD]])
        elif memo.counters[0, COUNT] == memo.rows.shape[1]:
            return 0
        else:
            need = frame[LEAST]
            remember(memo, stack.rows[frame[ROW]], need, graph.words)
            if depth == 0:
                return int(need)
            depth -= 1
        if need:
            _learn(graph, stack, scratch, stack.frames[depth], need, mode)
        elif frame[END] + len(scratch.children) > len(stack.rows):
            return 0
        else:
            depth += 1
            _push(graph, stack, scratch, stack.frames[depth], frame[CHILD], frame[END], mode)


@kernel
def find_needs(graph: Graph, memo: Store, stack: Stack, scratch: Scratch, mode: int, states: Ints, needs: Ints) -> int:
    """Fill `needs` in order, and return how many were found before the memo or the stack was full."""
    for index in range(len(states)):
        copy_state(states[index], stack.rows[0], graph.words)
        needs[index] = _known_need(graph, memo, states[index]) or _search(graph, memo, stack, scratch, mode)
        if not needs[index]:
            return index
    return len(states)
