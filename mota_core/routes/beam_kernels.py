"""The steps of a beam search."""

from typing import NamedTuple

from mota_core.bounds.weighted_kernels import bound_given, remaining_weights
from mota_core.engine.layout import HP, KEYS, Graph, Scratch
from mota_core.engine.moves import copy_state, hp_cost, is_spent, keys_in
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import kernel
from mota_core.search.store import hash_state
from mota_core.search.successors import NO_TRAIL, list_children

# Columns of a child's origin: the row of its parent, and the hash of its own signature.
SOURCE, SIGNATURE_HASH = range(2)


class BeamWeights(NamedTuple):
    """What things are worth to the beam, in HP."""

    key: int  # a key of the first colour; the others are worth two, three and four times as much
    worst_fight: int  # the most that one remaining monster counts for
    fights_in_percent: int  # the share of the remaining monsters' cost that is subtracted


@kernel
def branch(graph: Graph, states: Ints, scratch: Scratch, children: Ints, origins: Ints) -> int:
    """Write the children whose upper bound is above 0, as many as fit. Returns how many there are in all."""
    count = 0
    for parent in range(len(states)):
        for index in range(list_children(graph, states[parent], scratch, NO_TRAIL)):
            child = scratch.children[index]
            hp_ahead, keys_ahead = remaining_weights(graph, child)
            if bound_given(graph, child, hp_ahead, keys_ahead) > 0:
                if count < len(children):
                    copy_state(child, children[count], graph.words)
                    origins[count, SOURCE], origins[count, SIGNATURE_HASH] = parent, hash_state(child, graph.words, 0)
                count += 1
    return count


@kernel
def score_states(graph: Graph, weights: BeamWeights, states: Ints, scores: Ints) -> None:
    """Score each state by its HP and keys, minus what the remaining monsters would cost."""
    for index in range(len(states)):
        state, fights = states[index], 0
        for node in range(len(graph.nodes)):
            if graph.nodes[node]["monster"] >= 0 and not is_spent(graph, state, node):
                fights += min(weights.worst_fight, hp_cost(graph, state, node))
        score = state[HP] - fights * weights.fights_in_percent // 100
        for colour in range(4):
            score += weights.key * (colour + 1) * keys_in(state[KEYS], colour)
        scores[index] = score
