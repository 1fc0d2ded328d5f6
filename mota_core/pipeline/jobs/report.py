"""Adds the error-analysis tables and the pages to the staged run."""

from concurrent.futures import ThreadPoolExecutor

import msgspec
import polars as pl

from mota_core.analysis.parquet import file_metadata
from mota_core.fingerprint import digest
from mota_core.game.floor import Floor
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.report.export import export_tables
from mota_core.report.figure_names import FigureNames
from mota_core.report.pages import write_report
from mota_core.study.build import build_tables
from mota_core.study.corpus import Corpus


def run(job: Job) -> None:
    stage = job.input(files.SUMMARY).parent
    decoded = (msgspec.msgpack.decode(entry.encoded, type=Floor) for entry in job.catalog.floors.values())
    floors = {floor.hash: floor for floor in decoded}
    tables = build_tables(stage, job.plan.study.group_by, job.plan.study.compare, job.plan.study.pair_by)
    figures = FigureNames(stage, tables, job.plan.study.figure_floors).on_pages()
    corpus = Corpus(stage, job.plan.study.group_by, job.plan.study.compare)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        pages = pool.submit(write_report, stage, corpus, floors, tables, figures)
        metadata = file_metadata(digest(job.plan.code["solve"], job.plan.code["judge"]))
        export_tables(tables, floors, stage / "tables", metadata)
        pages.result()
