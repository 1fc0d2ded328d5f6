"""Compares the win rates and HP ratios of each two values of a key."""

import polars as pl

from mota_core.analysis.schema import polars_schema
from mota_core.study.corpus import Corpus
from mota_core.study.registry import STUDY_TABLES


def comparisons(corpus: Corpus) -> pl.LazyFrame:
    return pl.LazyFrame(schema=polars_schema(STUDY_TABLES["comparisons"].columns))
