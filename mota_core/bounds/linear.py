"""Linear programmes for the rest of a game, whose upper bounds hold whatever the solver's rounding errors."""

import logging
import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import highspy
import numpy as np

from mota_core.bounds.remainder import Remainder
from mota_core.game.pieces import Resources

_MARGIN = 1e-9  # of the sum of all terms' sizes; far more than floating point can lose in adding them
_SPENT = "gold", "exp", "yellow", "blue", "red", "green"
_HP_PENALTY = 1e4
_MOST_NODES = 2_000  # of branch and bound
_log = logging.getLogger(__name__)


class LinearProgramme:
    """Every variable has finite bounds, and every row says that a sum is at most its limit.

    Once it has been solved, only its limits and its terms' values may change. It then starts from the last solution.
    """

    def __init__(self) -> None:
        self._bounds: list[tuple[float, float]] = []
        self._limits: list[float] = []
        self._penalties: dict[int, float] = {}
        self._terms: dict[tuple[int, int], float] = {}  # by row and variable
        self.objective = 0  # the variable to maximise

    def variable(self, most: float, least: float = 0) -> int:
        self._bounds.append((least, most))
        return len(self._bounds) - 1

    def row(self, terms: Iterable[tuple[int, float]], limit: float, penalty: float | None = None) -> int:
        """With a `penalty`, the solver may break the row at that price, so that it always has a solution to report."""
        row = len(self._limits)
        self._limits.append(limit)
        if penalty:
            self._penalties[row] = penalty
        for variable, coefficient in terms:
            self.add_term(row, variable, coefficient)
        return row

    def add_term(self, row: int, variable: int, coefficient: float) -> None:
        self._terms[row, variable] = self._terms.get((row, variable), 0) + coefficient

    def set_term(self, row: int, variable: int, coefficient: float) -> None:
        if self._terms[row, variable] != coefficient:
            self._highs.changeCoeff(row, variable, coefficient)
            self._terms[row, variable] = coefficient

    def set_limit(self, row: int, limit: float) -> None:
        self._limits[row] = limit
        self._highs.changeRowBounds(row, -highspy.kHighsInf, limit)

    @cached_property
    def _shape(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each term's row and variable, and each variable's least and most."""
        rows, variables = np.array(list(self._terms), np.int32).T
        return rows, variables, np.array(self._bounds, float)

    def _coefficients(self) -> np.ndarray:
        return np.fromiter(self._terms.values(), float, len(self._terms))

    @cached_property
    def _highs(self) -> highspy.Highs:
        highs, (rows, variables, bounds), count = highspy.Highs(), self._shape, len(self._limits)
        for option, value in ("output_flag", False), ("presolve", "off"), ("solver", "simplex"), ("threads", 1):
            highs.setOptionValue(option, value)
        highs.addVars(len(bounds), *bounds.T.copy())
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(count)).astype(np.int32)
        limits = np.full(count, -highspy.kHighsInf), np.array(self._limits, float)
        highs.addRows(count, *limits, len(order), starts, variables[order], self._coefficients()[order])
        highs.changeColCost(self.objective, -1.0)
        for row, penalty in self._penalties.items():
            highs.addCol(penalty, 0, highspy.kHighsInf, 1, np.array([row], np.int32), np.array([-1.0]))
        return highs

    def _run(self) -> highspy.HighsStatus:
        """HiGHS keeps one scheduler for each calling thread, and refuses to run if that has another thread count.

        Each run starts one if there is none. So the user's is dropped before ours, and ours before the user's next.
        """
        highspy.Highs.resetGlobalScheduler(True)
        try:
            return self._highs.run()
        finally:
            highspy.Highs.resetGlobalScheduler(True)

    def upper_bound(self) -> int:
        """By weak duality, any prices of 0 or more for the rows give a bound. The solver only proposes good ones."""
        if self._run() != highspy.HighsStatus.kOk:
            cause = self._highs.modelStatusToString(self._highs.getModelStatus())
            _log.warning("HiGHS did not solve a linear programme (%s); the upper bound holds, but may be loose", cause)
        (rows, variables, bounds), limits = self._shape, np.array(self._limits, float)
        prices = np.zeros(len(limits))
        if len(proposed := np.nan_to_num(self._highs.getSolution().row_dual)) == len(prices):
            prices = np.clip(-proposed, 0, 1e30)
        paid = prices[rows] * self._coefficients()
        profits = -np.bincount(variables, paid, len(bounds))
        profits[self.objective] += 1
        total = prices @ limits + np.maximum(profits * bounds[:, 0], profits * bounds[:, 1]).sum()
        size = prices @ np.abs(limits) + np.abs(paid) @ bounds[variables, 1] + abs(total)
        return math.floor(float(total + _MARGIN * size))


class IntegerProgramme(LinearProgramme):
    """Some variables are whole numbers. It gives a good solution, which proves nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._whole: list[int] = []

    def variable(self, most: float, least: float = 0, whole: bool = False) -> int:
        self._whole += [len(self._bounds)] * whole
        return super().variable(most, least)

    def solution(self) -> list[float]:
        """The best values found for the variables, or all 0 if none were."""
        highs, count = self._highs, len(self._whole)
        highs.changeColsIntegrality(count, np.array(self._whole, np.int32), np.ones(count, np.uint8))
        highs.setOptionValue("solver", "choose")
        highs.setOptionValue("presolve", "on")
        highs.setOptionValue("mip_rel_gap", 0.0)
        highs.setOptionValue("mip_max_nodes", _MOST_NODES)  # unlike a limit on time, it gives the same result each run
        self._run()
        solution = highs.getSolution()
        return list(solution.col_value) if solution.value_valid else [0.0] * len(self._bounds)


class PhasedProgramme(LinearProgramme):
    """Maximises the final HP of a game in phases. At the end of each, HP, gold, EXP and keys must balance.

    `hp_factors` says by how much HP is multiplied between one phase and the next, and `hp_boost` by how much each
    gain of HP is, the hero's own included.
    """

    def __init__(self, rest: Remainder, hp_factors: Sequence[float], hp_boost: float = 1) -> None:
        super().__init__()
        self._hp_boost = hp_boost
        self.rest, hero, most_hp = rest, rest.hero, rest.most.hp
        self.stat_rows = {stat: self.row((), 0, most_hp) for stat in ("atk", "defense")}
        self.spent_rows = {
            name: [self.row((), getattr(hero, name), 10 * most_hp) for _ in range(len(hp_factors) + 1)]
            for name in _SPENT
        }
        hp = self.variable(most_hp)
        self.hp_rows = [self.row([(hp, 1)], hp_boost * hero.hp, _HP_PENALTY)]
        for factor in hp_factors:
            earlier, hp = hp, self.variable(most_hp)
            self.hp_rows.append(self.row([(hp, 1), (earlier, -factor)], 0, _HP_PENALTY))
        self.objective = hp

    def credit(self, variable: int, phase: int, change: Resources, stat_factor: float = 1) -> None:
        """Each unit of the variable changes the hero by this much. Its stats are later multiplied by `stat_factor`."""
        if change.hp:
            self.add_term(self.hp_rows[phase], variable, -max(change.hp, self._hp_boost * change.hp))
        for stat, row in self.stat_rows.items():
            if gain := getattr(change, stat):
                self.add_term(row, variable, -gain * stat_factor)
        for name, rows in self.spent_rows.items():
            for row in rows[phase:] if getattr(change, name) else ():
                self.add_term(row, variable, -getattr(change, name))

    def require_stats(self, atk: int, defense: int, stat_factor: float = 1) -> None:
        """The game must end with at least these. Call it when the programme is complete."""
        self.set_limit(self.stat_rows["atk"], stat_factor * self.rest.hero.atk - atk)
        self.set_limit(self.stat_rows["defense"], stat_factor * self.rest.hero.defense - defense)

    def add_precedence(self, taken: dict[int, int], required: int) -> None:
        """Rows that keep the shares `taken` from passing those of the nodes before them. A node without one has 0."""
        for index, share in taken.items():
            for other in () if required >> index & 1 else self.rest.direct_predecessors(index):
                if not required >> other & 1:
                    self.row([(share, 1), (taken[other], -1)], 0)
            if len(openers := self.rest.openers.get(index, ())) > 1:
                terms = [(share, 1), *((taken[other], -1) for other in openers if other in taken)]
                self.row(terms, 0, 10 * self.rest.most.hp)
