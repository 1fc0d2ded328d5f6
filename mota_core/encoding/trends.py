"""Proves how a damage formula changes with each of its inputs, by running it on ranges in place of numbers.

A `Span` stands for a value at every point of a box of inputs. It holds bounds on that value, and on its *slope* along
each input: by how much it changes when that input rises by 1. Where a comparison can go either way, the formula is run
once for each outcome. Every bound is safe, so a slope that cannot be above 0 is a proof that the cost never rises.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, reduce
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from mota_core.engine.layout import IMPOSSIBLE
from mota_core.formats.engine_file import Damage, is_library, names_in

Number = int | Fraction
Range = tuple[Number, Number]
Slopes = dict[str, Range]  # an input that is missing has no effect

HERO = "hp", "atk", "defense", "mdef"
_FLAT = 0, 0
_MOST_RUNS = 64
_EXACT_FLOATS, _INTEGERS = 1 << 53, 1 << 63
# What a value is once compiled: an integer, a float that is a whole number, or any float.
_INTEGER, _WHOLE, _FLOAT = range(3)


class Trend(NamedTuple):
    """What holds for a fight's cost throughout a box. It is also at least `offset` plus `share` of the hero's HP."""

    least: Number
    most: Number
    slopes: Slopes
    share: Number
    offset: Number

    def may_rise_with(self, name: str) -> bool:
        return self.slopes.get(name, _FLAT)[1] > 0

    def may_fall_with(self, name: str) -> bool:
        return self.slopes.get(name, _FLAT)[0] < 0


class _Unprovable(BaseException):
    """The formula does something that ranges cannot follow. It is no `Exception`, so the formula cannot catch it."""


def _sum(one: Range, other: Range) -> Range:
    return one[0] + other[0], one[1] + other[1]


def _negated(one: Range) -> Range:
    return -one[1], -one[0]


def _product(one: Range, other: Range) -> Range:
    corners = one[0] * other[0], one[0] * other[1], one[1] * other[0], one[1] * other[1]
    return min(corners), max(corners)


def _hull(one: Range, other: Range) -> Range:
    return min(one[0], other[0]), max(one[1], other[1])


def _each_slope(combine: Callable[[Range, Range], Range], one: Slopes, other: Slopes) -> Slopes:
    return {name: combine(one.get(name, _FLAT), other.get(name, _FLAT)) for name in one | other}


def _widened(slopes: Slopes, error: Number) -> Slopes:
    """Rounding may add an error to a slope, but never turns a rise into a fall."""
    return {
        name: (low - error if low < 0 else max(0, low - error), high + error if high > 0 else min(0, high + error))
        for name, (low, high) in slopes.items()
    }


class _Path:
    """One run of the formula. It repeats the given outcomes of the open comparisons, and then takes each as true."""

    def __init__(self, outcomes: list[bool]) -> None:
        self.outcomes = outcomes
        self.forks: list[Slopes] = []  # of the difference that each open comparison tests
        # A formula tests `a > b` and then divides by `a - b`, so both must give the same, narrowed object.
        self.differences: dict[tuple[object, object], tuple[Span, Span, Span]] = {}

    def choose(self, slopes: Slopes) -> bool:
        self.forks.append(slopes)
        if len(self.forks) > _MOST_RUNS:
            raise _Unprovable
        if len(self.forks) > len(self.outcomes):
            self.outcomes.append(True)
        return self.outcomes[len(self.forks) - 1]


class Span:
    __slots__ = "high", "kind", "low", "offset", "path", "share", "slopes"
    __array_ufunc__ = None  # so that NumPy's numbers leave their operators to this class

    def __init__(self, path: _Path, bounds: Range, slopes: Slopes, kind: int, drain: Range | None = None) -> None:
        """The bounds are those of the exact result, to which this adds a float's rounding."""
        self.path, self.slopes, self.kind = path, slopes, kind
        self.low, self.high = bounds
        size = max(-self.low, self.high)
        error: Number = 0
        if size >= (_EXACT_FLOATS if kind else _INTEGERS):
            raise _Unprovable
        if kind == _FLOAT:
            error = Fraction(2 * size, _EXACT_FLOATS)
            self.slopes = _widened(slopes, error)
            self.low, self.high = Fraction(float(self.low)), Fraction(float(self.high))
        self.share, self.offset = (drain[0], drain[1] - error) if drain and drain[0] else (0, self.low)

    @property
    def bounds(self) -> Range:
        return self.low, self.high

    def _operand(self, other: Any) -> "Span":
        if isinstance(other, int | np.integer | np.bool_):
            other = Span(self.path, (int(other), int(other)), {}, _INTEGER)
        elif isinstance(other, float):
            exact, kind = (int(other), _WHOLE) if other.is_integer() else (Fraction(other), _FLOAT)
            other = Span(self.path, (exact, exact), {}, kind)
        elif not isinstance(other, Span):
            raise _Unprovable
        if (self.kind or other.kind) and max(map(abs, self.bounds + other.bounds)) >= _EXACT_FLOATS:
            raise _Unprovable
        return other  # type: ignore[no-any-return]

    def __add__(self, other: Any) -> "Span":
        other = self._operand(other)
        slopes, drain = (
            _each_slope(_sum, self.slopes, other.slopes),
            (self.share + other.share, self.offset + other.offset),
        )
        return Span(self.path, _sum(self.bounds, other.bounds), slopes, max(self.kind, other.kind), drain)

    def __neg__(self) -> "Span":
        slopes = {name: _negated(slope) for name, slope in self.slopes.items()}
        return Span(self.path, _negated(self.bounds), slopes, self.kind)

    def __sub__(self, other: Any) -> "Span":
        other = self._operand(other)
        key = tuple(id(span) if span.slopes else (span.bounds, span.kind) for span in (self, other))
        if key not in self.path.differences:
            self.path.differences[key[0], key[1]] = self + -other, self, other  # they stay alive, and keep their ids
        return self.path.differences[key[0], key[1]][0]

    def __mul__(self, other: Any) -> "Span":
        other = self._operand(other)

        def slope(mine: Range, theirs: Range) -> Range:
            return _sum(_product(mine, other.bounds), _product(theirs, self.bounds))

        varying, factor = (self, other) if self.share else (other, self)
        is_scaled = 0 <= factor.low == factor.high
        drain = (varying.share * factor.low, varying.offset * factor.low) if is_scaled else None
        slopes = _each_slope(slope, self.slopes, other.slopes)
        return Span(self.path, _product(self.bounds, other.bounds), slopes, max(self.kind, other.kind), drain)

    def _quotient(self, other: "Span") -> tuple[Range, Slopes, Range | None]:
        """Without any rounding."""
        if other.low <= 0 <= other.high:
            raise _Unprovable
        inverse = Fraction(1, other.high), Fraction(1, other.low)

        def slope(mine: Range, theirs: Range) -> Range:
            if theirs == _FLAT:
                return _product(mine, inverse)
            return _product(_sum(mine, _negated(_product(_product(self.bounds, theirs), inverse))), inverse)

        drain = (self.share * inverse[0], self.offset * inverse[0]) if 0 < other.low == other.high else None
        return _product(self.bounds, inverse), _each_slope(slope, self.slopes, other.slopes), drain

    def __truediv__(self, other: Any) -> "Span":
        bounds, slopes, drain = self._quotient(_as_float(self)._operand(other))
        return Span(self.path, bounds, slopes, _FLOAT, drain)

    def __floordiv__(self, other: Any) -> "Span":
        other = self._operand(other)
        if _FLOAT in (self.kind, other.kind):
            raise _Unprovable
        return self._floored(*self._quotient(other), max(self.kind, other.kind))

    def _floored(self, bounds: Range, slopes: Slopes, drain: Range | None, kind: int) -> "Span":
        steps: Slopes = {name: (math.floor(low), math.ceil(high)) for name, (low, high) in slopes.items()}
        drain = drain and (drain[0], drain[1] - 1)
        return Span(self.path, (math.floor(bounds[0]), math.floor(bounds[1])), steps, kind, drain)

    def __floor__(self) -> "Span":
        if self.kind == _INTEGER:
            return self
        return self._floored(self.bounds, self.slopes, (self.share, self.offset), _INTEGER)

    def __ceil__(self) -> "Span":
        return -(-self).__floor__()

    def __trunc__(self) -> "Span":
        return self.__floor__() if self.kind != _FLOAT or self >= 0 else self.__ceil__()

    def __round__(self) -> "Span":
        steps: Slopes = {n: (math.ceil(low), math.floor(high)) for n, (low, high) in _widened(self.slopes, 1).items()}
        return Span(self.path, (round(self.low), round(self.high)), steps, _INTEGER) if self.kind else self

    def __mod__(self, other: Any) -> "Span":
        other = self._operand(other)
        rest: Span = self + -(other * (self // other))
        if other.low > 0:
            rest.low, rest.high = max(rest.low, 0), min(rest.high, other.high - 1)
        return rest

    def __pow__(self, exponent: Any) -> "Span":
        if self.kind or not isinstance(exponent, int | np.integer) or not 0 < exponent < 64:
            raise _Unprovable
        return reduce(Span.__mul__, [self] * exponent)

    def __rshift__(self, places: int) -> "Span":
        return self.__floordiv__(1 << places)

    def __lshift__(self, places: int) -> "Span":
        return self.__mul__(1 << places)

    def __abs__(self) -> "Span":
        return self if self >= 0 else -self

    def __le__(self, other: Any) -> bool:
        """An open comparison picks an outcome, and narrows the bounds to the points that have it."""
        other = self._operand(other)
        excess = self - other
        if excess.high <= 0 or excess.low > 0:
            return bool(excess.high <= 0)
        outcome = self.path.choose(excess.slopes)
        smaller, larger = (self, other) if outcome else (other, self)
        gap = int(not outcome and excess.kind != _FLOAT)
        (larger - smaller).low = max((larger - smaller).low, gap)
        (smaller - larger).high = min((smaller - larger).high, -gap)
        smaller.high, larger.low = min(smaller.high, larger.high - gap), max(larger.low, smaller.low + gap)
        return outcome

    def __ge__(self, other: Any) -> bool:
        return self._operand(other).__le__(self)

    def __lt__(self, other: Any) -> bool:
        return not self.__ge__(other)

    def __gt__(self, other: Any) -> bool:
        return not self.__le__(other)

    def __eq__(self, other: Any) -> bool:
        return self.__le__(other) and self.__ge__(other)

    def __bool__(self) -> bool:
        return not self.__eq__(0)

    def __rsub__(self, other: Any) -> "Span":
        return self._operand(other) - self

    def __rtruediv__(self, other: Any) -> "Span":
        return self._operand(other) / self

    def __rfloordiv__(self, other: Any) -> "Span":
        return self._operand(other) // self

    def __rmod__(self, other: Any) -> "Span":
        return self._operand(other) % self

    __radd__, __rmul__ = __add__, __mul__


def _as_float(value: Any) -> Any:
    return value * 1.0 if isinstance(value, Span) else float(value)


def _as_int(value: Any) -> Any:
    return value.__trunc__() if isinstance(value, Span) else np.int64(int(value))


def _larger(one: Any, other: Any) -> Any:
    """Unlike a comparison this does not fork, which keeps what is known of the slopes where the two cross."""
    if not isinstance(one, Span):
        return _larger(other, one) if isinstance(other, Span) else max(one, other)
    other = one._operand(other)
    if one.low >= other.high or other.low >= one.high:
        return one if one.low >= other.high else other
    bounds, drain = (max(one.low, other.low), max(one.high, other.high)), max((s.share, s.offset) for s in (one, other))
    return Span(one.path, bounds, _each_slope(_hull, one.slopes, other.slopes), max(one.kind, other.kind), drain)


def _max(*values: Any) -> Any:
    return reduce(_larger, values if values[1:] else values[0])


def _min(*values: Any) -> Any:
    return -_max([-value for value in (values if values[1:] else values[0])])


_BUILTINS = {"int": _as_int, "float": _as_float, "max": _max, "min": _min}


@cache
def _for_spans(function: FunctionType) -> FunctionType:
    """A copy of the function, and of those that it calls, whose built-in functions also take spans."""
    names = [name for name in names_in(function.__code__) if name != function.__name__]

    def converted(found: Any, depth: int = 0) -> Any:
        thing = getattr(found, "py_func", found)
        if isinstance(thing, FunctionType) and not is_library(thing):
            return lambda *given, **named: _for_spans(thing)(*given, **named)
        if isinstance(thing, ModuleType) and not is_library(thing) and depth < len(names):
            return SimpleNamespace(**{n: converted(getattr(thing, n), depth + 1) for n in names if hasattr(thing, n)})
        return thing

    names.append(function.__name__)
    scope = _BUILTINS | {name: converted(function.__globals__[name]) for name in names if name in function.__globals__}
    return FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)


class _RecordStandIn(dict[str, Any]):
    """Stands in for the record, whose fields can also be read and set as attributes."""

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, _as_float(value) if name == "vampire" else _as_int(value))

    __getattr__, __setattr__ = dict.__getitem__, __setitem__


def _joined(true: Trend, false: Trend, fork: Slopes) -> Trend:
    """Two neighbours lie on one side of a comparison, or the cost jumps from one side's range to the other's."""
    slopes, jump = _each_slope(_hull, true.slopes, false.slopes), (false.least - true.most, false.most - true.least)
    for name, (low, high) in fork.items():
        if high > 0:
            slopes[name] = _hull(slopes.get(name, _FLAT), jump)
        if low < 0:
            slopes[name] = _hull(slopes.get(name, _FLAT), _negated(jump))
    lower = min(true.share, false.share), min(true.offset, false.offset)
    return Trend(min(true.least, false.least), max(true.most, false.most), slopes, *lower)


def find_trend(formula: Damage, monster: Mapping[str, Any], box: Mapping[str, tuple[int, int]]) -> Trend | None:
    """The trend of a fight's cost, or None if the formula cannot be followed or may raise an error.

    `box` has the least and the most of each name in HERO, and of any field of the monster as `its_NAME`.
    """
    function, runs = _for_spans(formula), iter(range(_MOST_RUNS))

    def run(path: _Path) -> Trend:
        inputs = {
            name: np.int64(low)
            if low == high
            else Span(path, (low, high), {name: (1, 1)}, _INTEGER, (int(name == "hp"), 0))
            for name, (low, high) in box.items()
        }
        fields = _RecordStandIn({name: inputs.get(f"its_{name}", value) for name, value in monster.items()})
        cost = Span(path, _FLAT, {}, _INTEGER)._operand(function(fields, *(inputs[name] for name in HERO)))
        if cost < 0 or cost >= IMPOSSIBLE:
            return Trend(IMPOSSIBLE, IMPOSSIBLE, {}, 1, IMPOSSIBLE // 2)
        return Trend(cost.low, cost.high, cost.slopes, cost.share, cost.offset)

    def explore(outcomes: list[bool]) -> Trend:
        next(runs)
        fixed, path = len(outcomes), _Path(outcomes)
        trend = run(path)
        for depth in reversed(range(fixed, len(path.forks))):
            trend = _joined(trend, explore([*path.outcomes[:depth], False]), path.forks[depth])
        return trend

    try:
        with np.errstate(all="raise"):
            return explore([])
    except (_Unprovable, Exception):  # the formula is the user's, and spans lack most of what numbers can do
        return None
