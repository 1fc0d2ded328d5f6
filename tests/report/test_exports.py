"""The exported tables and figures."""

import csv
from xml.etree import ElementTree

from mota_core.study.registry import GRID, STUDY_TABLES
from tests.commands import mota
from tests.latex import compile_latex, needs_latex
from tests.report_corpus import HOSTILE


def test_text_stays_text(report_outputs):
    with (report_outputs / "tables" / "summary.csv").open(encoding="utf-8") as file:
        assert [row["agent"] for row in csv.DictReader(file)] == ["plain", f"'{HOSTILE}"]
    assert r"=1+1 \| \<img src=x" in (report_outputs / "tables" / "summary.md").read_text(encoding="utf-8")
    for path in (report_outputs / "figures").glob("*.svg"):
        assert "img" not in {element.tag.rpartition("}")[2] for element in ElementTree.parse(path).iter()}
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert len(list((report_outputs / "figures").iterdir())) == 2 * (2 * 4 + 4)  # four charts in two widths, four maps


@needs_latex
def test_latex_compiles(report_outputs, tmp_path):
    compile_latex([report_outputs / "tables" / f"{name}.tex" for name in [*STUDY_TABLES, GRID]], tmp_path)


def test_explain_exports_a_figure(report_outputs, tmp_path):
    mota("explain", "died", "--outputs", report_outputs, "--figure", tmp_path / "a.svg")
    assert "optimum 14" in (tmp_path / "a.svg").read_text(encoding="utf-8")
