"""One episode's rows, from an outputs folder or straight from a log."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

import polars as pl
from msgspec.structs import asdict, replace

from mota_core.analysis.floor_library import FloorLibrary
from mota_core.analysis.outputs import scan_table
from mota_core.analysis.schema import HERO_COLUMNS, Judgement, from_rows
from mota_core.analysis.self_check import check_judgement
from mota_core.formats.floors.load import find_floor_files
from mota_core.formats.logs.metadata import unknown_key_problems
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.mota_js.rules import canonical
from mota_core.formats.sources import find_files, find_logs, find_projects
from mota_core.game.episode import LOGGED_AS_HOPELESS, LOGGED_FIELDS, Episode, Problem, Turn, attempt_rank
from mota_core.game.errors import InputError
from mota_core.game.floor import Engine, Floor
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.values.brackets import Bracket


@dataclasses.dataclass(frozen=True)
class Lookup:
    """Where an episode's floor and rules are looked for. Each field means what the workflow's config key does."""

    floors: Path | None = None
    results: Path | None = None
    use_floor_files: bool = False
    rules: str | None = None
    goal: str | None = None
    engine: Engine | None = None
    ending: str | None = None

    def library(self) -> FloorLibrary:
        for key, folder in ("floors", self.floors), ("results", self.results):
            if folder and not folder.exists():
                raise InputError(f"{key}: {folder} does not exist", "unreadable")
        projects = find_projects(self.floors) if self.floors else []
        return FloorLibrary(
            find_floor_files(self.floors, projects) if self.floors else [],
            projects,
            find_files(self.results, (".json",)) if self.results else [],
            use_floor_files=self.use_floor_files,
            rules=canonical(self.rules) if self.rules else None,
            goal=self.goal,
            ending=self.ending,
        )


class Loaded(NamedTuple):
    episode: Episode
    floor: Floor
    problems: list[Problem]  # none of them kept it from being placed


class Judged(NamedTuple):
    """One episode's rows, and the bracket around its floor's optimum."""

    rows: Judgement
    optimum: Bracket


def _with_optimum(rows: Judgement, optimum: Bracket) -> Judged:
    """Judging the episode may have proven more than solving its floor did."""
    for low, high in rows.decisions.head(1)["value_before", "value_before_max"].rows():
        if rows.episodes["other_rules"][0]:  # the floor's own bracket holds under only one of its rule sets
            return Judged(rows, Bracket(low or 0, high))
        optimum = Bracket(max(optimum.low, low or 0), min(optimum.high, high))
    return Judged(rows, optimum)


def read_judgement(outputs: Path, episode: str) -> Judged:
    judgement = Judgement(
        *(scan_table(outputs, table).filter(episode=episode).collect() for table in Judgement._fields)
    )
    if judgement.episodes.is_empty():
        if len(judgement.problems):
            raise InputError(f"{episode} was not judged: {judgement.problems['message'][0]}")
        ids = scan_table(outputs, "episodes").filter(pl.col("episode").str.contains(episode, literal=True))
        similar = ", ".join(ids.head(5).collect()["episode"])
        raise InputError(f"{outputs} has no episode {episode}" + (f"; did you mean {similar}?" if similar else ""))
    floor = scan_table(outputs, "floors").filter(floor_hash=judgement.episodes["floor_hash"][0]).collect()
    if floor.is_empty():
        raise InputError(f"{outputs}: the table floors lacks the floor of {episode}; are its tables from one run?")
    problems = pl.concat([_caveats(outputs, judgement.episodes, floor["source"][0]), judgement.problems])
    return _with_optimum(
        judgement._replace(problems=problems), Bracket(floor["optimum"][0] or 0, floor["upper_bound"][0])
    )


def as_replayed(rows: Judgement) -> Episode:
    """The episode again, from its decisions. It ends where the run's replay did, and has the heroes that it gave."""
    actions = rows.decisions["turn", "kind", "level", "x", "y", "choice"].rows()
    heroes = rows.decisions.select("hp_after", *HERO_COLUMNS[: LOGGED_FIELDS - 1]).rows()
    turns = [replace(Turn(*row), hero=hero) for row, hero in zip(actions, heroes, strict=True)]
    if rows.episodes["outcome"][0] == "died" and not rows.options.filter(turn=turns[-1].number)["chosen"].any():
        turns[-1] = replace(turns[-1], damage=LOGGED_AS_HOPELESS)
    episode, floor, agent = rows.episodes["episode", "floor", "agent"].row(0)
    return Episode(episode, floor, agent, tuple(turns))


def _caveats(outputs: Path, episode: pl.DataFrame, source: str | None) -> pl.DataFrame:
    """The caveats of the episode's tower.

    A tower compiled for other rules or another start names no project as its source, so it gets those of all projects.
    """
    caveats = scan_table(outputs, "problems").filter(code="caveat").collect()
    if source:
        return caveats.filter(source=source)
    return caveats if episode["rules"][0] else caveats.clear()


def _read_episode(log: Path, episode_id: str | None) -> Episode:
    found = [entry for source in find_logs(log) for entry in read_episodes(source)]
    episodes = [entry for entry in found if isinstance(entry, Episode) and episode_id in (None, entry.id)]
    if not episodes:
        causes = (entry.message for entry in found if isinstance(entry, Problem))
        raise InputError(f"{log}: {next(causes, f'it holds no episode {episode_id or str()}'.strip())}")
    if len({episode.id for episode in episodes}) == 1 and all(episode.may_be_retried for episode in episodes):
        return max(episodes, key=lambda episode: attempt_rank(episode.cut_off, episode.started_at))
    if len(episodes) > 1 and not episode_id:
        raise InputError(f"{log} holds {len(episodes)} episodes; choose one with --episode, such as {episodes[0].id}")
    with_maps = [episode for episode in episodes if episode.floor]
    if len({e.play_hash for e in episodes}) > 1 or len({e.floor.hash for e in episodes if e.floor}) > 1:
        raise InputError(f"{log} holds different episodes with the id {episode_id}; give each an id of its own")
    return (with_maps or episodes)[0]


def load_episode(log: Path, lookup: Lookup, episode_id: str | None = None) -> Loaded:
    """A file's only episode, or the one with that id, and the floor on which a run would judge it."""
    return _load_with_rivals(log, lookup, episode_id)[0]


def _load_with_rivals(log: Path, lookup: Lookup, episode_id: str | None) -> tuple[Loaded, list[Floor]]:
    episode = _read_episode(log, episode_id)
    problems = unknown_key_problems([(log.name, episode.unknown_keys)])
    if episode.floor and not lookup.use_floor_files and lookup.floors and not lookup.floors.exists():
        message = f"floors: {lookup.floors} does not exist; judged on its own map"
        problems.append(Problem(log.name, "no_floor_file", message, episode.id))
        lookup = dataclasses.replace(lookup, floors=None)
    library = lookup.library()
    try:
        floor, _, own_map, warning, rivals, followed = library.place(episode)
    except InputError as error:
        advice = f" (--floors is {lookup.floors})" if lookup.floors else "; give --floors, a folder of floors"
        raise InputError(f"{log}: {error}{advice if error.code == 'no_floor' else ''}", error.code) from None
    problems += [Problem(floor.name, "caveat", caveat) for caveat in floor.caveats]
    if warning:
        problems.append(Problem(log.name, "no_floor_file", warning, episode.id))
    floor, *others = (replace(found, engine=lookup.engine) for found in (floor, *rivals))
    episode = followed or episode
    return Loaded(episode if own_map else replace(episode, logged_damage=()), floor, problems), others


def judge_log(log: Path, lookup: Lookup, episode_id: str | None) -> Judged:
    (episode, floor, problems), rivals = _load_with_rivals(log, lookup, episode_id)
    from mota_core.analysis.judge import judge
    from mota_core.values.value_table import solve_floor

    table = solve_floor(floor, PIPELINE_BUDGET)
    others = ((solve_floor(rival, PIPELINE_BUDGET), [0]) for rival in rivals)
    judgement = judge(table, [episode], [log.name], [floor.name], others)
    check_judgement(judgement, {floor.hash: table.root.high})
    found = pl.concat([from_rows("problems", map(asdict, problems)), judgement.problems])
    return _with_optimum(judgement._replace(problems=found), table.root)
