"""Runs a worker once for each part of a job, on Numba's threads.

A job is a tuple of everything that the worker needs. The worker is called through its address. If it were called by
name inside `prange`, Numba would optimise its whole code three more times, which more than doubles the time to compile.

A parallel step waits for its slowest thread. On a busy machine that thread waits milliseconds for a core, which is
ruinous if the steps are short. So `run_short_parts` counts the time that threads have saved or lost, and uses them only
while they are in credit. That changes which thread runs a part, and never a result.
`benchmarks/machinery.py` measures what it saves.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID

import numba
import numpy as np

from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import inline, prange, threaded
from mota_core.jit.intrinsics import Address, call_worker, nanoseconds

# An account holds, in nanoseconds, the work of each part in the last step, and then the time that threads may still
# lose. All searches share one, because they share the machine.
ACCOUNT = np.zeros(numba.config.NUMBA_NUM_THREADS + 1, np.int64)
CREDIT = -1
_FIRST_DEBT = 500_000  # so that a process with little to do never starts its threads
ACCOUNT[CREDIT] = -_FIRST_DEBT
_MOST_CREDIT = 10_000_000  # so that a machine that turns busy is soon noticed
_MOST_DEBT = 100_000_000  # so that a process that was suspended soon gets its threads back
_PATIENCE = 32  # threads get another try once the work without them has taken this many times what they lost


_NO_THREADS = np.zeros(0, np.int64)  # the account of a caller that must run all parts itself
_in_use = threading.Lock()
# OpenMP ends a forked child that uses threads, so there they count as taken for good.
os.register_at_fork(after_in_child=lambda: _in_use.acquire(blocking=False))


@contextmanager
def borrowed_threads() -> Iterator[Ints]:
    """An account for `run_parts`. One Python thread at a time gets Numba's, whose fallback layer aborts on two."""
    if not _in_use.acquire(blocking=False):
        yield _NO_THREADS
        return
    try:
        yield ACCOUNT
    finally:
        _in_use.release()


def machine_is_busy() -> bool:
    """Whether the threads are taken, or have lately lost time and will not get another try soon."""
    return _in_use.locked() or bool(ACCOUNT[CREDIT] < -_FIRST_DEBT)


@threaded
def _run_on_threads(worker: Address, job: Address, parts: int) -> None:
    for part in prange(parts):
        call_worker(worker, job, part)


@threaded
def _time_on_threads(worker: Address, job: Address, parts: int, account: Ints) -> None:
    for part in prange(parts):
        began = nanoseconds(CLOCK_THREAD_CPUTIME_ID)
        call_worker(worker, job, part)
        account[part] = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began


@inline
def _run_in_turn(worker: Address, job: Address, parts: int) -> None:
    for part in range(parts):
        call_worker(worker, job, part)


@inline
def run_parts(worker: Address, job: Address, parts: int, worth_threads: bool, account: Ints) -> None:
    """The arguments come from `worker_for`, `address_of` in a kernel that is still running, and `borrowed_threads`."""
    if worth_threads and len(account) and parts > 1:
        _run_on_threads(worker, job, parts)
    else:
        _run_in_turn(worker, job, parts)


@inline
def run_short_parts(worker: Address, job: Address, parts: int, worth_threads: bool, account: Ints) -> None:
    """Like `run_parts`, for one of many short steps."""
    if not worth_threads or not len(account) or (parts == 1 and account[CREDIT] > 0):
        _run_in_turn(worker, job, parts)
        return
    began = nanoseconds(CLOCK_MONOTONIC)
    if account[CREDIT] > 0:
        _time_on_threads(worker, job, parts, account)
        credit = account[CREDIT] - (nanoseconds(CLOCK_MONOTONIC) - began)
        for part in range(parts):
            credit += account[part]
        account[CREDIT] = max(-_MOST_DEBT, min(_MOST_CREDIT, credit))
    else:
        _run_in_turn(worker, job, parts)
        account[CREDIT] += (nanoseconds(CLOCK_MONOTONIC) - began) // _PATIENCE
