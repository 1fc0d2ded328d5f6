import atexit
import sys
from pathlib import Path

MOTA_ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
IS_INCLUDED = Path(workflow.basedir).resolve() != MOTA_ROOT

# A clone runs its own engine, whichever copy is installed.
if (MOTA_ROOT / "mota_core").is_dir():
    sys.path.insert(0, str(MOTA_ROOT))

from mota_core.analysis.tables import JUDGED, TABLES
from mota_core.pipeline import files as work_files
from mota_core.pipeline.workflow import Run, job_command, only_looks, stop_timers, tune_snakemake
from mota_core.report.inventory import fixed_files

# What an including workflow has set by now wins over our file.
_given_config = dict(config)


configfile: str(MOTA_ROOT / "config" / "config.yaml")


config.update(_given_config)

_only_looks = workflow.output_settings.dryrun or only_looks()
MOTA = Run(config, included=IS_INCLUDED, main_process=workflow.is_main_process, dry_run=_only_looks)

if workflow.is_main_process:
    _shown = workflow.output_settings
    tune_snakemake(quietly=not (IS_INCLUDED or _only_looks or _shown.verbose or _shown.printshellcmds))

if not IS_INCLUDED:

    onsuccess:
        stop_timers()


if MOTA.workdir:

    workdir: MOTA.workdir


# Jobs take slots of this machine, which the default profile counts. A cluster ignores them.
resource_scopes:
    slots="local",


def forced_rules():
    settings = workflow.dag_settings
    return set() if not settings else {rule.name for rule in workflow.rules} if settings.forceall else settings.forcerun


onstart:
    MOTA.forget_results(forced_rules())


# `onsuccess` is skipped when there is nothing to do, and an including workflow may have its own.
if workflow.is_main_process:
    atexit.register(lambda: MOTA.print_summary(forced=bool(forced_rules())))


# Jobs are named after what they need from the plan and the catalog, so a newer one alone is no reason to rerun them.
PLAN_FILE, CATALOG_FILE = ancient(MOTA.plan_file), ancient(MOTA.work(work_files.CATALOG))
COMPILERS = min(8, MOTA.plan.cpus)
SHARD_FILE, GROUP_FILE = MOTA.work("ingested/{shard}.msgpack"), MOTA.work("solved/{floors}.msgpack")
DESCRIBED_FILE = MOTA.work("described/{floors}.msgpack")
# Until the catalog has divided the work, one job of each kind stands for those to come, so that `-n` and
# `--rulegraph` show them. The checkpoint replaces it before it can run.
TO_COME = "as-the-catalog-decides"


def judged_files(batch):
    return [MOTA.work(f"judged/{batch}/{table}.parquet") for table in JUDGED]


def solve_threads(wildcards):
    is_large = wildcards.floors != TO_COME and MOTA.catalog.groups[wildcards.floors].large
    return min(4, MOTA.plan.cpus) if is_large else 1


def batch_inputs(wildcards):
    if wildcards.batch == TO_COME:
        return expand(GROUP_FILE, floors=TO_COME)
    batch = MOTA.catalog.batches[wildcards.batch]
    return [*map(ancient, expand(SHARD_FILE, shard=batch.shards)), *expand(GROUP_FILE, floors=batch.groups)]


def catalog_results(wildcards):
    checkpoints.catalog.get()
    judged = [path for batch in MOTA.catalog.batches for path in judged_files(batch)]
    return [*expand(DESCRIBED_FILE, floors=MOTA.catalog.groups), *judged]


def results_to_come(wildcards):
    return [] if MOTA.catalog else [*expand(DESCRIBED_FILE, floors=TO_COME), *judged_files(TO_COME)]


def published_record(wildcards):
    """Once the run is published, only the times of the tables decide which of the user's rules run."""
    if MOTA.is_stale_dry_run:
        return [MOTA.trigger, MOTA.work(work_files.PUBLISHED)]
    record = checkpoints.publish.get().output[0]
    # Snakemake keeps its first verdict that they follow a job that has to run. It finds again what is still true of it.
    for job in workflow.dag.jobs:
        workflow.dag.reason(job).updated_input_run.clear()
    return ancient(record)


def for_report(path, category):
    return report(path, category=category, labels={"name": Path(path).stem})
