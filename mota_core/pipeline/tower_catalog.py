"""The part of the catalog that concerns towers."""

import json
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from mota_core.formats.floors import tower_setup
from mota_core.formats.result_files import Run
from mota_core.formats.tower.assemble import compile_tower
from mota_core.formats.tower.project import Project, read_project
from mota_core.formats.tower.rules import from_environment
from mota_core.game.episode import Episode, Problem
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.pipeline.work import Entry, Plan

if TYPE_CHECKING:
    from mota_core.analysis.towers import Towers


class TowerCatalog:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._projects = plan, list[Project]()
        self._settings: dict[str | None, str] = {}  # by episode

    def read_projects(self, add_floor: Callable[[Floor, str], object], problems: list[Problem]) -> None:
        settings = self._plan.settings
        for source in self._plan.projects:
            try:
                self._projects.append(project := read_project(Path(os.fsdecode(source.path))))
                add_floor(
                    compile_tower(project, tower_setup(project, settings.rules or "game", settings.goal)), source.name
                )
            except InputError as error:
                problems.append(Problem(source.name, error.code, str(error)))

    def learn_rules(self, runs: Sequence[Run]) -> None:
        """From the result file that also names the condition."""
        for run in sorted(runs, key=lambda run: run.scratch):
            self._settings.setdefault(run.episode, run.settings)

    def claims(self, entry: Entry) -> bool:
        return not entry.floor_hash and (entry.in_tower or any(p.name == entry.floor_id for p in self._projects))

    @cached_property
    def _towers(self) -> "Towers":
        from mota_core.analysis.towers import Towers  # only a corpus with tower episodes waits for Numba here

        settings = self._plan.settings
        return Towers(self._projects, settings.rules, settings.goal, insist=settings.use_floor_files)

    def floor_for(self, entry: Entry) -> Floor:
        variables = json.loads(self._settings.get(entry.id, "{}")).get("env")
        its_rules = from_environment(variables) if isinstance(variables, dict) and variables else []
        return self._towers.floor_for(msgspec.msgpack.decode(entry.body, type=Episode), its_rules)
