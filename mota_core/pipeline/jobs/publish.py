"""Moves a finished run into the outputs folder, which no other job touches."""

import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mota_core.analysis.manifest import MANIFEST, Manifest, file_hash
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.ownership import (
    PREVIOUS,
    OwnFiles,
    is_kept,
    keep_edits_aside,
    read_own_files,
    refuse_to_overwrite,
    write_own_files,
)
from mota_core.pipeline.records import Findings, Published, Summary

_RUN_ID = re.compile(rb"(?:<!-- |\A% )run_id: ([0-9a-f]+)")


def run(job: Job) -> None:
    outputs, stage, run_id = job.outputs_folder, job.input(files.SUMMARY).parent, job.plan.run
    summary, earlier = files.load(stage / files.SUMMARY, Summary), read_own_files(outputs)
    staged = (path.relative_to(stage).as_posix() for path in stage.rglob("[!.]*") if path.is_file())
    names = sorted(set(staged) - {MANIFEST}, key=lambda name: ("/" in name, name))
    unchanged = {name for name in set(names) & set(earlier.files) if _same_content(outputs / name, stage / name)}
    kept_from = {name: run for name in sorted(unchanged) if (run := _run_of(outputs / name)) != _run_of(stage / name)}
    checksums = {name: file_hash((outputs if name in unchanged else stage) / name) for name in names}
    manifest = replace(files.load(stage / files.PROVENANCE, Manifest), outputs=checksums, kept_from=kept_from)
    (stage / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    checksums[MANIFEST] = file_hash(stage / MANIFEST)
    # A run that is published a second time must not push the run before it out of `previous`.
    to_keep = [name for name in earlier.files if is_kept(name) and (outputs / name).is_file()]
    previous = [f"{PREVIOUS}/{name}" for name in to_keep] if summary.keep_last_tables and earlier.run != run_id else []
    untouched = [] if previous else [name for name in earlier.files if name.startswith(f"{PREVIOUS}/")]
    refuse_to_overwrite(outputs, earlier, [*previous, *checksums])

    # All that can fail for want of space comes first. After it there are only renames.
    for folder in {(outputs / name).parent for name in [*previous, *checksums]} | {
        (stage / n).parent for n in previous
    }:
        folder.mkdir(parents=True, exist_ok=True)
    for copy in keep_edits_aside(outputs, sorted(set(earlier.files) - {*untouched, *unchanged})):
        summary.changes.append(f"You had edited a file that this run replaces. Your version is now {outputs / copy}")
    for name in previous:
        shutil.copyfile(outputs / name.removeprefix(f"{PREVIOUS}/"), stage / name)
    old_and_new = sorted({*earlier.files, *previous, *checksums})
    write_own_files(outputs, OwnFiles(earlier.run, old_and_new))

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # stopping now would leave old tables beside new ones
    for name in previous:
        (stage / name).replace(outputs / name)
    write_own_files(outputs, OwnFiles(run_id, old_and_new))
    for name in (name for name in checksums if name not in unchanged):
        (stage / name).replace(outputs / name)
    for name in set(earlier.files) - {*previous, *checksums, *untouched}:
        (outputs / name).unlink(missing_ok=True)
    write_own_files(outputs, OwnFiles(run_id, sorted([*previous, *checksums, *untouched])))
    files.save(job.outputs[0], Published(run_id, checksums, summary, files.load(stage / files.FINDINGS, Findings)))
    _discard_unused(job.outputs[0].parent, {*job.plan.shards, *job.catalog.groups, *job.catalog.batches})


def _run_of(path: Path) -> str:
    """The id in a file, if it is of a kind that holds one."""
    if path.suffix == ".parquet":
        import pyarrow.parquet as pq

        with path.open("rb") as file:
            return str(pq.read_metadata(file).metadata.get(b"run_id", b"").decode())
    found = path.suffix in (".md", ".tex", ".html") and _RUN_ID.search(path.read_bytes())
    return found[1].decode() if found else ""


def _same_content(old: Path, new: Path) -> bool:
    """Whether the two differ at most in which run wrote them."""
    if not old.is_file() or old.stat().st_size != new.stat().st_size:
        return False
    before, after = old.read_bytes(), new.read_bytes()
    if before == after:
        return True
    if new.suffix != ".parquet":
        return _RUN_ID.sub(b"", before) == _RUN_ID.sub(b"", after)
    import pyarrow.parquet as pq

    def description(path: Path) -> object:
        with path.open("rb") as file:
            schema = pq.read_schema(file)
        return schema.metadata[b"format_version"], [(field.name, field.type, field.metadata) for field in schema]

    rows_end = -8 - int.from_bytes(after[-8:-4], "little")  # where the footer begins
    with suppress(OSError, ValueError, KeyError, TypeError):  # the old footer may be damaged
        return before[:rows_end] == after[:rows_end] and description(old) == description(new)
    return False


def _discard_unused(work: Path, in_use: set[str]) -> None:
    made = [path for folder in ("ingested", "solved", "described", "judged") for path in (work / folder).glob("*")]
    unused = [path for path in made if path.name.removesuffix(".msgpack") not in in_use]
    unused += [path for path in work.glob("logs/*/*.log") if path.stem not in in_use]
    unused += sorted(work.glob("compiled/*"), key=lambda path: path.stat().st_mtime)[:-1]
    for path in [*unused, work / "staged", work / files.LAST_CATALOG]:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
