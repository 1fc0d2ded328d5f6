"""The tests and intervals against published examples and scipy, and by seeded simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from mota_core.study.statistics import (
    conditional_test,
    floors_interval,
    floors_needed,
    games_needed,
    holm,
    newcombe_interval,
    sign_flip_test,
    wilson_interval,
)

# Fisher (1935), The Design of Experiments, section 21: 1,726 of the 32,768 arrangements are as extreme.
DARWIN = [height / 100 for height in (49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48)]
sides = st.integers(1, 40).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))


# Newcombe (1998), Statistics in Medicine 17, 873-890, Table II, method 10.
@pytest.mark.parametrize(
    ("counts", "ends"),
    [
        ((56, 70, 48, 80), (0.0524, 0.3339)),
        ((9, 10, 3, 10), (0.1705, 0.8090)),
        ((5, 56, 0, 29), (-0.0381, 0.1926)),
        ((0, 10, 0, 20), (-0.1611, 0.2775)),
        ((10, 10, 0, 20), (0.6791, 1)),
    ],
)
def test_newcombes_interval(counts, ends):
    wins_a, size_a, wins_b, size_b = counts
    assert newcombe_interval(wins_a / size_a, size_a, wins_b / size_b, size_b) == approx(ends, abs=5e-5)


@settings(max_examples=60)
@given(sides, sides)
def test_one_stratum_agrees_with_scipy(a, b):
    table = [[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]]
    assert conditional_test((*a, *b)) == approx(stats.fisher_exact(table).pvalue)
    assert wilson_interval(a[0] / a[1], a[1]) == approx(tuple(stats.binomtest(*a).proportion_ci(method="wilson")))
    assert sign_flip_test([1] * a[0] + [-1] * (a[1] - a[0]) + [0] * b[0]) == approx(stats.binomtest(*a).pvalue)


def test_several_strata_give_the_published_p_values():
    """The two examples of the exact test in R's manual, under mantelhaen.test."""
    rabbits = (0, 6, 0, 5), (3, 6, 0, 6), (6, 6, 2, 6), (5, 6, 6, 6), (2, 2, 5, 5)
    assert conditional_test(*rabbits) == approx(0.03994, abs=5e-6)
    berkeley = [(512, 825, 89, 108), (353, 560, 17, 25), (120, 325, 202, 593), (138, 417, 131, 375)]
    assert conditional_test(*berkeley, (53, 191, 94, 393), (22, 373, 24, 341)) == approx(0.2278, abs=5e-5)


def test_darwins_plants():
    p = sign_flip_test(DARWIN)
    assert p == approx(1726 / 32768)
    assert floors_interval(DARWIN, p, (1, -1)) == approx((0, 0.4184), abs=1e-4)  # Student's starts at 0.0003


@settings(max_examples=40)
@given(st.lists(st.fractions(-1, 1, max_denominator=30).map(float), min_size=2, max_size=11))
def test_sign_flips_agree_with_scipy_and_the_interval_with_them(differences):
    flips = stats.permutation_test(
        (np.array(differences) + 0,),
        lambda d, axis: d.sum(axis).round(9),
        permutation_type="samples",
        n_resamples=np.inf,
    )
    p, mean = sign_flip_test(differences), np.mean(differences)
    assert p == approx(flips.pvalue)
    low, high = floors_interval(differences, p, (mean - 0.1, mean + 0.1))
    assert (low <= 0 <= high) == (p >= 0.05) and low - 1e-9 <= mean <= high + 1e-9


def test_many_floors_are_sampled_and_come_near_the_t_test():
    differences = np.random.default_rng(1).normal(0.03, 0.2, 200).tolist()
    t, p = stats.ttest_1samp(differences, 0), sign_flip_test(differences)
    assert p == approx(t.pvalue, abs=0.01) and p == sign_flip_test(differences[::-1])
    assert floors_interval(differences, p, (1, -1)) == approx(tuple(t.confidence_interval()))


@pytest.mark.parametrize("floors", [3, 8, 21])
@pytest.mark.parametrize(
    ("plays", "rate_a", "rate_b"), [(1, 0.7, 0.4), (1, 0.97, 0.9), (1, 0.9, 0.05), (10, 0.2, 0.02)]
)
def test_the_interval_over_floors_covers_the_true_difference(floors, plays, rate_a, rate_b):
    generator, covered = np.random.default_rng(0), []
    for _ in range(300):
        a, b = (generator.binomial(plays, rate, floors) / plays for rate in (rate_a, rate_b))
        as_games = newcombe_interval(a.mean(), floors * plays, b.mean(), floors * plays)
        low, high = floors_interval((a - b).tolist(), sign_flip_test(a - b), as_games)
        covered.append(low <= rate_a - rate_b <= high)
    assert np.mean(covered) >= 0.94


def test_holm():
    assert holm([0.04, None, 0.01, 0.03, 0.01, 0.6, 0.7]) == approx([0.12, None, 0.06, 0.12, 0.06, 1, 1])


def test_the_games_needed_are_those_of_fleiss_and_give_the_power():
    # Fleiss (1981), Statistical Methods for Rates and Proportions, Table A.3: 0.5 against 0.7, and against 0.6.
    assert (games_needed(0.6, 0.2), games_needed(0.55, 0.1)) == (103, 408)
    size, generator = games_needed(0.25, 0.3), np.random.default_rng(0)
    games = zip(generator.binomial(size, 0.4, 1000).tolist(), generator.binomial(size, 0.1, 1000).tolist(), strict=True)
    assert 0.77 < np.mean([conditional_test((a, size, b, size)) < 0.05 for a, b in games]) < 0.88


@pytest.mark.parametrize(("plays", "rate_a", "rate_b"), [(1, 0.7, 0.4), (1, 0.25, 0.0), (5, 0.6, 0.4)])
def test_the_floors_needed_give_about_the_power(plays, rate_a, rate_b):
    generator = np.random.default_rng(0)

    def differences(floors):
        return (
            (generator.binomial(plays, rate_a, floors) - generator.binomial(plays, rate_b, floors)) / plays
        ).tolist()

    floors = floors_needed(differences(2000), plays, rate_a - rate_b)
    assert 0.73 < np.mean([sign_flip_test(differences(floors)) < 0.05 for _ in range(400)]) < 0.9
