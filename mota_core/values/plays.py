"""Many games on one floor, replayed and held in columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import unpack
from mota_core.engine import replay
from mota_core.engine.layout import HP
from mota_core.engine.replay import COST, ILLEGAL, NO_MOVE, NODE
from mota_core.jit.arrays import Ints
from mota_core.values.columns import Flags, Partial, partial
from mota_core.values.state import State

# The nodes that a logged action can mean, in the order in which to try them. None is a walk that changes nothing.
Meaning = Sequence[int | None]


@dataclass(frozen=True)
class Plays:
    """The games lie end to end. Each has a position for its start, and then one for the state after each turn."""

    board: Board
    states: Ints
    ends: Ints  # for each game, the position after its last
    moves: Partial  # the node whose move led to each position; missing at a start and after a mere walk
    costs: Ints  # the HP that the move cost

    @cached_property
    def starts(self) -> Ints:
        return np.append(0, self.ends[:-1])

    @cached_property
    def game_of(self) -> Ints:
        return np.repeat(np.arange(len(self.ends)), self.ends - self.starts)

    @cached_property
    def after_turns(self) -> Ints:
        """The positions that follow a turn, which are all but the starts."""
        return np.delete(np.arange(len(self.states)), self.starts)

    def spans(self) -> list[slice]:
        return [slice(first, end) for first, end in pairwise([0, *self.ends.tolist()])]

    def state(self, position: int) -> State:
        return State(self.board, self.states[position])

    @property
    def hp(self) -> Ints:
        return self.states[:, HP]

    @cached_property
    def won(self) -> Flags:
        return self.board.has_won(self.states)

    @cached_property
    def heroes(self) -> Ints:
        """A column for each field of `Resources`."""
        return unpack(self.states)

    def state_ids(self) -> np.ndarray:
        """Hashes that are equal for equal states, whatever the order of play."""
        hashed = np.zeros(len(self.states), np.uint64)
        for column in self.states.view(np.uint64).T:
            hashed = (hashed + column) * np.uint64(0x9E3779B97F4A7C15)
            hashed ^= hashed >> np.uint64(29)
        return hashed


def replay_games(board: Board, meanings: Sequence[Meaning], games: Sequence[Sequence[int]]) -> Plays:
    """Each turn of a game is an index into `meanings`. A game ends before its first illegal turn."""
    pool = np.array([NO_MOVE if node is None else node for node in chain.from_iterable(meanings)], np.int64)
    edges = np.cumsum([0, 0, *map(len, meanings)])  # the first, empty range is for the starts
    turns = np.fromiter(chain.from_iterable((-1, *game) for game in games), np.int64) + 1
    ends = np.cumsum([len(game) + 1 for game in games])
    states, moves = np.zeros((len(turns), len(board.start)), np.int64), np.zeros((len(turns), 3), np.int64)
    moves[:, NODE] = ILLEGAL
    replay.replay(
        board.graph, board.start, ends, np.column_stack([edges[turns], edges[turns + 1]]), pool, moves, states
    )
    legal = moves[:, NODE] != ILLEGAL
    nodes, costs = moves[legal, NODE], moves[legal, COST]
    return Plays(board, states[legal], np.cumsum(legal)[ends - 1], partial(nodes, nodes != NO_MOVE), costs)


def replay_nodes(board: Board, games: Sequence[Sequence[int]]) -> Plays:
    """Replay games that are given as the nodes acted on."""
    return replay_games(board, [[node] for node in range(len(board.floor.nodes))], games)
