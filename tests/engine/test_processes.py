"""Kernels survive a damaged cache, a failed compile, forked workers and Python's threads."""

import fcntl
import os
import shutil
import subprocess
import sys

import numba
import pytest

import mota_core
from mota_core.encoding.formula import one_cost
from mota_core.jit.cache_folder import kernel_cache_root
from tests.commands import mota
from tests.conftest import ROOT
from tests.yard import FLOOR

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")

PARALLEL = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import mota_core
from mota_core.jit.threads import ACCOUNT, CREDIT
from tests.random_floors import as_floor, maze_floor

def optimum(seed):
    ACCOUNT[CREDIT] = 10**12  # so that threads are used however busy the machine is
    table = mota_core.ValueTable(as_floor(maze_floor(seed, 4)))
    return table.probe(table.start).upper_bound

alone = list(map(optimum, [1, 1, 2, 2]))
for pool in ProcessPoolExecutor(2, multiprocessing.get_context("fork")), ThreadPoolExecutor(2):
    with pool:
        assert list(pool.map(optimum, [1, 1, 2, 2])) == alone
"""


@pytest.mark.parametrize("layer", ["default", "workqueue"])
def test_forked_workers_and_threads_after_a_parallel_search(layer):
    variables = os.environ | {"NUMBA_THREADING_LAYER": layer, "NUMBA_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", PARALLEL], cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_empty_and_cut_off_files_in_the_cache_are_made_again(tmp_path):
    mota_core.solve(FLOOR)
    cache = shutil.copytree(kernel_cache_root(), tmp_path / "cache")
    damaged = {"*/*.one_cost*.nbi": 0, "*/*._callback*.nbc": 100}
    for pattern, size in damaged.items():
        assert [os.truncate(path, size) for path in cache.glob(pattern)]
    printed = mota("solve", ROOT / "floors" / "crypt.toml", env={"NUMBA_CACHE_DIR": str(cache)}).stdout
    assert "optimum 51 HP" in printed


def test_a_failed_compile_gives_up_its_lock():
    with pytest.raises(numba.TypingError):
        one_cost.compile((numba.float32,) * 6)
    with open(os.path.join(one_cost._cache.cache_path, "one_cost.lock")) as lock:
        assert fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB) is None
