"""The decorators that compile kernels. Under NUMBA_DISABLE_JIT=1 they return the Python function unchanged."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from mota_core.fingerprint import kernel_cache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}

prange: Callable[[int], range] = numba.prange


@contextmanager
def _configured(**settings: object) -> Iterator[None]:
    """Change Numba's global settings for a while, and restore them so that a user's own kernels are not affected."""
    previous = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(previous)


class _ScalarLoops(event.Listener):  # type: ignore[misc]
    """Turns off loop vectorisation for our kernels. Their loops are so short that it only slows them down."""

    def __init__(self) -> None:
        self._previous: list[bool] = []

    def on_start(self, compiling: Any) -> None:
        self._previous.append(numba.config.LOOP_VECTORIZE)
        if compiling.data["dispatcher"].py_func.__module__.startswith("mota_core."):
            numba.config.LOOP_VECTORIZE = False

    def on_end(self, compiling: Any) -> None:
        numba.config.LOOP_VECTORIZE = self._previous.pop()


event.register("numba:compile", _ScalarLoops())


def _stop_on_index_error(failure: "sys.UnraisableHookArgs") -> None:
    """End the process if a worker fails a bounds check. A worker cannot raise, so the search would carry on."""
    sys.__unraisablehook__(failure)
    if failure.exc_type is IndexError:
        os.abort()


def _cached(function: _Function, **options: bool) -> _Function:
    with _configured(CACHE_DIR=str(kernel_cache())):
        return cast(_Function, numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(function))


def inline(function: _Function) -> _Function:
    """A helper that only other kernels call, and that is compiled into them."""
    return cast(_Function, numba.njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def helper(function: _Function) -> _Function:
    """A helper that only other kernels call, and that is too large to be copied into each."""
    return cast(_Function, numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function))


def kernel(function: _Function) -> _Function:
    """A kernel that Python can call. Its compiled code is cached on disk."""
    return _cached(function, _nrt=False)


def threaded(function: _Function) -> _Function:
    """A helper whose `prange` loop runs on Numba's threads."""
    return cast(_Function, numba.njit(parallel=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def compile_worker(function: Callable[[Any, int], None], job: tuple[object, ...]) -> int:
    """The address of `function(pointer to job, part)`, compiled for jobs like this one."""
    if numba.config.BOUNDSCHECK:
        sys.unraisablehook = _stop_on_index_error
    return int(_compile_for_type(function, numba.typeof(job)).address)


@cache
def _compile_for_type(function: Callable[[Any, int], None], job_type: Any) -> Any:
    signature = numba.void(numba.types.CPointer(job_type), numba.intp)
    with _configured(CACHE_DIR=str(kernel_cache()), LOOP_VECTORIZE=False):
        return numba.cfunc(signature, cache=True, _nrt=False, error_model="numpy")(function)
