"""For a move that gave up value: the best line from the state before it, and the best line that the move left."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mota_core.encoding.board import Board, Route
from mota_core.encoding.pruning import NO_PRUNING, TABLE
from mota_core.engine.layout import HP
from mota_core.game.floor import Goal
from mota_core.game.pieces import Action, Kind
from mota_core.jit.arrays import Ints
from mota_core.review.lines import Line, LineMaker, OptimalLines, single_move
from mota_core.search.backward import build_table
from mota_core.values.solve import search_state
from mota_core.values.state import State
from mota_core.values.value_table import ValueTable

_MOVES_AT_ONCE = 1 << 15  # the lines that are searched together, times their greatest length
_QUICK_TO_SEARCH = 2_000  # states. Where costs depend on HP, each look-up is a search through the table.


class CostlyMove(NamedTuple):
    before: State
    node: int
    cost: int
    value_before: int
    value_after: int  # 0 if the move lost
    hp_short: int | None  # after it; None if no HP would do, or if that is unknown

    @property
    def targets(self) -> list[int]:
        """The nodes that a player knows as this target. A tile has one for each outcome of its event."""
        target_of = first_of_target(self.before.board)
        return list(np.flatnonzero(target_of == target_of[self.node]).tolist())


@lru_cache(maxsize=8)
def first_of_target(board: Board) -> Ints:
    """For each node, the first of those that a player knows as the same target."""
    firsts: dict[Action, int] = {}
    return np.array([firsts.setdefault(node.action, index) for index, node in enumerate(board.floor.nodes)])


class LinePair(NamedTuple):
    best: Line | None  # None past the budget. It does without the move's target if any optimal line does.
    played: Line  # the move alone if no HP would do, or past the budget
    is_needed: bool | None  # every optimal line takes the move's target; None past the budget, and for a purchase


def line_pairs(table: ValueTable, moves: Sequence[CostlyMove]) -> list[LinePair]:
    finder, board = _Finder(table), table.board
    if not table.stored or not (board.hazards.fronts_serve or len(table.stored.states) <= _QUICK_TO_SEARCH):
        return list(map(finder.by_search, moves))
    at_once = _MOVES_AT_ONCE // board.longest_game + 1
    return [pair for first in range(0, len(moves), at_once) for pair in finder.by_table(moves[first : first + at_once])]


def _left_by(move: CostlyMove) -> Ints:
    """The state after the move, with the HP that it is short of."""
    row = move.before.after(move.node).row
    row[HP] += move.hp_short or 0
    return row


class _Finder:
    def __init__(self, table: ValueTable) -> None:
        self._table, self._board, self._maker = table, table.board, LineMaker(table.board)
        self._without: dict[tuple[int, ...], Board] = {}

    def _played(self, move: CostlyMove, rest: Line | None) -> Line:
        first = single_move(move.node, move.cost, move.before.row, move.before.after(move.node).row)
        return first.then(rest) if rest else first

    def _is_purchase(self, move: CostlyMove) -> bool:
        return self._board.floor.nodes[move.node].kind == Kind.SHOP

    def by_table(self, moves: Sequence[CostlyMove]) -> Iterator[LinePair]:
        """Each line is made to resemble the other in turn, so that few differences are left to explain."""
        left = np.array(list(map(_left_by, moves)))
        kept, lost = ([i for i, move in enumerate(moves) if which(move)] for which in (_kept_a_win, _can_borrow))
        assert self._table.stored
        parts = [
            (kept, OptimalLines(self._board, self._table.stored, left[kept])),
            *self._tables_with_extra_hp(left, lost),
        ]

        def rests(guides: Sequence[Line | None]) -> list[Line | None]:
            lines: list[Line | None] = [None] * len(moves)
            for places, optimal in parts:
                for owner, route in optimal.closest_to([guides[place] for place in places]).items():
                    lines[places[owner]] = self._maker.winning_line(left[places[owner]], route, optimal.values[owner])
            return lines

        bests = self._best_lines(moves, rests([None] * len(moves)))
        for move, (best, is_needed), rest in zip(moves, bests, rests([best for best, _ in bests]), strict=True):
            yield LinePair(best, self._played(move, rest), is_needed)

    def _tables_with_extra_hp(self, states: Ints, places: list[int]) -> list[tuple[list[int], OptimalLines]]:
        """The floor's own table holds no state with borrowed HP. These get one together, or else several."""
        if places and (table := build_table(self._board, TABLE, states[places], self._table.max_states)):
            return [(places, OptimalLines(self._board, table, states[places]))]
        half = len(places) // 2
        return [
            found
            for some in (places[:half], places[half:])
            if half
            for found in self._tables_with_extra_hp(states, some)
        ]

    def _best_lines(
        self, moves: Sequence[CostlyMove], guides: Sequence[Line | None]
    ) -> list[tuple[Line | None, bool | None]]:
        assert self._table.stored
        stored, starts = self._table.stored, np.array([move.before.row for move in moves])
        targets: Ints = np.array([move.node for move in moves])
        doubted = [place for place, move in enumerate(moves) if self._may_be_needless(move)]
        target_of = first_of_target(self._board)
        without = OptimalLines(self._board, stored, starts[doubted], target_of == target_of[targets[doubted], None])
        avoiding = without.closest_to([guides[place] for place in doubted])
        found, too_many = without.any_line(np.setdiff1d(np.arange(len(doubted)), list(avoiding)).astype(np.int64))
        results = {doubted[i]: (self._line(moves[doubted[i]], route), False) for i, route in (avoiding | found).items()}
        rest = [place for place in range(len(moves)) if place not in results]
        taking = OptimalLines(self._board, stored, starts[rest]).closest_to([guides[p] for p in rest], targets[rest])
        lines: dict[int, tuple[Line | None, bool | None]] = dict(results)
        for owner, place in enumerate(rest):
            lines[place] = self._line(moves[place], taking[owner]), None if self._is_purchase(moves[place]) else True
        for place in (doubted[owner] for owner in too_many):
            lines[place] = self._with_verdict(moves[place], lines[place][0])
        return [lines[place] for place in range(len(moves))]

    def _line(self, move: CostlyMove, route: Ints | list[int]) -> Line:
        return self._maker.winning_line(move.before.row, route, move.value_before)

    def _may_be_needless(self, move: CostlyMove) -> bool:
        """False for a purchase, and for a target that every win takes."""
        board = self._board
        if board.floor.goal == Goal.CLEAR:
            is_unavoidable = bool(board.floor.nodes[move.node].monster)
        else:
            is_unavoidable = bool(board.encoding(NO_PRUNING).guards.of.get(board.graph.won, 0) >> move.node & 1)
        return not (is_unavoidable or self._is_purchase(move))

    def by_search(self, move: CostlyMove) -> LinePair:
        left, rest = _left_by(move), None
        if _kept_a_win(move) or _can_borrow(move):
            found = search_state(self._board, left, self._table.max_states, _just_below(move.value_after))
            if found.exact:
                rest = self._maker.winning_line(left, found.route, found.low)
        best, is_needed = self._best_by_search(move)
        return LinePair(best, self._played(move, rest), is_needed)

    def _best_by_search(self, move: CostlyMove) -> tuple[Line | None, bool | None]:
        best = search_state(self._board, move.before.row, self._table.max_states, _just_below(move.value_before))
        line = self._line(move, best.route) if best.low == move.value_before else None
        return (line, None) if self._is_purchase(move) else self._with_verdict(move, line)

    def _with_verdict(self, move: CostlyMove, best: Line | None) -> tuple[Line | None, bool | None]:
        """Unless `best` does without the target already, search a floor on which the target cannot be taken."""
        if best and set(move.targets).isdisjoint(best.nodes.tolist()):
            return best, False
        if not self._may_be_needless(move):
            return best, True
        if (targets := tuple(move.targets)) not in self._without:
            # A node that needs itself is never allowed, and the states keep their layout.
            nodes = enumerate(self._board.floor.nodes)
            barred = tuple(replace(node, needs=(*node.needs, i)) if i in targets else node for i, node in nodes)
            self._without[targets] = Board(replace(self._board.floor, nodes=barred))
        mark = _just_below(move.value_before)
        found = search_state(self._without[targets], move.before.row, self._table.max_states, mark)
        if found.low == move.value_before:
            return self._line(move, found.route), False
        return best, True if found.high < move.value_before else None


def _kept_a_win(move: CostlyMove) -> bool:
    return move.value_after > 0


def _can_borrow(move: CostlyMove) -> bool:
    return bool(move.hp_short)


def _just_below(value: int) -> Route:
    """A mark that lets a search drop every state which cannot reach the value."""
    return Route(max(0, value - 1), [])
