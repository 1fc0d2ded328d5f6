"""Runs a worker once for each part of a job, on Numba's threads.

A job is a tuple of everything that the worker needs. The worker is called through its address. If it were called by
name inside `prange`, Numba would optimise its whole code three more times, which more than doubles the time to compile.
"""

from mota_core.engine.intrinsics import Address, call_worker
from mota_core.engine.jit import inline, prange, threaded


@threaded
def _run_on_threads(worker: Address, job: Address, parts: int) -> None:
    for part in prange(parts):
        call_worker(worker, job, part)


@inline
def run_parts(worker: Address, job: Address, parts: int, on_threads: bool) -> None:
    """`worker` comes from `worker_for`, and `job` from `address_of` in a kernel that is still running."""
    if on_threads and parts > 1:
        _run_on_threads(worker, job, parts)
    else:
        for part in range(parts):
            call_worker(worker, job, part)
