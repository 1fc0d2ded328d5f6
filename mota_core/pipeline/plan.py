"""Looks at the inputs and the code before any job starts. Nothing here writes a file."""

import math
import os
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mota_core import __version__
from mota_core.analysis.input_files import by_name
from mota_core.analysis.manifest import rules_of
from mota_core.formats.engine_file import files_of, read_engine
from mota_core.formats.floors.load import find_floor_files
from mota_core.formats.mota_js.rules import canonical
from mota_core.formats.sources import Source, find_files, find_logs, find_projects
from mota_core.formats.text import printable
from mota_core.game.errors import InputError
from mota_core.game.wording import counted
from mota_core.jit.fingerprint import digest
from mota_core.pipeline import files
from mota_core.pipeline.batching import balanced, job_name, split_off_unchanged
from mota_core.pipeline.job import JOBS, job_fingerprint
from mota_core.pipeline.records import Plan, Settings, ShardPlan
from mota_core.study.registry import StudySettings

_BYTES_PER_SHARD = 750_000_000
_BYTES_PER_LOG = 300_000  # opening and setting up a log takes as long as reading this much
_BYTES_WORTH_A_JOB = 50_000_000


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def make_plan(config: Mapping[str, Any], outputs: Path) -> Plan:
    episodes, floors, results = (_input(config, key) for key in ("episodes", "floors", "results"))
    projects = find_projects(floors, outputs) if floors else []
    floor_files = find_floor_files(floors, projects, outputs) if floors else []
    result_files = find_files(results, (".json",), outputs) if results else []
    engine = read_engine(engine_file := _input(config, "engine"))
    sources = {job: job_fingerprint(job) for job in JOBS}
    # `describe` imports `solve`, and the two share the names of their results.
    code = sources | {
        "solve": digest(sources["describe"], rules_of(engine)),
        "judge": digest(sources["judge"], rules_of(engine)),
    }
    passed_over = Counter[str]()
    found_logs = find_logs(episodes, outputs, passed_over) if episodes else []
    logs = {digest(code["ingest"], _identity(log)): log for log in found_logs}
    shards = _shards(logs, files.load_if_usable(outputs / files.WORK / files.PLAN, Plan))

    goal, ending = (None if config[key] is None else str(config[key]) for key in ("goal", "ending"))
    rules = canonical(config["rules"]) if config["rules"] else None
    settings = Settings(config["max_states"], config["use_floor_files"], rules, goal, ending)
    study = StudySettings(
        group_by=tuple(config["group_by"]),
        compare=config["compare"] or None,
        pair_by=tuple(config["pair_by"] or ()),
        within=config["within"] or None,
        baseline=None if config["baseline"] is None else str(config["baseline"]),
        where=tuple(config["where"]),
        detect=config["detect"],
        figure_floors=config["figure_floors"],
        floor_pdfs=config["floor_pdfs"],
    )
    if not study.compare and (study.within or study.baseline or study.where):
        raise InputError("within, baseline and where choose what is compared, so they need compare (--compare KEY)")
    others = [list(map(_identity, found)) for found in (floor_files, result_files, projects)]
    values = digest([code[job] for job in ("catalog", "solve", "judge")], settings, list(logs), others)
    roots = {"episodes": episodes, "floors": floors, "results": results, "engine": engine_file}
    inputs = {
        "episodes": by_name(episodes, logs.values()),
        "floors": by_name(floors, [*floor_files, *projects]),
        "results": by_name(results, result_files),
        "engine": {printable(path.name): os.fsencode(path) for path in (files_of(engine) if engine else ())},
    }
    return Plan(
        run=digest(values, code, study, roots),
        catalog=digest(values, sorted(shards)),
        sources=sources,
        code=code,
        engine=engine,
        version=__version__,
        roots={key: os.fsencode(root) if root else None for key, root in roots.items()},
        inputs=inputs,
        settings=settings,
        study=study,
        shards=shards,
        floor_files=floor_files,
        result_files=result_files,
        projects=projects,
        cpus=usable_cpus(),
        made_at=time.time(),
        passed_over=dict(passed_over.most_common()),
    )


def _input(config: Mapping[str, Any], key: str) -> Path | None:
    if not config.get(key):
        return None
    path = Path(str(config[key])).expanduser().absolute()
    if not path.exists():
        raise InputError(f"{key}: {path} does not exist", "unreadable")
    return path


def _identity(source: Source) -> tuple[object, ...]:
    return source.name, source.stamp, source.unusable


def _shards(logs: dict[str, Source], last_plan: Plan | None) -> dict[str, ShardPlan]:
    earlier = {name: shard.sources for name, shard in last_plan.shards.items()} if last_plan else {}
    kept, rest = split_off_unchanged(earlier, logs)
    shards = {name: ShardPlan({key: logs[key] for key in keys}, []) for name, keys in kept.items()}
    held_by = {key: name for name, keys in earlier.items() for key in keys}
    weights = {key: logs[key].size + _BYTES_PER_LOG for key in rest}
    total = sum(weights.values())
    at_once = max(1, min(usable_cpus(), total // _BYTES_WORTH_A_JOB))
    jobs = at_once * math.ceil(total / _BYTES_PER_SHARD / at_once)  # whole rounds, so that no core idles in the last
    for keys in balanced(weights, jobs):
        reusable = sorted({held_by[key] for key in keys if key in held_by})
        shards[job_name(counted(len(keys), "log"), keys)] = ShardPlan({key: logs[key] for key in keys}, reusable)
    return shards
