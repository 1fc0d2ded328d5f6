"""What moved between two sets of tables, in sentences."""

import polars as pl
import pytest

from mota_core.analysis.schema import from_rows
from mota_core.analysis.tables import TABLES
from mota_core.study.conclusions import find_conclusions
from tests.judging import tables_of


def write_outputs(folder, wins, optimum=50, lost_at="Bat", forced=1, diverged=0, floor_hash="h"):
    """Agents a and b play two floors ten times each, and win `wins` games on each."""
    rows = {name: [] for name in TABLES}
    for floor, key in ("cave", floor_hash), ("hall", "other"):
        names = {"floor": floor, "floor_hash": key}
        best = optimum if floor == "cave" else 9
        rows["floors"].append(names | {"optimum": best, "upper_bound": best, "source": f"{floor}.toml"})
        stakes = {"n_options": 2, "n_losing": 1, "critical": True}
        rows["routes"] += [names | stakes | {"step": step, "forced": step < forced} for step in range(4)]
        for agent, count in zip("ab", wins, strict=True):
            for game in range(10):
                about = names | {"episode": f"{floor}{agent}{game}", "agent": agent}
                outcome = {"outcome": "won" if game < count else "died", "interrupted": False}
                rows["episodes"].append(about | outcome | {"status": "diverged" if game < diverged else "ok"})
                rows["loss_points"] += [about | {"target": lost_at, "level": 0, "x": 1, "y": 2}] * (game >= count)
    (folder / "tables").mkdir(parents=True)
    for name, table in rows.items():
        from_rows(name, table).write_parquet(folder / f"{name}.parquet") if name != "conclusions" else None
    for name, table in tables_of(folder, ["floor", "agent"], "agent").items():
        table.write_parquet(folder / "tables" / f"{name}.parquet")
    return folder


@pytest.fixture
def moved(tmp_path):
    old = write_outputs(tmp_path / "old", (8, 3))
    return lambda wins=(8, 3), **changes: find_conclusions(old, write_outputs(tmp_path / "new", wins, **changes))


def test_nothing_moves_when_a_floor_only_gets_another_hash(moved):
    assert moved(floor_hash="edited").is_empty()


def test_a_comparison_that_crosses_the_level_comes_first(moved):
    found = moved((6, 3), optimum=40)
    assert found["kind"].to_list() == ["significance", "win_rate", "optimum", "win_rate", "win_rate"]
    assert found.row(0)[1:4] == ("a against b on all floors", "0.0042", "0.12")
    assert found["text"][0].endswith("That is for these floors only; by floor, p = 0.5.")
    assert "between a and b is no longer significant at 0.05" in found["text"][0]
    assert found["text"][1:3].to_list() == [
        "Over all floors, a now wins 12 of 20; it was 16 of 20.",
        "The optimum of cave is now 40; it was 50.",
    ]


def test_a_reversal(moved):
    overall = moved((3, 8)).filter(pl.col("subject").str.ends_with("all floors"))
    assert overall["kind", "old", "new"].rows()[:2] == [
        ("significance", "+0.50", "-0.50"),
        ("ranking", "a > b", "b > a"),
    ]
    assert "b now wins more often than a" in overall["text"][0]


def test_losses_difficulty_and_divergence(moved):
    texts = moved(lost_at="Rat", forced=3, diverged=2)["text"].to_list()
    assert texts[:3] == [
        "8 of 40 episodes no longer replay as they were logged; it was 0 of 40.",
        "Over all floors, the commonest loss is now Rat at (1,2) on cave (9 games); "
        "it was Bat at (1,2) on cave (9 games).",
        "Over all floors, 6 of 8 (75%) steps of optimal play are now forced; it was 2 of 8 (25%).",
    ]
