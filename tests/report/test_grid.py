"""The grid of agents by floors."""

import csv

import polars as pl

from mota_core.analysis.schema import polars_schema
from mota_core.report.tables.export import export_grid
from mota_core.report.tables.grid import grid
from mota_core.study.registry import STUDY_TABLES
from tests.latex import compile_latex, needs_latex
from tests.report_corpus import HOSTILE


def cells(*rows):
    usual = {"agent": "x", "optimum": 68, "upper_bound": 68, "episodes": 10, "wins": 0, "deaths": 0}
    schema = polars_schema(STUDY_TABLES["grid_cells"].all_columns(["agent", "condition"]))
    return pl.DataFrame([usual | {"floor_hash": row["floor"]} | row for row in rows], schema=schema)


def test_the_cells():
    table = grid(
        cells(
            {"floor": "a", "wins": 4, "mean_hp_ratio": 0.2, "deaths": 3},
            {"floor": "a", "agent": "y"},
            {"floor": "b #1", "optimum": 40, "wins": 1},
            {"floor": "b #2", "optimum": None, "upper_bound": 0},
            {"floor": "tower", "optimum": None, "highest_floor": "MT18"},
        )
    )
    assert table.columns == ["agent", "a", "b #1", "b #2", "tower"]
    assert table.rows() == [
        ("Exact optimum (HP)", "68", "40 to 68", "no win", "—"),
        ("x", "4/10 (0.20) †3", "1/10", "0/10", "0/10 MT18"),
        ("y", "0/10", "—", "—", "—"),
    ]


def test_the_grid_of_a_run(report_outputs):
    assert pl.read_parquet(report_outputs / "tables" / "grid.parquet").rows() == [
        ("Exact optimum (HP)", "34", "14"),
        (f"{HOSTILE}, a", "—", "3/5 (1.00) †1 ‡1"),
        ("plain, —", "0/1 †1", "—"),
    ]


@needs_latex
def test_many_floors_of_any_name_stay_text_and_fit_the_page(tmp_path):
    names = [HOSTILE, "agent", "*", "^.*$", "", "W" * 60, *(f"floor_{number}" for number in range(20))]
    agents = ["deepseek-v4-flash-0731-with-a-long-prompt", *map(str, range(20))]
    rows = [{"floor": n, "agent": a, "wins": 4, "mean_hp_ratio": 0.2, "deaths": 3} for n in names for a in agents]
    export_grid(cells(*rows), tmp_path, {"run_id": "0"})
    with (tmp_path / "grid.csv").open(encoding="utf-8") as file:
        header = next(csv.reader(file))
    assert f"'{HOSTILE}" in header and len(set(header)) == 1 + len(names)
    assert r"\| \<img" in (tmp_path / "grid.md").read_text(encoding="utf-8").splitlines()[0]
    assert (tmp_path / "grid.tex").read_text(encoding="utf-8").count(r"\dag") == len(rows)
    assert "Overfull" not in compile_latex([tmp_path / "grid.tex"], tmp_path)
