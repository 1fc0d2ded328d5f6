"""Frames are held to the declared columns."""

import polars as pl
import pytest

from mota_core.analysis.schema import conform, from_rows
from mota_core.analysis.tables import TABLES


def test_an_undeclared_column_is_refused():
    with pytest.raises(ValueError, match="problems does not declare mesage"):
        conform("problems", pl.DataFrame({"source": ["a"], "mesage": ["b"]}))
    with pytest.raises(ValueError, match="problems does not declare mesage"):
        from_rows("problems", [{"source": "a"}] * 200 + [{"mesage": "b"}])


def test_missing_columns_are_null_and_rows_are_sorted():
    table = conform("problems", pl.DataFrame({"turn": [2.0, 1.0], "source": ["b", "a"]}))
    assert table.rows() == [("a", None, 1, None, None), ("b", None, 2, None, None)]
    assert table.schema["turn"] == pl.Int64


@pytest.mark.parametrize("table", TABLES.values(), ids=list(TABLES))
def test_columns_are_distinct_and_described(table):
    names = [column.name for column in table.columns]
    assert len(set(names)) == len(names) and set(table.order) <= set(names)
    assert all(column.description for column in table.columns)
