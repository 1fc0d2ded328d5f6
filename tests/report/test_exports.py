"""The exported tables and figures."""

import csv
import re
from xml.etree import ElementTree

import polars as pl

from mota_core.study.registry import GRID, STUDY_TABLES
from tests.commands import mota
from tests.conftest import read_tables
from tests.latex import compile_latex, needs_latex
from tests.report_corpus import HOSTILE


def test_text_stays_text(report_outputs):
    with (report_outputs / "tables" / "summary.csv").open(encoding="utf-8") as file:
        assert [row["agent"] for row in csv.DictReader(file)] == ["plain", f"'{HOSTILE}"]
    assert r"=1+1 \| \<img src=x" in (report_outputs / "tables" / "summary.md").read_text(encoding="utf-8")
    for path in (report_outputs / "figures").glob("*.svg"):
        assert "img" not in {element.tag.rpartition("}")[2] for element in ElementTree.parse(path).iter()}
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert len(list((report_outputs / "figures").iterdir())) == 2 * (2 * 4 + 4)  # four charts in two widths, four maps


@needs_latex
def test_latex_compiles_and_fits_the_page(report_outputs, review_outputs, tmp_path):
    paths = [
        each / "tables" / f"{name}.tex" for each in (report_outputs, review_outputs) for name in [*STUDY_TABLES, GRID]
    ]
    assert "Overfull" not in compile_latex(paths, tmp_path)


def test_explain_exports_a_figure(report_outputs, tmp_path):
    mota("explain", "died", "--outputs", report_outputs, "--figure", tmp_path / "a.svg")
    assert "optimum 14" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_level_0_is_named_where_a_floor_has_several(review_outputs):
    tables = review_outputs / "tables"
    for name in ("routes.md", "routes/market.md", "routes/market.tex"):
        assert "Rat (2,2) on level 0 " in (tables / name).read_text(encoding="utf-8")
    assert "level" not in (tables / "routes" / "yard.md").read_text(encoding="utf-8")
    explanations = pl.read_parquet(review_outputs / "mistakes.parquet").filter(floor="market")["explanation"]
    assert set(re.findall(r"\(\d,\d\)( on level \d)?", " ".join(explanations))) == {" on level 0", " on level 1"}


def test_a_report_with_brackets_claims_only_what_the_full_run_bears_out(review_outputs, tmp_path):
    """The same games under a tiny budget: with unknown turns, reasoning, and interrupted and diverged episodes."""
    small, turn = review_outputs.with_name("bracketed"), ["episode", "turn"]
    episodes, decisions = read_tables(small, ["episodes", "decisions"]).values()
    assert episodes["interrupted"].any() and "diverged" in episodes["status"] and decisions["reasoning"].count()
    both = decisions.join(pl.read_parquet(review_outputs / "decisions.parquet"), on=turn).fill_null(0)
    assert (both["value_after"] <= both["value_after_right"]).all()
    assert (both["value_after_right"] <= both["value_after_max"]).all()

    summary = pl.read_parquet(small / "tables" / "summary.parquet")
    assert summary["episodes"].sum() + summary["interrupted"].sum() == len(episodes)
    assert summary["lost"].sum() == episodes["first_lost_turn"].count()
    assert "‡" in (small / "tables" / "grid.md").read_text(encoding="utf-8")

    unknown = decisions.filter(pl.col("value_after").is_null(), pl.col("value_after_max") > 0).row(0, named=True)
    printed = mota("explain", unknown["episode"], "--outputs", small, "--all", "--figure", tmp_path / "a.svg").stdout
    assert f"unknown (at most {unknown['value_after_max']})" in printed
    assert "best known value" in (tmp_path / "a.svg").read_text(encoding="utf-8")
