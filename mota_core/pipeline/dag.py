"""What the Snakefile asks of the package."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import jsonschema

from mota_core.budgets import PIPELINE_BUDGET
from mota_core.fingerprint import PACKAGE
from mota_core.game.errors import InputError
from mota_core.pipeline import work
from mota_core.pipeline.plan import make_plan
from mota_core.pipeline.work import Catalog, Plan, Published

_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS")


def validated(config: dict[str, Any], schema_path: Path) -> dict[str, Any]:
    """The config with its defaults."""
    schema = json.loads(schema_path.read_bytes())
    defaults = {key: entry["default"] for key, entry in schema["properties"].items() if "default" in entry}
    defaults |= {"max_states": PIPELINE_BUDGET, "floors": "floors" if Path("floors").is_dir() else None}
    settings = defaults | config
    # On the command line Snakemake leaves these as text.
    settings["use_floor_files"] = _SWITCHES.get(str(settings["use_floor_files"]).lower(), settings["use_floor_files"])
    if isinstance(settings["group_by"], str):
        settings["group_by"] = settings["group_by"].replace(",", " ").split()
    for error in jsonschema.Draft202012Validator(schema).iter_errors(settings):
        key = f" {error.path[0]}" if error.path else ""
        stop(f"config{key}: {error.message}. The keys are {', '.join(schema['properties'])}")
    return settings


def work_folder(config: Mapping[str, Any]) -> Path:
    return Path(str(config["outputs"])).expanduser().resolve() / work.WORK


def begin(config: dict[str, Any], is_main_process: bool) -> tuple[Plan, Path]:
    """The plan and the work folder. A cluster job parses the Snakefile too, and must see the same plan."""
    if not is_main_process:
        folder = Path.cwd() if work.PLAN.exists() else work_folder(config)
        return work.load(folder / work.PLAN, Plan), folder
    try:
        return make_plan(config), work_folder(config)
    except InputError as error:
        stop(str(error))


def stop(message: str) -> NoReturn:
    """End with one line, where Snakemake would wrap an exception in a traceback."""
    work.say(f"error: {message}")
    os._exit(2)


def job_command(job: str) -> str:
    """A shell template that runs a job with this very interpreter and package, whatever is on the PATH."""
    path, python = (shlex.quote(str(p)).replace("{", "{{").replace("}", "}}") for p in (PACKAGE.parent, sys.executable))
    limits = " ".join(f"{variable}={{threads}}" for variable in _THREAD_LIMITS)
    command = f"{python} -m mota_core.pipeline {job} {{wildcards.name}}"
    variables = f"PYTHONPATH={path}${{{{PYTHONPATH:+:$PYTHONPATH}}}} OPENBLAS_NUM_THREADS=1 {limits}"
    return f"{variables} {command} 2>&1 | tee {{log}} >&2"


@cache
def read_catalog(run: str) -> Catalog:
    return work.load(work.catalog_path(run), Catalog)


def print_summary(folder: Path, run: str, changed: bool) -> None:
    if (stamp := folder / work.stamp_path(run)).exists():
        summary = work.load(stamp, Published).summary
        changes = summary.changes if changed else ["Nothing changed since the last run."]
        work.say(
            "\n".join(["", *summary.results, *changes, f"Tables are in {folder.parent}; open report/index.html there."])
        )
