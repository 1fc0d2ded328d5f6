"""`mota convert`."""

from pathlib import Path
from typing import Annotated

import typer

import mota_core
from mota_core.cli.console import show, show_json
from mota_core.cli.options import (
    AsJson,
    EpisodeId,
    Floors,
    UseFloorFiles,
    floors_folder,
    open_floor,
    show_problem,
)
from mota_core.formats.sources import LOG_SUFFIXES


def convert(
    source: Annotated[Path, typer.Argument(help="A floor, or with --turn a log.")],
    target: Annotated[Path, typer.Argument(help="A .toml (drawn) or .txt (numeric) file.")],
    turn: Annotated[int | None, typer.Option(min=0, help="Write the state after this turn; 0 is the start.")] = None,
    episode_id: EpisodeId = None,
    floors: Floors = None,
    use_floor_files: UseFloorFiles = False,
    as_json: AsJson = False,
) -> None:
    """Translate a floor to the other format, or write a turn of an episode out as a floor."""
    if turn is not None or source.name.lower().endswith((*LOG_SUFFIXES, ".zip")):
        from mota_core.analysis.single import Lookup, load_episode
        from mota_core.lab.convert import floor_at_turn

        lookup = Lookup(floors_folder(floors), use_floor_files=use_floor_files)
        episode, floor, problems = load_episode(source, lookup, episode_id)
        for problem in problems:
            show_problem(problem.source, problem.code, problem.message, to_stderr=True)
        floor = floor_at_turn(episode, floor, turn or 0)
    else:
        floor = open_floor(source)
    lost = mota_core.save_floor(floor, target)
    if as_json:
        show_json({"file": str(target), "floor_hash": floor.hash, "names_lost": lost})
    else:
        show(f"Wrote {target}." + (f" The numeric format cannot hold these names: {', '.join(lost)}." if lost else ""))
