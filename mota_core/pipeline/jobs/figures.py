"""Adds the figures to the staged run."""

from mota_core.game.wording import counted
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.progress import say
from mota_core.report.figures.of_run import TABLES_DRAWN, FigureNames, Figures
from mota_core.report.figures.pdf import as_pdf
from mota_core.study.build import build_table
from mota_core.study.corpus import Corpus
from mota_core.study.registry import STUDY_TABLES


def run(job: Job) -> None:
    stage, study = job.input(files.SUMMARY).parent, job.plan.study
    styles = job.outputs_folder / files.WORK / "styles.msgpack"
    floors = {floor.hash: floor for floor in map(job.floor, job.catalog.floors)}
    corpus = Corpus(stage, study)
    tables = {name: build_table(STUDY_TABLES[name], corpus) for name in TABLES_DRAWN}
    names = FigureNames(stage, tables, study.figure_floors)
    if (left_out := len(floors) - study.figure_floors) > 0:
        say(f"figures: {counted(left_out, 'floor')} got only their maps; raise figure_floors for those")

    figures = Figures(corpus, tables, files.load_if_usable(styles, dict[str, int]) or {})
    on_pages = set(names.on_pages())

    def write(name: str, svg: str, with_pdf: bool) -> None:
        is_wanted = study.floor_pdfs or not name.endswith(".values.column")
        in_report = [stage / "report" / "figures"] * (name.removesuffix(".column") in on_pages)
        for folder in [stage / "figures"] * is_wanted + in_report:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.svg").write_text(svg, encoding="utf-8")
        if with_pdf:
            (stage / "figures" / f"{name}.pdf").write_bytes(as_pdf(svg))

    for name, svg in figures.overall(names):
        write(name, svg, with_pdf=True)
    for name, svg in figures.value_charts(names):
        write(name, svg, study.floor_pdfs)
    for name, svg, in_full in figures.maps(names, floors):
        write(name, svg, study.floor_pdfs and in_full)
    files.save(styles, figures.styles)
