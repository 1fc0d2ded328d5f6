"""The tests and intervals that compare two sides. Each is two-sided, and each interval has a level of 95 %.

scipy has no exact stratified test, and `scipy.stats` takes over a second to import. The tests compare with it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, fmean, variance

import numpy as np
import numpy.typing as npt

LEVEL, POWER = 0.05, 0.8
Z = NormalDist().inv_cdf(1 - LEVEL / 2)
_Z_POWER = NormalDist().inv_cdf(POWER)
FEWEST_FLOORS = 6  # with fewer, even floors that all agree give a p value above the level
_UNIT = 720_720_000  # every number up to 16 divides it, so that the usual differences are whole multiples of 1 / this
_MOST_SUMS, _DRAWS = 1 << 21, 1 << 17
_ROUNDING = 1e-9

Counts = tuple[int, int, int, int]  # the wins and episodes of one side, and those of the other
Floats = npt.NDArray[np.float64]


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    centre = (rate * size + Z**2 / 2) / (size + Z**2)
    half_width = Z * math.sqrt(max(0, size * rate * (1 - rate)) + Z**2 / 4) / (size + Z**2)
    return centre - half_width if rate > 0 else 0.0, centre + half_width if rate < 1 else 1.0


def newcombe_interval(rate_a: float, size_a: float, rate_b: float, size_b: float) -> tuple[float, float]:
    """For rate a minus rate b: method 10 of Newcombe (1998)."""
    (low_a, high_a), (low_b, high_b) = wilson_interval(rate_a, size_a), wilson_interval(rate_b, size_b)
    below, above = math.hypot(rate_a - low_a, high_b - rate_b), math.hypot(high_a - rate_a, rate_b - low_b)
    return rate_a - rate_b - below, rate_a - rate_b + above


@cache
def _log_choices(size: int) -> Floats:
    """The logarithm of `size` choose k, for every k."""
    log_factorials = np.array([math.lgamma(k + 1) for k in range(size + 1)])
    found: Floats = log_factorials[-1] - log_factorials - log_factorials[::-1]
    return found


def _chances(logarithms: Floats) -> Floats:
    weights: Floats = np.exp(logarithms - logarithms.max())
    return weights / math.fsum(weights)


@cache
def conditional_test(*strata: Counts) -> float:
    """The chance, given each stratum's margins, of a total of a's wins that is no likelier than the one seen.

    With one stratum this is Fisher's exact test.
    """
    chances, seen = np.ones(1), 0
    for wins_a, size_a, wins_b, size_b in strata:
        wins = wins_a + wins_b
        possible = np.arange(max(0, wins - size_b), min(wins, size_a) + 1)
        chances = np.convolve(chances, _chances(_log_choices(size_a)[possible] + _log_choices(size_b)[wins - possible]))
        seen += wins_a - int(possible[0])
    return min(1.0, round_off(math.fsum(chances[chances <= chances[seen] * (1 + 1e-7)])))


def round_off(value: float) -> float:
    """Without the last digits, in which machines differ."""
    return float(f"{value:.12g}")


def _subset_sums(values: Sequence[int]) -> tuple[npt.NDArray[np.int64], Floats]:
    """The sums that a random subset can have, and their chances. If they are too many, seeded draws stand in."""
    repeats = sorted(Counter(values).items())
    sums = np.zeros(1, np.int64)
    chances: Floats = np.ones(1)
    for value, count in repeats:
        if len(sums) * (count + 1) > _MOST_SUMS:
            break
        sums, places = np.unique(np.add.outer(sums, value * np.arange(count + 1)).ravel(), return_inverse=True)
        chances = np.bincount(places, np.outer(chances, _chances(_log_choices(count))).ravel()).astype(np.float64)
    else:
        return sums, chances
    generator, sums = np.random.default_rng(0), np.zeros(_DRAWS, np.int64)
    for value, count in repeats:
        sums[1:] += value * generator.binomial(count, 0.5, _DRAWS - 1)  # the empty subset is the result that was seen
    return sums, np.full(_DRAWS, 1 / _DRAWS)


def sign_flip_test(differences: Sequence[float]) -> float:
    """The chance of a sum this far from 0 if each difference had a random sign. For 1s and -1s it is the sign test.

    Flipping a subset takes the sum further out exactly if that subset's own sum has the other sign.
    """
    scaled = [units for difference in differences if (units := round(difference * _UNIT))]
    sums, chances = _subset_sums(scaled)
    slack = len(scaled) / 2  # what rounding to whole units can add up to
    return min(1.0, round_off(2 * min(float(chances[sums <= slack].sum()), float(chances[sums >= -slack].sum()))))


def _student(count: int) -> float:
    """The quantile for the mean of so many values."""
    from scipy.special import stdtrit  # a run on a single floor is spared this import

    return float(stdtrit(count - 1, 1 - LEVEL / 2))


def _half_width(values: Sequence[float]) -> float:
    """Of Student's interval for their mean."""
    return _student(len(values)) * math.sqrt(variance(values) / len(values))


def clustered_interval(hits: Sequence[float], sizes: Sequence[int]) -> tuple[float, float]:
    """For the pooled rate of several floors, whose trials are not independent.

    It is Wilson's interval on the effective number of trials. The variance is the
    jackknife's, which holds up where floors differ in size. Where all trials agree, each floor counts as one.
    """
    hit, size, floors = np.array(hits, float), np.array(sizes), len(sizes)
    rate, without_one = float(hit.sum() / size.sum()), (hit.sum() - hit) / (size.sum() - size)
    spread = (floors - 1) / floors * float(((without_one - rate) ** 2).sum())
    trials = min(int(size.sum()), rate * (1 - rate) / spread if spread else math.inf) if 0 < rate < 1 else floors
    return wilson_interval(rate, trials * (Z / _student(floors)) ** 2)


def mean_rate_interval(rates: Sequence[float], plays: int) -> tuple[float, float]:
    """For the mean of several floors' win rates: Student's interval, widened to hold Wilson's on the distinct plays."""
    mean, half_width = fmean(rates), _half_width(rates)
    low, high = wilson_interval(mean, plays)
    return max(0.0, min(low, mean - half_width)), min(1.0, max(high, mean + half_width))


def floors_interval(differences: Sequence[float], p: float, at_least: tuple[float, float]) -> tuple[float, float]:
    """Student's interval for the mean of the floors' differences, widened to hold `at_least`.

    Differences that all tie would otherwise give an interval without width. Whether it holds 0 is left to `p`, from
    the sign-flip test, which is exact where Student's is not.
    """
    mean, half_width = fmean(differences), _half_width(differences)
    low, high = max(-1.0, min(mean - half_width, at_least[0])), min(1.0, max(mean + half_width, at_least[1]))
    if p >= LEVEL:
        return min(low, 0.0), max(high, 0.0)
    if mean > 0:
        return low if low > 0 else max(mean - half_width, _ROUNDING), high
    return low, high if high < 0 else min(mean + half_width, -_ROUNDING)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p values, for the family of all those that are not None."""
    ascending = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(ascending):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(ascending) - rank)))
    return adjusted


def games_needed(rate: float, difference: float) -> int:
    """For each side, so that Fisher's test finds a difference around `rate` (Fleiss, Tytun and Ury 1980)."""
    middle = min(max(rate, difference / 2), 1 - difference / 2)
    spread = sum(p * (1 - p) for p in (middle - difference / 2, middle + difference / 2))
    plain = ((Z * math.sqrt(2 * middle * (1 - middle)) + _Z_POWER * math.sqrt(max(0, spread))) / difference) ** 2
    return math.ceil(plain / 4 * (1 + math.sqrt(1 + 4 / (plain * difference))) ** 2)


def floors_needed(differences: Sequence[float], plays: float, difference: float) -> int:
    """So that the sign-flip test finds a mean difference, on floors like these with `plays` distinct plays a side.

    It is the size for a paired t test, with a correction for the steps of 1 / `plays` in which differences come.
    """
    step = 1 / plays
    spread = max(variance(differences), difference * (step - difference))  # steps allow no less around that mean
    size = (Z + _Z_POWER) ** 2 * spread / difference**2 + Z**2 / 2 + step / difference
    return max(FEWEST_FLOORS, math.ceil(size))
