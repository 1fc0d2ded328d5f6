"""Looks at the inputs before the DAG is built, and names each job by what it depends on."""

import fcntl
import os
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mota_core.fingerprint import PACKAGE, digest, engine_fingerprint, kernel_cache, reader_fingerprint, source_hash
from mota_core.formats.floors.load import find_floor_files
from mota_core.formats.mota_js.rules import canonical
from mota_core.formats.sources import Source, find_files, find_logs, find_projects
from mota_core.game.errors import InputError
from mota_core.pipeline import work
from mota_core.pipeline.jobs.publish import is_intact
from mota_core.pipeline.ownership import check_before_work
from mota_core.pipeline.work import Plan, Settings

_LOGS_PER_SHARD = 256
_BYTES_PER_SHARD = 400_000_000


def make_plan(config: Mapping[str, Any]) -> Plan:
    """Lock the outputs, plan the run, and leave the plan in the work folder for the jobs."""
    outputs = Path(str(config["outputs"])).expanduser().resolve()
    episodes, floors, results = (_input(config, key) for key in ("episodes", "floors", "results"))
    folder = outputs / work.WORK
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _lock(folder)
        projects = find_projects(floors, outputs) if floors else []
        plan = _plan(
            _settings(config),
            find_logs(episodes, outputs) if episodes else [],
            find_floor_files(floors, projects, outputs) if floors else [],
            find_files(results, (".json",), outputs) if results else [],
            projects,
        )
        check_before_work(outputs, [Path(source.name).stem for source in (*plan.floor_files, *projects)])
        _forget_bytecode(folder / "sources")
        work.save(folder / work.PLAN, plan)
    except OSError as error:
        raise InputError(f"{outputs}: cannot be written: {error.strerror}", "unwritable") from None
    if not is_intact(folder, plan.run):
        (folder / work.stamp_path(plan.run)).unlink(missing_ok=True)
        shutil.rmtree(folder / work.stage_path(plan.run), ignore_errors=True)
    return plan


def _settings(config: Mapping[str, Any]) -> Settings:
    rules = canonical(config["rules"]) if config["rules"] else None
    goal = None if config["goal"] is None else str(config["goal"])
    return Settings(config["max_states"], config["use_floor_files"], tuple(config["group_by"]), rules, goal)


def _input(config: Mapping[str, Any], key: str) -> Path | None:
    if not config.get(key):
        return None
    path = Path(str(config[key])).expanduser().absolute()
    if not path.exists():
        raise InputError(f"{key}: {path} does not exist", "unreadable")
    return path


def source_key(source: Source, reader: str) -> str:
    return digest(reader, source.name, source.stamp, source.unusable)


def _plan(
    settings: Settings,
    logs: list[Source],
    floor_files: list[Source],
    result_files: list[Source],
    projects: list[Source],
) -> Plan:
    reader, engine = digest(reader_fingerprint(), source_hash("pipeline/**/*")), engine_fingerprint()
    wanted = max(len(logs) / _LOGS_PER_SHARD, min(len(logs), sum(log.size for log in logs) / _BYTES_PER_SHARD))
    # A power of two, so that a growing corpus splits its shards and does not shuffle them.
    count = 1 << int(wanted).bit_length()
    members: list[list[Source]] = [[] for _ in range(count)]
    for log in logs:
        members[zlib.crc32(log.stem.encode()) % count].append(log)
    shards = {
        f"{index}-{count}-{digest(reader, [(log.name, log.stamp, log.unusable) for log in shard])}": shard
        for index, shard in enumerate(members)
        if shard
    }
    files = [[source_key(file, reader) for file in found] for found in (floor_files, result_files, projects)]
    run = digest(reader, engine, source_hash("report/**/*"), settings, list(shards), files)
    return Plan(run, kernel_cache().name, engine, reader, settings, shards, floor_files, result_files, projects)


def _lock(folder: Path) -> None:
    """The system drops this lock however the process ends, so a killed run leaves nothing to repair."""
    handle = os.open(folder / "lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        message = f"another run is already writing to {folder.parent}; wait for it, or choose other outputs"
        raise InputError(message, "locked") from None


def _forget_bytecode(seen: Path) -> None:
    """Python trusts old bytecode after an edit that keeps a file's size and time."""
    sources = source_hash("**/*.py")
    if seen.exists() and seen.read_text() != sources:
        for folder in list(PACKAGE.rglob("__pycache__")):
            shutil.rmtree(folder, ignore_errors=True)
    seen.write_text(sources)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def machine_slots() -> int:
    """How many threads this machine can run, at 1 GB each."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(usable_cpus(), memory // 2**30 - 1))
