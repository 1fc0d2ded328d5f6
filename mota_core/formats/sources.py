"""Finds input files in folders and zips, and reads their bytes."""

import gzip
import io
import os
import re
import stat
import struct
import zipfile
import zlib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from msgspec import Struct

from mota_core.formats.text import printable
from mota_core.game.errors import InputError

MAX_LOG_BYTES = 400_000_000
MAX_ARCHIVE_BYTES = 100_000_000_000
LOG_SUFFIXES = (".json.gz", ".json", ".jsonl.gz", ".jsonl", ".h5route", ".eval")
_INSPECT_INDEXES = "eval-set.json", "logs.json"  # `inspect eval-set` writes these beside its logs
_UTF8_NAMES = 0x800
_UNICODE_PATH = 0x7075
_GZIP_MEMBER = re.compile(rb"\x1f\x8b\x08[\x00-\x1f]")
_GZIP_PIECE = 1 << 14  # packed bytes, which unpack to at most a thousand times as many
READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError, IndexError, OverflowError)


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


def find_files(
    root: Path, suffixes: tuple[str, ...], skip: Path | None = None, passed_over: Counter[str] | None = None
) -> list[Source]:
    """The files under `root` by name, or `root` itself if it is a file. Hidden files and folders are left out.

    `passed_over` counts what is left out, by its ending.
    """
    passed_over = Counter() if passed_over is None else passed_over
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
        passed_over.update("hidden folder" for name in subfolders if _is_hidden(name))
        subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
        prefix = "" if folder == str(root) else os.path.relpath(folder, root) + "/"
        wanted = (name for name in files if _is_wanted(name, suffixes, passed_over))
        found += [_stat(prefix + name, os.path.join(folder, name)) for name in wanted]
    return sorted(found, key=lambda source: source.name)


def find_logs(root: Path, skip: Path | None = None, passed_over: Counter[str] | None = None) -> list[Source]:
    """As `find_files`, with the members of each zip in its place."""
    logs, passed_over = [], Counter() if passed_over is None else passed_over
    for file in find_files(root, (*LOG_SUFFIXES, ".zip"), skip, passed_over):
        logs += _members(file, passed_over) if is_zip(file) and not file.unusable else [file]
    folders = {os.path.dirname(log.name) for log in logs if log.name.endswith(".eval")}
    indexes = {os.path.join(folder, name) for folder in folders for name in _INSPECT_INDEXES}
    passed_over.update("index of Inspect" for log in logs if log.name in indexes)
    return [log for log in logs if log.name not in indexes]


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


def _is_wanted(name: str, suffixes: tuple[str, ...], passed_over: Counter[str]) -> bool:
    if any(map(_is_hidden, name.split("/"))):
        passed_over["hidden"] += 1
    elif name.lower().endswith(suffixes):
        return True
    else:
        passed_over[printable(os.path.splitext(name)[1].lower()) or "without an ending"] += 1
    return False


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


def _member_name(member: zipfile.ZipInfo) -> str:
    """Made from the stored bytes, because `filename` takes the Unicode path into account only from Python 3.12 on."""
    name = stored = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_NAMES else "cp437")
    extra = member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        # The checksum shows that the member was not renamed by a tool that knows nothing of this field.
        if kind == _UNICODE_PATH and field[:5] == struct.pack("<BL", 1, zlib.crc32(stored)):
            name = field[5:] or stored
    return name.replace(b"\\", b"/").decode(errors="backslashreplace")  # many tools write UTF-8 without saying so


def _members(archive: Source, passed_over: Counter[str]) -> list[Source]:
    try:
        with zipfile.ZipFile(os.fsdecode(archive.path)) as opened:
            members = opened.infolist()
    except READ_ERRORS as error:
        return [Source(archive.name, b"", archive.stamp, 0, unusable=f"not a readable zip: {error}")]
    if sum(m.file_size for m in members if m.file_size <= MAX_LOG_BYTES) > MAX_ARCHIVE_BYTES:
        return [Source(archive.name, b"", archive.stamp, 0, unusable=f"unpacks to over {MAX_ARCHIVE_BYTES:,} bytes")]
    logs = []
    for index, member in enumerate(members):
        name = _member_name(member)
        if name.endswith("/") or not _is_wanted(name, (*LOG_SUFFIXES, ".zip"), passed_over):
            continue
        unusable = None
        if name.lower().endswith(".zip"):
            unusable = "a zip inside a zip is not read; unpack the outer one"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            unusable = "only stored and deflated members are read; pack it again with default settings"
        stamp = f"{member.file_size} {member.CRC} {member.compress_size}"
        logs.append(Source(f"{archive.name}/{name}", archive.path, stamp, member.file_size, index, unusable))
    return logs


def read_bytes(source: Source, limit: int = MAX_LOG_BYTES, *, unpack: bool = True) -> bytes:
    if source.unusable:
        raise InputError(source.unusable, "unreadable")
    if source.size > limit:
        raise _too_large(limit)
    try:
        with _open(source) as file:
            if unpack and source.name.lower().endswith(".gz"):
                data = _read_at_most(gzip.GzipFile(fileobj=file), limit + 1)
            else:
                data = file.read() if source.member is None else _read_at_most(file, limit + 1)
    except READ_ERRORS as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", "unreadable") from None
    if len(data) > limit:
        raise _too_large(limit)
    return data


def _too_large(limit: int) -> InputError:
    return InputError(f"larger than the limit of {limit:,} bytes, unpacked", "too_large")


class Lines(NamedTuple):
    """The whole lines of a file, and the numbers of the lines after which its gzip is cut off or damaged."""

    data: bytes
    cut_off: list[int]
    damaged: list[int]


def read_lines(source: Source) -> Lines:
    """A writer that is killed leaves half a gzip member, and the next may add whole ones after it."""
    packed = read_bytes(source, unpack=False)
    if not source.name.lower().endswith(".gz"):
        return Lines(packed, [], [])
    text, cut_off, damaged = io.BytesIO(), list[int](), list[int]()
    view, start, lines = memoryview(packed), 0, 0
    end = len(packed.rstrip(b"\0"))  # gzip allows zeros after its last member
    while start < end:
        room = MAX_LOG_BYTES - text.tell()
        piece, size = _unpack_member(view[start:], room)
        if not size:
            later = (found.start() for found in _GZIP_MEMBER.finditer(packed, start + 1))
            size = next((at for at in later if _unpack_member(view[at:], room)[0] is not None), end) - start
            piece, _ = _unpack_member(view[start : start + size], room)
            faults = damaged if piece is None else cut_off
            piece = piece and piece[: piece.rfind(b"\n") + 1]
            faults.append(lines + (piece or b"").count(b"\n"))
        text.write(piece or b"")
        start, lines = start + size, lines + (piece or b"").count(b"\n")
    return Lines(text.getvalue(), cut_off, damaged)


def _unpack_member(packed: memoryview, room: int) -> tuple[bytes | None, int]:
    """The text of the first gzip member, or None if it is damaged; and its packed size, or 0 if it is not whole."""
    unpacker, text = zlib.decompressobj(wbits=31), io.BytesIO()
    for start in range(0, len(packed), _GZIP_PIECE):
        piece = packed[start : start + _GZIP_PIECE]
        try:
            text.write(unpacker.decompress(piece))
        except zlib.error:
            return None, 0
        if text.tell() > room:
            raise _too_large(MAX_LOG_BYTES)
        if unpacker.eof:
            return text.getvalue(), start + len(piece) - len(unpacker.unused_data)
    return text.getvalue(), 0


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
