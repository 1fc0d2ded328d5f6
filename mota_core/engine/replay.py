"""Play on the full graph, in which every pickup is a move of its own."""

from mota_core.engine.bits import has, trailing_zeros, without_lowest
from mota_core.engine.jit import kernel
from mota_core.engine.layout import BITS, HP, IMPOSSIBLE, NODES, Graph, Ints
from mota_core.engine.moves import copy_state, has_won, hp_cost, is_standing, legal_cost, play, settle

ILLEGAL, NO_MOVE = -1, -2
# Columns of an option.
STATE, NODE, COST = range(3)


@kernel
def open_passages(graph: Graph, state: Ints) -> None:
    """In the full graph, passages are the only automatic moves."""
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
def replay(graph: Graph, start: Ints, ends: Ints, meant: Ints, pool: Ints, moves: Ints, states: Ints) -> None:
    """Replay episodes laid end to end. Each has a row for its start and then one for each turn.

    A turn plays the first legal node in its range `meant` of `pool`. `moves[:, NODE]` must be ILLEGAL on entry, and
    stays so from an episode's first illegal turn on.
    """
    first = 0
    for end in ends:
        copy_state(start, states[first], graph.words)
        moves[first, NODE] = NO_MOVE
        for row in range(first + 1, end):
            state = states[row]
            copy_state(states[row - 1], state, graph.words)
            for node in pool[meant[row, 0] : meant[row, 1]]:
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
    """Count every legal move of every state, and write as many as fit."""
    count = 0
    for index in range(len(states)):
        state = states[index]
        if state[HP] <= 0 or has_won(graph, state):
            continue
        for word in range(graph.words):
            near = state[BITS + word] & graph.masks[NODES, word]
            while near:
                node = 64 * word + trailing_zeros(near)
                near = without_lowest(near)
                cost = hp_cost(graph, state, node) if is_standing(graph, state, node) else IMPOSSIBLE
                if cost != IMPOSSIBLE:
                    if count < len(options):
                        options[count, STATE], options[count, NODE], options[count, COST] = index, node, cost
                    count += 1
    return count


@kernel
def play_options(graph: Graph, states: Ints, options: Ints, results: Ints) -> None:
    for index in range(len(options)):
        copy_state(states[options[index, STATE]], results[index], graph.words)
        step(graph, results[index], options[index, NODE])


@kernel
def complete_route(graph: Graph, state: Ints, moves: Ints, pickups: Ints, route: Ints) -> int:
    """Play `moves` in place, taking the nodes in `pickups` whenever they are in reach.

    Returns the length of `route`, which lists both, or -1 if a move is illegal.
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
