"""Rows that contradict each other are never reported."""

import polars as pl
import pytest
from polars import col

from mota_core.analysis.self_check import check_judgement
from mota_core.game.errors import SolverError
from mota_core.values.brackets import Bracket
from mota_core.values.optimal_route import value_route
from mota_core.values.value_table import solve_floor
from tests.conftest import judge_plays
from tests.yard import FLOOR


@pytest.fixture(scope="module")
def table():
    return solve_floor(FLOOR, 10**4)


@pytest.fixture(scope="module")
def rows(table):
    return judge_plays(FLOOR, [[FLOOR.nodes[node].action[1:5] for node in table.root.route]])


@pytest.mark.parametrize(
    ("name", "changes", "breach"),
    [
        ("decisions", {"value_after": col("value_after") + 1, "value_after_max": 99}, "the regret is negative"),
        ("decisions", {"value_before_max": pl.lit(1)}, "above its own bound"),
        ("options", {"value": col("value") + 1}, "not the best of its options"),
        ("options", {"value_max": col("value_max") - 1}, "not the best of its options"),
        ("episodes", {"final_hp": col("final_hp") + 1}, "above the optimum"),
    ],
)
def test_each_kind_of_breach(table, rows, name, changes, breach):
    check_judgement(rows, {FLOOR.hash: table.root.high})
    with pytest.raises(SolverError, match=breach):
        check_judgement(
            rows._replace(**{name: getattr(rows, name).with_columns(**changes)}), {FLOOR.hash: table.root.high}
        )


@pytest.mark.parametrize("has_table", [True, False])
def test_an_optimum_that_no_route_reaches(has_table):
    table = solve_floor(FLOOR, 10**4)
    table.root, table.stored = Bracket(15, 15, table.root.route), table.stored if has_table else None
    with pytest.raises(SolverError, match="does not replay to 15 HP"):
        value_route(table)
