"""Brackets around values, and columns of answers in which what is unknown is marked as such."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.game.errors import SolverError
from mota_core.jit.arrays import Flags, Ints


class Partial(NamedTuple):
    """A column in which only some entries are known. The others hold 0, which means nothing."""

    entries: NDArray[Any]
    known: Flags

    def take(self, rows: "Ints | Partial") -> "Partial":
        """An entry is missing where it is missing here, or where its row is."""
        if not isinstance(rows, Partial):
            return Partial(self.entries[rows], self.known[rows])
        entries, known = np.zeros(len(rows.known), self.entries.dtype), rows.known.copy()
        entries[rows.known], known[rows.known] = self.take(rows.entries[rows.known])
        return Partial(entries, known)

    def get(self, row: int) -> Any:
        """The entry as a Python value, or None."""
        return self.entries[row].item() if self.known[row] else None


def partial(entries: NDArray[Any], known: Flags | None = None) -> Partial:
    """Without `known`, every entry is."""
    return Partial(entries, np.ones(len(entries), bool)) if known is None else Partial(entries * known, known)


def scattered(length: int, rows: Ints, entries: NDArray[Any]) -> Partial:
    """A column that is known only at `rows`."""
    column = Partial(np.zeros(length, entries.dtype), np.zeros(length, bool))
    column.entries[rows], column.known[rows] = entries, True
    return column


class Brackets(NamedTuple):
    """Each value is at least `low`, which some route reaches, and at most `high`, which is proven. 0 is no win."""

    low: Ints
    high: Ints

    def take(self, rows: Ints | Flags | slice) -> "Brackets":
        return Brackets(self.low[rows], self.high[rows])

    @property
    def best(self) -> Partial:
        """The best final HP known, where a win is known."""
        return Partial(self.low, self.winnable)

    @property
    def exact(self) -> Flags:
        return np.equal(self.low, self.high)

    @property
    def winnable(self) -> Flags:
        return self.low > 0

    @property
    def lost(self) -> Flags:
        """Proven lost. A state that is neither winnable nor lost is unknown."""
        return np.equal(self.high, 0)

    def estimated_regret_to(self, later: "Brackets") -> Partial:
        """How much less the best known win is worth at `later`. Unknown unless that is winnable or proven lost."""
        return partial(self.low - later.low, self.winnable & (later.winnable | later.lost))

    def regret_to(self, later: "Brackets") -> Partial:
        """The value given up on the way to `later`, where both are exact and there was something to lose."""
        return partial(self.low - later.low, self.exact & later.exact & self.winnable)


@dataclass(frozen=True)
class Bracket:
    """What is known of one state's value.

    It is at least `low`, the final HP of a replayed win, and at most `high`. 0 stands for no win.
    """

    low: int
    high: int
    route: list[int] = field(default_factory=list)
    states: int = 0

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise SolverError(f"a win with {self.low} HP passes the proven bound of {self.high} HP")

    @property
    def exact(self) -> bool:
        return self.low == self.high
