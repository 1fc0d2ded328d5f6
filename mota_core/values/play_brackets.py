"""Brackets for one game on a floor whose values could not all be stored.

They depend on nothing but that game, so they are the same whatever other episodes are judged beside it.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from mota_core.bounds.easier_game import easier_game
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.bounds.weighted import weighted_graph
from mota_core.bounds.weighted_kernels import upper_bounds
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import ON_DEMAND, OPTIMUM
from mota_core.engine.layout import HP
from mota_core.engine.replay import STATE
from mota_core.game.errors import SolverError
from mota_core.jit.arrays import Ints
from mota_core.routes.planner import any_route, follow, quick_route
from mota_core.search.backward import build_table
from mota_core.values.brackets import Bracket, Brackets
from mota_core.values.solve import search_state, tightened

_BUDGETS_PER_GAME = 8
_TURNS_AFTER_THE_LAST_WIN = 3
_DROPS_BOUNDED = 3
_VISITS_PER_STATE = 30  # where HP changes costs, each query walks the table


def bracket_play(
    board: Board, root: Bracket, states: Ints, moves: Sequence[int | None], options: Ints, max_states: int
) -> tuple[Brackets, Brackets]:
    """Brackets for a game's states, and for their options. The first state's value is `root`."""
    game = _Game(board, root, states, options, max_states)
    if max_states:
        if not root.exact:
            game.follow_a_route(moves)
        game.find_first_hopeless()
        if not root.exact:
            game.search_after_the_last_win()
        game.share_a_table()
        game.search_states(0, len(states))
        game.find_last_win()
        game.search_options()
        game.bound_after_the_largest_drops()
    return game.of_states, game.of_options


class _Game:
    """The brackets of one game. Its rows are the game's states, and then the state after each of their options."""

    def __init__(self, board: Board, root: Bracket, states: Ints, options: Ints, max_states: int) -> None:
        self._board, self._root, self._count, self._max_states = board, root, len(states), max_states
        # If the start itself was too large to solve, many searches will fail, so each gets a smaller budget.
        self._budget, self._budget_left = (
            max_states if root.exact else max_states // 8 + 1,
            _BUDGETS_PER_GAME * max_states,
        )
        self._rows = np.concatenate([states, board.results(states, options)])
        self._turn_of = np.concatenate([np.arange(len(states)), options[:, STATE]])
        following = states[np.minimum(options[:, STATE] + 1, len(states) - 1)]
        self._played = np.flatnonzero((self._rows[len(states) :] == following).all(axis=1))
        self._projected = board.project(OPTIMUM, self._rows)
        self._searched: dict[bytes, Bracket] = {}

        bounds, hp = np.empty(len(self._rows), np.int64), self._rows[:, HP]
        upper_bounds(weighted_graph(board.encoding(OPTIMUM)), self._projected, bounds)
        self._brackets = Brackets(hp * board.has_won(self._rows), bounds * (hp > 0))
        # These are views, so they change with `_brackets`.
        self.of_states = self._brackets.take(slice(len(states)))
        self.of_options = self._brackets.take(slice(len(states), None))
        self._learn(0, root.low, root.high)

    def _is_exact(self, row: int) -> bool:
        return bool(self._brackets.low[row] == self._brackets.high[row])

    def _learn(self, rows: int | Ints, low: int | Ints, high: int | Ints) -> None:
        """Narrow some brackets, and pass on what follows from them.

        A state is worth its best option. So values never rise along a game, and a win from a later state is also a win
        from every earlier one.
        """
        self._brackets.low[rows] = np.maximum(self._brackets.low[rows], low)
        self._brackets.high[rows] = np.minimum(self._brackets.high[rows], high)
        self._check_brackets()
        states, options, parents = self.of_states, self.of_options, self._turn_of[self._count :]
        won_with = self._rows[: self._count, HP] * self._board.has_won(self._rows[: self._count])
        for _ in range(2):
            best = Brackets(won_with.copy(), won_with.copy())
            np.maximum.at(best.low, parents, options.low)
            np.maximum.at(best.high, parents, options.high)
            following = parents[self._played] + 1
            best.low[following] = np.maximum(best.low[following], options.low[self._played])
            best.high[following] = np.minimum(best.high[following], options.high[self._played])
            states.low[:] = np.maximum.accumulate(np.maximum(states.low, best.low)[::-1])[::-1]
            states.high[:] = np.minimum.accumulate(np.minimum(states.high, best.high))
            options.high[:] = np.minimum(options.high, states.high[parents])
            options.low[self._played], options.high[self._played] = states.take(following)
            self._check_brackets()

    def _check_brackets(self) -> None:
        """A replayed win above a proven bound means that the solver is wrong, so no value may be reported."""
        for row in np.flatnonzero(self._brackets.low > self._brackets.high):
            low, high = self._brackets.low[row], self._brackets.high[row]
            raise SolverError(
                f"on {self._board.floor.name}, after turn {self._turn_of[row]}, "
                f"a win with {low} HP passes the proven bound of {high} HP"
            )

    def follow_a_route(self, moves: Sequence[int | None]) -> None:
        if self._root.route:
            found = follow(self._board, self._rows[: self._count], moves, self._root.route, self._max_states // 2)
            self._learn(np.arange(self._count), np.array(found), self._root.high)

    def search_after_the_last_win(self) -> None:
        """Where the repairs of the route failed, the hero is often so weak that few states are left to search."""
        for turn in self._undecided()[:_TURNS_AFTER_THE_LAST_WIN]:
            if turn and not self._is_exact(turn):
                self._search(turn)

    def bound_after_the_largest_drops(self) -> None:
        """A bound there may prove the mistake, and it holds for all later turns too."""
        lows = self.of_states.low.copy()
        drops = lows[:-1] - lows[1:]
        for turn in sorted(np.argsort(-drops, kind="stable")[:_DROPS_BOUNDED] + 1):
            if drops[turn - 1] and not self._is_exact(turn):
                low, high = int(self.of_states.low[turn]), int(self.of_states.high[turn])
                share = self._max_states // _DROPS_BOUNDED
                self._learn(turn, 0, tightened(self._board, self._rows[turn], low, high, share))

    def find_first_hopeless(self) -> None:
        """Find by bisection the first state that the cheap proof of loss settles."""
        unknown = self._undecided()
        first = bisect_left(unknown, True, key=lambda turn: bool(proof_of_loss(self._board, self._rows[turn])))
        if first < len(unknown):
            self._learn(unknown[first], 0, 0)

    def _undecided(self) -> list[int]:
        return list(np.flatnonzero(~self.of_states.winnable & ~self.of_states.lost).tolist())

    def share_a_table(self) -> None:
        """Value all states from some turn on with one search, for the earliest turn that the budget allows.

        Late states lead to fewer others, so the attempts begin at the end of the game.
        """
        if self._root.exact and self._table_from(0):
            return
        length = 2
        while length < self._count and self._table_from(self._count - length):
            length *= 3

    def _table_from(self, turn: int) -> bool:
        rows = np.flatnonzero((self._turn_of >= turn) & ~self._brackets.exact)
        if not len(rows):
            return True
        table = build_table(self._board, ON_DEMAND, self._rows[rows], self._budget)
        visits = 0 if not table or self._board.hazards.additive else len(table.states) * len(rows)
        if not table or visits > _VISITS_PER_STATE * self._budget:
            return False
        values = table.values(self._rows[rows])
        self._learn(rows, values, values)
        return True

    def _search(self, row: int) -> None:
        identity = self._projected[row].tobytes()
        if identity not in self._searched and self._budget_left > 0:
            self._searched[identity] = self._search_anew(self._rows[row])
        if identity in self._searched:
            self._learn(row, self._searched[identity].low, self._searched[identity].high)

    def _search_anew(self, state: Ints) -> Bracket:
        """Search the easier game first, which is far smaller. If it has no win, neither has the real game."""
        if not self._root.exact and (easier := easier_game(self._board)):
            relaxed = search_state(easier, state, self._budget)
            self._budget_left -= relaxed.states
            if not relaxed.low:
                return Bracket(0, relaxed.high)
        found = search_state(self._board, state, self._budget)
        self._budget_left -= found.states
        return found

    def search_states(self, first: int, end: int) -> None:
        """Search the states from `first` to before `end`, by bisection.

        Values never rise along a game, so if both ends of a range agree, so does every turn between. And if a state is
        too large to search, the earlier ones are larger still.
        """
        if all(map(self._is_exact, range(first, end))):
            return
        middle = (first + end) // 2
        if not self._is_exact(middle):
            self._search(middle)
        self.search_states(middle + 1, end)
        if self._is_exact(middle):
            self.search_states(first, middle)

    def find_last_win(self) -> None:
        """Among the turns that are neither won nor lost, find by bisection the last from which some route wins."""
        unknown = [turn for turn in self._undecided() if turn]  # the start has had a larger budget
        while unknown:
            middle = len(unknown) // 2
            state = self._rows[unknown[middle]]
            route = quick_route(self._board, state, self._budget)
            if not route.final_hp:
                route = any_route(self._board, state, self._budget // 2, self._root.route)
            self._learn(unknown[middle], route.final_hp, self._root.high)
            unknown = unknown[middle + 1 :] if route.final_hp else unknown[:middle]

    def search_options(self) -> None:
        for row in range(len(self._rows) - 1, self._count - 1, -1):
            if not self._is_exact(row) and self._is_exact(self._turn_of[row]):
                self._search(row)
