"""For a move that gave up value: the best line from the state before it, and the best line that the move left."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mota_core.encoding.board import Board, Route
from mota_core.encoding.packing import is_set
from mota_core.encoding.pruning import TABLE
from mota_core.engine.layout import HP
from mota_core.game.floor import Goal
from mota_core.game.pieces import Kind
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
        nodes = self.before.board.floor.nodes
        played = nodes[self.node]
        return [index for index, node in enumerate(nodes) if node.at == played.at and node.action == played.action]


class LinePair(NamedTuple):
    best: Line | None  # None past the budget. It takes the move's target if any optimal line does.
    played: Line  # the move alone if no HP would do, or past the budget
    taken_later: bool | None  # some optimal line takes the move's target; None past the budget, and for a purchase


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
        parts = [(kept, OptimalLines(self._board, self._table.stored, left[kept])), *self._on_loan(left, lost)]

        def rests(guides: Sequence[Line | None]) -> list[Line | None]:
            lines: list[Line | None] = [None] * len(moves)
            for places, optimal in parts:
                for owner, route in optimal.closest_to([guides[place] for place in places]).items():
                    lines[places[owner]] = self._maker.winning_line(left[places[owner]], route, optimal.values[owner])
            return lines

        bests = self._best_lines(moves, rests([None] * len(moves)))
        for move, (best, taken_later), rest in zip(moves, bests, rests([best for best, _ in bests]), strict=True):
            yield LinePair(best, self._played(move, rest), taken_later)

    def _on_loan(self, states: Ints, places: list[int]) -> list[tuple[list[int], OptimalLines]]:
        """The floor's own table holds no state with borrowed HP. These get one together, or else several."""
        if places and (table := build_table(self._board, TABLE, states[places], self._table.max_states)):
            return [(places, OptimalLines(self._board, table, states[places]))]
        half = len(places) // 2
        return [*self._on_loan(states, places[:half]), *self._on_loan(states, places[half:])] if half else []

    def _best_lines(
        self, moves: Sequence[CostlyMove], guides: Sequence[Line | None]
    ) -> list[tuple[Line | None, bool | None]]:
        assert self._table.stored
        optimal = OptimalLines(self._board, self._table.stored, np.array([move.before.row for move in moves]))
        targets: Ints = np.array([move.node for move in moves])
        routes = optimal.closest_to(guides, targets)
        in_doubt = [i for i, move in enumerate(moves) if move.node not in routes[i] and not self._is_purchase(move)]
        found, too_many = optimal.taking(np.array(in_doubt, np.int64), targets)
        return [
            self._best_by_search(move) if i in too_many else self._best(move, found.get(i, routes[i]), True)
            for i, move in enumerate(moves)
        ]

    def _best(self, move: CostlyMove, route: Ints | list[int], is_settled: bool) -> tuple[Line, bool | None]:
        """`is_settled` says that if this route does not take the target, no optimal line does."""
        if self._is_purchase(move):
            return self._maker.winning_line(move.before.row, route, move.value_before), None
        targets = move.targets
        target = next((int(node) for node in route if node in targets), None)
        line = self._maker.winning_line(move.before.row, route, move.value_before, target)
        return line, True if target is not None else False if is_settled else None

    def by_search(self, move: CostlyMove) -> LinePair:
        left, rest = _left_by(move), None
        if _kept_a_win(move) or _can_borrow(move):
            found = search_state(self._board, left, self._table.max_states, _just_below(move.value_after))
            if found.exact:
                rest = self._maker.winning_line(left, found.route, found.low)
        best, taken_later = self._best_by_search(move)
        return LinePair(best, self._played(move, rest), taken_later)

    def _best_by_search(self, move: CostlyMove) -> tuple[Line | None, bool | None]:
        mark, budget = _just_below(move.value_before), self._table.max_states
        best = search_state(self._board, move.before.row, budget, mark)
        is_found, is_settled = best.low == move.value_before, True
        if not self._is_purchase(move) and not (is_found and set(move.targets) & set(best.route)):
            for board in self._boards_that_demand(move):
                found = search_state(board, move.before.row, budget, mark)
                if found.low == move.value_before:
                    return self._best(move, found.route, True)
                is_settled &= found.exact
                if not is_settled:
                    break
        if is_found:
            return self._best(move, best.route, is_settled)
        return None, False if is_settled and not self._is_purchase(move) else None

    def _boards_that_demand(self, move: CostlyMove) -> Iterator[Board]:
        """Floors with the same states. A line takes the move's target if and only if it wins on one of them.

        On each, whatever ends the game waits for the target. Where the last monster does, each is tried as the last.
        """
        floor = self._board.floor
        winners = {index for index, node in enumerate(floor.nodes) if node.wins}
        is_cleared = [is_set(move.before.row, bit) for bit in self._board.cleared_bits.tolist()]
        endings = [winners]
        if floor.goal == Goal.CLEAR:
            endings = [winners | {i} for i, node in enumerate(floor.nodes) if node.monster and not is_cleared[i]]
        for target, waiting in product(move.targets, endings):
            if not is_cleared[target]:
                nodes = tuple(
                    replace(node, needs=(*node.needs, target)) if index in waiting and index != target else node
                    for index, node in enumerate(floor.nodes)
                )
                yield Board(replace(floor, nodes=nodes))


def _kept_a_win(move: CostlyMove) -> bool:
    return move.value_after > 0


def _can_borrow(move: CostlyMove) -> bool:
    return bool(move.hp_short)


def _just_below(value: int) -> Route:
    """A mark that lets a search drop every state which cannot reach the value."""
    return Route(max(0, value - 1), [])
