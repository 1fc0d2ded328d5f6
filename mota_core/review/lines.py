"""Lines of play, and optimal ones from many states at once, read off a value table.

Safe moves, such as harmless pickups, are made as soon as possible, unless the line is to avoid them. That never makes a
line worse, so only the order of the other moves has to be chosen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import distinct_rows
from mota_core.encoding.pruning import Pruning
from mota_core.engine.layout import HP, UNASKED
from mota_core.engine.replay import COST, NODE, STATE
from mota_core.game.errors import SolverError
from mota_core.game.pieces import Kind
from mota_core.jit.arrays import Flags, Ints
from mota_core.review import line_kernels
from mota_core.review.line_kernels import DROPPED, HP_AFTER, make_safe_moves
from mota_core.search.backward import StoredValues

_SAFE = Pruning(pickups=True, spare_keys=True, free_fights=True)
_WIDEST_LAYER = 2_000  # optimal states of one start, at one depth


class Line(NamedTuple):
    nodes: Ints
    costs: Ints
    hp_changes: Ints
    hp_after: Ints

    def cost_of(self, node: int) -> int | None:
        """None if the line does not take the node."""
        return int(self.costs[self.nodes == node][0]) if node in self.nodes else None

    def then(self, rest: "Line") -> "Line":
        return Line(*map(np.concatenate, zip(self, rest, strict=True)))


def single_move(node: int, cost: int, before: Ints, after: Ints) -> Line:
    return Line(*np.array([[node], [cost], [after[HP] - before[HP]], [after[HP]]]))


class LineMaker:
    def __init__(self, board: Board) -> None:
        self._board, self._state = board, board.start.copy()
        self._is_obstacle = np.array([node.kind in (Kind.FIGHT, Kind.DOOR) for node in board.floor.nodes], np.int64)

    def winning_line(self, start: Ints, moves: Ints | list[int], final_hp: int) -> Line:
        """Replays the moves, and leaves out the free fights and doors that add nothing."""
        steps = np.zeros((len(moves), HP_AFTER + 1), np.int64)
        steps[:, line_kernels.NODE] = moves
        if line_kernels.trim(self._board.graph, start, self._state, steps, self._is_obstacle) != final_hp:
            raise SolverError(f"a line on {self._board.floor.name} does not replay to {final_hp} HP")
        return Line(*steps[steps[:, line_kernels.NODE] != DROPPED].T)


class _Walks(NamedTuple):
    """Lines under way. `owner` is the place of each one's start among the states that were asked about."""

    owner: Ints
    states: Ints
    moves: Ints
    lengths: Ints

    def take(self, rows: Ints | Flags) -> "_Walks":
        return _Walks(*(column[rows] for column in self))

    def moves_by_owner(self) -> dict[int, Ints]:
        return {int(o): moves[:length] for o, moves, length in zip(self.owner, self.moves, self.lengths, strict=True)}


class OptimalLines:
    def __init__(self, board: Board, table: StoredValues, states: Ints, avoided: Flags | None = None) -> None:
        """Each state must be winnable, and in the table. Its lines take no node that its row of `avoided` marks."""
        self._board, self._table, self._starts, self.values = board, table, states, table.values(states)
        eager = board.encoding(_SAFE).graph
        self._eager, self._longest = eager._replace(masks=eager.masks.copy()), board.longest_game
        self._avoided = np.zeros((len(states), 64 * eager.words), bool)
        self._avoided[:, : len(board.floor.nodes)] = False if avoided is None else avoided
        self._unasked = eager.masks[UNASKED] & ~np.packbits(self._avoided, axis=1, bitorder="little").view(np.int64)

    def _begin(self, owners: Ints) -> _Walks:
        moves, lengths = np.empty((len(owners), self._longest), np.int64), np.zeros(len(owners), np.int64)
        return self._settled(_Walks(owners, self._starts[owners], moves, lengths))

    def _settled(self, walks: _Walks) -> _Walks:
        make_safe_moves(self._board.graph, self._eager, self._unasked[walks.owner], *walks[1:])
        return walks

    def _optimal_options(self, walks: _Walks) -> Ints:
        options = self._board.options(walks.states)
        is_allowed = ~self._avoided[walks.owner[options[:, STATE]], options[:, NODE]]
        options = options[is_allowed & (options[:, COST] < walks.states[options[:, STATE], HP])]
        values = self._table.values(self._board.results(walks.states, options))
        return np.compress(values == self.values[walks.owner[options[:, STATE]]], options, axis=0)

    def _extended(self, walks: _Walks, options: Ints) -> _Walks:
        longer = walks.take(options[:, STATE])._replace(states=self._board.results(walks.states, options))
        longer.moves[np.arange(len(options)), longer.lengths] = options[:, NODE]
        return self._settled(longer._replace(lengths=longer.lengths + 1))

    def closest_to(self, guides: Sequence[Line | None], targets: Ints | None = None) -> dict[int, Ints]:
        """The moves of an optimal line from each state, which is as much like its guide as a greedy choice makes it.

        Of the optimal moves it takes the state's target; else one that costs what it does in the guide; else any
        other of the guide's; and among those, the guide's earliest. A state gets none if that leads to an avoided node.
        """
        shape = len(guides), len(self._board.floor.nodes)
        places, costs = np.full(shape, 2 * self._longest), np.full(shape, -1)
        for owner, guide in enumerate(guides):
            if guide:
                places[owner, guide.nodes[::-1]], costs[owner, guide.nodes] = range(len(guide.nodes))[::-1], guide.costs
        if targets is not None:
            places[np.arange(len(guides)), targets] = -2 * self._longest
        walks, found = self._begin(np.arange(len(guides))), dict[int, Ints]()
        while len(walks.owner):
            found |= walks.take(self._board.has_won(walks.states)).moves_by_owner()
            options = self._optimal_options(walks)
            at = walks.owner[options[:, STATE]], options[:, NODE]
            ranks = places[at] + self._longest * (costs[at] != options[:, COST])
            options = options[np.lexsort((ranks, options[:, STATE]))]
            walks = self._extended(walks, options[np.unique(options[:, STATE], return_index=True)[1]])
        return found

    def any_line(self, owners: Ints) -> tuple[dict[int, Ints], set[int]]:
        """Search all optimal lines from some of the states for one that wins without an avoided node.

        Returns the moves of those that were found, and the states whose optimal lines are too many to search.
        """
        walks, found, too_many = self._begin(owners), dict[int, Ints](), set[int]()
        while len(walks.owner):
            found |= walks.take(self._board.has_won(walks.states)).moves_by_owner()
            too_many.update(np.flatnonzero(np.bincount(walks.owner) > _WIDEST_LAYER).tolist())
            walks = walks.take(~np.isin(walks.owner, [*found, *too_many]))
            walks = self._extended(walks, self._optimal_options(walks))
            walks = walks.take(np.sort(distinct_rows(np.column_stack([walks.owner, walks.states]))[0]))
        return found, too_many - found.keys()
