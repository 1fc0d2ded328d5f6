"""The workflow's jobs, one after another in this process, for tests that are not about Snakemake."""

import json
import signal
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from mota_core.analysis.tables import JUDGED
from mota_core.game.errors import InputError, SolverError
from mota_core.pipeline import files, workflow
from mota_core.pipeline.job import Job


def instead_of_snakemake(command, variables):
    """Stands in for the function with which `mota run` starts Snakemake, and returns the exit status."""
    config = json.loads(Path(command[command.index("--configfile") + 1]).read_text())
    with (
        patch.object(workflow, "stop", _stop),
        patch.object(workflow, "_lock"),  # only the end of the process would give it up
        patch.object(workflow, "start_server"),
        patch.object(signal, "signal"),
    ):
        run = workflow.Run(config, included=False, main_process=True, dry_run=False)
        try:
            if not run.published:
                _run_jobs(run, run.outputs / files.WORK)
        except (InputError, SolverError) as error:
            print(f"error in a job: {error}", file=sys.stderr)
            return 1
        run.print_summary(forced=False)
    return 0


def _stop(message):
    raise InputError(message)


def _run_jobs(run, work):
    """As Snakemake does, this skips a job whose name it has seen before."""

    def job(name, inputs, *outputs):
        if not all(map(Path.exists, outputs)):
            outputs[0].parent.mkdir(parents=True, exist_ok=True)
            import_module(f"mota_core.pipeline.jobs.{name}").run(Job([work / files.PLAN, *inputs], list(outputs)))
        return outputs

    stage, catalog = work / "staged" / run.plan.run, work / files.CATALOG
    shards = [job("ingest", [], work / "ingested" / f"{shard}.msgpack")[0] for shard in run.plan.shards]
    job("catalog", shards, catalog)
    solved = [job("solve", [catalog], work / "solved" / f"{group}.msgpack")[0] for group in run.catalog.groups]
    judged = [job("describe", [catalog, path], work / "described" / path.name)[0] for path in solved]
    for batch in run.catalog.batches:
        tables = (work / "judged" / batch / f"{table}.parquet" for table in JUDGED)
        judged += job("judge", [catalog, *shards, *solved], *tables)
    provenance = job("provenance", [], stage / files.PROVENANCE)
    staged = job("tables", [catalog, *provenance, *judged], stage / files.SUMMARY)
    job("report", [catalog, *provenance, *staged], stage / "conclusions.parquet")
    job("pages", [catalog, *staged], stage / ".pages")
    job("figures", [catalog, *staged], stage / "figures" / "win_rates.svg")
    job("publish", [catalog, *staged], work / files.PUBLISHED)
