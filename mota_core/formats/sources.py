"""Finds input files in folders and zips, and reads their bytes."""

import gzip
import io
import os
import stat
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path
from typing import IO

from msgspec import Struct

from mota_core.formats.text import printable
from mota_core.game.errors import InputError

MAX_LOG_BYTES = 400_000_000
MAX_ARCHIVE_BYTES = 100_000_000_000
LOG_SUFFIXES = (".json.gz", ".json", ".jsonl.gz", ".jsonl")
_UTF8_NAMES = 0x800
_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError, IndexError, OverflowError)


class Source(Struct, frozen=True, array_like=True):
    """A file, or a member of a zip."""

    name: str  # relative to the folder that was given
    path: bytes
    stamp: str  # changes with the content
    size: int
    member: int | None = None
    unusable: str | None = None

    @property
    def stem(self) -> str:
        """The file's name without its ending. A name may contain dots, so only a known ending is removed."""
        name = self.name.rpartition("/")[2]
        return next((name[: -len(suffix)] for suffix in LOG_SUFFIXES if name.lower().endswith(suffix)), name)


def find_files(root: Path, suffixes: tuple[str, ...], skip: Path | None = None) -> list[Source]:
    """The files under `root` by name, or `root` itself if it is a file. Hidden files and folders are left out."""
    if not root.is_dir():
        return [_stat(root.name, str(root))]
    found, visited = [], {os.path.realpath(skip)} if skip and skip != root else set()

    def unlistable(error: OSError) -> None:
        name = printable(os.path.relpath(error.filename, root))
        found.append(Source(name, b"", "", 0, unusable=f"cannot be listed: {error.strerror}"))

    for folder, subfolders, files in os.walk(root, onerror=unlistable, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        prefix = "" if folder == str(root) else os.path.relpath(folder, root) + "/"
        wanted = (name for name in files if name.lower().endswith(suffixes) and not _is_hidden(name))
        found += [_stat(prefix + name, os.path.join(folder, name)) for name in wanted]
    return sorted(found, key=lambda source: source.name)


def find_logs(root: Path, skip: Path | None = None) -> list[Source]:
    files = find_files(root, (*LOG_SUFFIXES, ".zip"), skip)
    return [log for file in files for log in (_members(file) if is_zip(file) and not file.unusable else [file])]


def find_projects(root: Path, skip: Path | None = None) -> list[Source]:
    """The mota-js project folders under `root`. A stamp covers every script of its project."""
    scripts, projects = find_files(root, (".js",), skip) if root.is_dir() else [], []
    for data in scripts:
        folder, prefix = os.path.dirname(data.path), data.name.removesuffix("data.js")
        if data.name.rpartition("/")[2] == "data.js" and os.path.isdir(folder + b"/floors"):
            stamp = " ".join(f"{script.name} {script.stamp}" for script in scripts if script.name.startswith(prefix))
            projects.append(Source(prefix.rstrip("/") or printable(root.name), folder, stamp, 0))
    return projects


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


def is_zip(source: Source) -> bool:
    return source.name.lower().endswith(".zip")


def _stat(name: str, path: str) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        return Source(printable(name), b"", "", 0, unusable=f"cannot be read: {error.strerror}")
    # An edit can set the modification time back, but not the change time.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    unusable = None if stat.S_ISREG(status.st_mode) else "not a regular file"
    return Source(printable(name), os.fsencode(path), stamp, status.st_size, unusable=unusable)


@lru_cache(maxsize=4)
def _open_zip(path: bytes, stamp: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(os.fsdecode(path))


def _members(archive: Source) -> list[Source]:
    try:
        with zipfile.ZipFile(os.fsdecode(archive.path)) as opened:
            members = opened.infolist()
    except _READ_ERRORS as error:
        return [Source(archive.name, b"", archive.stamp, 0, unusable=f"not a readable zip: {error}")]
    if sum(m.file_size for m in members if m.file_size <= MAX_LOG_BYTES) > MAX_ARCHIVE_BYTES:
        return [Source(archive.name, b"", archive.stamp, 0, unusable=f"unpacks to over {MAX_ARCHIVE_BYTES:,} bytes")]
    logs = []
    for index, member in enumerate(members):
        name = member.filename
        if not member.flag_bits & _UTF8_NAMES:  # many tools write UTF-8 names without saying so
            name = name.encode("cp437").decode(errors="backslashreplace")
        name = name.replace("\\", "/")
        if not name.lower().endswith((*LOG_SUFFIXES, ".zip")) or any(map(_is_hidden, name.split("/"))):
            continue
        unusable = None
        if name.lower().endswith(".zip"):
            unusable = "a zip inside a zip is not read; unpack the outer one"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            unusable = "only stored and deflated members are read; pack it again with default settings"
        stamp = f"{member.file_size} {member.CRC} {member.compress_size}"
        logs.append(Source(f"{archive.name}/{name}", archive.path, stamp, member.file_size, index, unusable))
    return logs


def read_bytes(source: Source, limit: int = MAX_LOG_BYTES) -> bytes:
    if source.unusable:
        raise InputError(source.unusable, "unreadable")
    too_large = InputError(f"larger than the limit of {limit:,} bytes, unpacked", "too_large")
    if source.size > limit:
        raise too_large
    try:
        with _open(source) as file:
            if source.name.lower().endswith(".gz"):
                data = _read_at_most(gzip.GzipFile(fileobj=file), limit + 1)
            else:
                data = file.read() if source.member is None else _read_at_most(file, limit + 1)
    except _READ_ERRORS as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", "unreadable") from None
    if len(data) > limit:
        raise too_large
    return data


def _open(source: Source) -> IO[bytes]:
    if source.member is None:
        return open(source.path, "rb")
    archive = _open_zip(source.path, str(os.stat(source.path).st_ctime_ns))
    return archive.open(archive.infolist()[source.member])


def _read_at_most(file: IO[bytes] | gzip.GzipFile, count: int) -> bytes:
    """Read up to `count` bytes in pieces, so that unpacking never holds more than one copy of them."""
    data = io.BytesIO()
    while piece := file.read(min(1 << 24, count - data.tell())):
        data.write(piece)
    return data.getvalue()
