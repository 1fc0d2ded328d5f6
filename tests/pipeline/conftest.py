"""Folders with `logs`, `floors` and the outputs of a first run in `out`."""

import os
import shutil

import pytest

from tests.workflow_runs import run, write_inputs


def first_run(folder):
    write_inputs(folder)
    run(folder, snakemake=True)


@pytest.fixture
def folder(build_once, tmp_path):
    """Its inputs may be added to, renamed and removed, but not edited.

    They are links to those of a shared run, since a run takes the copy of a file for a changed file.
    """
    original = build_once(first_run)
    shutil.copytree(original / "out", tmp_path / "out", symlinks=True)
    for name in ("logs", "floors"):
        shutil.copytree(original / name, tmp_path / name, copy_function=os.symlink)
    return tmp_path


@pytest.fixture
def editable_folder(tmp_path):
    """It costs a run of its own."""
    write_inputs(tmp_path)
    run(tmp_path)
    return tmp_path
