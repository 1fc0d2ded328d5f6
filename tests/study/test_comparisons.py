"""Comparisons of two values of a key, against published values and direct computation."""

import json
import subprocess
import sys
from math import comb

import polars as pl
import pytest
from pytest import approx

from mota_core.analysis.schema import from_rows
from mota_core.analysis.tables import TABLES
from mota_core.game.errors import InputError
from mota_core.report.tables.readable import as_text
from mota_core.study.build import build_table
from mota_core.study.comparisons import fisher_test, holm, newcombe_interval, sign_test
from mota_core.study.corpus import Corpus
from mota_core.study.registry import STUDY_TABLES
from tests.conftest import ROOT


def episode(name, condition, won=False, floor="f", floor_hash=None, ratio=1.0, interrupted=False, **metadata):
    return {
        "episode": name,
        "condition": condition,
        "floor": floor,
        "floor_hash": floor_hash or floor,
        "outcome": "won" if won else "stuck",
        "hp_ratio": ratio if won else None,
        "interrupted": interrupted,
        "metadata": json.dumps(metadata),
    }


@pytest.fixture
def build(tmp_path):
    def built(episodes, compare="condition", pair_by=("floor", "rep"), table="comparisons", **others):
        for name in TABLES:
            from_rows(name, (others | {"episodes": episodes}).get(name, [])).write_parquet(tmp_path / f"{name}.parquet")
        return build_table(STUDY_TABLES[table], Corpus(tmp_path, ["agent"], compare, pair_by))

    return built


def naive_fisher(wins_a, size_a, wins_b, size_b):
    wins = wins_a + wins_b
    ways = [comb(size_a, k) * comb(size_b, wins - k) for k in range(wins + 1)]
    return sum(count for count in ways if count <= ways[wins_a]) / sum(ways)


def naive_sign(only_a, only_b):
    return min(1, 2 * sum(comb(only_a + only_b, k) for k in range(min(only_a, only_b) + 1)) / 2 ** (only_a + only_b))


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
def test_the_interval_and_the_tests(counts, ends):
    low, high = newcombe_interval(*map(pl.lit, counts))
    assert pl.select(low=low, high=high).row(0) == approx(ends, abs=5e-5)
    assert fisher_test(*counts) == approx(naive_fisher(*counts))
    assert sign_test(200, counts[0], counts[2]) == approx(naive_sign(counts[0], counts[2]))


def test_holm():
    adjusted = pl.select(holm(pl.lit(pl.Series([0.04, None, 0.01, 0.03, 0.01, 0.6, 0.7])))).to_series()
    assert adjusted.to_list() == approx([0.12, None, 0.06, 0.12, 0.06, 1, 1])


def test_53_against_37_of_80(build):
    episodes = [episode(f"x{n}", "x", n < 53, "fg"[n % 2], ratio=0.75, rep=n) for n in range(80)]
    episodes += [episode(f"y{n}", "y", 20 <= n < 57, "fg"[n % 2], ratio=0.5, rep=n) for n in range(80)]
    table = build(episodes)
    overall, f, g = table.to_dicts()
    assert table["floor", "a", "b", "episodes_a", "wins_a", "episodes_b", "wins_b"].row(0) == (
        None,
        "x",
        "y",
        80,
        53,
        80,
        37,
    )
    assert table["pairs", "only_a", "only_b", "hp_ratio_pairs"].row(0) == (80, 20, 4, 33)
    assert table["difference", "hp_ratio_difference", "paired_hp_ratio_difference"].row(0) == approx((0.2, 0.25, 0.25))
    assert overall["p_fisher"] == overall["p_fisher_holm"] == approx(naive_fisher(53, 80, 37, 80))
    assert overall["p_sign"] == overall["p_sign_holm"] == approx(naive_sign(20, 4))
    assert f["p_fisher"] == approx(naive_fisher(27, 40, 19, 40))
    assert f["p_fisher_holm"] == g["p_fisher_holm"] == approx(2 * min(f["p_fisher"], g["p_fisher"]))
    assert as_text(table).rows[0][0] == "all floors"


def test_who_is_left_out(build, caplog):
    table = build(
        [
            episode("cut off", "x", rep=1, interrupted=True),
            episode("run again", "x", True, rep=1),
            episode("its partner", "y", rep=1),
            episode("no rep", "x"),
            episode("no rep either", "x"),
            episode("nor this", "y"),
            episode("another floor of that name", "y", floor_hash="other", rep=1),
            episode("no value", None, rep=1),
        ]
    )
    assert table["floor_hash", "episodes_a", "episodes_b", "pairs", "unpaired_a", "unpaired_b", "no_value"].rows() == [
        (None, 3, 3, 1, 2, 2, 1),
        ("f", 3, 2, 1, 2, 1, 1),
        ("other", 0, 1, 0, 0, 1, 0),
    ]
    assert table["difference", "difference_low", "p_fisher", "p_fisher_holm", "p_sign"].row(2) == (None,) * 5
    assert "4 episodes found no partner" in caplog.text and "1 episode without a value" in caplog.text


def test_an_ambiguous_pairing_is_refused_and_can_be_mended(build):
    episodes = [episode("p", "x", rep=1, seed=1), episode("q", "x", rep=1, seed=2), episode("r", "y", rep=1, seed=2)]
    with pytest.raises(InputError, match=r"condition=x have the pair key floor=f, rep=1: p, q\. Add a key"):
        build(episodes)
    assert build(episodes, pair_by=["floor", "seed"])["pairs"].to_list() == [1, 1]
    assert build(episodes, pair_by=[])["pairs", "p_fisher", "p_sign"].row(0) == (0, 1, None)


def test_the_values_of_the_key(build, caplog):
    def compared(*values):
        return set(build([episode(f"{n}", "x", depth=v) for n, v in enumerate(values)], "depth")["a", "b"].rows())

    assert compared(10, 2) == {("2", "10")}
    assert compared("-", 10, "2") == {("2", "10"), ("2", "-"), ("10", "-")}
    assert compared(1, 1.0) == set() and "nothing to compare" in caplog.text
    with pytest.raises(InputError, match="31 values, and at most 30"):
        compared(*range(31))
    with pytest.raises(InputError, match="Did you mean 'condition'"):
        build([episode("p", "x")], "conditon")


def test_comparing_a_pair_key(build):
    episodes = [episode("p", "x", True, floor_hash="1", rep=1), episode("q", "x", floor_hash="2", rep=1)]
    assert build(episodes, "floor")["floor", "a", "b", "only_a"].rows() == [(None, "f #1", "f #2", 1)]
    episodes = [episode("p", "x", rep=1), episode("q", "x", True, rep=2)]
    assert build(episodes, "rep")["a", "b", "only_b"].rows() == [("1", "2", 1)] * 2


def turn(name, number, x, kind="fight", value=10, bound=None, cost=5, **others):
    usual = {"actor": "agent", "n_options": 2, "regret": 0, "routine": kind == "collect", "cost": cost}
    values = {"value_after": value, "value_after_max": bound or value}
    return usual | values | {"episode": name, "turn": number, "kind": kind, "level": 0, "x": x, "y": 0} | others


def test_the_rates_of_mistakes(build):
    mistakes = [
        turn("p", 1, 0, regret=1, cause="needless"),
        turn("q", 1, 0, regret=1, cause="needless"),
        turn("q", 2, 0, regret=1),
        turn("q", 3, 0, regret=1, cause="lethal", actor="override"),
    ]
    decisions = [turn("p", n, 0) for n in range(4)] + [turn("q", n, 0) for n in range(2)]
    table = build(
        [episode("p", "x"), episode("q", "y")], table="mistake_differences", decisions=decisions, mistakes=mistakes
    )
    rows = table["cause", "errors_a", "decisions_a", "errors_b", "decisions_b", "difference"].rows()
    assert rows == [(None, 0, 4, 1, 2, -0.5), ("needless", 1, 4, 1, 2, -0.25)] * 2


GEM, KEY, BAT, BOSS = {"x": 1, "kind": "collect"}, {"x": 2, "kind": "collect"}, {"x": 3}, {"x": 4}


@pytest.mark.parametrize(
    ("a", "b", "a_wins", "expected"),
    [
        ([GEM, KEY, BAT], [KEY, BAT, GEM], False, (False, None, None)),
        ([GEM, KEY, BAT, BOSS], [KEY, GEM, BOSS, BAT], False, (True, 3, 3)),
        ([GEM, BAT], [BAT | {"cost": 9}, GEM], False, (True, 2, 1)),
        ([GEM, BOSS], [BOSS | {"value": 3}], False, (True, 2, 1)),
        ([BAT], [BAT | {"value": None, "bound": 20}], False, (False, None, None)),
        ([BAT], [BAT, BOSS], False, (True, None, 2)),
        ([BAT, BOSS | {"routine": True}], [BAT], True, (True, 2, None)),
    ],
)
def test_where_play_parts(build, a, b, a_wins, expected):
    decisions = [turn(name, n, **move) for name, moves in (("p", a), ("q", b)) for n, move in enumerate(moves, 1)]
    table = build([episode("p", "x", a_wins, rep=1), episode("q", "y", rep=1)], table="partings", decisions=decisions)
    assert table["parted", "turn_a", "turn_b"].rows() == [expected]


def test_without_compare_the_tables_are_empty_and_scipy_is_not_loaded(report_outputs):
    code = """import sys, pathlib
from mota_core.study.build import build_tables
tables = build_tables(pathlib.Path(sys.argv[1]), ["agent"])
sizes = [len(tables[name]) for name in ("comparisons", "mistake_differences", "partings")]
print(*sizes, "scipy.stats" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code, report_outputs], cwd=ROOT, text=True) == "0 0 0 False\n"
