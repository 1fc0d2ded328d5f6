"""The files that jobs hand to one another. Paths are relative to the work folder, in which every job runs."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
from msgspec import Raw, Struct

from mota_core.formats.logs.result_files import Run
from mota_core.formats.sources import Source
from mota_core.game.episode import Problem

_T = TypeVar("_T")

WORK = ".work"
OUTPUTS = Path("..")
PLAN = Path("plan.msgpack")
SUMMARY = "summary.msgpack"


class Settings(Struct, frozen=True):
    """The config keys that results depend on."""

    max_states: int
    use_floor_files: bool
    group_by: tuple[str, ...]
    rules: str | None
    goal: str | None


class Plan(Struct):
    run: str
    kernels: str
    engine: str
    reader: str
    settings: Settings
    shards: dict[str, list[Source]]
    floor_files: list[Source]
    result_files: list[Source]
    projects: list[Source]


class Entry(Struct, array_like=True):
    """An episode, with what the catalog needs outside its `body`."""

    id: str
    floor_id: str
    floor_hash: str | None
    map_key: str | None  # into `Shard.floors`; unlike the hash it covers names
    no_floor_because: str
    play_hash: str
    turns: int
    in_tower: bool
    body: Raw


class Ingested(Struct, array_like=True):
    """What one source held."""

    key: str
    source: str
    entries: list[Entry]
    problems: list[Problem]


class Shard(Struct):
    sources: list[Ingested]
    floors: dict[str, Raw]


class Assignment(Struct, array_like=True):
    """An episode to judge, and where its body is."""

    shard: str
    source_index: int
    entry_index: int
    id: str
    logged_id: str
    source: str
    floor_name: str
    floor: str  # the key of its files in `floors` and `solved`
    own_map: bool
    rules: str | None  # two rule sets can give one floor


class FloorEntry(Struct):
    key: str
    name: str
    source: str | None


class Solved(Struct):
    finding: tuple[int, int, list[int], int]
    row: dict[str, Any]
    route: list[dict[str, Any]]


class Group(Struct):
    """Floors that one job solves."""

    floors: list[str]
    large: bool


class Batch(Struct):
    """Episodes that one job judges."""

    episodes: list[Assignment]
    groups: list[str]


class Catalog(Struct):
    floors: list[FloorEntry]
    groups: dict[str, Group]
    batches: dict[str, Batch]
    runs: list[Run]
    problems: list[Problem]


class Summary(Struct):
    results: list[str]
    changes: list[str]
    problems: int


class Published(Struct):
    files: dict[str, tuple[int, int]]  # size and time
    summary: Summary


def shard_path(name: str) -> Path:
    return Path("ingested", f"{name}.msgpack")


def catalog_path(run: str) -> Path:
    return Path("catalog", f"{run}.msgpack")


def floor_path(key: str) -> Path:
    return Path("floors", f"{key}.msgpack")


def solved_path(key: str, suffix: str = "msgpack") -> Path:
    return Path("solved", f"{key}.{suffix}")


def judged_path(batch: str, table: str) -> Path:
    return Path("judged", f"{batch}.{table}.parquet")


def stage_path(run: str) -> Path:
    return Path("staged", run)


def stamp_path(run: str) -> Path:
    return Path("published", f"{run}.msgpack")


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


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show_progress() -> None:
    """Long searches log what they are doing."""
    logger = logging.getLogger("mota_core")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
