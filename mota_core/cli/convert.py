"""`mota convert`."""

from pathlib import Path
from typing import Annotated

import typer

from mota_core.cli.console import show, show_json
from mota_core.cli.options import (
    AsJson,
    EnginePath,
    EpisodeId,
    Floors,
    UseFloorFiles,
    floors_folder,
    open_floor,
    show_problem,
    warn_of_other_rules,
)
from mota_core.cli.overwriting import Force, write_files
from mota_core.formats.engine_file import read_engine, with_engine
from mota_core.formats.sources import LOG_SUFFIXES
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor


def convert(
    source: Annotated[str, typer.Argument(help="A floor; or with --turn, a log or an episode's id in the outputs.")],
    target: Annotated[Path, typer.Argument(help="A .toml (drawn) or .txt (numeric) file.")],
    turn: Annotated[int | None, typer.Option(min=0, help="Write the state after this turn; 0 is the start.")] = None,
    episode_id: EpisodeId = None,
    floors: Floors = None,
    use_floor_files: UseFloorFiles = False,
    force: Force = False,
    engine: EnginePath = None,
    as_json: AsJson = False,
    outputs: Annotated[Path | None, typer.Option(help="For an id: the outputs of a run. By default, outputs.")] = None,
    episodes: Annotated[Path | None, typer.Option(help="For an id: the run's logs, if only they hold its map.")] = None,
) -> None:
    """Translate a floor to the other format, or write a turn of an episode out as a floor."""
    from mota_core.design.convert import floor_at_turn, floor_file

    path, is_log = Path(source), source.lower().endswith((*LOG_SUFFIXES, ".zip"))
    if not is_log and not path.is_file() and (outputs or (turn is not None and not path.exists())):
        if use_floor_files or episode_id:
            raise InputError("--use-floor-files and --episode need the path of a log, not an episode's id")
        floor = _stored_turn(source, turn or 0, outputs or Path("outputs"), floors_folder(floors), episodes, engine)
    elif turn is not None or is_log:
        from mota_core.analysis.single import Lookup, load_episode

        lookup = Lookup(floors_folder(floors), use_floor_files=use_floor_files, engine=read_engine(engine))
        episode, floor, problems = load_episode(path, lookup, episode_id)
        for problem in problems:
            show_problem(problem.source, problem.code, problem.message, to_stderr=True)
        floor = floor_at_turn(episode, floor, turn or 0)
    else:
        floor = open_floor(path)
    content, lost = floor_file(floor, target)
    write_files({target: content}, force)
    if as_json:
        show_json({"file": str(target), "floor_hash": floor.hash, "names_lost": lost})
    else:
        show(f"Wrote {target}." + (f" The numeric format cannot hold these names: {', '.join(lost)}." if lost else ""))


def _stored_turn(
    episode: str, turn: int, outputs: Path, floors: Path | None, episodes: Path | None, engine: Path | None
) -> Floor:
    from mota_core.analysis.replaying import replay_episodes
    from mota_core.analysis.single import as_replayed, read_judgement
    from mota_core.cli.stored_floor import find_floor
    from mota_core.design.convert import floor_at_turn
    from mota_core.encoding.board import Board

    rows = read_judgement(outputs, episode).rows
    for source, code, message in rows.problems["source", "code", "message"].rows():
        show_problem(source, code, message, to_stderr=True)
    warn_of_other_rules(outputs, engine, "Under today's, the floor that is written may have another value.")
    floor = with_engine(find_floor(rows.episodes.row(0, named=True), outputs, floors, episodes), engine)
    if (found := replay_episodes(Board(floor), [as_replayed(rows)]).divergences.get(0)) and found.turn <= turn:
        raise InputError(
            f"{outputs} was made under other rules: turn {found.turn} of {episode} does not replay as it is stored, "
            f"since {found.message}. Give the --engine that it was made with, or run the workflow again"
        )
    return floor_at_turn(as_replayed(rows), floor, turn)
