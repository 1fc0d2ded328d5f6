"""Hashes the inputs, and notes the source and the config. That is all of the manifest but the outputs' hashes."""

import os
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import msgspec

from mota_core.analysis.manifest import MOVES, Manifest, file_hashes, mark_of_use, rules_of
from mota_core.analysis.tables import FORMAT_VERSION
from mota_core.jit.fingerprint import PACKAGE, digest
from mota_core.pipeline import files
from mota_core.pipeline.job import Job, sources_in_use


def run_metadata(job: Job) -> dict[str, str]:
    """What marks each table as the work of this run."""
    run_id = files.load(job.input(files.PROVENANCE), Manifest).run_id
    engine = digest(job.plan.code["solve"], job.plan.code["judge"])
    return {"format_version": str(FORMAT_VERSION), "engine_fingerprint": engine, "run_id": run_id}


def run(job: Job) -> None:
    plan, outputs, engine = job.plan, job.outputs_folder.resolve(), job.plan.engine

    def relative(path: str | Path) -> str:
        return os.path.relpath(Path(path).resolve(), outputs)

    known = _hashes(job, [path for named in plan.inputs.values() for path in named.values()])
    inputs = {key: {name: known[path] for name, path in named.items()} for key, named in plan.inputs.items()}
    commit, uncommitted = _commit_and_edits()
    supplied = [Path(os.fsdecode(path)) for path in plan.inputs["engine"].values()]
    sources = {path.relative_to(PACKAGE.parent).as_posix(): path for path in uncommitted}
    sources |= {relative(path): path for path in supplied}
    if engine:
        mark_of_use(Path(engine.path)).touch()
    settings = msgspec.to_builtins(plan.settings) | msgspec.to_builtins(plan.study)
    manifest = Manifest(
        run_id=digest(plan.code, settings, {key: named for key, named in inputs.items() if key != "engine"}),
        version=plan.version,
        commit=commit,
        rules=rules_of(engine),
        sources={name: path.read_text(encoding="utf-8", errors="replace") for name, path in sources.items()},
        config={key: root and relative(os.fsdecode(root)) for key, root in plan.roots.items()} | settings,
        inputs=inputs,
        outputs={},
    )
    files.save(job.outputs[0], manifest)


def _hashes(job: Job, paths: list[bytes]) -> dict[bytes, str]:
    """Only the files that changed since the last run are read."""
    memo, stamps = job.outputs_folder / files.WORK / "hashes.msgpack", dict.fromkeys(paths, "")
    for path in stamps:
        with suppress(OSError):
            status = os.stat(path)
            stamps[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    known = files.load_if_usable(memo, dict[str, str]) or {}
    fresh = {stamp: Path(os.fsdecode(path)) for path, stamp in stamps.items() if not known.get(stamp)}
    known |= zip(fresh, file_hashes(fresh.values(), int(os.environ.get("OMP_NUM_THREADS", 0))), strict=True)
    files.save(memo, {stamp: known[stamp] for stamp in stamps.values()})
    return {path: known[stamp] for path, stamp in stamps.items()}


def _commit_and_edits() -> tuple[str | None, list[Path]]:
    """The commit, and the source files in use that differ from it. Without git, any of the rules' files may."""
    in_use = [path for path in sources_in_use() if path.is_relative_to(PACKAGE.parent)]

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(PACKAGE.parent), *arguments]
        return os.fsdecode(subprocess.run(command, capture_output=True, check=True).stdout)

    with suppress(OSError, subprocess.CalledProcessError):
        if (PACKAGE.parent / ".git").exists():
            tracked = set(git("ls-tree", "-rz", "--name-only", "HEAD").split("\0"))
            clean = tracked - set(git("diff", "-z", "--name-only", "HEAD").split("\0"))
            edited = [path for path in in_use if path.relative_to(PACKAGE.parent).as_posix() not in clean]
            return git("rev-parse", "HEAD").strip(), edited
    origin = "{}"
    with suppress(metadata.PackageNotFoundError):
        origin = metadata.distribution("mota-core").read_text("direct_url.json") or origin
    rules = [path for path in in_use if path in MOVES or path == PACKAGE / "engine" / "damage.py"]
    return msgspec.json.decode(origin).get("vcs_info", {}).get("commit_id"), rules
