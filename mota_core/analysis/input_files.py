"""The files that a run reads, as its manifest lists them."""

import os
from collections.abc import Iterable
from pathlib import Path

from mota_core.formats.floors.load import find_floor_files
from mota_core.formats.sources import Source, find_files, find_logs, find_projects
from mota_core.formats.text import printable


def by_name(root: Path | None, sources: Iterable[Source]) -> dict[str, bytes]:
    """The path of each file, by its name under `root`. A zip stands for its members, and a project is its scripts."""
    paths = set[bytes]()
    for path in {source.path for source in sources if source.path}:
        scripts = find_files(Path(os.fsdecode(path)), (".js",)) if os.path.isdir(path) else []
        paths.update([script.path for script in scripts if script.path] or [path])
    start = os.fsencode(root if root and root.is_dir() else root.parent if root else "")
    return {printable(os.fsdecode(path.removeprefix(start).lstrip(b"/"))): path for path in sorted(paths)}


def find_inputs(key: str, root: Path, outputs: Path) -> list[Source]:
    """What a run finds under the config key `episodes`, `floors` or `results`."""
    if key == "floors":
        return [*(projects := find_projects(root, outputs)), *find_floor_files(root, projects, outputs)]
    return find_logs(root, outputs) if key == "episodes" else find_files(root, (".json",), outputs)
