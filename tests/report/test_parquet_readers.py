"""Every Parquet file of a run reads the same in pyarrow, pandas and DuckDB, and describes its columns."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

from mota_core.analysis.tables import TABLES
from mota_core.study.registry import GROUP_KEYS, STUDY_TABLES

FILES = {
    **{f"{name}.parquet": table.columns for name, table in TABLES.items()},
    **{f"tables/{name}.parquet": table.all_columns(list(GROUP_KEYS)) for name, table in STUDY_TABLES.items()},
}


@pytest.mark.parametrize("name", FILES)
def test_every_reader_gives_the_same_rows(report_outputs, name):
    path = report_outputs / name
    expected = pl.read_parquet(path)
    assert pq.read_table(path).to_pylist() == expected.to_dicts()
    frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
    assert frame.to_dict("records") == expected.to_dicts()
    relation = duckdb.read_parquet(str(path))
    assert (relation.columns, relation.fetchall()) == (expected.columns, expected.rows())


@pytest.mark.parametrize("name", FILES)
def test_every_column_has_its_description(report_outputs, name):
    declared = {column.name: column.description for column in FILES[name]}
    stored = {field.name: field.metadata[b"description"].decode() for field in pq.read_schema(report_outputs / name)}
    assert stored.items() <= declared.items() and all(stored.values())
    assert declared.keys() - stored.keys() <= GROUP_KEYS.keys()
