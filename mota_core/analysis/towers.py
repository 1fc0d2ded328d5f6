"""Finds the tower and the rules under which an episode was played."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from math import inf
from typing import NamedTuple, TypeVar

from msgspec import structs

from mota_core.analysis.replaying import replay_episodes
from mota_core.encoding.board import Board
from mota_core.formats.floors.load import tower_setup
from mota_core.formats.mota_js.assemble import Setup, compile_tower
from mota_core.formats.mota_js.known_play import Facts
from mota_core.formats.mota_js.project import Project
from mota_core.formats.mota_js.rules import (
    assumes_harmless,
    canonical,
    ending_of,
    from_environment,
    rule_sets,
    signs_against,
)
from mota_core.game.episode import Episode, Replay, Stop, TowerPlay
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.game.pieces import Kind, Position, Resources
from mota_core.replays.following import best_readings, readings

_T = TypeVar("_T")
_LEAST_AGREEMENT = 0.9  # of the logged monsters and doors; engines differ in a few tiles
_TO_THE_END = -inf, 0


class _Fit(NamedTuple):
    # Less is better. The replay counts most, then what the log's maps show, and then its date and switches.
    doubts: tuple[tuple[float, int], int, int]
    floor: Floor


def _agreement(project: Project, play: TowerPlay) -> float:
    """The share of the log's monsters and doors that the project has too; -1 if it lacks one of the log's floors."""
    try:
        maps = [project.levels[project.level_number(name)].map for name in play.level_ids]
    except InputError:
        return -1
    found = 0
    for level, x, y in play.obstacles:
        tile = project.tiles.get(maps[level][y][x]) if y < len(maps[level]) and x < len(maps[level][y]) else None
        found += bool(tile and (tile.cls.startswith("enemy") or tile.trigger == "openDoor"))
    return found / len(play.obstacles) if play.obstacles else 1


class Towers:
    """Compiles towers for episodes.

    `rules` come first where an episode does not name its own. With `insist`, no others are tried.
    """

    def __init__(
        self,
        projects: Sequence[Project],
        rules: str | None = None,
        goal: str | None = None,
        insist: bool = False,
        ending: str | None = None,
    ) -> None:
        self._projects, self._rules, self._goal, self._insist = projects, rules, goal, insist
        self._ending = ending or ending_of(rules or "game") or None
        self._harmless = assumes_harmless(rules or "game")
        self._tower = lru_cache(maxsize=128)(lambda index, setup: compile_tower(projects[index], setup))
        self._board = lru_cache(maxsize=64)(self._with_hero)
        self._hash = lru_cache(maxsize=64)(lambda floor: floor.hash)

    def _with_hero(self, index: int, setup: Setup, logged: tuple[int | None, ...]) -> Board:
        floor = self._tower(index, setup)
        hero = Resources(
            *(ours if its is None else its for its, ours in zip(logged, floor.hero, strict=False)),
            *floor.hero[len(logged) :],
        )
        return Board(check_floor(structs.replace(floor, hero=hero)))

    def projects_for(self, episode: Episode) -> list[int]:
        """The indices of the projects whose maps fit best."""
        play = episode.tower or TowerPlay()
        if play.replay:
            fits = [float(project.replay_name == play.replay.game) for project in self._projects]
        elif not play.level_ids:
            fits = [float(project.name == episode.floor_id) for project in self._projects]
        else:
            fits = [_agreement(project, play) for project in self._projects]
        if (best := max(fits, default=-1)) >= _LEAST_AGREEMENT:
            return [index for index, fit in enumerate(fits) if fit == best]
        if not play.level_ids:
            lack = f"is named {episode.floor_id}" + " in its data.js" * bool(play.replay)
        else:
            lack = "has the maps that it logs" if best >= 0 else f"has the floors of {episode.floor_id}"
        raise InputError(f"it was played in a tower, and no mota-js project among the floors {lack}", "no_floor")

    def _in_each_project(self, episode: Episode, attempt: Callable[[int], list[_T]]) -> list[_T]:
        """All that `attempt` finds in the episode's projects. If each refuses, the first refusal is raised."""
        found, refusals = list[_T](), []
        for index in self.projects_for(episode):
            try:
                found += attempt(index)
            except InputError as error:
                refusals.append(error)
        if not found:
            raise refusals[0]
        return found

    def _setup(self, index: int, play: TowerPlay, rules: str) -> Setup:
        project = self._projects[index]
        goal, first = self._goal or play.reach, project.data.first_data
        setup = tower_setup(project, rules, goal, None if goal else self._ending)
        if play.clear:
            setup = replace(setup, clear=True, reach=None)
        elif setup.reach is None and play.last_level:
            with suppress(InputError):  # a range may end above the project
                above = project.level_number(play.last_level) + 1
                setup = replace(setup, reach=None if self._has_ended_below(index, rules, above) else above)
        if play.level_ids and play.start:
            start = Position(project.level_number(play.level_ids[0]), *play.start)
            usual = project.level_number(first.floor_id), first.hero.loc.x, first.hero.loc.y
            setup = replace(setup, start=None if start == usual else start)
        return setup

    def _has_ended_below(self, index: int, rules: str, level: int) -> bool:
        """No switch moves an ending, so one tower answers for all the versions of an engine."""
        plain = canonical(canonical(rules).partition(",")[0], assumes_harmless(rules))
        with suppress(InputError):  # a tower need not have an ending
            return level >= len(self._tower(index, Setup(plain)).terrain)
        return False

    def _candidates(self, play: TowerPlay, settings: Mapping[str, object] | None) -> list[list[str]]:
        """Groups of rule sets. A group is tried only if none of an earlier one agrees with its turns and maps."""
        own, variables = self._rules or "game", settings.get("env") if settings else None
        if self._insist or play.rules:
            return [[own if self._insist else play.rules or own]]
        if isinstance(variables, dict) and (variables or play.level_ids):
            return [from_environment(variables)]
        if not play.level_ids:
            return [[own], rule_sets().known, ["game"]]
        # A run log is from the thesis's engine, unless none of its versions can have written it.
        known = [*([self._rules] if self._rules else []), *rule_sets().known]
        return [*([] if settings is None else [[rule_sets().oldest]]), known, ["game"]]

    def _fit(self, index: int, episode: Episode, rules: str) -> _Fit:
        play, project = episode.tower or TowerPlay(), self._projects[index]
        board = self._board(index, self._setup(index, play, rules), play.hero)
        replayed = replay_episodes(board, [episode])
        found = replayed.divergences.get(0)
        gains = {node.at: node.gain for node in board.floor.nodes if node.kind == Kind.COLLECT and any(node.gain)}
        levels = [project.level_number(name) for name in play.level_ids]
        wrong_items = sum(gains.get(at._replace(level=levels[at.level]), gain) != gain for at, gain in play.items)
        in_maps, elsewhere = signs_against(rules, project, play)
        agrees_until = (-found.turn, -len(replayed.turns)) if found else _TO_THE_END
        return _Fit((agrees_until, in_maps + wrong_items, elsewhere), board.floor)

    def _fits(self, index: int, episode: Episode, settings: Mapping[str, object] | None) -> list[_Fit]:
        fits, refusals = list[_Fit](), []
        for group in self._candidates(episode.tower or TowerPlay(), settings):
            for rules in dict.fromkeys(canonical(rules, self._harmless or None) for rules in group):
                try:
                    fits.append(self._fit(index, episode, rules))
                except InputError as error:
                    refusals.append(error)
            if not fits:
                raise refusals[0]
            if min(fit.doubts for fit in fits)[:2] == (_TO_THE_END, 0):
                break
        return fits

    def _replay_board(self, index: int, hero: Resources, facts: Facts) -> Board:
        """A replay was played by the game's own rules, whichever others are asked for."""
        setup = self._setup(index, TowerPlay(), canonical("game", self._harmless))
        return self._board(index, replace(setup, facts=tuple(sorted(facts.items()))), hero)

    def follow(self, episode: Episode, replay: Replay) -> tuple[Episode, list[Floor]]:
        """The episode with the turns that its steps make, and its tower in each project that it fits."""
        found = self._in_each_project(
            episode, lambda index: readings(self._projects[index], replay, partial(self._replay_board, index))
        )
        best, *_ = fitting = best_readings(found)
        floors = {self._hash(reading.floor): reading.floor for reading in fitting}
        stop = None if best.is_over else Stop.CUT_OFF
        return structs.replace(episode, turns=best.turns, stop=stop, tower=TowerPlay()), list(floors.values())

    def floors_for(self, episode: Episode, settings: Mapping[str, object] | None = None) -> list[Floor]:
        """The tower under each project and rule set that fits the episode as well as any other. No two play alike.

        `settings` is the config in the episode's result file, if it has one.
        """
        fits = self._in_each_project(episode, lambda index: self._fits(index, episode, settings))
        least, floors = min(fit.doubts for fit in fits), dict[str, Floor]()
        for fit in fits:
            if fit.doubts == least:
                floors.setdefault(self._hash(fit.floor), fit.floor)
        return list(floors.values())
