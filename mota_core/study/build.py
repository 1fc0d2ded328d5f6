"""Builds the error-analysis tables that the registry lists."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import polars as pl

from mota_core.analysis.schema import polars_schema
from mota_core.study.corpus import Corpus
from mota_core.study.registry import GROUP, GROUP_KEYS, STUDY_TABLES, StudyTable


def build_tables(outputs: Path, group_by: Sequence[str]) -> dict[str, pl.DataFrame]:
    """Every error-analysis table for an outputs folder, by name."""
    corpus = Corpus(outputs, group_by)
    return {name: build_table(table, corpus) for name, table in STUDY_TABLES.items()}


def build_table(table: StudyTable, corpus: Corpus) -> pl.DataFrame:
    """The table with its declared types and order. Raises `ValueError` if its builder gives other columns."""
    module, function = table.builder.split(".")
    rows: pl.LazyFrame = getattr(import_module(f"mota_core.study.{module}"), function)(corpus)
    schema = polars_schema(table.all_columns(corpus.group_keys))
    if differing := set(rows.collect_schema()) ^ set(schema):
        raise ValueError(f"{table.builder} and the table {table.name} disagree on {', '.join(sorted(differing))}")
    typed = rows.select(pl.col(name).cast(dtype) for name, dtype in schema.items())
    descending = _sort_keys(table, corpus.group_keys, schema.names())
    return typed.sort(list(descending), descending=list(descending.values())).collect()


def _sort_keys(table: StudyTable, group_keys: list[str], columns: list[str]) -> dict[str, bool]:
    """The columns to sort by, in order, and whether each goes from high to low."""
    descending: dict[str, bool] = {}
    for entry in [*table.order, *columns]:
        for key in group_keys if entry == GROUP else [entry]:
            if key in columns or key not in GROUP_KEYS:
                descending.setdefault(key.removeprefix("-"), key.startswith("-"))
    return descending
