"""Hashes of source code. Each cached kernel and each job's result is named after the code that it really imports."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parent
# Parsing every file would take longer than a small job. A test holds that this finds all that the parser does.
_IMPORT = re.compile(r"^ *from mota_core\b\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_IMPORTS_BY_NAME = re.compile(r"^ *from importlib import .*\bimport_module\b", re.MULTILINE)


class _Module(NamedTuple):
    content: str  # a hash of its source, and of the data files that it names
    imports: frozenset[str]


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _path(module: str) -> Path:
    return PACKAGE / f"{module.replace('.', '/')}.py"


@cache
def _exists(module: str) -> bool:
    return _path(module).is_file()


@cache
def _data_in(folder: Path) -> list[Path]:
    others = (path for path in sorted(folder.iterdir()) if path.suffix != ".py" and path.name != "__pycache__")
    return [path for path in others if not (path / "__init__.py").exists()]


def _data_files(path: Path, source: str) -> Iterator[Path]:
    """A data file or folder belongs to the modules beside it that have its name in quotes."""
    for data in _data_in(path.parent):
        if f'"{data.name}"' in source:
            yield from sorted(data.iterdir()) if data.is_dir() else [data]


@cache
def _read(module: str) -> _Module:
    path = _path(module)
    source, imports = path.read_text(encoding="utf-8"), set[str]()
    for origin, names in _IMPORT.findall(source):
        imports.update([origin] if _exists(origin) else (f"{origin}.{name}" for name in re.findall(r"\w+", names)))
    if _IMPORTS_BY_NAME.search(source):  # it may import any of its neighbours
        imports.update(f"{module.rpartition('.')[0]}.{sibling.stem}" for sibling in path.parent.glob("*.py"))
    content = b"\0".join([source.encode(), *map(Path.read_bytes, _data_files(path, source))])
    found = (name.removeprefix(".") for name in imports)
    return _Module(hashlib.sha256(content).hexdigest(), frozenset(filter(_exists, found)))


def imported_by(*modules: str) -> set[str]:
    """These modules and all of ours that they import, however indirectly or late. Names omit `mota_core.`."""
    found, waiting = set(modules), list(modules)
    while waiting:
        fresh = _read(waiting.pop()).imports - found
        found |= fresh
        waiting += fresh
    return found


@cache
def code_fingerprint(*modules: str) -> str:
    """Changes with any source that these modules can run, and not with where the package lies."""
    return digest(sorted((module, _read(module).content) for module in imported_by(*modules)))
