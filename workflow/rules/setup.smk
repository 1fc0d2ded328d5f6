import sys
from pathlib import Path

# A clone runs its own engine, whichever copy is installed.
if Path(workflow.basedir, "mota_core").is_dir():
    sys.path.insert(0, workflow.basedir)

from mota_core.pipeline import dag
from mota_core.pipeline.plan import machine_slots

SCHEMA = Path(workflow.basedir, "workflow", "config.schema.json")
PLAN, WORK = dag.begin(dag.validated(config, SCHEMA), workflow.is_main_process)
SLOTS = machine_slots()


workdir: WORK


# Jobs also take slots of this machine, so that `--cores 16` on a laptop does not thrash. A cluster ignores them.
workflow.register_resource("slots", SLOTS)


resource_scopes:
    slots="local",


wildcard_constraints:
    name="[0-9a-f-]+",


if workflow.is_main_process:
    dag.print_summary(WORK, PLAN.run, changed=False)


onstart:
    # Local jobs need no rate limit, whose timer would add a second to every run.
    if workflow.local_exec and workflow.scheduler:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    dag.print_summary(WORK, PLAN.run, changed=True)
