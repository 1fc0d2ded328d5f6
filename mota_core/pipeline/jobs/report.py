"""Adds the error-analysis tables, the conclusions that moved and the overview to the staged run."""

import polars as pl

from mota_core.analysis.parquet import write_table
from mota_core.analysis.schema import empty
from mota_core.analysis.tables import CONCLUSIONS
from mota_core.game.errors import InputError
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.jobs.provenance import run_metadata
from mota_core.pipeline.records import Findings
from mota_core.report.figures.of_run import FigureNames
from mota_core.report.pages.site import write_report
from mota_core.report.tables.export import export_tables
from mota_core.report.tables.readable import floor_labels
from mota_core.study.build import build_tables
from mota_core.study.conclusions import find_conclusions, summarise_conclusions
from mota_core.study.corpus import Corpus
from mota_core.study.findings import summarise_comparisons

_CONCLUSIONS_SHOWN = 10


def run(job: Job) -> None:
    stage, study, metadata = job.input(files.SUMMARY).parent, job.plan.study, run_metadata(job)
    floors = {floor.hash: floor for floor in map(job.floor, job.catalog.floors)}
    corpus = Corpus(stage, study)
    tables = build_tables(corpus)
    try:
        moved = find_conclusions(job.outputs_folder, stage, tables)
    except (InputError, pl.exceptions.PolarsError):  # there are no earlier tables to compare with
        moved = empty("conclusions")
    write_table(stage / "conclusions.parquet", CONCLUSIONS.columns, [moved], metadata)
    compared = summarise_comparisons(corpus, tables["comparisons"], _CONCLUSIONS_SHOWN)
    files.save(stage / files.FINDINGS, Findings(summarise_conclusions(moved, _CONCLUSIONS_SHOWN), compared))
    figures = FigureNames(stage, tables, study.figure_floors).on_pages()
    write_report(stage, corpus, floors, tables, figures, metadata["run_id"])
    export_tables(tables, floors, floor_labels(corpus.scan("floors").collect()), stage / "tables", metadata)
