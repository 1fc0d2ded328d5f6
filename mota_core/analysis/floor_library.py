"""Finds the floor and the rules on which an episode is judged. The workflow and the commands all ask here."""

import json
import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from mota_core.formats.floors.builder import floor_name
from mota_core.formats.floors.load import read_floor, tower_setup
from mota_core.formats.logs.result_files import ListedRun, read_result_file
from mota_core.formats.mota_js.assemble import compile_tower
from mota_core.formats.mota_js.project import Project, read_project
from mota_core.formats.sources import Source
from mota_core.game.episode import Episode, Problem
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor

if TYPE_CHECKING:
    from mota_core.analysis.towers import Towers


class Filed(NamedTuple):
    """A floor from a file or a project."""

    source: str
    floor: Floor
    floor_hash: str


class Placement(NamedTuple):
    floor: Floor
    floor_hash: str
    own_map: bool  # the floor is the one in the log, so the log's damage figures should hold on it
    warning: str | None = None  # why `use_floor_files` could not be followed
    rivals: tuple[Floor, ...] = ()  # the same tower under the other rule sets that fit
    followed: Episode | None = None  # a replay, with the turns that its steps make there


class FloorLibrary:
    """Reads the floor files, projects and result files. What is wrong with them gathers in `problems`."""

    def __init__(
        self,
        floor_files: Sequence[Source],
        projects: Sequence[Source],
        result_files: Sequence[Source],
        *,
        use_floor_files: bool,
        rules: str | None,
        goal: str | None,
        ending: str | None,
    ) -> None:
        self._ending = ending
        self._use_floor_files, self._rules, self._goal = use_floor_files, rules, goal
        self._hash = lru_cache(maxsize=256)(lambda floor: floor.hash)
        self.problems: list[Problem] = []
        self.runs: list[ListedRun] = []
        self.floors: dict[str, Filed] = {}  # by hash; the first file with that content
        self._files: dict[str, list[Filed]] = {}  # by name
        self._rejected_files: dict[str, str] = {}  # the cause, by name
        self._projects: dict[str, Project] = {}  # by source
        self._rejected_projects: list[str] = []
        for sources, read in (
            (floor_files, self._read_floor_file),
            (projects, self._read_project),
            (result_files, self._read_results),
        ):
            for source in sources:
                try:
                    read(source)
                except InputError as error:
                    self.problems.append(Problem(source.name, error.code, str(error)))
        # The result file that names an episode's condition also gives its rules.
        self._settings = {run.episode: run.settings for run in sorted(self.runs, key=lambda run: run.scratch)[::-1]}

    def _read_floor_file(self, file: Source) -> None:
        try:
            if file.unusable:
                raise InputError(file.unusable, "unreadable")
            floor = read_floor(Path(os.fsdecode(file.path)))
        except InputError as error:
            self._rejected_files[floor_name(file.stem)] = f"the floor file {file.name} was rejected: {error}"
            raise
        self._files.setdefault(floor.name, []).append(self._add(file.name, floor))

    def _read_project(self, source: Source) -> None:
        try:
            self._projects[source.name] = project = read_project(Path(os.fsdecode(source.path)))
        except InputError as error:
            self._rejected_projects.append(f"the project {source.name} was rejected: {error}")
            raise
        setup = tower_setup(project, self._rules or "game", self._goal, self._ending)
        self._add(source.name, compile_tower(project, setup))

    def _read_results(self, file: Source) -> None:
        self.runs += read_result_file(file)

    def _add(self, source: str, floor: Floor) -> Filed:
        filed = Filed(source, floor, floor.hash)
        first = self.floors.setdefault(filed.floor_hash, filed)
        if first is not filed:
            message = f"it plays the same as {first.source}, so the two are one floor, named {first.floor.name}"
            self.problems.append(Problem(source, "duplicate_floor", message))
        self._note_caveats(source, floor)
        return filed

    def _note_caveats(self, source: str, floor: Floor) -> None:
        caveats = (Problem(source, "caveat", caveat) for caveat in floor.caveats)
        self.problems += [caveat for caveat in caveats if caveat not in self.problems]

    def needs_turns(self, floor_id: str, has_map: bool, in_tower: bool) -> bool:
        """Whether `place` needs the episode's turns. It does only in a tower, whose rules are found by replaying."""
        return not has_map and (in_tower or any(project.name == floor_id for project in self._projects.values()))

    def place(self, episode: Episode) -> Placement:
        """Raises `InputError` if no floor fits."""
        if self.needs_turns(episode.floor_id, bool(episode.floor), bool(episode.tower)):
            return self._place_in_tower(episode)
        own_hash, warning = self._hash(episode.floor) if episode.floor else None, None
        if not episode.floor or self._use_floor_files:
            hashes = {file.floor_hash for file in self._files.get(episode.floor_id, ())}
            if len(hashes) == 1:
                filed = self.floors[hashes.pop()]
                return Placement(filed.floor, filed.floor_hash, filed.floor_hash == own_hash)
            if not episode.floor:
                raise InputError(f"{episode.no_floor_because}, and {self._why_no_file(episode.floor_id)}", "no_floor")
            warning = f"{self._why_no_file(episode.floor_id)}; judged on its own map"
        floor_hash = self._hash(episode.floor)
        floor = self.floors[floor_hash].floor if floor_hash in self.floors else episode.floor
        if floor_hash not in self.floors and floor.name != episode.floor_id:
            floor = replace(floor, name=episode.floor_id)
        return Placement(floor, floor_hash, True, warning)

    def _why_no_file(self, name: str) -> str:
        if name in self._files:
            return f"the floor files {' and '.join(file.source for file in self._files[name])} differ"
        return self._rejected_files.get(name) or "; ".join([f"no floor file is named {name}", *self._rejected_projects])

    @cached_property
    def _towers(self) -> "Towers":
        from mota_core.analysis.towers import Towers  # only a corpus with tower episodes waits for Numba here

        return Towers(list(self._projects.values()), self._rules, self._goal, self._use_floor_files, self._ending)

    def _place_in_tower(self, episode: Episode) -> Placement:
        try:
            sources = self._projects_of(episode)
        except InputError as error:
            raise InputError("; ".join([str(error), *self._rejected_projects]), error.code) from None
        settings = json.loads(self._settings[episode.id]) if episode.id in self._settings else None
        if episode.tower and episode.tower.replay:
            followed, towers = self._towers.follow(episode, episode.tower.replay)
        else:
            followed, towers = None, self._towers.floors_for(episode, settings)
        for tower in towers:
            self._note_caveats(sources[tower.name], tower)
        tower, *rivals = (self._named(tower, tower.name if followed else episode.floor_id) for tower in towers)
        return Placement(tower, self._hash(tower), False, rivals=tuple(rivals), followed=followed)

    def _named(self, tower: Floor, otherwise: str) -> Floor:
        """Two rule sets can give one floor, so only the name is taken from the one on file."""
        filed = self.floors.get(self._hash(tower))
        return replace(tower, name=filed.floor.name if filed else otherwise)

    def _projects_of(self, episode: Episode) -> dict[str, str]:
        """The sources of the projects whose maps fit, by their names."""
        sources = list(self._projects)
        first, *others = (sources[index] for index in self._towers.projects_for(episode))
        only_named = not (episode.tower and (episode.tower.level_ids or episode.tower.replay))
        if only_named and any(self._projects[other] != self._projects[first] for other in others):
            listed = " and ".join([first, *others])
            raise InputError(f"the projects {listed} share the name {episode.floor_id}, and differ", "no_floor")
        return {self._projects[source].name: source for source in [*others, first]}
