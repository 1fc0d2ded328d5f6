"""Adds the figures to the staged run. One whose data is as in the last run is copied instead of drawn."""

import shutil
from importlib.metadata import version
from pathlib import Path

import msgspec

from mota_core.analysis.manifest import file_hash
from mota_core.game.wording import counted
from mota_core.jit.fingerprint import code_fingerprint, digest
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.progress import say
from mota_core.report.figures.of_run import TABLES_DRAWN, FigureNames, Figures
from mota_core.report.figures.vega import Spec, as_pdf, as_svg
from mota_core.study.build import build_table
from mota_core.study.corpus import Corpus
from mota_core.study.registry import STUDY_TABLES


class FigureWriter:
    """`checksums` records each file under a hash of what it was drawn from, to be the next run's `earlier`."""

    def __init__(self, published: Path, staged: Path, earlier: dict[str, str]) -> None:
        self._published, self._staged, self._earlier = published, staged, earlier
        self._renderer = version("vl-convert-python"), code_fingerprint("report.figures.vega", "report.figures.vega")
        self.checksums: dict[str, str] = {}
        staged.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, figure: Spec | str, with_pdf: bool = True) -> None:
        source = digest(self._renderer, msgspec.json.encode(figure))
        svg, pdf = self._staged / f"{name}.svg", self._staged / f"{name}.pdf"
        for path in (svg, pdf) if with_pdf else (svg,):
            key, old = source + path.suffix, self._published / path.name
            if old.is_file() and self._earlier.get(key) == file_hash(old):
                shutil.copyfile(old, path)
            else:
                path.write_bytes(as_svg(figure).encode() if path == svg else as_pdf(svg.read_text(encoding="utf-8")))
            self.checksums[key] = file_hash(path)


def run(job: Job) -> None:
    stage, study = job.input(files.SUMMARY).parent, job.plan.study
    drawn, styles = (job.outputs_folder / files.WORK / name for name in ("figures.msgpack", "styles.msgpack"))
    floors = {floor.hash: floor for floor in map(job.floor, job.catalog.floors)}
    corpus = Corpus(stage, study)
    tables = {name: build_table(STUDY_TABLES[name], corpus) for name in TABLES_DRAWN}
    names = FigureNames(stage, tables, study.figure_floors)
    if (left_out := len(floors) - study.figure_floors) > 0:
        say(f"figures: {counted(left_out, 'floor')} got no charts or PDFs; raise figure_floors for those")

    figures = Figures(corpus, tables, files.load_if_usable(styles, dict[str, int]) or {})
    earlier = files.load_if_usable(drawn, dict[str, str]) or {}
    writer = FigureWriter(job.outputs_folder / "figures", stage / "figures", earlier)
    for charts in (figures.overall(names), figures.value_charts(names)):
        for name, spec in charts:
            writer.write(name, spec)
    for name, svg, with_pdf in figures.maps(names, floors):
        writer.write(name, svg, with_pdf)
    (stage / "report" / "figures").mkdir(parents=True, exist_ok=True)
    for name in names.on_pages():
        shutil.copyfile(stage / "figures" / f"{name}.svg", stage / "report" / "figures" / f"{name}.svg")
    files.save(drawn, writer.checksums)
    files.save(styles, figures.styles)
