"""Moves a finished run into the outputs folder, which no other job touches."""

import shutil
import signal
from pathlib import Path

import msgspec

from mota_core.pipeline import work
from mota_core.pipeline.ownership import PREVIOUS, Manifest, is_kept, read_manifest, refuse_to_overwrite, write_manifest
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
    outputs = work.OUTPUTS.resolve()
    earlier = read_manifest(outputs)
    previous = _tables_to_keep(outputs, earlier, plan.run)
    # A run that is published a second time must not push the run before it out of `previous`.
    untouched = [] if previous else [name for name in earlier.files if name.startswith(f"{PREVIOUS}/")]
    sources = previous | {name: stage / name for name in sorted(names, key=lambda name: "/" in name)}
    refuse_to_overwrite(outputs, earlier, sources)

    # All that can fail for want of space comes first. The stage stays whole, so an interrupted run publishes again.
    shutil.rmtree("incoming", ignore_errors=True)
    Path("incoming").mkdir()
    incoming = {name: Path("incoming", str(number)) for number, name in enumerate(sources)}
    for name, source in sources.items():
        (outputs / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, incoming[name])
    old_and_new = sorted({*earlier.files, *sources})
    write_manifest(outputs, Manifest(earlier.run, old_and_new))
    shutil.rmtree("published", ignore_errors=True)

    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    for name in previous:
        incoming.pop(name).replace(outputs / name)
    write_manifest(outputs, Manifest(plan.run, old_and_new))
    for name, path in incoming.items():
        path.replace(outputs / name)
    for name in set(earlier.files) - {*sources, *untouched}:
        (outputs / name).unlink(missing_ok=True)
    write_manifest(outputs, Manifest(plan.run, sorted([*sources, *untouched])))
    files = {name: _describe(work.OUTPUTS / name) for name in names}
    work.save(work.stamp_path(plan.run), Published(files, work.load(stage / work.SUMMARY, Summary)))
    _discard_unused(plan)


def _tables_to_keep(outputs: Path, earlier: Manifest, run: str) -> dict[str, Path]:
    """The last run's tables, by their new names. Tables without episodes never replace kept ones that have some."""
    if earlier.run == run or (not count_episodes(outputs) and count_episodes(outputs / PREVIOUS)):
        return {}
    tables = (name for name in earlier.files if is_kept(name) and (outputs / name).is_file())
    return {f"{PREVIOUS}/{name}": outputs / name for name in tables}


def count_episodes(outputs: Path) -> int:
    """In a folder's tables; 0 if it has none."""
    import polars as pl

    try:
        return int(pl.scan_parquet(outputs / "episodes.parquet", glob=False).select(pl.len()).collect().item())
    except (OSError, pl.exceptions.PolarsError):
        return 0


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
