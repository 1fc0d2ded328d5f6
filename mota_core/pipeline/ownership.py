"""Tells the files in an outputs folder that a run wrote from the user's own, which are never replaced or removed."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from mota_core.analysis.manifest import MANIFEST, file_hash, read_manifest
from mota_core.game.errors import InputError
from mota_core.pipeline import files
from mota_core.pipeline.records import Plan, Published

OWN_FILES = ".mota-files.json"
PREVIOUS, EDITED = "previous", "edited"
_FOLDERS = "", PREVIOUS, f"{PREVIOUS}/tables", "tables", "tables/routes", "figures", "report", "report/figures"
_NAMES_SHOWN = 10
_SECONDS_OF_ONE_RUN = 2  # between the times of files that were published or copied together


class OwnFiles(Struct):
    """It lies beside the tables, so that it outlives the work folder."""

    run: str
    files: list[str]


def read_own_files(outputs: Path) -> OwnFiles:
    """Release 1 wrote no such list. There, or if it is damaged, the files are recognised by their content."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        own = msgspec.json.decode((outputs / OWN_FILES).read_bytes(), type=OwnFiles)
        return OwnFiles(own.run, [name for name in own.files if not {"", ".."} & set(name.split("/"))])
    if not _files_in(outputs):
        return OwnFiles("", [])
    from mota_core.report.inventory import recognise_files  # slow to import, and seldom needed

    return OwnFiles("", recognise_files(outputs) + [f"{PREVIOUS}/{n}" for n in recognise_files(outputs / PREVIOUS)])


def write_own_files(outputs: Path, own: OwnFiles) -> None:
    with files.atomically(outputs / OWN_FILES) as file:
        file.write(msgspec.json.format(msgspec.json.encode(own)))


def _files_in(outputs: Path) -> set[str]:
    found = (path for folder in _FOLDERS for path in (outputs / folder).glob("*.*") if not path.name.startswith("."))
    return {path.relative_to(outputs).as_posix() for path in found}


def check_before_work(outputs: Path, floor_names: Iterable[str]) -> None:
    """Refuse early. The names of floors that only logs hold are not known yet, so `publish` checks again."""
    own = read_own_files(outputs)
    if _files_in(outputs) - set(own.files):
        from mota_core.report.inventory import expected_files

        names = expected_files(floor_names)
        refuse_to_overwrite(outputs, own, [*names, *(f"{PREVIOUS}/{name}" for name in names if is_kept(name))])


def is_kept(name: str) -> bool:
    """Whether the file moves to the folder of the previous run when it is replaced."""
    return name == MANIFEST or (name.endswith(".parquet") and name.rpartition("/")[0] in ("", "tables"))


def refuse_to_overwrite(outputs: Path, own: OwnFiles, names: Iterable[str]) -> None:
    if foreign := sorted(name for name in set(names) - set(own.files) if (outputs / name).exists()):
        more = f" and {len(foreign) - _NAMES_SHOWN} more" if len(foreign) > _NAMES_SHOWN else ""
        raise InputError(
            f"{outputs} holds files that mota-core did not write and would overwrite: "
            f"{', '.join(foreign[:_NAMES_SHOWN])}{more}. Move them, or choose another outputs folder",
            "unwritable",
        )


def keep_edits_aside(outputs: Path, names: Iterable[str]) -> list[str]:
    """Copy those of our files that the user has edited into a folder that no run touches. Returns the copies' names."""
    recorded: dict[str, str] = {}
    for folder, prefix in (outputs, ""), (outputs / PREVIOUS, f"{PREVIOUS}/"):
        with suppress(InputError):
            manifest = read_manifest(folder)
            recorded |= {prefix + name: known for name, known in manifest.outputs.items()} if manifest else {}
    # Without a recorded hash, a file counts as edited if it is clearly newer than the last that its run wrote.
    last = [path.stat().st_mtime for name in (OWN_FILES, "report/index.html") if (path := outputs / name).is_file()]
    copies = []
    for name in (name for name in names if (outputs / name).is_file()):
        path = outputs / name
        is_suspect = name in recorded or path.stat().st_mtime > next(iter(last), 0) + _SECONDS_OF_ONE_RUN
        if is_suspect and (present := file_hash(path)) != recorded.get(name):
            copies.append(f"{EDITED}/{name.removesuffix(path.suffix)}.{present[:8]}{path.suffix}")
            (outputs / copies[-1]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, outputs / copies[-1])
    return copies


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
        if all(file_hash(outputs / name) == known for name, known in published.files.items()):
            return published
    return None
