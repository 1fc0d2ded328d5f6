"""The steps of a beam search."""

from typing import NamedTuple

from mota_core.engine.jit import kernel
from mota_core.engine.layout import (
    COIN_BITS,
    COIN_MASK,
    COINS,
    HP,
    KEY_BITS,
    KEY_MASK,
    KEYS,
    Graph,
    Ints,
    Scratch,
)
from mota_core.engine.moves import copy_state, hp_cost, is_spent
from mota_core.search.bounds import bound_given, remaining_weights
from mota_core.search.store import hash_state
from mota_core.search.successors import NO_TRAIL, list_children

# Columns of a child's origin: its parent's row, and the hash of its own key.
SOURCE, KEY = range(2)


class BeamWeights(NamedTuple):
    """What things are worth to the beam, in HP."""

    key: int
    coin: int
    worst_fight: int
    fights_in_percent: int


@kernel
def branch(graph: Graph, states: Ints, scratch: Scratch, children: Ints, origins: Ints) -> int:
    """Count the children that the bound lets live, and write as many as fit."""
    count = 0
    for parent in range(len(states)):
        for index in range(list_children(graph, states[parent], scratch, NO_TRAIL)):
            child = scratch.children[index]
            hp_ahead, keys_ahead = remaining_weights(graph, child)
            if bound_given(graph, child, hp_ahead, keys_ahead) > 0:
                if count < len(children):
                    copy_state(child, children[count], graph.words)
                    origins[count, SOURCE], origins[count, KEY] = parent, hash_state(child, graph.words)
                count += 1
    return count


@kernel
def score_states(graph: Graph, weights: BeamWeights, states: Ints, scores: Ints) -> None:
    """HP, keys and coins, less what the remaining monsters would cost."""
    for index in range(len(states)):
        state, fights = states[index], 0
        for node in range(len(graph.nodes)):
            if graph.nodes[node]["monster"] >= 0 and not is_spent(graph, state, node):
                fights += min(weights.worst_fight, hp_cost(graph, state, node))
        score = state[HP] - fights * weights.fights_in_percent // 100
        for colour in range(4):
            score += weights.key * (colour + 1) * ((state[KEYS] >> KEY_BITS * colour) & KEY_MASK)
        scores[index] = score + weights.coin * ((state[COINS] & COIN_MASK) + (state[COINS] >> COIN_BITS))
