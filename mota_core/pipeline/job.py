"""What the workflow hands to a job."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.jit.fingerprint import PACKAGE, code_fingerprint, imported_by, source_of
from mota_core.pipeline import files
from mota_core.pipeline.records import Catalog, Plan

_T = TypeVar("_T")
JOBS = (
    "ingest",
    "provenance",
    "catalog",
    "solve",
    "describe",
    "judge",
    "tables",
    "report",
    "pages",
    "figures",
    "publish",
)


def job_fingerprint(job: str) -> str:
    return code_fingerprint(f"pipeline.jobs.{job}")


@cache
def sources_in_use() -> list[Path]:
    """The files of ours, and of the user's, that any job imports."""
    return sorted(filter(None, map(source_of, imported_by(*(f"{PACKAGE.name}.pipeline.jobs.{job}" for job in JOBS)))))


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

    def for_each_floor(self, work: Callable[[str], _T], kind: type[_T]) -> list[str]:
        """Save a result for each floor of the job's group. Returns the floors for which no earlier job had one."""
        (output,) = self.outputs
        group, known = self.catalog.groups[output.stem], dict[str, _T]()
        for name in group.earlier:
            known |= files.load_if_usable(output.with_stem(name), dict[str, kind]) or {}  # type: ignore[valid-type]
        files.save(output, {key: known.get(key) or work(key) for key in group.floors})
        return [key for key in group.floors if key not in known]

    @property
    def outputs_folder(self) -> Path:
        return self.inputs[0].parent.parent

    def input(self, name: str) -> Path:
        return next(path for path in self.inputs if path.name == name)

    def inputs_from(self, folder: str) -> dict[str, Path]:
        """The inputs in that part of the work folder, by the names of the jobs that made them."""
        return {path.stem: path for path in self.inputs if path.parent.name == folder}
