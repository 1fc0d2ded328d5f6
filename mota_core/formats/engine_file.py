"""Reads the file that `--engine` names, and finds out what a damage formula is made of."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from enum import EnumMeta
from importlib import invalidate_caches
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from msgspec.structs import replace

from mota_core.formats.text import printable
from mota_core.game.errors import InputError
from mota_core.game.floor import Engine, Floor
from mota_core.jit.fingerprint import PACKAGE, digest

Damage = Callable[[Any, int, int, int, int], int]
EngineFile = str | os.PathLike[str] | Engine | None

MAX_ENGINE_BYTES = 1_000_000
_PARAMETERS = "monster, hp, atk, defense, mdef"
_formulas: dict[Engine, Damage] = {}
_files: dict[Engine, list[Path]] = {}


def with_engine(floor: Floor, engine: EngineFile) -> Floor:
    """The floor under the formula in that file. Without a file, it keeps the formula that it has."""
    return floor if engine is None else replace(floor, engine=read_engine(engine))


def read_engine(file: EngineFile) -> Engine | None:
    """Run the file as it is now. Raises `InputError`, with the line, if it fails or defines no formula."""
    if file is None or isinstance(file, Engine):
        return file
    path = Path(file).expanduser().absolute()
    names, neighbours = _run(path)
    function = names.get("damage")
    function = getattr(function, "py_func", function)  # it may be compiled already
    if not isinstance(function, FunctionType):
        raise InputError(f"{printable(str(path))}: it must define the function damage({_PARAMETERS})")
    if function.__code__.co_argcount != len(_PARAMETERS.split()):
        raise InputError(f"{place_of(function)}: damage must take the five arguments {_PARAMETERS}")
    for part in functions_in(function):
        if "random" in names_in(part.__code__):
            raise InputError(f"{place_of(part)}: the game has no chance, so a formula cannot use random numbers")
    engine = Engine(str(path), formula_fingerprint(function))
    _formulas.setdefault(engine, function)
    _files[engine] = [path, *neighbours]
    return engine


def files_of(engine: Engine) -> list[Path]:
    """The file of an engine that this process has read, and those beside it that it imports."""
    return _files[engine]


def formula_in(engine: Engine) -> Damage:
    """Another process may have read the engine, and then the file is run again here."""
    if engine not in _formulas and read_engine(engine.path) != engine:
        raise InputError(f"{printable(engine.path)} was edited while it was in use; start again")
    return _formulas[engine]


def _run(path: Path) -> tuple[dict[str, Any], list[Path]]:
    """The file may import its neighbours. They are forgotten afterwards, so that no edit or other engine is missed."""
    try:
        with path.open("rb") as file:
            source = file.read(MAX_ENGINE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{printable(str(path))}: cannot be read: {error.strerror}", "unreadable") from None
    if len(source) > MAX_ENGINE_BYTES:
        raise InputError(f"{printable(str(path))}: larger than the limit of {MAX_ENGINE_BYTES:,} bytes", "too_large")
    names: dict[str, Any] = {"__name__": "engine", "__file__": str(path)}
    known, neighbours, wrote_bytecode = set(sys.modules), [], sys.dont_write_bytecode
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), names)
    except (Exception, SystemExit) as error:
        raise InputError(describe_error(error, str(path))) from None
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - known:
            top = path.parent / name.partition(".")[0]
            file_name = getattr(sys.modules[name], "__file__", None) or ""
            if top.name != PACKAGE.name and file_name.startswith((f"{top}.py", f"{top}{os.sep}")):
                neighbours.append(Path(file_name))
                del sys.modules[name]
    return names, sorted(neighbours)


def describe_error(error: BaseException, path: str) -> str:
    """The error, with the last line that was run in that file or in the user's files beside it."""
    if isinstance(error, SyntaxError) and error.filename:
        return printable(f"{error.filename}, line {error.lineno}: {error.msg}")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == Path(path).parent]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else path
    return printable(f"{place}: {type(error).__name__}: {error}")


def place_of(function: Callable[..., Any]) -> str:
    return printable(f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}")


def is_library(thing: ModuleType | FunctionType) -> bool:
    top = (thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or "").partition(".")[0]
    return top in sys.stdlib_module_names or top in ("numpy", "numba")


def names_in(code: CodeType) -> list[str]:
    """The global names and attributes that the code uses, in its inner functions too."""
    return [*code.co_names, *(name for inner in code.co_consts if inspect.iscode(inner) for name in names_in(inner))]


def _used_by(function: Callable[..., Any], seen: set[int]) -> Iterator[object]:
    """The function, and each function and constant that compiling it takes in."""
    names = names_in(function.__code__)
    waiting = [function.__globals__[name] for name in names if name in function.__globals__]
    waiting += [cell.cell_contents for cell in function.__closure__ or ()]
    seen.add(id(function))
    yield function
    yield function.__defaults__
    modules = set[str]()
    for found in waiting:
        thing = getattr(found, "py_func", found)
        if not isinstance(thing, ModuleType | FunctionType):
            yield thing
        elif isinstance(thing, FunctionType) and id(thing) not in seen and not is_library(thing):
            yield from _used_by(thing, seen)
        elif isinstance(thing, ModuleType) and thing.__name__ not in modules and not is_library(thing):
            modules.add(thing.__name__)
            waiting += [getattr(thing, name) for name in names if hasattr(thing, name)]


def functions_in(formula: Damage) -> list[FunctionType]:
    return [thing for thing in _used_by(formula, set()) if isinstance(thing, FunctionType)]


def _sources_of(formula: Damage) -> list[Path]:
    """The files that define the formula and the functions that it calls."""
    return list(filter(Path.is_file, dict.fromkeys(Path(part.__code__.co_filename) for part in functions_in(formula))))


def formula_fingerprint(formula: Damage) -> str:
    """Constants count by their values, so it does not matter how they were imported, read or computed."""

    def content(thing: Any) -> object:
        if isinstance(thing, tuple | list):
            return list(map(content, thing))
        if isinstance(thing, EnumMeta):
            return [(name, member.value) for name, member in thing.__members__.items()]  # type: ignore[var-annotated]
        if hasattr(thing, "tolist"):  # the text of a long array leaves out its middle
            return thing.tolist() if not callable(thing) else thing.__name__
        return getattr(thing, "__name__", thing)

    return digest(list(map(content, _used_by(formula, set()))), [path.read_bytes() for path in _sources_of(formula)])
