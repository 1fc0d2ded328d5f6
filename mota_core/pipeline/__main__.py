"""`python -m mota_core.pipeline JOB INPUT... --to OUTPUT...` runs one job, which imports only what it needs."""

import gc
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

from mota_core.game.errors import InputError, SolverError
from mota_core.pipeline.job import JOBS, Job, job_fingerprint
from mota_core.pipeline.progress import say, show_progress


def run_job(name: str, *paths: str) -> int:
    """Returns the exit status."""
    show_progress()
    gc.disable()  # importing and decoding make millions of objects, and a job is too short for cycles to matter
    split = paths.index("--to")
    job = Job(list(map(Path, paths[:split])), list(map(Path, paths[split + 1 :])))
    try:
        module = import_module(f"mota_core.pipeline.jobs.{name}")
        if name in JOBS and job_fingerprint(name) != job.plan.sources[name]:
            raise InputError("the source was edited during this run; start it again")
        module.run(job)
    except (OSError, InputError, SolverError) as error:
        say(f"error in the job {name}: {error}. The last complete tables are untouched.")
    except KeyboardInterrupt:
        return 130
    except BaseException:  # a panic in polars is no `Exception`
        traceback.print_exc()
    else:
        return 0
    return 1


if __name__ == "__main__":
    os._exit(run_job(*sys.argv[1:]))  # every file is closed, and tearing down Numba and polars takes longer than a job
