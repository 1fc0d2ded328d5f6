"""The decorators that compile kernels. Under NUMBA_DISABLE_JIT=1 they return the Python function unchanged.

The two libraries replace private parts of Numba; `benchmarks/machinery.py` measures what that saves.
Numba turns every helper into machine code, though only its copies inside kernels ever run. It also optimises every
function twice, the first time to remove reference counts, which our kernels do not have.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba._dispatcher import compute_fingerprint
from numba.core import event
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from mota_core.jit.kernel_cache import KernelCache


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Each kernel optimises its own copy."""

    def _finalize_final_module(self) -> None:
        """Load only the variables in which Numba notes each function's environment."""
        names = (variable.name for variable in self._final_module.global_variables if "NumbaEnv" in variable.name)
        stub = llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))
        self._codegen._add_module(stub)
        self._codegen._engine.finalize_object()
        self._finalized = True


def _compiler_with(library: type[_KernelLibrary]) -> Any:
    class WithLibrary(Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return WithLibrary


KERNEL_COMPILER, HELPER_COMPILER = _compiler_with(_KernelLibrary), _compiler_with(_HelperLibrary)


_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True, "pipeline_class": HELPER_COMPILER}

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


def inline(function: _Function) -> _Function:
    """A helper that only other kernels call, and that is compiled into them."""
    return cast(_Function, numba.njit(forceinline=True, **_HELPER_OPTIONS)(function))


def helper(function: _Function) -> _Function:
    """A helper that only other kernels call, and that is too large to be copied into each."""
    return cast(_Function, numba.njit(**_HELPER_OPTIONS)(function))


def kernel(function: _Function) -> _Function:
    """A kernel that Python can call. Its compiled code is cached on disk."""
    compiled = numba.njit(nogil=True, _nrt=False, pipeline_class=KERNEL_COMPILER, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = KernelCache(function)
        compiled.compile = compiled._cache.guard(compiled.compile)
    return cast(_Function, compiled)


def threaded(function: _Function) -> _Function:
    """A helper whose `prange` loop runs on Numba's threads."""
    return cast(_Function, numba.njit(parallel=True, no_cpython_wrapper=True, **_OPTIONS)(function))


_workers: dict[tuple[object, bytes], int] = {}


def compile_worker(function: Callable[[Any, int], None], job: tuple[object, ...]) -> int:
    """The address of `function(pointer to job, part)`, compiled for jobs like this one."""
    kind = function, compute_fingerprint(cast(Any, job))  # `typeof` would take a third of a small search's time
    if kind not in _workers:
        _workers[kind] = compile_callback(function, numba.void(numba.types.CPointer(numba.typeof(job)), numba.intp))
    return _workers[kind]


def compile_callback(function: Callable[..., Any], signature: Any) -> int:
    """The address of `function`, compiled on its own. Kernels that call it by address need not change when it does."""
    if numba.config.BOUNDSCHECK:
        sys.unraisablehook = _stop_on_index_error
    return int(_callback(function, signature).address)


@cache
def _callback(function: Callable[..., Any], signature: Any) -> Any:
    options = {"_nrt": False, "error_model": "numpy"}
    callback: Any = CFunc(function, (signature.args, signature.return_type), {}, options, KERNEL_COMPILER)
    callback._cache = KernelCache(function)
    with _configured(LOOP_VECTORIZE=False):
        callback._cache.guard(callback.compile)()
    return callback
