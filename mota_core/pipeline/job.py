"""What the workflow hands to a job."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.jit.fingerprint import code_fingerprint
from mota_core.pipeline import files
from mota_core.pipeline.records import Catalog, Plan

JOBS = "provenance", "ingest", "catalog", "solve", "judge", "tables", "report", "figures", "publish"


def job_fingerprint(job: str) -> str:
    return code_fingerprint(f"pipeline.jobs.{job}")


@dataclass(frozen=True)
class Job:
    """A rule's `{input}` and `{output}`. The plan is always the first input."""

    inputs: list[Path]
    outputs: list[Path]

    @cached_property
    def plan(self) -> Plan:
        return files.load(self.inputs[0], Plan)

    @cached_property
    def catalog(self) -> Catalog:
        catalog = files.load(self.input(files.CATALOG), Catalog)
        if catalog.fingerprint != self.plan.catalog:
            raise InputError("the catalog is from another run; start the workflow again")
        return catalog

    def floor(self, key: str) -> Floor:
        """A floor of the catalog, under the run's engine."""
        return replace(msgspec.msgpack.decode(self.catalog.floors[key].encoded, type=Floor), engine=self.plan.engine)

    @property
    def outputs_folder(self) -> Path:
        return self.inputs[0].parent.parent

    def input(self, name: str) -> Path:
        return next(path for path in self.inputs if path.name == name)

    def inputs_from(self, folder: str) -> dict[str, Path]:
        """The inputs in that part of the work folder, by the names of the jobs that made them."""
        return {path.stem: path for path in self.inputs if path.parent.name == folder}
