"""Comparisons of two values of a key: who is compared with whom, and what comes of it."""

import json
from itertools import product
from math import comb

import numpy as np
import polars as pl
import pytest
from pytest import approx

from mota_core.analysis.schema import from_rows
from mota_core.analysis.tables import TABLES
from mota_core.game.errors import InputError
from mota_core.report.tables.layouts import printed
from mota_core.study.build import build_table
from mota_core.study.findings import comparison_findings
from mota_core.study.pairing import pair_episodes
from mota_core.study.registry import STUDY_TABLES
from mota_core.study.statistics import conditional_test, games_needed
from tests.judging import corpus_of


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
def corpora():
    return []


@pytest.fixture
def build(corpora):
    def built(
        episodes, compare="condition", pair_by=("floor", "rep"), table="comparisons", group_by=("agent",), **others
    ):
        tables = {name: from_rows(name, others.pop(name)) for name in TABLES if name in others}
        corpora.append(
            corpus_of(tables | {"episodes": from_rows("episodes", episodes)}, group_by, compare, pair_by, **others)
        )
        return build_table(STUDY_TABLES[table], corpora[-1])

    return built


@pytest.fixture
def notes(corpora):
    """What the last comparison said that it left out."""
    return lambda: " ".join(pair_episodes(corpora[-1]).notes)


def naive_fisher(wins_a, size_a, wins_b, size_b):
    wins = wins_a + wins_b
    ways = [comb(size_a, k) * comb(size_b, wins - k) for k in range(wins + 1)]
    return sum(count for count in ways if count <= ways[wins_a]) / sum(ways)


def naive_sign(only_a, only_b):
    return min(1, 2 * sum(comb(only_a + only_b, k) for k in range(min(only_a, only_b) + 1)) / 2 ** (only_a + only_b))


def games(condition, floor, wins, size, **labels):
    name = f"{condition} {floor} {labels}"
    return [episode(f"{name} {n}", condition, n < wins, floor, rep=n, **labels) for n in range(size)]


def overall(table):
    return table.filter(pl.col("floor").is_null()).row(0, named=True)


def test_53_against_37_of_80(build):
    episodes = [episode(f"x{n}", "x", n < 53, ratio=0.75, rep=n) for n in range(80)]
    episodes += [episode(f"y{n}", "y", 20 <= n < 57, ratio=0.5, rep=n) for n in range(80)]
    table = build(episodes)
    assert table["floor"].to_list() == [None, "f"] and table.drop("floor", "floor_hash").n_unique() == 1
    assert table["a", "b", "episodes_a", "wins_a", "episodes_b", "wins_b"].row(0) == ("x", "y", 80, 53, 80, 37)
    assert table["pairs", "only_a", "only_b", "hp_ratio_pairs", "p_floors"].row(0) == (80, 20, 4, 33, None)
    assert table["difference", "hp_ratio_difference", "paired_hp_ratio_difference"].row(0) == approx((0.2, 0.25, 0.25))
    assert table["p_fisher", "p_sign"].row(0) == approx((naive_fisher(53, 80, 37, 80), naive_sign(20, 4)))
    assert table["more_games"][0] == games_needed(90 / 160, 0.2) - 80
    assert [row[0] for row in printed("comparisons", table, {}).rows] == ["f"]


def test_a_side_that_is_ahead_on_each_floor_is_ahead_over_all(build):
    easy = [*games("x", "easy", 5, 5, ratio=1.0), *games("y", "easy", 24, 30, ratio=0.9)]
    hard = [*games("x", "hard", 6, 30, ratio=0.3), *games("y", "hard", 0, 5)]
    table = build(easy + hard + games("y", "only y", 9, 9))
    row = overall(table)
    assert (row["difference"], row["hp_ratio_difference"], row["p_floors"]) == approx((0.2, 0.1, 0.5))
    assert (row["floors"], row["episodes_b"], row["unmatched_b"], row["hp_ratio_floors"]) == (2, 35, 9, 1)
    assert row["p_fisher"] == conditional_test((5, 5, 24, 30), (6, 30, 0, 5)) > 0.1
    assert table["floor"].to_list() == [None, "easy", "hard"]
    assert table["p_fisher_holm"][1] == min(1, 2 * table["p_fisher"][1:].min())


def test_sides_with_nothing_in_common_get_no_row_and_a_note(build, notes):
    assert build(games("x", "f", 9, 9) + games("y", "g", 0, 9)).is_empty()
    assert "no floor and agent in common, and so no result: x against y" in notes()


def test_repeats_of_one_play_are_no_evidence(build):
    episodes = [e for n in range(8) for side in "xy" for e in games(side, f"{n}", 10 * ((n < 5) == (side == "x")), 10)]
    table = build([each | {"play": each["condition"]} for each in episodes])
    row = overall(table)
    assert (row["p_floors"], row["distinct_a"], row["distinct_b"]) == (approx(naive_sign(5, 3)), 8, 8)
    assert row["difference_low"] < -0.5 < row["difference"] == 0.25 and row["more_floors"] > 100
    assert printed("comparisons", table, {}).rows[0][3:7] == ("50/80, 30/80", "8, 8", "+25 (−62 to +100)", "0.73")
    assert "no difference is shown. On 8 floors, +25 points" in comparison_findings(table)[0]


MODEL_BY_PROMPT = [
    each | {"agent": model}
    for model, better in (("m", "x"), ("n", "y"))
    for prompt in "xyz"
    for each in games(prompt, "f", 6 * (prompt == better), 6, model=model)
]


def test_opposite_effects_show_within_each_model(build):
    table = build(MODEL_BY_PROMPT, within="agent").filter(floor="f", a="x", b="y")
    assert table["within", "difference", "strata", "pairs"].rows() == [
        (None, 0, 2, 12),
        ("m", 1, 1, 6),
        ("n", -1, 1, 6),
    ]


def test_a_baseline_and_a_filter(build, notes):
    assert build(MODEL_BY_PROMPT, baseline="x").filter(floor="f")["a", "b"].rows() == [("y", "x"), ("z", "x")]
    for where in ["agent=n"], ["model != m", "rep=0", "rep=1.0", "condition!=z"]:
        assert overall(build(MODEL_BY_PROMPT, where=where))["difference"] == -1
    assert "The filter left out 32 episodes" in notes()
    for options, message in (
        ({"where": ["agent=o"]}, "'m', 'n'"),
        ({"baseline": "w"}, "'x', 'y'"),
        ({"where": ["a"]}, "KEY="),
    ):
        with pytest.raises(InputError, match=message):
            build(MODEL_BY_PROMPT, **options)


def test_a_key_that_only_renames_the_sides_is_no_stratum(build, notes):
    episodes = games("x", "f", 3, 3, depth=1) + games("y", "f", 0, 3, depth=2)
    row = overall(build(episodes, "depth", group_by=["floor", "agent", "condition"]))
    assert (row["difference"], row["also_differ_in"]) == (1, "condition") and "also differ in condition" in notes()


def test_interrupted_games_bound_the_difference_and_give_way_to_a_retry(build):
    cut_off = [episode(f"cut {n}", "x", rep=n, interrupted=True) | {"first_lost_turn": n or None} for n in range(4)]
    crashed_at_its_end = episode("late", "y", rep=0) | {"ended_by": "cut_off"}
    row = overall(build([*games("x", "f", 2, 4), *cut_off, *games("y", "f", 1, 3), crashed_at_its_end]))
    assert (row["difference"], row["difference_min"], row["difference_max"]) == (0.25, 0, 0.125)
    assert (row["interrupted_a"], row["pairs"]) == (4, 3)


@pytest.mark.parametrize("design", ["unbalanced", "deterministic", "rarely apart", "effects vary by floor"])
def test_a_true_null_is_rejected_no_more_often_than_claimed(design):
    """Each trial is a value of `within`, so that one table holds them all."""
    generator, trials, episodes = np.random.default_rng(0), 200, []
    for trial, floor in product(range(trials), range(8)):
        rate, sizes = generator.uniform(0.1, 0.9), (2, 2)
        if design == "unbalanced":
            sizes = (1, 4) if rate > 0.5 else (4, 1)
            chances = rate, rate
        elif design == "effects vary by floor":
            chances = generator.beta(0.5, 0.5, 2)
        else:
            chances = generator.random(2) < (rate if design == "deterministic" else 0.95)
        for side, size, chance in zip("xy", sizes, chances, strict=True):
            episodes += games(side, f"{floor}", generator.binomial(size, chance), size, trial=trial)
    corpus = corpus_of({"episodes": from_rows("episodes", episodes)}, ["floor"], "condition", within="trial")
    rows = build_table(STUDY_TABLES["comparisons"], corpus).filter(pl.col("floor").is_null()).drop_nulls("within")
    assert len(rows) == trials and (rows["p_floors"] < 0.05).mean() <= 0.07
    assert ((rows["difference_low"] > 0) | (rows["difference_high"] < 0)).equals(rows["p_floors"] < 0.05)
    assert design != "unbalanced" or (rows["p_fisher"] < 0.05).mean() <= 0.07


def test_who_is_left_out(build, notes):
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
        (None, 3, 2, 1, 2, 1, 1),
        ("f", 3, 2, 1, 2, 1, 1),
    ]
    assert "3 episodes found no partner" in notes() and "1 episode without a value" in notes()
    assert "1 episode with a floor and agent that no other side played" in notes()


def test_an_ambiguous_pairing_is_refused_and_can_be_mended(build):
    episodes = [episode("p", "x", rep=1, seed=1), episode("q", "x", rep=1, seed=2), episode("r", "y", rep=1, seed=2)]
    with pytest.raises(InputError, match=r"condition=x have the pair key floor=f, rep=1: p, q\. Add a key"):
        build(episodes)
    assert build(episodes, pair_by=["floor", "seed"])["pairs"].to_list() == [1, 1]
    assert build(episodes, pair_by=[])["pairs", "p_fisher", "p_sign"].row(0) == (0, 1, None)


def test_the_values_of_the_key(build, notes):
    def compared(*values):
        return set(build([episode(f"{n}", "x", depth=v) for n, v in enumerate(values)], "depth")["a", "b"].rows())

    assert compared(10, 2) == {("2", "10")}
    assert compared("-", 10, "2") == {("2", "10"), ("2", "-"), ("10", "-")}
    assert compared(1, 1.0) == set() and "nothing to compare" in notes()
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


def test_the_rates_of_mistakes_are_stratified_too(build):
    """x errs less on each floor, but plays mostly on the one where everybody errs."""
    turns = {("x", "easy"): (0, 2), ("y", "easy"): (2, 20), ("x", "hard"): (16, 20), ("y", "hard"): (2, 2)}
    episodes = [episode(f"{side} {floor}", side, floor=floor) for side, floor in turns]
    mistakes, decisions = (
        [turn(" ".join(key), n, 0, cause="needless") for key, counts in turns.items() for n in range(counts[which])]
        for which in (0, 1)
    )
    decisions = [{key: row[key] for key in row if key != "cause"} for row in decisions]
    table = build(episodes, table="mistake_differences", decisions=decisions, mistakes=mistakes)
    assert table["difference"].to_list() == approx([-0.15, -0.1, -0.2])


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


def test_without_compare_the_tables_are_empty(report_outputs):
    for name in "comparisons", "mistake_differences", "partings":
        assert pl.read_parquet(report_outputs / "tables" / f"{name}.parquet").is_empty()
