"""What the Snakefile asks of the package."""

import atexit
import fcntl
import gc
import logging
import os
import shlex
import shutil
import sys
import tempfile
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from mota_core.game.errors import InputError
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.jit.cache_folder import kernel_cache_root
from mota_core.jit.fingerprint import PACKAGE, code_fingerprint, digest
from mota_core.pipeline import files
from mota_core.pipeline.config import has_braces, validated
from mota_core.pipeline.ownership import check_before_work, intact_run
from mota_core.pipeline.plan import make_plan
from mota_core.pipeline.progress import say
from mota_core.pipeline.records import Catalog, Plan, Published
from mota_core.pipeline.server import start_server

_THREAD_LIMITS = "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"
_USUAL_FLAGS = (
    "--cores",
    "-c",
    "--config",
    "--configfile",
    "--snakefile",
    "--directory",
    "--workflow-profile",
    "--quiet",
)
_ONLY_LOOKING = (
    *("lint", "list_", "summary", "detailed_summary", "dag", "rulegraph", "filegraph", "d3dag", "print_compilation"),
    *("containerize", "generate_unit_tests", "export_cwl", "archive", "unlock", "cleanup_metadata", "cleanup_shadow"),
    *("conda_cleanup_envs", "conda_create_envs_only", "container_cleanup_images"),
)


class Run:
    """One call of Snakemake.

    Snakemake cannot see that an imported module changed, or that a log did while keeping its time. So the plan does:
    jobs are named after all that they depend on, and `trigger` is newer than the outputs whenever those are stale.
    """

    def __init__(self, config: dict[str, Any], *, included: bool, main_process: bool, dry_run: bool) -> None:
        self._catalog: Catalog | None = None
        self._scratch: Path | None = None
        self._dry_run = dry_run
        try:
            settings = validated(config, other_keys_allowed=included)
            self.folder = os.path.normpath(os.path.expanduser(str(settings["outputs"])))
            self.outputs = Path(self.folder).resolve()
            self._work = self.outputs / files.WORK
            # Snakemake takes braces in any path for a wildcard, so such a folder is named from inside.
            self.workdir = str(self._work) if has_braces(self.folder) else None
            if self.workdir and included:
                raise InputError(f"outputs: {self.folder} has braces, which other rules would take for a wildcard")
            if main_process:
                self._begin(settings, dry_run)
            else:
                self._follow()
        except InputError as error:
            stop(str(error))
        except OSError as error:
            stop(f"{error.filename or self.outputs}: {error.strerror}")
        self.is_stale_dry_run = bool(self._scratch)
        self.catalog_was_current = self.catalog is not None
        self._last_published_at = self._published_at()
        if self.workdir:
            self.folder = ".."

    def _begin(self, settings: dict[str, Any], dry_run: bool) -> None:
        if not dry_run:
            self._work.mkdir(parents=True, exist_ok=True)
            _lock(self._work)
            start_server()
            shutil.rmtree(self._work / "staged", ignore_errors=True)  # a failed job may have left half a file
        self.plan = make_plan(settings, self.outputs)
        self.published = intact_run(self.outputs, self.plan)
        if self.published:
            return
        check_before_work(
            self.outputs, [Path(file.name).stem for file in (*self.plan.floor_files, *self.plan.projects)]
        )
        if dry_run:
            self._scratch = Path(tempfile.mkdtemp(prefix="mota-dry-run-"))
            atexit.register(shutil.rmtree, self._scratch)
            files.save(self._scratch / files.PLAN, self.plan)
            return
        (self._work / files.PUBLISHED).unlink(missing_ok=True)
        if (self._work / files.CATALOG).exists() and not self.catalog:
            (self._work / files.CATALOG).replace(self._work / files.LAST_CATALOG)
        files.save(self._work / files.PLAN, self.plan)
        compiled = self._work / "compiled" / Path(self.compiled).name
        if (kernel_cache_root() / f"complete.{compiled.name}").exists():  # this spares a job that would only find it
            files.save(compiled, None)

    def _follow(self) -> None:
        """A cluster job parses the Snakefile too, and must see the plan of the process that submitted it."""
        if Path.cwd().name == files.WORK:
            self.outputs, self._work = Path.cwd().parent, Path.cwd()
        self.plan, self.published = files.load(self._work / files.PLAN, Plan), None

    def output(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def work(self, name: str) -> str:
        return self.output(f"{files.WORK}/{name}")

    def staged(self, name: str) -> str:
        return self.work(f"staged/{self.plan.run}/{name}")

    @property
    def trigger(self) -> str:
        """The plan's file. It is written only if the outputs are stale, and by a dry run only to a temporary folder."""
        return str(self._scratch / files.PLAN) if self._scratch else self.work(files.PLAN)

    @property
    def plan_file(self) -> str:
        return self.work(files.PLAN) if (self._work / files.PLAN).exists() else self.trigger

    @property
    def catalog(self) -> Catalog | None:
        """None until this plan's catalog is written."""
        if not self._catalog:
            found = files.load_if_usable(self._work / files.CATALOG, Catalog)
            self._catalog = found if found and found.fingerprint == self.plan.catalog else None
        return self._catalog

    @property
    def compiled(self) -> str:
        return self.work(f"compiled/{digest(code_fingerprint('pipeline.jobs.compile'), self.plan.code['solve'])}")

    @property
    def search_memory(self) -> int:
        """In MB, for a job that searches. The default budget is sized for a gigabyte."""
        return max(1000, 1000 * self.plan.settings.max_states // PIPELINE_BUDGET)

    def figures(self) -> list[str]:
        """Their names depend on the floors, so they are known only for a finished run."""
        names = self.published.files if self.published else ()
        return [self.output(name) for name in names if name.startswith("figures/") and name.endswith(".svg")]

    def forget_results(self, forced_rules: Collection[str]) -> None:
        """A new job takes over what its forerunners had read or solved, which a forced one must not."""
        for rule, folder in (
            ("ingest", "ingested"),
            ("solve", "solved"),
            ("solve", "described"),
            ("describe", "described"),
        ):
            if rule in forced_rules:
                shutil.rmtree(self._work / folder, ignore_errors=True)

    def _published_at(self) -> int | None:
        with suppress(OSError):
            return (self._work / files.PUBLISHED).stat().st_mtime_ns
        return None

    def print_summary(self, forced: bool) -> None:
        """At the end of a run that published its tables, or that found them up to date."""
        if self._published_at() != self._last_published_at and not self._dry_run:
            published = files.load_if_usable(self._work / files.PUBLISHED, Published)
            moved, changes = (published.findings.moved, published.summary.changes) if published else ([], [])
        else:
            published, moved, changes = None if forced else self.published, [], ["Nothing changed since the last run."]
        if published:
            where = f"Tables are in {self.outputs}; open report/index.html there."
            others = ", ".join(f"{count} {ending}" for ending, count in self.plan.passed_over.items())
            passed_over = [f"Passed over in the episodes folder: {others}."] if others else []
            results = [*published.summary.results, *published.findings.comparisons]
            say("\n".join(["", *moved, *results, *passed_over, *changes, where]))


def only_looks() -> bool:
    """Whether Snakemake was asked for something that runs no job. None of its settings tells a Snakefile so."""
    if not (command := sys.modules.get("snakemake.cli")):  # it was started through its API
        return False
    if all(word in _USUAL_FLAGS or not word.startswith("-") for word in sys.argv[1:]):  # parsing takes a while
        return False
    given = vars(command.get_argument_parser().parse_known_args(sys.argv[1:])[0])
    return any(value for name, value in given.items() if name.startswith(_ONLY_LOOKING)) or bool(given.get("report"))


def stop(message: str) -> NoReturn:
    """End with one line, where Snakemake would wrap an exception in a traceback."""
    say(f"error: {message}")
    os._exit(2)


def job_command(job: str) -> str:
    """A rule's shell command. It runs with this very interpreter and package, whatever is on the PATH."""
    paths = PACKAGE.parent, sys.executable, PACKAGE / "pipeline" / "client.py"
    package, python, client = (shlex.quote(str(path)).replace("{", "{{").replace("}", "}}") for path in paths)
    limits = " ".join(f"{variable}={{threads}}" for variable in _THREAD_LIMITS)
    variables = f"PYTHONPATH={package}${{{{PYTHONPATH:+:$PYTHONPATH}}}} OPENBLAS_NUM_THREADS=1 {limits}"
    return f"{variables} {python} -IS {client} {job} {{input:q}} --to {{output:q}} 2>&1 | tee {{log:q}} >&2"


def _lock(work: Path) -> None:
    """The system drops this lock however the process ends, so a killed run leaves nothing to repair."""
    handle = os.open(work / "lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        message = f"another run is already writing to {work.parent}; wait for it, or choose other outputs"
        raise InputError(message, "locked") from None


def tune_snakemake(quietly: bool) -> None:
    """Spare the main process needless work, and with `quietly` the user its notes on each job, but not its errors."""
    gc.freeze()  # so that what is loaded by now is never searched for cycles, not even at the exit
    gc.set_threshold(200_000)
    gc.enable()
    if quietly:
        logging.getLogger("snakemake.logging").addFilter(lambda record: record.levelno > logging.INFO)


def stop_timers() -> None:
    """Snakemake starts a timer whenever it schedules jobs, and Python would wait a second for the last one."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
