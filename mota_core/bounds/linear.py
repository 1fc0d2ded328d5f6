"""A linear programme whose upper bound holds whatever the solver's rounding errors."""

import logging
import math
from collections.abc import Iterable, Sequence

import highspy
import numpy as np

_MARGIN = 1e-9  # of the sum of all terms' sizes; far more than floating point can lose in adding them
_log = logging.getLogger(__name__)


class LinearProgramme:
    """Maximises one variable. Every variable has finite bounds, and every row says that a sum is at most its limit."""

    def __init__(self) -> None:
        self._bounds: list[tuple[float, float]] = []
        self._limits: list[float] = []
        self._penalties: dict[int, float] = {}
        self._entries: list[tuple[int, int, float]] = []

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

    def add_term(self, row: int, variable: int, coefficient: float) -> int:
        """Returns the term's number. A variable may appear only once in a row."""
        self._entries.append((row, variable, coefficient))
        return len(self._entries) - 1

    def solver(self, objective: int) -> "Solver":
        return Solver(np.array(self._bounds), np.array(self._limits, float), self._entries, self._penalties, objective)


class Solver:
    """Solves again after each change, from the last solution."""

    def __init__(
        self,
        bounds: np.ndarray,
        limits: np.ndarray,
        entries: Sequence[tuple[int, int, float]],
        penalties: dict[int, float],
        objective: int,
    ) -> None:
        self._bounds, self._limits, self._objective = bounds, limits, objective
        self._rows, self._columns = (np.array([entry[part] for entry in entries], np.int32) for part in (0, 1))
        self._values = np.array([entry[2] for entry in entries], float)
        self._highs = highs = highspy.Highs()
        for option, value in ("output_flag", False), ("presolve", "off"), ("solver", "simplex"), ("threads", 1):
            highs.setOptionValue(option, value)
        highs.addVars(len(bounds), bounds[:, 0].astype(float), bounds[:, 1].astype(float))
        order = np.argsort(self._rows, kind="stable")
        starts = np.searchsorted(self._rows[order], np.arange(len(limits))).astype(np.int32)
        lower = np.full(len(limits), -highspy.kHighsInf)
        highs.addRows(len(limits), lower, limits, len(order), starts, self._columns[order], self._values[order])
        highs.changeColCost(objective, -1.0)
        for row, penalty in penalties.items():
            highs.addCol(penalty, 0, highspy.kHighsInf, 1, np.array([row], np.int32), np.array([-1.0]))

    def set_term(self, term: int, coefficient: float) -> None:
        if self._values[term] != coefficient:
            self._values[term] = coefficient
            self._highs.changeCoeff(int(self._rows[term]), int(self._columns[term]), coefficient)

    def set_limit(self, row: int, limit: float) -> None:
        self._limits[row] = limit
        self._highs.changeRowBounds(row, -highspy.kHighsInf, limit)

    def _run(self) -> None:
        """HiGHS keeps one scheduler for each calling thread, and refuses to run if that has another thread count.

        Each run starts one if there is none. So the user's is dropped before ours, and ours before the user's next.
        """
        highspy.Highs.resetGlobalScheduler(True)
        try:
            status = self._highs.run()
        finally:
            highspy.Highs.resetGlobalScheduler(True)
        if status != highspy.HighsStatus.kOk:
            cause = self._highs.modelStatusToString(self._highs.getModelStatus())
            _log.warning("HiGHS did not solve a linear programme (%s); the upper bound holds, but may be loose", cause)

    def upper_bound(self) -> int:
        """By weak duality, any prices of 0 or more for the rows give a bound. The solver only proposes good ones."""
        self._run()
        prices = np.zeros(len(self._limits))
        if len(proposed := np.nan_to_num(self._highs.getSolution().row_dual)) == len(prices):
            prices = np.clip(-proposed, 0, 1e30)
        paid = prices[self._rows] * self._values
        profits = -np.bincount(self._columns, paid, len(self._bounds))
        profits[self._objective] += 1
        total = prices @ self._limits + np.maximum(profits * self._bounds[:, 0], profits * self._bounds[:, 1]).sum()
        size = prices @ np.abs(self._limits) + np.abs(paid) @ self._bounds[self._columns, 1] + abs(total)
        return math.floor(float(total + _MARGIN * size))
