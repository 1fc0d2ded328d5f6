"""Play on the full graph, in which every pickup is a move of its own."""

from mota_core.engine.layout import BITS, HP, IMPOSSIBLE, NODES, Graph
from mota_core.engine.moves import copy_state, has_won, hp_cost, is_standing, legal_cost, play, settle
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import has, trailing_zeros, without_lowest
from mota_core.jit.compiler import kernel

# These stand in place of a node: the turn was illegal, or it made no move.
ILLEGAL, NO_MOVE = -1, -2
# Columns of an option, which is one legal move: the index of its state, its node, and its cost in HP.
STATE, NODE, COST = range(3)


@kernel
def open_passages(graph: Graph, state: Ints) -> None:
    """Open every passage in reach. In the full graph, these are the only automatic moves."""
    settle(graph, state)


@kernel
def step(graph: Graph, state: Ints, node: int) -> int:
    """Make a move in place if it is legal, and return its cost; else return IMPOSSIBLE."""
    if state[HP] <= 0 or has_won(graph, state):
        return IMPOSSIBLE
    cost = legal_cost(graph, state, node)
    if cost != IMPOSSIBLE:
        play(graph, state, node, cost)
        open_passages(graph, state)
    return cost


@kernel
def replay(graph: Graph, start: Ints, ends: Ints, spans: Ints, candidates: Ints, moves: Ints, states: Ints) -> None:
    """Replay many episodes, and fill `moves` and `states`.

    The episodes follow each other in these arrays, and `ends` says where each stops. An episode has one row for its
    start and then one for each turn. A logged action may match several nodes, so `spans[row]` gives a range of
    `candidates`, and the turn plays the first of them that is legal.

    The caller fills `moves[:, NODE]` with ILLEGAL. It keeps that value from an episode's first illegal turn on.
    """
    first = 0
    for end in ends:
        copy_state(start, states[first], graph.words)
        moves[first, NODE] = NO_MOVE
        for row in range(first + 1, end):
            state = states[row]
            copy_state(states[row - 1], state, graph.words)
            for node in candidates[spans[row, 0] : spans[row, 1]]:
                if node == NO_MOVE:
                    cost = 0 if state[HP] > 0 and not has_won(graph, state) else IMPOSSIBLE
                else:
                    cost = step(graph, state, node)
                if cost != IMPOSSIBLE:
                    moves[row, NODE], moves[row, COST] = node, cost
                    break
            if moves[row, NODE] == ILLEGAL:
                break
        first = end


@kernel
def list_options(graph: Graph, states: Ints, options: Ints) -> int:
    """Write the legal moves of all states into `options`, as many as fit. Returns how many there are in all."""
    count = 0
    for index in range(len(states)):
        state = states[index]
        if state[HP] <= 0 or has_won(graph, state):
            continue
        for word in range(graph.words):
            in_reach = state[BITS + word] & graph.masks[NODES, word]
            while in_reach:
                node = 64 * word + trailing_zeros(in_reach)
                in_reach = without_lowest(in_reach)
                cost = hp_cost(graph, state, node) if is_standing(graph, state, node) else IMPOSSIBLE
                if cost != IMPOSSIBLE:
                    if count < len(options):
                        options[count, STATE], options[count, NODE], options[count, COST] = index, node, cost
                    count += 1
    return count


@kernel
def play_options(graph: Graph, states: Ints, options: Ints, results: Ints) -> None:
    """Fill `results` with the state that each option leads to."""
    for index in range(len(options)):
        copy_state(states[options[index, STATE]], results[index], graph.words)
        step(graph, results[index], options[index, NODE])


@kernel
def complete_route(graph: Graph, state: Ints, moves: Ints, pickups: Ints, route: Ints) -> int:
    """Play `moves` in place, taking the nodes in `pickups` whenever they are in reach.

    Writes the moves and the pickups into `route` in the order of play. Returns its length, or -1 if a move is illegal.
    """
    length = 0
    for move in moves:
        taken = True
        while taken:
            taken = False
            for node in pickups:
                if has(state[BITS:], node) and step(graph, state, node) != IMPOSSIBLE:
                    route[length] = node
                    length += 1
                    taken = True
                    break
        if step(graph, state, move) == IMPOSSIBLE:
            return -1
        route[length] = move
        length += 1
    return length
