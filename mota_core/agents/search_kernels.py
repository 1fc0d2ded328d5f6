"""Looks a fixed number of decisions ahead, breadth first, on the full graph. It uses nothing that a solver found."""

from mota_core.agents.random_play_kernels import Player, make_move, play_to_choice
from mota_core.engine.layout import (
    COIN_MASK,
    COINS,
    HP,
    KEYS,
    SPARE,
    STAT_BITS,
    STAT_MASK,
    STATS,
    Graph,
)
from mota_core.engine.moves import copy_state, has_won, keys_in
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import kernel
from mota_core.search.store import COUNT, Store, find, remember

FIRST_MOVE = SPARE  # the first move, in the order of nodes, that leads to this state
DEAD_END, WIN = 0, 1 << 62  # the score of a line that cannot go on, and what a win adds to its final HP
OUT_OF_ROOM, OUT_OF_BUDGET = -1, -2  # in place of a move


@kernel
def worth(state: Ints) -> int:
    """What the hero holds, at the rates by which the heuristic values items."""
    stats, keys = state[STATS], state[KEYS]
    total = state[HP] + (state[COINS] & COIN_MASK) // 5
    total += 70 * (stats & STAT_MASK) + 90 * ((stats >> STAT_BITS) & STAT_MASK) + 45 * (stats >> 2 * STAT_BITS)
    for colour in range(4):
        total += min(60 + 30 * colour, 120) * keys_in(keys, colour)
    return int(total)


@kernel
def look_ahead(
    graph: Graph, player: Player, seen: Store, choices: Ints, start: Ints, depth: int, budget: int
) -> tuple[int, int, int]:
    """The first move of the best line, that line's score, and the number of moves tried. `start` must offer a choice.

    Each depth stays in the order of first moves, so of two equal states the one kept has the move that wins a tie.
    `seen` is an empty store of one part, in which HP belongs to the signature.
    """
    states = seen.rows[0]
    remember(seen, start, start[HP], graph.words)
    best_move, best_score, tried, begin, end = -1, -1, 0, 0, 1
    while begin < end:
        depth -= 1
        for slot in range(seen.slots.shape[1]):  # only states at the same depth are merged
            seen.slots[0, slot] = 0
        for parent in range(begin, end):
            count = play_to_choice(graph, player, states[parent])
            for index in range(count):
                choices[index] = player.choices[index]
            for index in range(count):
                if tried == budget:
                    return OUT_OF_BUDGET, 0, tried
                if seen.counters[0, COUNT] == len(states):
                    return OUT_OF_ROOM, 0, tried
                tried += 1
                child = states[seen.counters[0, COUNT]]
                copy_state(states[parent], child, graph.words)
                if parent == 0:
                    child[FIRST_MOVE] = choices[index]
                make_move(graph, player, child, choices[index])
                goes_on = play_to_choice(graph, player, child) > 0
                if goes_on and depth > 0:
                    if find(seen, child, graph.words)[1] < 0:
                        remember(seen, child, child[HP], graph.words)
                    continue
                score = WIN + child[HP] if has_won(graph, child) else worth(child) if goes_on else DEAD_END
                if score > best_score or (score == best_score and child[FIRST_MOVE] < best_move):
                    best_move, best_score = child[FIRST_MOVE], score
        begin, end = end, seen.counters[0, COUNT]
    return best_move, best_score, tried
