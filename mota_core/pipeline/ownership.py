"""Tells the files in an outputs folder that a run wrote from the user's own, which are never replaced or removed."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from mota_core.game.errors import InputError
from mota_core.pipeline import files
from mota_core.pipeline.records import Plan, Published

MANIFEST = ".mota-files.json"
PREVIOUS = "previous"
_FOLDERS = "", PREVIOUS, f"{PREVIOUS}/tables", "tables", "tables/routes", "figures", "report", "report/figures"
_NAMES_SHOWN = 10


class Manifest(Struct):
    """It lies beside the tables, so that it outlives the work folder."""

    run: str
    files: list[str]


def read_manifest(outputs: Path) -> Manifest:
    """Release 1 wrote no manifest. There, or if it is damaged, the files are recognised by their content."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        manifest = msgspec.json.decode((outputs / MANIFEST).read_bytes(), type=Manifest)
        return Manifest(manifest.run, [name for name in manifest.files if not {"", ".."} & set(name.split("/"))])
    if not _files_in(outputs):
        return Manifest("", [])
    from mota_core.report.inventory import recognise_files  # slow to import, and seldom needed

    return Manifest("", recognise_files(outputs) + [f"{PREVIOUS}/{n}" for n in recognise_files(outputs / PREVIOUS)])


def write_manifest(outputs: Path, manifest: Manifest) -> None:
    with files.atomically(outputs / MANIFEST) as file:
        file.write(msgspec.json.format(msgspec.json.encode(manifest)))


def _files_in(outputs: Path) -> set[str]:
    found = (path for folder in _FOLDERS for path in (outputs / folder).glob("*.*") if not path.name.startswith("."))
    return {path.relative_to(outputs).as_posix() for path in found}


def check_before_work(outputs: Path, floor_names: Iterable[str]) -> None:
    """Refuse early. The names of floors that only logs hold are not known yet, so `publish` checks again."""
    manifest = read_manifest(outputs)
    if _files_in(outputs) - set(manifest.files):
        from mota_core.report.inventory import expected_files

        names = expected_files(floor_names)
        refuse_to_overwrite(outputs, manifest, [*names, *(f"{PREVIOUS}/{name}" for name in names if is_kept(name))])


def is_kept(name: str) -> bool:
    """Whether the file moves to the folder of the previous run when it is replaced."""
    return name.endswith(".parquet") and name.rpartition("/")[0] in ("", "tables")


def refuse_to_overwrite(outputs: Path, manifest: Manifest, names: Iterable[str]) -> None:
    if foreign := sorted(name for name in set(names) - set(manifest.files) if (outputs / name).exists()):
        more = f" and {len(foreign) - _NAMES_SHOWN} more" if len(foreign) > _NAMES_SHOWN else ""
        raise InputError(
            f"{outputs} holds files that mota-core did not write and would overwrite: "
            f"{', '.join(foreign[:_NAMES_SHOWN])}{more}. Move them, or choose another outputs folder",
            "unwritable",
        )


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 22):
            total = zlib.crc32(piece, total)
    return total


def intact_run(outputs: Path, plan: Plan) -> Published | None:
    """The record of the last run, if it had this plan and its files are still as it wrote them."""
    work = outputs / files.WORK
    published, its_plan = (
        files.load_if_usable(work / files.PUBLISHED, Published),
        files.load_if_usable(work / files.PLAN, Plan),
    )
    if not (published and its_plan and published.run == plan.run and its_plan.catalog == plan.catalog):
        return None
    with suppress(OSError):
        if all(checksum(outputs / name) == known for name, known in published.files.items()):
            return published
    return None
