"""Adds the error-analysis tables, the figures and the pages to the staged run."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from mota_core.analysis.outputs import file_metadata
from mota_core.fingerprint import digest
from mota_core.game.floor import Floor
from mota_core.pipeline import work
from mota_core.pipeline.work import Catalog, Plan
from mota_core.report.export import export_tables
from mota_core.report.figures import draw_figures
from mota_core.report.pages import write_report
from mota_core.report.svg import as_pdf
from mota_core.study.build import build_tables


def report(plan: Plan) -> None:
    stage, catalog = work.stage_path(plan.run), work.load(work.catalog_path(plan.run), Catalog)
    floors = {floor.hash: floor for floor in (work.load(work.floor_path(entry.key), Floor) for entry in catalog.floors)}
    tables = build_tables(stage, plan.settings.group_by)
    figures, metadata = draw_figures(stage, floors, tables["summary"]), file_metadata(plan.engine)
    for folder in ("figures", "report/figures"):
        (stage / folder).mkdir(parents=True, exist_ok=True)
        for name, svg in figures.items():
            (stage / folder / f"{name}.svg").write_text(svg, encoding="utf-8")
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        pages = pool.submit(write_report, stage, floors, tables, figures)
        pdfs = [pool.submit(_keep_pdf, svg) for svg in set(figures.values())]
        export_tables(tables, stage / "tables", metadata)
        for job in (pages, *pdfs):
            job.result()
    for name, svg in figures.items():
        shutil.copyfile(_pdf_path(svg), stage / "figures" / f"{name}.pdf")
    for path in set(Path("pdfs").iterdir()) - set(map(_pdf_path, figures.values())):
        path.unlink()
    work.save(Path("reported", plan.run), None)


def _pdf_path(svg: str) -> Path:
    return Path("pdfs", digest(svg))


def _keep_pdf(svg: str) -> None:
    """Most figures are the same as in the last run, whose PDF then serves again."""
    known = _pdf_path(svg)
    if not known.exists():
        with work.atomically(known) as file:
            file.write(as_pdf(svg))
