"""Loads and calls a user's code, and tells its errors from ours."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, TypeVar

from mota_core.game.errors import InputError

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def call_own(function: Callable[[_In], _Out], argument: _In) -> _Out:
    """Every call of a user's code goes through here, so that a traceback shows where that code begins."""
    return function(argument)


def own_call(error: BaseException) -> TracebackType | None:
    """The traceback's entry for `call_own`, or None if the error did not come from a user's code."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code is not call_own.__code__:
        entry = entry.tb_next
    return entry


def load_agent(spec: str) -> tuple[Callable[[Any], object], str]:
    """The function that `module:function` names, and a name for it. The module's own errors pass through."""
    source, _, name = spec.rpartition(":")
    is_file = source.endswith(".py")
    if not name.isidentifier() or not (is_file or (all(source.split(".")) and "/" not in source)):
        raise InputError(f"--agent {spec}: write module:function or path/to/file.py:function")
    module = _run_file(Path(source).expanduser()) if is_file else _import(source)
    function = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"--agent {spec}: {getattr(module, '__file__', None) or source} has no function {name}")
    return function, f"{Path(source).stem if is_file else source}:{name}"


def _import(name: str) -> ModuleType:
    sys.path.insert(0, os.getcwd())
    try:
        return call_own(importlib.import_module, name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"--agent: no module {name} in the current folder or among those installed") from None
        raise


def _run_file(path: Path) -> ModuleType:
    # Under a name of its own, a file such as `random.py` does not replace the module that is already loaded.
    spec = importlib.util.spec_from_file_location(f"_agent_{path.stem}", path)
    if not path.is_file() or not spec or not spec.loader:
        raise InputError(f"--agent: {path} is no file")
    sys.path.insert(0, str(path.resolve().parent))  # as Python does for a script, so that it can import its neighbours
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    call_own(spec.loader.exec_module, module)
    return module
