"""Hashes of source code. Each cached kernel and each job's result is named after the code that it really imports."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parents[1]
# Parsing every file would take longer than a small job. A test holds that this finds all that the parser does.
_IMPORT = re.compile(r"import\b[ \t]*(\((?:#.*|[^)])*\)|[^\n;]*)")
_BEFORE_IMPORT = re.compile(r"(?:^|[;:])\s*(?:from\s*([\w.]+)\s*)?$")
_NOT_A_NAME = re.compile(r"#.*|\bas\s+\w+")
_IMPORTS_BY_NAME = "import_module", "__import__", "runpy", "spec_from_file_location"
_QUOTED_NAME = re.compile(r"""["'](\.*[A-Za-z_][\w.]*)["']""")


class _Module(NamedTuple):
    content: str  # a hash of its source, and of the data files that it names
    imports: frozenset[str]


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


@cache
def _listing(folder: str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder or "."))
    except OSError:
        return frozenset()


@cache
def _folder_of(top: str) -> str | None:
    """The folder that holds a top-level module or package, unless that is part of Python."""
    folders = [] if top in sys.stdlib_module_names else [str(PACKAGE.parent), *sys.path]
    inside = {folder: _listing(os.path.join(folder, top)) for folder in folders if top in _listing(folder)}
    regular = (f for f in folders if f"{top}.py" in _listing(f) or "__init__.py" in inside.get(f, ()))
    return next(regular, None) or next(filter(inside.get, inside), None)


@cache
def library_version(top: str) -> str:
    """The name and version of the installed library with this top-level name. Empty for any other name."""
    if top == PACKAGE.name or (folder := _folder_of(top)) is None:
        return ""
    records = (entry for entry in _listing(folder) if entry.endswith(".dist-info"))
    return " ".join(sorted(entry for entry in records if entry.lower().startswith(top.lower())))


@cache
def source_of(module: str) -> Path | None:
    """The file of a module of ours or of the user's. None for a library, and for a name that is no module."""
    *packages, name = parts = module.split(".")
    if (root := _folder_of(parts[0])) is None or library_version(parts[0]):
        return None
    beside = _listing(folder := os.path.join(root, *packages))
    if name in beside and "__init__.py" in _listing(os.path.join(folder, name)):
        return Path(folder, name, "__init__.py")
    return Path(folder, f"{name}.py") if f"{name}.py" in beside else None


def _data_files(path: Path, source: str) -> Iterator[Path]:
    """A data file or folder belongs to the modules beside it that have its name in quotes."""
    for name in sorted(_listing(str(path.parent))):
        if not name.endswith(".py") and (f'"{name}"' in source or f"'{name}'" in source):
            data = path.with_name(name)
            if not (data / "__init__.py").exists():
                yield from filter(Path.is_file, [data, *sorted(data.glob("*"))])


def _names_imported(source: str, path: Path, package: str) -> Iterator[str]:
    """Every name that may be an imported module. It does no harm if some are not."""

    def absolute(name: str) -> str:
        dots = len(name) - len(name.lstrip("."))
        return f"{package.rsplit('.', dots - 1)[0]}.{name[dots:]}".strip(".") if dots else name

    source = source.replace("\\\n", " ")
    for found in _IMPORT.finditer(source):
        before = _BEFORE_IMPORT.search(source[source.rfind("\n", 0, found.start()) + 1 : found.start()])
        for name in re.findall(r"[\w.*]+", _NOT_A_NAME.sub("", found[1])) if before else ():
            origin = absolute(before[1]) if before and before[1] else ""
            yield name if not origin else f"{origin}.{name}" if source_of(f"{origin}.{name}") else origin
    # Such a module may import any of its neighbours, and any module that it names.
    if any(word in source for word in _IMPORTS_BY_NAME) and path != Path(__file__).resolve():
        yield from (absolute(f".{neighbour.stem}") for neighbour in path.parent.glob("[!_]*.py"))
        yield from map(absolute, _QUOTED_NAME.findall(source))


@cache
def _read(module: str) -> _Module:
    if not (path := source_of(module)):
        return _Module(digest(library_version(module)), frozenset())
    source = path.read_text(encoding="utf-8", errors="replace")
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    imports = set[str]()
    for name in _names_imported(source, path, package):
        if source_of(name):
            imports.add(name)
        elif library_version(top := name.partition(".")[0]):
            imports.add(top)
    # Python runs a module's packages first. Ours only lists the public names, and imports each on demand.
    parents = (module.rsplit(".", depth)[0] for depth in range(1, module.count(".") + 1))
    imports.update(parent for parent in parents if parent != PACKAGE.name and source_of(parent))
    content = b"\0".join([source.encode(), *map(Path.read_bytes, _data_files(path, source))])
    return _Module(hashlib.sha256(content).hexdigest(), frozenset(imports))


def imported_by(*modules: str) -> set[str]:
    """These modules and all that they import, however indirectly or late. A library counts as one module."""
    found, waiting = set(modules), list(modules)
    while waiting:
        fresh = _read(waiting.pop()).imports - found
        found |= fresh
        waiting += fresh
    return found


@cache
def code_fingerprint(*modules: str) -> str:
    """Changes with any source that these modules of ours can run, and not with where the package lies."""
    names = imported_by(*(f"{PACKAGE.name}.{module}" for module in modules))
    return digest(sorted((module, _read(module).content) for module in names))
