"""Builds the error-analysis tables that the registry lists."""

from importlib import import_module

import polars as pl

from mota_core.analysis.schema import polars_schema
from mota_core.study.corpus import Corpus
from mota_core.study.registry import GROUP, GROUP_KEYS, STUDY_TABLES, StudyTable


def build_tables(corpus: Corpus) -> dict[str, pl.DataFrame]:
    """Every error-analysis table, by name."""
    return {name: build_table(table, corpus) for name, table in STUDY_TABLES.items()}


def build_table(table: StudyTable, corpus: Corpus) -> pl.DataFrame:
    """The table with its declared types and order. Raises `ValueError` if its builder gives other columns."""
    module, function = table.builder.split(".")
    rows: pl.LazyFrame = getattr(import_module(f"mota_core.study.{module}"), function)(corpus)
    schema = polars_schema(table.all_columns(corpus.group_keys))
    own_keys = [key for key in corpus.group_keys if key not in GROUP_KEYS and table.grouped]
    schema.update({key: corpus.episodes.schema[key] for key in own_keys})
    if differing := set(rows.collect_schema()) ^ set(schema):
        raise ValueError(f"{table.builder} and the table {table.name} disagree on {', '.join(sorted(differing))}")
    typed = rows.select(pl.col(name).cast(dtype) for name, dtype in schema.items())
    descending = _sort_keys(table, corpus.group_keys, schema.names())
    order = [(by, down) for key, down in descending.items() for by in _sorted_by(key, key in own_keys)]
    return typed.sort([by for by, _ in order], descending=[down for _, down in order]).collect()


def _sorted_by(key: str, is_own: bool) -> list[pl.Expr]:
    """The user's labels may be numbers written as text, as all of `env` is, and "2" belongs before "10"."""
    return [pl.col(key).cast(pl.Float64, strict=False), pl.col(key)] if is_own else [pl.col(key)]


def _sort_keys(table: StudyTable, group_keys: list[str], columns: list[str]) -> dict[str, bool]:
    """The columns to sort by, in order, and whether each goes from high to low."""
    descending: dict[str, bool] = {}
    for entry in [*table.order, *columns]:
        for key in group_keys if entry == GROUP else [entry]:
            if key in columns or key not in {*GROUP_KEYS, *group_keys}:
                descending.setdefault(key.removeprefix("-"), key.startswith("-"))
    return descending
