"""Where compiled kernels are kept. This replaces parts of Numba's own cache, which is why Numba has an upper bound.

Numba would keep a kernel whose callee changed in another file, and would compile again for each copy of the package.
"""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from mota_core.jit.cache_folder import kernel_cache_root
from mota_core.jit.fingerprint import code_fingerprint, digest


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    """A folder for each module, named after all the source that it imports, and after any formula in it."""

    def __init__(self, module: str, formula: str) -> None:
        self._fingerprint = digest(code_fingerprint(module), formula, numba.config.BOUNDSCHECK)
        self._folder = kernel_cache_root() / f"{module}.{self._fingerprint}"

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function.__module__.removeprefix("mota_core."), getattr(function, "formula_fingerprint", ""))

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._fingerprint

    def get_disambiguator(self) -> str:
        return ""


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """The first process that misses a kernel compiles it. Any other waits for it, and then loads the result."""

    _impl_class = _Files
    _lock: int | None = None

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first loads its whole library of operations. That takes half a second, and only
        # compiling needs it.
        with suppress(Exception):
            if (found := self._load_overload(signature, context)) is not None:
                return found
        if self._lock is None:
            Path(self.cache_path).mkdir(parents=True, exist_ok=True)
            self._lock = os.open(Path(self.cache_path, f"{self._py_func.__name__}.lock"), os.O_CREAT | os.O_RDWR, 0o666)
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a file was cut off, as by a full disk or a crash, and unpickling can raise anything
            self.flush()
            return None

    def guard(self, compile_: Callable[..., Any]) -> Callable[..., Any]:
        """The method that loads or compiles a kernel, made to give up the lock however it ends."""

        def guarded(*arguments: Any) -> Any:
            try:
                return compile_(*arguments)
            finally:
                lock, self._lock = self._lock, None
                if lock is not None:
                    fcntl.flock(lock, fcntl.LOCK_UN)  # a forked child may hold a copy of the handle
                    os.close(lock)

        return guarded
