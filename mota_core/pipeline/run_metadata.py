"""What marks each table as the work of one run."""

from mota_core.analysis.manifest import Manifest
from mota_core.analysis.parquet import file_metadata
from mota_core.jit.fingerprint import digest
from mota_core.pipeline import files
from mota_core.pipeline.job import Job


def run_metadata(job: Job) -> dict[str, str]:
    run_id = files.load(job.input(files.PROVENANCE), Manifest).run_id
    return file_metadata(run_id, digest(job.plan.code["solve"], job.plan.code["judge"]))
