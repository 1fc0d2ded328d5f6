"""Finds the tower and the rules under which an episode was played."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from mota_core.analysis.replaying import replay_episodes
from mota_core.encoding.board import Board
from mota_core.formats.floors.load import tower_setup
from mota_core.formats.mota_js.assemble import Setup, compile_tower
from mota_core.formats.mota_js.project import Project
from mota_core.formats.mota_js.rules import rule_sets
from mota_core.game.episode import Episode, TowerPlay
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Position, Resources

_LEAST_AGREEMENT = 0.9  # of the logged monsters and doors; engines differ in a few tiles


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

    `rules` are tried first where an episode does not name its own. With `insist`, no others are tried.
    """

    def __init__(
        self, projects: Sequence[Project], rules: str | None = None, goal: str | None = None, insist: bool = False
    ) -> None:
        self._projects, self._rules, self._goal, self._insist = projects, rules, goal, insist
        self._board = lru_cache(maxsize=32)(self._compile)

    def _compile(self, project: int, setup: Setup) -> Board:
        return Board(compile_tower(self._projects[project], setup))

    def projects_for(self, episode: Episode) -> list[int]:
        """The indices of the projects that fit best. It is judged on the first."""
        play = episode.tower or TowerPlay()
        if not play.level_ids:
            fits = [float(project.name == episode.floor_id) for project in self._projects]
        else:
            fits = [_agreement(project, play) for project in self._projects]
        if (best := max(fits, default=-1)) >= _LEAST_AGREEMENT:
            return [index for index, fit in enumerate(fits) if fit == best]
        if not play.level_ids:
            lack = f"is named {episode.floor_id}"
        else:
            lack = "has the maps that it logs" if best >= 0 else f"has the floors of {episode.floor_id}"
        raise InputError(f"it was played in a tower, and no mota-js project among the floors {lack}", "no_floor")

    def _setup(self, index: int, play: TowerPlay, rules: str) -> Setup:
        project = self._projects[index]
        setup, usual = tower_setup(project, rules, self._goal or play.reach), None
        with suppress(InputError):  # a tower need not have an ending
            usual = self._board(index, Setup(rules)).floor
        if play.clear:
            setup = replace(setup, clear=True, reach=None)
        elif setup.reach is None and play.last_level:
            with suppress(InputError):  # a range may end above the project
                above = project.level_number(play.last_level) + 1
                setup = replace(setup, reach=None if usual and above >= len(usual.terrain) else above)
        if play.level_ids and play.start:
            start = Position(project.level_number(play.level_ids[0]), *play.start)
            setup = replace(setup, start=None if usual and start == usual.start else start)
        if any(amount is not None for amount in play.hero):
            own = self._board(index, setup).floor.hero
            hero = Resources(
                *(ours if logged is None else logged for logged, ours in zip(play.hero, own, strict=False))
            )
            setup = replace(setup, hero=None if hero == own else hero)
        return setup

    def floor_for(self, episode: Episode, its_rules: Sequence[str] = ()) -> Floor:
        """The first rule set under which the episode replays, or else the one that agrees with it for longest."""
        play = episode.tower or TowerPlay()
        index, first = (
            self.projects_for(episode)[0],
            [self._rules or "game"] if self._rules or not play.level_ids else [],
        )
        candidates = [play.rules] if play.rules else its_rules or [*first, *rule_sets().known]
        closest: tuple[int, Floor] | None = None
        for rules in [self._rules or "game"] if self._insist else candidates:
            board = self._board(index, self._setup(index, play, rules))
            divergence = replay_episodes(board, [episode]).divergences.get(0)
            if not divergence:
                return board.floor
            if not closest or divergence.turn > closest[0]:
                closest = divergence.turn, board.floor
        assert closest
        return closest[1]
