"""Lines of play, and optimal ones from many states at once, read off a value table.

Safe moves, such as harmless pickups, are made as soon as possible. That never makes a line worse, and never keeps it
from taking a target, so only the order of the other moves has to be chosen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import distinct_rows
from mota_core.encoding.pruning import Pruning
from mota_core.engine.layout import BITS, HP
from mota_core.engine.replay import COST, NODE, STATE
from mota_core.game.errors import SolverError
from mota_core.game.floor import Goal
from mota_core.game.pieces import Kind
from mota_core.jit.arrays import Flags, Ints
from mota_core.review import line_kernels
from mota_core.review.line_kernels import DROPPED, HP_AFTER, make_safe_moves
from mota_core.search.backward import StoredValues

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

    def winning_line(self, start: Ints, moves: Ints | list[int], final_hp: int, target: int | None = None) -> Line:
        """Replays the moves, and leaves out the free fights and doors that add nothing, unless one is `target`."""
        steps = np.zeros((len(moves), HP_AFTER + 1), np.int64)
        steps[:, line_kernels.NODE] = moves
        kept = len(self._is_obstacle) if target is None else target
        if line_kernels.trim(self._board.graph, start, self._state, steps, self._is_obstacle, kept) != final_hp:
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
    def __init__(self, board: Board, table: StoredValues, states: Ints) -> None:
        """Each state must be winnable, and in the table."""
        self._board, self._table, self._starts, self.values = board, table, states, table.values(states)
        # Where the last monster ends the game, a free fight may have to wait until the target is taken.
        safe = Pruning(pickups=True, spare_keys=True, free_fights=board.floor.goal != Goal.CLEAR)
        self._eager, self._longest = board.encoding(safe).graph, board.longest_game

    def _begin(self, owners: Ints) -> _Walks:
        moves, lengths = np.empty((len(owners), self._longest), np.int64), np.zeros(len(owners), np.int64)
        return self._settled(_Walks(owners, self._starts[owners], moves, lengths))

    def _settled(self, walks: _Walks) -> _Walks:
        make_safe_moves(self._board.graph, self._eager, walks.states, walks.moves, walks.lengths)
        return walks

    def _optimal_options(self, walks: _Walks) -> Ints:
        options = self._board.options(walks.states)
        options = options[options[:, COST] < walks.states[options[:, STATE], HP]]
        values = self._table.values(self._board.results(walks.states, options))
        return np.compress(values == self.values[walks.owner[options[:, STATE]]], options, axis=0)

    def _extended(self, walks: _Walks, options: Ints) -> _Walks:
        longer = walks.take(options[:, STATE])._replace(states=self._board.results(walks.states, options))
        longer.moves[np.arange(len(options)), longer.lengths] = options[:, NODE]
        return self._settled(longer._replace(lengths=longer.lengths + 1))

    def closest_to(self, guides: Sequence[Line | None], targets: Ints | None = None) -> dict[int, Ints]:
        """The moves of an optimal line from each state, which is as much like its guide as a greedy choice makes it.

        Of the optimal moves it takes the state's target; else one that costs what it does in the guide; else any
        other of the guide's; and among those, the guide's earliest.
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

    def taking(self, owners: Ints, targets: Ints) -> tuple[dict[int, Ints], set[int]]:
        """Search all optimal lines from some of the states for one that takes the state's target.

        Returns the moves of those that were found, and the states whose optimal lines are too many to search.
        """
        walks, found, too_many = self._begin(owners), dict[int, Ints](), set[int]()
        while len(walks.owner):
            bits = self._board.cleared_bits[targets[walks.owner]]
            is_taken = (walks.states[np.arange(len(bits)), BITS + (bits >> 6)] >> (bits & 63)) & 1 == 1
            found |= walks.take(is_taken & self._board.has_won(walks.states)).moves_by_owner()
            # Once a line has the target, it alone goes on for its state.
            settled, firsts = np.unique(walks.owner[is_taken], return_index=True)
            crowded = np.setdiff1d(np.flatnonzero(np.bincount(walks.owner) > _WIDEST_LAYER), settled)
            too_many.update(crowded.tolist())
            goes_on = ~np.isin(walks.owner, [*settled, *crowded])
            goes_on[np.flatnonzero(is_taken)[firsts]] = True
            walks = walks.take(goes_on)
            walks = self._extended(walks, self._optimal_options(walks))
            walks = walks.take(np.sort(distinct_rows(np.column_stack([walks.owner, walks.states]))[0]))
        return found, too_many
