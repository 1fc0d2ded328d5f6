"""Moves a finished run into the outputs folder, which no other job touches."""

import os
import shutil
import signal
from pathlib import Path

import msgspec

from mota_core.pipeline import work
from mota_core.pipeline.work import Catalog, Plan, Published, Summary


def _describe(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def is_intact(folder: Path, run: str) -> bool:
    """Whether the run's published files, if it has any, are still as it left them."""
    try:
        files = work.load(folder / work.stamp_path(run), Published).files
    except FileNotFoundError:
        return True
    except msgspec.DecodeError:
        return False
    paths = {folder.parent / name: known for name, known in files.items()}
    return all(path.is_file() and _describe(path) == known for path, known in paths.items())


def publish(plan: Plan) -> None:
    stage = work.stage_path(plan.run)
    names = [
        p.relative_to(stage).as_posix() for p in sorted(stage.rglob("*")) if p.is_file() and p.name != work.SUMMARY
    ]
    earlier = work.load(work.LISTING, list[str]) if work.LISTING.exists() else []
    # All that can fail for want of space comes first. The stage stays whole, so an interrupted run publishes again.
    shutil.rmtree("incoming", ignore_errors=True)
    Path("incoming").mkdir()
    for number, name in enumerate(names):
        (work.OUTPUTS / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(stage / name, f"incoming/{number}")
    work.save(work.LISTING, sorted({*earlier, *names}))
    shutil.rmtree("published", ignore_errors=True)

    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    for number, name in sorted(enumerate(names), key=lambda entry: "/" in entry[1]):
        os.replace(f"incoming/{number}", work.OUTPUTS / name)
    for name in set(earlier) - set(names):
        (work.OUTPUTS / name).unlink(missing_ok=True)
    work.save(work.LISTING, names)
    files = {name: _describe(work.OUTPUTS / name) for name in names}
    work.save(work.stamp_path(plan.run), Published(files, work.load(stage / work.SUMMARY, Summary)))
    _discard_unused(plan)


def _discard_unused(plan: Plan) -> None:
    catalog = work.load(work.catalog_path(plan.run), Catalog)
    used = {plan.run, plan.kernels, *plan.shards, *catalog.groups, *catalog.batches, *(f.key for f in catalog.floors)}
    for folder in ("compiled", "ingested", "catalog", "floors", "solved", "judged", "staged", "reported", "logs"):
        for path in Path(folder).glob("*"):
            if path.name.partition(".")[0] in used and path.suffix != ".partial":
                continue
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
