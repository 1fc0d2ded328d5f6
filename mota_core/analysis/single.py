"""One episode's rows, from an outputs folder or straight from a log."""

import os
from pathlib import Path
from typing import NamedTuple

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.budgets import PIPELINE_BUDGET
from mota_core.formats.floors import FLOOR_SUFFIXES, load_floor
from mota_core.formats.sources import find_files, find_logs, find_projects, read_episodes
from mota_core.formats.tower.project import read_project
from mota_core.game.episode import Episode, Problem
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor


class Story(NamedTuple):
    episodes: pl.DataFrame
    decisions: pl.DataFrame
    options: pl.DataFrame
    problems: pl.DataFrame


def story_from_outputs(outputs: Path, episode: str) -> Story:
    story = Story(*(scan_table(outputs, table).filter(episode=episode).collect() for table in Story._fields))
    if story.episodes.is_empty():
        if len(story.problems):
            raise InputError(f"{episode} was not judged: {story.problems['message'][0]}")
        ids = scan_table(outputs, "episodes").filter(pl.col("episode").str.contains(episode, literal=True))
        similar = ", ".join(ids.head(5).collect()["episode"])
        raise InputError(f"{outputs} has no episode {episode}" + (f"; did you mean {similar}?" if similar else ""))
    return story


def load_episode(log: Path, floors: Path | None, episode_id: str | None = None) -> tuple[Episode, Floor]:
    """A file's only episode, or the one with that id, and the floor on which it was played."""
    found = [entry for source in find_logs(log) for entry in read_episodes(source)]
    episodes = [entry for entry in found if isinstance(entry, Episode) and episode_id in (None, entry.id)]
    if not episodes:
        causes = (entry.message for entry in found if isinstance(entry, Problem))
        raise InputError(f"{log}: {next(causes, f'it holds no episode {episode_id or str()}'.strip())}")
    if len(episodes) > 1 and not episode_id:
        raise InputError(f"{log} holds {len(episodes)} episodes; choose one with --episode, such as {episodes[0].id}")
    episode = episodes[0]
    if episode.floor:
        return episode, episode.floor
    projects = [read_project(Path(os.fsdecode(source.path))) for source in (find_projects(floors) if floors else [])]
    if episode.tower or any(project.name == episode.floor_id for project in projects):
        from mota_core.analysis.towers import Towers

        return episode, Towers(projects).floor_for(episode)
    for file in find_files(floors, FLOOR_SUFFIXES) if floors and floors.exists() else []:
        if Path(file.name).stem == episode.floor_id:
            return episode, load_floor(file.path.decode(errors="surrogateescape"))
    raise InputError(f"{log}: {episode.no_floor_because}; give --floors, a folder with the floor {episode.floor_id}")


def story_from_log(log: Path, floors: Path | None, episode_id: str | None) -> Story:
    episode, floor = load_episode(log, floors, episode_id)
    from mota_core.analysis.judge import judge
    from mota_core.solver.board import Board
    from mota_core.solver.valuer import Valuer

    return Story(*judge(Valuer.solve(Board(floor), PIPELINE_BUDGET), [episode], [log.name], [floor.name]))
