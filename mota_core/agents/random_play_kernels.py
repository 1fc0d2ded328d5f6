"""Players that take every pickup and every free fight at once. They play on the full graph."""

from typing import NamedTuple

from mota_core.engine.layout import BITS, HP, NODES, REPEATS, Graph
from mota_core.engine.moves import copy_state, has_won, hp_cost, is_standing, play
from mota_core.engine.replay import open_passages
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import trailing_zeros, without_lowest
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.randomness import below

# Values of `Player.roles`.
CHOICE, PICKUP, FIGHT = range(3)


class Player(NamedTuple):
    roles: Ints  # [node]; FIGHT is every monster but the boss
    has_passages: int
    done: Ints  # [word]: nodes that need no second look
    choices: Ints


@inline
def _survey(graph: Graph, player: Player, state: Ints) -> tuple[int, int]:
    """The move that habit makes, or -1; and how many survivable moves are listed in `player.choices`."""
    free_fight, count = -1, 0
    if has_won(graph, state):
        return free_fight, count
    for word in range(graph.words):
        near = state[BITS + word] & graph.masks[NODES, word] & ~player.done[word]
        while near:
            node: int = 64 * word + trailing_zeros(near)
            near = without_lowest(near)
            cost = hp_cost(graph, state, node)
            if cost < state[HP] and is_standing(graph, state, node):
                if player.roles[node] == PICKUP:
                    return node, 0
                if player.roles[node] == FIGHT and cost == 0 and free_fight < 0:
                    free_fight = node
                player.choices[count] = node
                count += 1
    return free_fight, count


@inline
def make_move(graph: Graph, player: Player, state: Ints, node: int) -> None:
    play(graph, state, node, hp_cost(graph, state, node))
    if not graph.nodes[node]["flags"] & REPEATS:
        player.done[node >> 6] |= 1 << (node & 63)
    if player.has_passages:
        open_passages(graph, state)


@inline
def _forget(player: Player) -> None:
    for word in range(len(player.done)):
        player.done[word] = 0


@inline
def play_to_choice(graph: Graph, player: Player, state: Ints) -> int:
    """Play a state in place up to its next real choice. Returns how many moves `player.choices` then lists."""
    _forget(player)
    while True:
        node, count = _survey(graph, player, state)
        if node < 0:
            return count
        make_move(graph, player, state, node)


@kernel
def follow_habit(graph: Graph, player: Player, states: Ints) -> None:
    for index in range(len(states)):
        play_to_choice(graph, player, states[index])


@kernel
def play_at_random(graph: Graph, player: Player, start: Ints, generator: Ints, ends: Ints, turns: Ints) -> None:
    """Play a game for each row of `ends`, and leave its last state there.

    `turns[game]` gets each move with the HP after it, and then -1.
    """
    for game in range(len(ends)):
        state, turn = ends[game], 0
        copy_state(start, state, graph.words)
        _forget(player)
        while True:
            node, count = _survey(graph, player, state)
            if node < 0 and count:
                node = player.choices[below(generator, count)]
            turns[game, turn, 0] = node
            if node < 0:
                break
            make_move(graph, player, state, node)
            turns[game, turn, 1] = state[HP]
            turn += 1
