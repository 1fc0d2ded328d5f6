"""The declared tables agree with their builders and with the docs, and are quick to list."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from mota_core.analysis.schema import empty, polars_schema
from mota_core.analysis.tables import TABLES, Column
from mota_core.study.build import build_table
from mota_core.study.registry import ACTION, BEST_ACTION, STUDY_TABLES
from tests.judging import corpus_of, tables_of

ROOT = Path(__file__).parents[2]


def quoted(text):
    return re.findall(r"`(\w+)`", text)


def names(table):
    return [column.name for column in table.columns]


@pytest.fixture
def no_episodes(tmp_path):
    for name in TABLES:
        empty(name).write_parquet(tmp_path / f"{name}.parquet")
    return tmp_path


def test_listing_the_tables_loads_no_heavy_library():
    code = "import sys, mota_core.study.registry, mota_core.game.wording; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "mota_core.analysis.tables" in loaded and not {"polars", "numba", "numpy"} & set(loaded)


@pytest.mark.parametrize(
    ("group_by", "keys"), [(["arm"], ["arm"]), (["agent", "floor"], ["agent", "floor", "floor_hash"])]
)
def test_every_table_has_its_declared_columns(no_episodes, group_by, keys):
    built = {name: table.schema for name, table in tables_of(no_episodes, group_by).items()}
    assert built == {name: polars_schema(table.all_columns(keys)) for name, table in STUDY_TABLES.items()}


def test_a_builder_must_give_exactly_the_declared_columns(no_episodes):
    blame, corpus = STUDY_TABLES["blame"], corpus_of(no_episodes, ["agent"])
    with pytest.raises(ValueError, match="disagree on overrides_that_lost"):
        build_table(replace(blame, columns=blame.columns[:-1]), corpus)
    with pytest.raises(ValueError, match="disagree on extra"):
        build_table(replace(blame, columns=(*blame.columns, Column("extra", int, "Never built."))), corpus)


def test_the_docs_list_the_columns_of_the_main_tables():
    documented = {}
    for section in (ROOT / "docs" / "tables.md").read_text(encoding="utf-8").split("\n## ")[1:]:
        lists = re.findall(r"^Columns: ([^.]*)", section, re.M) or re.findall(r"^\| ([^|]*)", section, re.M)
        documented[section.split()[0]] = quoted(" ".join(lists))
    documented["loss_points"] += [
        name for name in documented["decisions"] if name not in ("routine", "estimated_regret")
    ]
    documented["mistakes"] += documented["decisions"]
    assert {n: sorted(columns) for n, columns in documented.items()} == {n: sorted(names(t)) for n, t in TABLES.items()}


def test_the_docs_list_the_columns_of_the_error_analysis():
    page = (ROOT / "docs" / "report.md").read_text(encoding="utf-8")
    for phrase, columns in ("the action", ACTION), ("the best action", BEST_ACTION):
        page = page.replace(phrase, " ".join(f"`{name}`" for name in columns))
    rows = re.findall(r"^\| `(\w+)` \|[^|\n]*\|([^|\n]*)\|$", page, re.M)
    assert {name: quoted(cell) for name, cell in rows} == {name: names(table) for name, table in STUDY_TABLES.items()}
