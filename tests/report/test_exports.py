"""The exported tables and figures."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.commands import mota
from tests.report_corpus import HOSTILE

TABLES = ["summary", "loss_census", "decision_census", "departures", "blame", "overrides", "floors", "routes"]


def test_text_stays_text(report_outputs):
    with (report_outputs / "tables" / "summary.csv").open(encoding="utf-8") as file:
        assert [row["agent"] for row in csv.DictReader(file)] == ["plain", f"'{HOSTILE}"]
    assert r"=1+1 \| \<img src=x" in (report_outputs / "tables" / "summary.md").read_text(encoding="utf-8")
    for path in (report_outputs / "figures").glob("*.svg"):
        assert "img" not in {element.tag.rpartition("}")[2] for element in ElementTree.parse(path).iter()}
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert len(list((report_outputs / "figures").iterdir())) == 2 * 7


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(report_outputs, tmp_path):
    body = "\n\n".join((report_outputs / "tables" / f"{name}.tex").read_text(encoding="utf-8") for name in TABLES)
    document = f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "a.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-800:]


def test_explain_exports_a_figure(report_outputs, tmp_path):
    mota("explain", "died", "--outputs", report_outputs, "--figure", tmp_path / "a.svg")
    assert "optimum 14" in (tmp_path / "a.svg").read_text(encoding="utf-8")
