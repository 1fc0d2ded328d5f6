"""Random play: uniform over the survivable moves, with pickups and free fights automatic."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mota_core.agents import random_play_kernels
from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.engine.replay import COST, STATE
from mota_core.game.pieces import Kind
from mota_core.jit.arrays import Ints
from mota_core.jit.fingerprint import digest
from mota_core.search.backward import whole_table
from mota_core.values.open_ends import may_leave
from mota_core.values.state import Habit, habit_of

_MOVES_AT_ONCE = 1 << 18
_ROLES = {
    Habit.PICKUP: random_play_kernels.PICKUP,
    Habit.FREE_FIGHT: random_play_kernels.FIGHT,
    None: random_play_kernels.CHOICE,
}


class Games(NamedTuple):
    ends: Ints  # each game's last state
    turns: Ints  # each game's moves with the HP after each, and then -1

    def listed(self) -> Iterator[list[int]]:
        return (moves[: moves.index(-1)] for moves in self.turns[:, :, 0].tolist())


def habitual_player(board: Board) -> random_play_kernels.Player:
    """The kernel works out what a fight costs, so a node's role is the habit that would apply if it cost nothing."""
    nodes = board.floor.nodes
    return random_play_kernels.Player(
        roles=np.array([_ROLES[habit_of(node, cost=0)] for node in nodes], np.int64),
        has_passages=int(any(node.kind == Kind.PASSAGE for node in nodes)),
        done=np.zeros(board.graph.words, np.int64),
        choices=np.zeros(len(nodes), np.int64),
    )


def new_generator(seed: int) -> Ints:
    return np.array([int(digest(seed), 16) >> 1], np.int64)


def random_games(board: Board, games: int, seed: int) -> Iterator[Games]:
    """Play the games in batches, so that any number of them fits in memory."""
    player, longest = habitual_player(board), board.longest_game + 1
    generator, batch = new_generator(seed), max(1, _MOVES_AT_ONCE // longest)
    for first in range(0, games, batch):
        count = min(batch, games - first)
        played = Games(np.empty((count, len(board.start)), np.int64), np.empty((count, longest, 2), np.int64))
        random_play_kernels.play_at_random(board.graph, player, board.start, generator, *played)
        yield played


def chance_of_winning(board: Board, max_states: int) -> float | None:
    """The chance that random play wins, exact but for rounding, or None past `max_states` or beyond the model.

    States that cannot be won are dropped as soon as they arise, which keeps the number of states manageable.
    """
    if may_leave(board, board.start):
        return None
    table, player = whole_table(board, max_states), habitual_player(board)
    states, chances, won, visited = board.start[None].copy(), np.ones(1), 0.0, 0
    while len(states):
        random_play_kernels.follow_habit(board.graph, player, states)
        states, which = np.unique(states, axis=0, return_inverse=True)
        chances = np.bincount(which.ravel(), chances).astype(float)
        won += float(chances[board.has_won(states)].sum())
        if table:
            winnable = table.values(states) > 0
            states, chances = states[winnable], chances[winnable]
        options = board.options(states)
        options = options[options[:, COST] < states[options[:, STATE], HP]]
        if (visited := visited + len(options) * -(-len(board.start) // 10)) > max_states:
            return None
        chances = chances[options[:, STATE]] / np.bincount(options[:, STATE])[options[:, STATE]]
        states = board.results(states, options)
    return min(won, 1.0)
