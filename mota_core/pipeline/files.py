"""Reading and writing the files that jobs hand to one another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

_T = TypeVar("_T")

WORK = ".work"
# In the work folder.
PLAN, CATALOG, LAST_CATALOG, PUBLISHED = "plan.msgpack", "catalog.msgpack", "last-catalog.msgpack", "published.msgpack"
# Among the staged files.
SUMMARY, FINDINGS, PROVENANCE = ".summary.msgpack", ".findings.msgpack", ".provenance.msgpack"


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save(path: Path, value: object) -> None:
    with atomically(path) as file:
        file.write(msgspec.msgpack.encode(value))


def load(path: Path, kind: type[_T]) -> _T:
    return msgspec.msgpack.decode(path.read_bytes(), type=kind)


def load_if_usable(path: Path, kind: type[_T]) -> _T | None:
    """For what an earlier run may have left: it can be missing, damaged or from another version."""
    try:
        return load(path, kind)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None
