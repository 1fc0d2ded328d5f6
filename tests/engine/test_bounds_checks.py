"""A run with NUMBA_BOUNDSCHECK=1 really checks, also inside the workers of a search."""

import subprocess
import sys

import numba
import pytest

from tests.conftest import ROOT

TOO_FEW_LAYERS = """
import mota_core
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import NO_PRUNING
from mota_core.search.forward import Search

board = Board(mota_core.load_floor("tests/cases/towers/long_chain"))
board.encoding(NO_PRUNING).layers = 20
Search(board.encoding(NO_PRUNING), board.start[None], 10**6)
"""


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")
def test_a_write_out_of_bounds_ends_the_run():
    done = subprocess.run([sys.executable, "-c", TOO_FEW_LAYERS], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode and "IndexError" in done.stderr, done.stderr
