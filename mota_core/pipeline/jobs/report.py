"""Adds the error-analysis tables, the figures and the pages to the staged run."""

from concurrent.futures import ThreadPoolExecutor

import msgspec
import polars as pl

from mota_core.analysis.parquet import file_metadata
from mota_core.fingerprint import digest
from mota_core.game.floor import Floor
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.ownership import checksum
from mota_core.report.export import export_tables
from mota_core.report.figures import draw_figures
from mota_core.report.pages import write_report
from mota_core.report.svg import as_pdf
from mota_core.study.build import build_tables


def run(job: Job) -> None:
    stage = job.input(files.SUMMARY).parent
    decoded = (msgspec.msgpack.decode(entry.encoded, type=Floor) for entry in job.catalog.floors.values())
    floors = {floor.hash: floor for floor in decoded}
    tables = build_tables(stage, job.plan.study.group_by, job.plan.study.compare, job.plan.study.pair_by)
    figures, for_print = draw_figures(stage, floors, tables["summary"], job.plan.study.figure_floors)
    if (left_out := len(floors) - job.plan.study.figure_floors) > 0:
        files.say(f"report: {files.counted(left_out, 'floor')} got no charts or PDFs; raise figure_floors for those")
    for folder in ("figures", "report/figures"):
        (stage / folder).mkdir(parents=True, exist_ok=True)
        for name, svg in figures.items():
            (stage / folder / f"{name}.svg").write_text(svg, encoding="utf-8")
    known = job.outputs_folder / files.WORK / "figures.msgpack"
    last = files.load_if_usable(known, dict[str, int]) or {}

    def write_pdf(name: str) -> tuple[str, int]:
        """Most figures are the same as in the last run, whose PDF then serves again."""
        key, old, new = digest(figures[name]), *(f / "figures" / f"{name}.pdf" for f in (job.outputs_folder, stage))
        is_same = old.is_file() and last.get(key) == checksum(old)
        new.write_bytes(old.read_bytes() if is_same else as_pdf(figures[name]))
        return key, checksum(new)

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        pages, pdfs = pool.submit(write_report, stage, floors, tables, figures), pool.map(write_pdf, for_print)
        export_tables(tables, stage / "tables", file_metadata(digest(job.plan.code["solve"], job.plan.code["judge"])))
        pages.result()
        files.save(known, dict(pdfs))
