import sys
from pathlib import Path

MOTA_ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
IS_INCLUDED = Path(workflow.basedir).resolve() != MOTA_ROOT

# A clone runs its own engine, whichever copy is installed.
if (MOTA_ROOT / "mota_core").is_dir():
    sys.path.insert(0, str(MOTA_ROOT))

from mota_core.analysis.tables import JUDGED, TABLES
from mota_core.pipeline import files as work_files
from mota_core.pipeline.workflow import Run, job_command
from mota_core.report.inventory import fixed_files


configfile: str(MOTA_ROOT / "config" / "config.yaml")


RUN = Run(config, included=IS_INCLUDED, main_process=workflow.is_main_process, dry_run=workflow.output_settings.dryrun)

if RUN.workdir:

    workdir: RUN.workdir


# Jobs take slots of this machine, which the default profile counts. A cluster ignores them.
resource_scopes:
    slots="local",


RUN.print_summary(worked=False)


onsuccess:
    RUN.print_summary(worked=True)


# Jobs are named after what they need from the plan and the catalog, so a newer one alone is no reason to rerun them.
PLAN_FILE, CATALOG_FILE = ancient(RUN.plan_file), ancient(RUN.work(work_files.CATALOG))
COMPILERS = min(8, RUN.plan.cpus)
SHARD_FILE, GROUP_FILE = RUN.work("ingested/{shard}.msgpack"), RUN.work("solved/{floors}.msgpack")
# Until the catalog has divided the work, one job of each kind stands for those to come, so that `-n` and
# `--rulegraph` show them. The checkpoint replaces it before it can run.
TO_COME = "as-the-catalog-decides"


def judged_files(batch):
    return [RUN.work(f"judged/{batch}/{table}.parquet") for table in JUDGED]


def solve_threads(wildcards):
    return min(4, RUN.plan.cpus) if wildcards.floors != TO_COME and RUN.catalog.groups[wildcards.floors].large else 1


def batch_inputs(wildcards):
    if wildcards.batch == TO_COME:
        return expand(GROUP_FILE, floors=TO_COME)
    batch = RUN.catalog.batches[wildcards.batch]
    return [*map(ancient, expand(SHARD_FILE, shard=batch.shards)), *expand(GROUP_FILE, floors=batch.groups)]


def results(wildcards):
    checkpoints.catalog.get()
    judged = [path for batch in RUN.catalog.batches for path in judged_files(batch)]
    return [*expand(GROUP_FILE, floors=RUN.catalog.groups), *judged]


def results_to_come(wildcards):
    return [] if RUN.catalog else judged_files(TO_COME)


def for_report(path, category):
    return report(path, category=category, labels={"name": Path(path).stem})
