"""The optimum and the number of winning sets against the start HP."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import count, groupby

import numpy as np

from mota_core.bounds.weighted import weighted_graph
from mota_core.encoding.board import Board
from mota_core.encoding.packing import is_set
from mota_core.encoding.pruning import HABIT, ON_DEMAND
from mota_core.engine.layout import HP
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import MOST, PIPELINE_BUDGET, ceiling, check_floor
from mota_core.jit.arrays import Ints
from mota_core.routes.beam import children_of
from mota_core.routes.beam_kernels import SOURCE
from mota_core.search.backward import build_table
from mota_core.search.forward import layers_of, new_scratch
from mota_core.search.successors import LOWEST_HP
from mota_core.values.open_ends import may_leave
from mota_core.values.rules_check import check_rules
from mota_core.values.solve import search_state, solve_state
from mota_core.values.winning_sets import count_winning_sets, find_winning_sets, obstacle_sets

_log = logging.getLogger(__name__)
_STATES_PER_SEARCH = 500  # starting a search takes as long as this many states do
_BUDGETS_PER_SCAN = 4
_RANGES_IN_PERCENT = 200, 125, 110, 100  # of the start HP; the first that fits the budget is swept


@dataclass(frozen=True)
class SweepRow:
    """A floor's results at one start HP.

    Attributes:
        start_hp: The hero's HP at the start.
        optimum: The best final HP known, or None where no win is known.
        upper_bound: No win ends with more HP.
        winning_sets: Their number, or None where it is undefined or past the budget.
    """

    start_hp: int
    optimum: int | None
    upper_bound: int
    winning_sets: int | None


def _pareto(states: Ints) -> Ints:
    """For each signature, the states that no other beats in both its HP and the least HP on the way there."""
    signatures = np.delete(states, [HP, LOWEST_HP], axis=1)
    order = np.lexsort((-states[:, LOWEST_HP], -states[:, HP], *signatures.T))
    states, signatures = states[order], signatures[order]
    group = np.cumsum(np.r_[True, (signatures[1:] != signatures[:-1]).any(axis=1)])
    rank = np.unique(states[:, LOWEST_HP], return_inverse=True)[1] + group * len(states)
    return states[np.r_[True, rank[1:] > np.maximum.accumulate(rank)[:-1]]]


def _habitual_wins(board: Board, max_states: int) -> Ints | None:
    """The wins of a player who takes every pickup and free fight at once, or None past the budget.

    Only those are kept that are the best for some start HP up to the board's. Costs must not depend on HP.
    """
    table = build_table(board, HABIT, board.start[None], max_states)
    graph = weighted_graph(board.encoding(HABIT))
    waiting, scratch = board.encoding(HABIT).start[None].copy(), new_scratch(graph)
    waiting[0, LOWEST_HP], wins = board.floor.hero.hp, [waiting[:0]]
    while table and len(waiting) and max_states >= 0:
        layers = layers_of(waiting)
        states, waiting = _pareto(waiting[layers == layers.min()]), waiting[layers > layers.min()]
        wins.append(states[is_set(states, graph.won)])
        children, origins = children_of(graph, scratch, states)
        children[:, LOWEST_HP] = np.minimum(children[:, LOWEST_HP], states[origins[:, SOURCE], LOWEST_HP])
        waiting = np.concatenate([waiting, children[table.own_values(children.copy()) > 0]])
        max_states -= len(children)
    return None if len(waiting) else np.concatenate(wins)


class Sweep:
    """The results for every start HP up to `top`. Most floors need only two searches, both at that HP."""

    def __init__(self, floor: Floor, top: int, max_states: int) -> None:
        self._floor, self._top, self._max_states = floor, top, max_states
        self._board = board = Board(check_floor(floor.with_hp(top)))
        check_rules()
        # A table answers for less HP than it was built for, unless less HP can be better.
        has_table = not board.hazards.hp_can_hurt and not may_leave(board, board.start)
        self._table = build_table(board, ON_DEMAND, board.start[None], max_states) if has_table else None
        self._wins = _habitual_wins(board, max_states) if self._table and board.hazards.additive else None
        self.is_complete = bool(self._table) and (self._wins is not None or not board.hazards.additive)
        self.row = cache(self._row)
        if self._wins is not None:
            self._needs = top + 1 - self._wins[:, LOWEST_HP]
            by_need = np.argsort(self._needs)
            firsts = np.unique(obstacle_sets(board, self._wins[by_need]), axis=0, return_index=True)[1]
            self._thresholds: list[int] = sorted(self._needs[by_need][firsts].tolist())

    def _optimum(self, hp: int) -> int:
        assert self._table
        state = self._board.start.copy()
        state[HP] = hp
        return int(self._table.values(state[None])[0])

    def _row(self, hp: int) -> SweepRow:
        if not self._table:
            board = Board(self._floor.with_hp(hp))
            found = solve_state(board, board.start, self._max_states)
            sets = count_winning_sets(board, found.low or None, self._max_states) if found.exact else None
            return SweepRow(hp, found.low or None, found.high, sets)
        optimum = self._optimum(hp)
        if self._wins is None:
            sets = count_winning_sets(self._board, optimum or None, self._max_states, self._top - hp)
        else:
            sets = bisect_right(self._thresholds, hp) if self._habitual_optimum(hp) == optimum else None
        return SweepRow(hp, optimum or None, optimum, sets)

    def _habitual_optimum(self, hp: int) -> int:
        assert self._wins is not None
        return int((self._wins[self._needs <= hp, HP] - (self._top - hp)).max(initial=0))

    def _standing(self, hp: int) -> tuple[int, int, int]:
        """The three numbers on which a row's count depends.

        None of them falls as HP rises, so if they agree at both ends of a range, the count is the same throughout.
        """
        habitual = self._habitual_optimum(hp)
        return bisect_right(self._thresholds, hp), habitual - hp if habitual else -MOST.hp, self._optimum(hp) - hp

    def _steps_after(self, low: int, high: int) -> list[int]:
        if self._standing(low) == self._standing(high):
            return []
        middle = (low + high) // 2
        return [high] if middle == low else self._steps_after(low, middle) + self._steps_after(middle, high)

    def _affordable_hps(self, lowest: int) -> range:
        """Where HP changes costs, the count can be undefined at any single HP, so each one needs a search."""
        at_top = find_winning_sets(self._board, self._max_states)
        cost = _STATES_PER_SEARCH + (at_top.states if at_top else self._max_states)
        highest = min(self._top, lowest + _BUDGETS_PER_SCAN * self._max_states // cost)
        if highest < self._top:
            _log.warning("%s: the budget ends the sweep at %s HP", self._floor.name, highest)
        return range(lowest, highest + 1)

    def lowest(self) -> int:
        return 1 + bisect_left(range(1, self._top + 1), 1, key=self._optimum)

    def changes(self) -> list[SweepRow]:
        """The lowest winnable HP, and each one above at which the number of winning sets changes."""
        lowest = self.lowest()
        if lowest > self._top:
            return []
        hps = self._affordable_hps(lowest) if self._wins is None else [lowest, *self._steps_after(lowest, self._top)]
        return [next(rows) for _, rows in groupby(map(self.row, hps), lambda row: row.winning_sets)]


def highest_start_hp(floor: Floor) -> int:
    """With more, the hero could gather HP past the limit."""
    hps = range(1, MOST.hp + 1)
    return bisect_right(hps, MOST.hp, key=lambda hp: ceiling(floor.hero._replace(hp=hp), floor.nodes).hp)


def winnable_hp(floor: Floor, max_states: int) -> int | None:
    """The floor's own start HP if that wins, else one not far above the lowest that does, else None."""
    hp = floor.hero.hp
    for attempt in count():
        board = Board(floor.with_hp(hp))
        if board.hazards.hp_can_hurt:
            cause = "under this formula more HP may be worse, so the lowest HP that wins cannot be found by bisection"
            raise InputError(f"{floor.name}: {cause}; name some start HPs", "unsupported")
        if may_leave(board, board.start):
            cause = "part of it cannot be modelled, so the lowest HP that wins is not known"
            raise InputError(f"{floor.name}: {cause}; name some start HPs", "unsupported")
        found = search_state(board, board.start, max_states)
        if found.low:
            return hp
        if found.high:
            raise InputError(f"{floor.name}: at {hp} HP it needs more than {max_states:,} states", "too_large")
        if hp >= (highest := highest_start_hp(floor)):
            break
        hp = min(hp * 5 // 4 + 10 if attempt < 12 else 4 * hp, highest)
    return None


def sweep(
    floor: Floor, hps: Iterable[int] | None = None, *, max_states: int = PIPELINE_BUDGET, engine: EngineFile = None
) -> list[SweepRow]:
    """Solve a floor for several start HPs.

    Args:
        floor: The floor, from `load_floor`.
        hps: The start HPs. By default, the lowest that wins and each at which the number of winning sets changes.
        max_states: The budget of one search.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        A row for each start HP. The default sweep of a floor that no HP wins has none.

    Raises:
        InputError: A start HP is past the limits, or the default sweep is past the budget.
    """
    floor = with_engine(floor, engine)
    if hps is not None:
        wanted = [check_floor(floor.with_hp(hp)).hero.hp for hp in hps]
        return list(map(Sweep(floor, max(wanted), max_states).row, wanted)) if wanted else []
    base = winnable_hp(floor, max_states)
    if base is None:
        return []
    for percent in _RANGES_IN_PERCENT:
        if (swept := Sweep(floor, min(base * percent // 100, highest_start_hp(floor)), max_states)).is_complete:
            return swept.changes()
    raise InputError(f"{floor.name}: a sweep needs more than {max_states:,} states; name some start HPs", "too_large")
