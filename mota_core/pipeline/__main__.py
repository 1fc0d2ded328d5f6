"""`python -m mota_core.pipeline JOB INPUT... --to OUTPUT...` runs one job, which imports only what it needs."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

from mota_core.game.errors import InputError, SolverError
from mota_core.pipeline.job import JOBS, Job, job_fingerprint
from mota_core.pipeline.progress import show_progress


def run_job(name: str, *paths: str) -> None:
    show_progress()
    gc.disable()  # importing and decoding make millions of objects, and a job is too short for cycles to matter
    split = paths.index("--to")
    job = Job(list(map(Path, paths[:split])), list(map(Path, paths[split + 1 :])))
    module = import_module(f"mota_core.pipeline.jobs.{name}")
    if name in JOBS and job_fingerprint(name) != job.plan.sources[name]:
        raise InputError("the source was edited during this run; start it again")
    module.run(job)


if __name__ == "__main__":
    try:
        run_job(*sys.argv[1:])
    except (OSError, InputError, SolverError) as error:
        sys.exit(f"error in the job {sys.argv[1]}: {error}. The last complete tables are untouched.")
    except KeyboardInterrupt:
        sys.exit(130)
    os._exit(0)  # every file is closed, and tearing down Numba and polars takes longer than a small job
