"""`python -m mota_core.pipeline JOB NAME` runs one job in the work folder. Each imports only what it needs."""

import os
import sys

from mota_core.game.errors import InputError
from mota_core.pipeline import work


def run_job(job: str, name: str) -> None:
    work.show_progress()
    plan = work.load(work.PLAN, work.Plan)
    if job in ("catalog", "tables", "report", "publish") and name != plan.run:
        sys.exit(f"{job}: a newer run has replaced this one")
    match job:
        case "compile":
            from mota_core.pipeline.jobs.compile import compile_kernels

            compile_kernels(name)
        case "ingest":
            from mota_core.pipeline.jobs.ingest import ingest

            ingest(plan, name)
        case "catalog":
            from mota_core.pipeline.jobs.catalog import make_catalog

            make_catalog(plan)
        case "solve":
            from mota_core.pipeline.jobs.solve import solve_group

            solve_group(plan, name)
        case "judge":
            from mota_core.pipeline.jobs.judge import judge_batch

            judge_batch(plan, name)
        case "tables":
            from mota_core.pipeline.jobs.tables import write_tables

            write_tables(plan)
        case "report":
            from mota_core.pipeline.jobs.report import report

            report(plan)
        case "publish":
            from mota_core.pipeline.jobs.publish import publish

            publish(plan)
        case _:
            sys.exit(f"no job is called {job}")


if __name__ == "__main__":
    try:
        run_job(*sys.argv[1:])
    except (OSError, InputError) as error:
        sys.exit(f"{sys.argv[1]}: {error}. The last complete tables are untouched.")
    except KeyboardInterrupt:
        sys.exit(130)
    os._exit(0)  # every file is closed, and tearing down Numba and polars takes longer than a small job
