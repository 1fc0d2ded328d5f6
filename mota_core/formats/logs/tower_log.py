"""What a run log says about the tower that it was played in."""

import re
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mota_core.formats.logs.labels import floor_of_talk, floor_prefix
from mota_core.formats.logs.log_events import LogEvent
from mota_core.formats.logs.log_map import LoggedHero, gain_in_name
from mota_core.game.episode import TowerPlay, Turn
from mota_core.game.pieces import Kind, Position, Resources

_TOWER_ID = re.compile(r"(?:[\w-]+:)?(MT[0-9]+[a-z]?)(?:-(MT[0-9]+[a-z]?))?", re.IGNORECASE)
_OBSTACLES = "E", "Y", "B", "R"
# Only an ordinary result names the goal. The thesis's engine ends these floors at the stairs, and others when cleared.
_ALONE_TO_THE_STAIRS = ("MT4",)


class _LevelCell(Struct):
    t: str
    name: Any = None


class _LevelMap(Struct):
    grid: list[list[_LevelCell | str]] = []


def is_tower_log(floor_id: str, mode: str | None, start: LogEvent) -> bool:
    return bool(start.read("multi_floor", bool) or mode == "manual-multifloor" or _TOWER_ID.fullmatch(floor_id))


class TowerReader:
    """Follows the hero from floor to floor. Levels are numbered as the log first names them."""

    def __init__(self, floor_id: str, mode: str | None, start: LogEvent) -> None:
        self._logs_floor_after_move = mode == "manual-multifloor"
        named, span = _TOWER_ID.fullmatch(floor_id), start.read("floor_range", list[str]) or []
        first = start.read("floor_id", str) or floor_id
        first = found[1] if (found := _TOWER_ID.fullmatch(first)) else first
        self._ids, self._obstacles = [first], dict[int, list[Position]]()
        self._last = span[-1] if span else named[2] if named else None
        self._is_alone = not (self._last or start.read("multi_floor", bool)) and bool(named)
        self._hero, self._level = start.read("hero", LoggedHero) or LoggedHero(), 0
        self._maps, self._items = dict[str, tuple[str, ...]](), list[tuple[Position, Resources]]()
        self._acted_on = set[int]()
        self.see(start)

    def _number(self, level_id: str | None) -> int:
        if level_id and level_id not in self._ids:
            self._ids.append(level_id)
        return self._ids.index(level_id) if level_id else self._level

    def see(self, event: LogEvent) -> None:
        """Take note of an event that starts the game, or that brings the hero to a floor."""
        if event.type == "floor_change":
            self._level = self._number(event.read("floor_id", str))
        if self._level not in self._obstacles and (logged := event.read("map", _LevelMap)):
            grid = [[_LevelCell(cell) if isinstance(cell, str) else cell for cell in row] for row in logged.grid]
            cells = [(Position(self._level, x, y), cell) for y, row in enumerate(grid) for x, cell in enumerate(row)]
            self._obstacles[self._level] = [at for at, cell in cells if cell.t in _OBSTACLES]
            if self._level not in self._acted_on:
                self._maps[self._ids[self._level]] = tuple("".join(cell.t[:1] or " " for cell in row) for row in grid)
                gains = ((at, gain_in_name(str(cell.name))) for at, cell in cells if cell.t == "I")
                self._items += [(at, gain) for at, gain in gains if gain]

    def place(self, turn: Turn, event: LogEvent, own_label: str) -> Turn:
        """`own_label` is the agent's own choice, where the engine replaced it."""
        stood_on, acted_on, self._level = self._levels_of(event)
        talk = floor_of_talk(event.read("action", str))
        level = self._number(talk) if talk else acted_on
        self._acted_on.add(level)
        if turn.kind == Kind.STAIRS and turn.x is None:
            level = self._level
        # A turn that changes floors logs the hero as it was before.
        moves_away = turn.kind == Kind.STAIRS or level != acted_on
        overridden = turn.overridden
        if overridden:
            named = floor_prefix(own_label) or floor_of_talk(own_label)
            overridden = overridden._replace(level=self._number(named) if named else stood_on)
        hero = (None,) * len(turn.hero) if moves_away else turn.hero
        return replace(turn, level=level, hero=hero, overridden=overridden)

    def _levels_of(self, event: LogEvent) -> tuple[int, int, int]:
        """Where the hero stood before the turn, where the action happened, and where the hero ends."""
        before = self._level
        if self._is_alone:
            return before, before, before
        logged = self._number(event.read("floor_id", str))
        if ends_on := event.read("result_floor_id", str):
            return before, logged, self._number(ends_on)
        if self._logs_floor_after_move:
            return before, before, logged
        return logged, logged, before  # a `floor_change` follows if the hero leaves

    def play(self, goal: str | None, goal_reached: Any, last_turn: Turn | None, started: datetime | None) -> TowerPlay:
        hero, last = self._hero, self._ids[0] if self._is_alone else self._last
        arrived = (
            last_turn and last_turn.kind == Kind.STAIRS and self._ids[self._level].casefold() == str(last).casefold()
        )
        to_stairs = goal == "stairs" if goal else self._ids[0].upper() in _ALONE_TO_THE_STAIRS
        return TowerPlay(
            level_ids=tuple(self._ids),
            start=None if hero.x is None or hero.y is None else (hero.x, hero.y),
            hero=hero.fields(),
            last_level=last,
            reach=last if arrived and goal_reached is True and not self._is_alone else None,
            clear=self._is_alone and not to_stairs,
            obstacles=tuple(at for places in self._obstacles.values() for at in places),
            started=started,
            maps=self._maps,
            items=tuple(self._items),
        )
