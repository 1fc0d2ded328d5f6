"""Runs a worker once for each part of a job, on Numba's threads.

The worker is called through its address. Called by name inside `prange`, its whole code would be optimised three more
times, which more than doubles the time to compile.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mota_core.engine.jit import inline, prange, threaded


def _address_of(context: Any, job: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once_value(builder, arguments[0]), cgutils.intp_t)

    return types.intp(job), build


def _call(context: Any, worker: Any, job: Any, part: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, cgutils.intp_t])
        pointer = builder.inttoptr(arguments[1], cgutils.voidptr_t)
        builder.call(builder.inttoptr(arguments[0], function.as_pointer()), [pointer, arguments[2]])
        return target.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), build


address_of, call = intrinsic(_address_of), intrinsic(_call)


@threaded
def _fan_out(worker: int, job: int, parts: int) -> None:
    for part in prange(parts):
        call(worker, job, part)


@inline
def run_parts(worker: int, job: int, parts: int, on_threads: bool) -> None:
    """`worker` comes from `jit.worker_for`, and `job` from `address_of` in a kernel that is still running."""
    if on_threads and parts > 1:
        _fan_out(worker, job, parts)
    else:
        for part in range(parts):
            call(worker, job, part)
