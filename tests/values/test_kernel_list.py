"""The `compile` job builds the very kernels that the other jobs call."""

import json
import subprocess
import sys

import numba
import pytest

from mota_core.analysis.floor_rows import floor_row, move_rows, trap_rows
from mota_core.formats.floors.load import load_floor
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from mota_core.jit.kernel_cache import KernelCache
from mota_core.values.optimal_route import value_route
from mota_core.values.value_table import solve_floor
from tests import warm_up
from tests.conftest import ROOT, judge_episodes


def solve_and_judge():
    for name in ("courtyard", "crypt", "market"):
        floor = load_floor(ROOT / "floors" / f"{name}.toml")
        table = solve_floor(floor, 10**6)
        floor_row(table), move_rows(route := value_route(table)), trap_rows(table, route)
        (log,) = find_logs(ROOT / "episodes" / f"{name}.random.jsonl", ROOT / "outputs")
        judge_episodes(floor, list(read_episodes(log)))


def loaded_by(work):
    """Pairs of a kernel or worker and the types of its arguments. Only a new process has loaded none before."""
    loaded, load = set(), KernelCache.load_overload

    def noting(cache, signature, context):
        loaded.add((cache._py_func.__name__, str(numba.core.sigutils.normalize_signature(signature)[0])))
        return load(cache, signature, context)

    KernelCache.load_overload = noting
    work()
    return sorted(loaded)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_the_listed_kernels_have_the_signatures_of_real_calls(build_once):
    build_once(warm_up.workflow_kernels)
    listed, called = (
        set(map(tuple, json.loads(subprocess.check_output([sys.executable, "-m", __name__, work], cwd=ROOT))))
        for work in ("listed", "called")
    )
    assert called - listed == set()
    assert {"replay", "advance", "back_up_part", "look_up"} <= {name for name, _ in called}


if __name__ == "__main__":
    print(json.dumps(loaded_by(solve_and_judge if sys.argv[1] == "called" else lambda: warm_up.workflow_kernels(None))))
