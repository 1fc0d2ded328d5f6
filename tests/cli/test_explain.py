"""What `mota explain` says."""

import shutil

import polars as pl
import pytest

import mota_core
from mota_core.analysis import single
from tests.commands import mota, mota_json
from tests.conftest import ROOT
from tests.run_logs import run_log, write_json
from tests.yard import BAT, FLOOR, GEM, SLIME

MARKET = ROOT / "episodes" / "market.heuristic.jsonl", "--episode", "market_360hp_heuristic_0_1"


def explain_market(*flags):
    return mota("explain", *MARKET, *flags, cwd=ROOT).stdout


def test_the_verdict_and_the_mistake_come_first(tmp_path):
    log = write_json(tmp_path / "a.json", run_log(mota_core.start(FLOOR), [SLIME, BAT, GEM]))
    lines = mota("explain", log).stdout.splitlines()
    # The bat takes 20 of 50 HP, and after the gem the boss takes 36.
    assert lines[1] == "The optimum is 14. 1 mistake: turn 2."
    assert lines[2].startswith("Lost at turn 2: the best play that is left is 7 HP short")
    assert lines[3] == "At the end, after turn 3, it is 7 HP short."
    assert lines[5] == "Turn 2: fight Bat at (2,1) took the value 14 -> lost."
    assert lines[6].startswith("  Blunder, S5: The Bat (2,1) was fought needlessly")
    assert lines[7:12] == [
        "  Best: collect Red Gem at (0,0), worth 14.",
        "  Better line, to 14 HP:",
        "    collect Red Gem at (0,0)",
        "    fight Boss at (3,0) -36 HP",
        "  It does without: fight Bat at (2,1) -20 HP.",
    ]


def test_the_readme_shows_what_is_printed():
    sample = (ROOT / "README.md").read_text().partition(f"mota explain {MARKET[2]}\n")[2].partition("...\n```")[0]
    assert len(sample) > 100 and explain_market().startswith(sample)


def test_pickups_and_lost_turns_are_folded_unless_all_are_asked_for():
    def table(text):
        return [line.split() for line in text.rpartition("─\n")[2].partition("\n\n")[0].splitlines()]

    folded, whole = explain_market(), table(explain_market("--all"))
    assert [row[0] for row in whole] == [str(turn) for turn in range(1, 39)]
    assert [row[0] for row in table(folded)] == ["1", "2", "3-5", "6", "7", "8-10", "11", "12-13", "14", "15-16", "17"]
    assert not [row for row in whole if row[2] == "collect" and row[-1] in ("critical", "forced")]
    assert "21 turns after the loss" in folded and folded.endswith(": 356 HP short.\n")


def test_json_holds_every_row(report_outputs):
    answer = mota_json("explain", "thrown", "--outputs", report_outputs)
    assert (answer["episode"]["loss_turn"], answer["optimum"], answer["upper_bound"]) == (1, 14, 14)
    for name in ("decisions", "options", "mistakes", "lines", "problems"):
        assert answer[name] == pl.read_parquet(report_outputs / f"{name}.parquet").filter(episode="thrown").to_dicts()


@pytest.mark.parametrize(
    ("episode", "words"),
    [
        ("won", "The optimum is 14. No turn cost anything."),
        ("unfinished", "It could still be won."),
        ("diverged", "diverged at turn 1: "),
        ("died", "Lost at turn 2: the hero is dead."),
    ],
)
def test_each_ending_has_its_verdict(report_outputs, episode, words):
    assert words in mota("explain", episode, "--outputs", report_outputs).stdout


def test_on_a_small_budget_only_what_is_proven_is_said(monkeypatch):
    truth = {
        turn["turn"]: turn["regret"] for turn in mota_json("explain", *MARKET, "--floors", ROOT / "floors")["decisions"]
    }
    monkeypatch.setattr(single, "PIPELINE_BUDGET", 20)
    text = explain_market()
    turns = mota_json("explain", *MARKET, "--floors", ROOT / "floors")["decisions"]
    assert not all(turn["exact"] for turn in turns) and "No turn cost anything" not in text
    for turn in turns:
        is_proven = turn["value_after_max"] < (turn["value_before"] or 0)
        assert (f"\nTurn {turn['turn']}: " in text) == is_proven and (truth[turn["turn"]] or not is_proven)


def test_a_proven_drop_is_shown_without_an_exact_regret(report_outputs, tmp_path):
    for path in report_outputs.glob("*.parquet"):
        shutil.copy(path, tmp_path)
    turns = pl.read_parquet(tmp_path / "decisions.parquet").filter(episode="a #50% slip")
    turns.with_columns(pl.col("value_before_max") + 5, regret=pl.lit(None, pl.Int64)).write_parquet(
        tmp_path / "decisions.parquet"
    )
    for name in ("mistakes", "lines"):
        pl.read_parquet(tmp_path / f"{name}.parquet").clear().write_parquet(tmp_path / f"{name}.parquet")
    text = mota("explain", "a #50% slip", "--outputs", tmp_path).stdout
    assert "took the value 34 to 39 -> 14.\n  It gave up at least 20 HP." in text
    assert "proven mistake" in text and "Best known: " in text


def test_an_estimate_is_not_called_a_mistake(report_outputs, tmp_path):
    for path in report_outputs.glob("*.parquet"):
        shutil.copy(path, tmp_path)
    turns = pl.read_parquet(tmp_path / "decisions.parquet").filter(episode="a #50% slip")
    unsettled = turns.with_columns(pl.col("value_before_max", "value_after_max") + 50, regret=pl.lit(None, pl.Int64))
    unsettled.write_parquet(tmp_path / "decisions.parquet")
    text = mota("explain", "a #50% slip", "--outputs", tmp_path).stdout
    assert "No turn is proven to have cost anything.\nEstimated from the best routes known, and not proven" in text
    assert ": about 20 HP\n" in text
