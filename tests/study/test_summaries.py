"""The error-analysis tables."""

import random
import statistics

import polars as pl
import pytest

from mota_core.study.corpus import steady_mean
from tests.judging import tables_of


def table(report_outputs, name, **conditions):
    return pl.read_parquet(report_outputs / "tables" / f"{name}.parquet").filter(**conditions)


def test_summary(report_outputs):
    row = table(report_outputs, "summary", floor="yard").row(0, named=True)
    counts = (
        "episodes",
        "wins",
        "deaths",
        "stuck",
        "diverged",
        "unfinished",
        "interrupted",
        "crashed",
        "decisions",
        "errors",
    )
    assert [row[name] for name in counts] == [5, 3, 1, 1, 1, 1, 1, 1, 8, 1]
    assert (row["win_rate"], row["mean_hp_ratio"]) == (0.6, 1)
    assert (row["win_rate_low"], row["win_rate_high"]) == pytest.approx((0.23072, 0.88238), abs=1e-5)


def test_a_mean_does_not_depend_on_the_order_of_the_episodes():
    rng = random.Random(0)
    ratios = [rng.random() for _ in range(300)]
    rows = [(group, ratio) for group in range(20) for ratio in rng.sample(ratios, len(ratios))]
    groups = pl.LazyFrame(rows, ["group", "ratio"], orient="row").group_by("group")
    (mean,) = set(groups.agg(steady_mean(pl.col("ratio"))).collect()["ratio"])
    assert mean == pytest.approx(statistics.fmean(ratios))


def test_census_and_departures(report_outputs):
    losses = table(report_outputs, "loss_census", floor="roomy")["turn", "target", "best_target", "earlier_drops"]
    assert losses.rows() == [(3, "Boss", "Red Gem", "34 → 14 at turn 1, Bat (2,1)")]
    assert table(report_outputs, "departures", floor="roomy")["turn", "value_after", "fatal"].rows() == [(1, 14, False)]
    first = table(report_outputs, "decision_census", floor="yard", turn=1)["actor", "target", "value_after", "episodes"]
    assert sorted(first.rows()) == [
        ("agent", "Slime", 14, 4),
        ("override", "Bat", None, 1),
        ("override", "Slime", 14, 1),
    ]


def test_blame_stops_at_the_loss(report_outputs):
    blame = table(report_outputs, "blame", floor="yard")[
        "actor", "decisions", "regret", "losses", "overrides_that_saved"
    ]
    assert blame.rows() == [("agent", 8, 14, 1, 0), ("assist", 3, 0, 0, 0), ("override", 2, 14, 1, 1)]
    overrides = table(report_outputs, "overrides", floor="yard")["own_value", "value_after", "verdict"]
    assert overrides.rows() == [(None, 14, "saved"), (14, None, "lost")]


@pytest.mark.parametrize("keys", [["agent"], ["condition", "arm"], ["floor"]])
def test_other_groupings(report_outputs, keys):
    summary = tables_of(report_outputs, keys)["summary"]
    assert summary.columns[0] == keys[0] and (summary["episodes"].sum(), summary["crashed"].sum()) == (6, 1)
