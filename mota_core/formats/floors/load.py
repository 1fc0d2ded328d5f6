"""Floor files of any format."""

import os
from collections.abc import Iterator
from pathlib import Path

from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.formats.floors.builder import floor_name
from mota_core.formats.floors.drawn import read_drawn
from mota_core.formats.floors.numeric import read_numeric
from mota_core.formats.mota_js.assemble import Setup, compile_tower
from mota_core.formats.mota_js.project import Project, read_project
from mota_core.formats.mota_js.rules import canonical, ending_of, with_ending
from mota_core.formats.sources import Source, find_files, find_projects
from mota_core.formats.text import decode_text, printable
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor

FLOOR_SUFFIXES = (".txt", ".toml")
MAX_FLOOR_BYTES = 4_000_000


def find_floor_files(root: Path, projects: list[Source], skip: Path | None = None) -> list[Source]:
    """The floor files under `root`. Text files inside a mota-js project are not floors, and are left out."""
    inside = tuple(project.path + b"/" for project in projects)
    return [file for file in find_files(root, FLOOR_SUFFIXES, skip) if not file.path.startswith(inside)]


def read_floor(path: Path) -> Floor:
    """As `load_floor`, but messages leave it to the caller to name the file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FLOOR_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "unreadable") from None
    if len(data) > MAX_FLOOR_BYTES:
        raise InputError(f"larger than the limit of {MAX_FLOOR_BYTES:,} bytes for a floor", "too_large")
    read = read_drawn if path.suffix.lower() == ".toml" else read_numeric
    return read(decode_text(data), floor_name(printable(path.name)))


def tower_setup(project: Project, rules: str, goal: str | int | None, ending: str | int | None = None) -> Setup:
    if goal is not None and ending is not None:
        raise InputError("give a floor to reach as the goal, or an ending, but not both")
    if name := ending_of(with_ending(rules, ending)):
        rules = with_ending(rules, project.level_ids[project.level_number(name)])
    return Setup(rules, None if goal is None else project.level_number(str(goal)))


def load_floor(
    path: str | os.PathLike[str],
    rules: str = "game",
    goal: str | int | None = None,
    *,
    ending: str | int | None = None,
    engine: EngineFile = None,
) -> Floor:
    """Read a floor or a tower, and return it as a `Floor`.

    Args:
        path: A drawn floor (`.toml`), a numeric floor (any other file), or a folder with a mota-js project.
        rules: For a project, the rule set: "game", or "thesis" with any switches. docs/tower.md describes them.
        goal: For a project, the id or number of a level. Reaching it then wins, in place of the project's ending.
        ending: For a project, the id or number of a level. Only the ending on it then wins.
        engine: A Python file whose function `damage` replaces the formula wherever this floor is used.

    Raises:
        InputError: The input cannot be read, is malformed or too large, or uses something that is not supported.
            The message names the file, the place and the cause.
    """
    canonical(rules)
    try:
        if Path(path).is_dir():
            project = read_project(Path(path))
            floor = compile_tower(project, tower_setup(project, rules, goal, ending))
        elif goal is not None or ending is not None:
            raise InputError("only a mota-js project takes a floor to reach as its goal, or an ending")
        else:
            floor = read_floor(Path(path))
    except InputError as error:
        raise InputError(f"{printable(str(path))}: {error}", error.code) from None
    return with_engine(floor, engine)


def load_floors(
    path: str | os.PathLike[str], rules: str, goal: str | None, ending: str | None, engine: EngineFile = None
) -> Iterator[Floor]:
    """A floor or tower, or all those in a folder. `goal` and `ending` are for the towers only."""
    source = Path(path).expanduser()
    projects = find_projects(source)
    if not source.is_dir() or any(Path(os.fsdecode(project.path)) == source for project in projects):
        yield load_floor(source, rules, goal, ending=ending, engine=engine)
        return
    files = find_floor_files(source, projects)
    if not files and not projects:
        raise InputError(f"{source} holds no floors; if it holds episodes, judge them with `mota run` first")
    for found in *files, *projects:
        if found.unusable:
            raise InputError(f"{source / found.name}: {found.unusable}", "unreadable")
        aims = (goal, ending) if found in projects else (None, None)
        yield load_floor(os.fsdecode(found.path), rules, aims[0], ending=aims[1], engine=engine)
