"""Compiling exported tables."""

import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compile_latex(paths, folder):
    """Typeset the files in one article, and return what pdfLaTeX printed."""
    body = "\n\n".join(path.read_text(encoding="utf-8") for path in paths)
    document = f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    (folder / "a.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=folder, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-800:]
    return done.stdout.decode(errors="replace")
