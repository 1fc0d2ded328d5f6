"""What a run log says about the tower that it was played in."""

import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mota_core.formats.log_events import Event
from mota_core.formats.log_map import LoggedHero
from mota_core.game.episode import TowerPlay, Turn
from mota_core.game.pieces import Kind, Position

_TOWER_ID = re.compile(r"(?:[\w-]+:)?(MT[0-9]+[a-z]?)(?:-(MT[0-9]+[a-z]?))?", re.IGNORECASE)
_TALK_ELSEWHERE = re.compile(r"Collect .*? on (\w+) \(talk")
_OBSTACLES = "E", "Y", "B", "R"


class _Cell(Struct):
    t: str


class _Map(Struct):
    grid: list[list[_Cell | str]] = []


def is_tower_log(floor_id: str, mode: str | None, start: Event) -> bool:
    return bool(start.read("multi_floor", bool) or mode == "manual-multifloor" or _TOWER_ID.fullmatch(floor_id))


class TowerReader:
    """Follows the hero from floor to floor. Levels are numbered as the log first names them."""

    def __init__(self, floor_id: str, start: Event) -> None:
        named, span = _TOWER_ID.fullmatch(floor_id), start.read("floor_range", list[str]) or []
        first = start.read("floor_id", str) or floor_id
        first = found[1] if (found := _TOWER_ID.fullmatch(first)) else first
        self._ids, self._obstacles = [first], dict[int, list[Position]]()
        self._last = span[-1] if span else named[2] if named else None
        self._is_alone = not (self._last or start.read("multi_floor", bool)) and bool(named)
        self._hero, self._level = start.read("hero", LoggedHero) or LoggedHero(), 0
        self.see(start)

    def _number(self, level_id: str | None) -> int:
        if level_id and level_id not in self._ids:
            self._ids.append(level_id)
        return self._ids.index(level_id) if level_id else self._level

    def see(self, event: Event) -> None:
        """A start, or an arrival on a floor."""
        if event.type == "floor_change":
            self._level = self._number(event.read("floor_id", str))
        if self._level not in self._obstacles and (logged := event.read("map", _Map)):
            cells = (
                (Position(self._level, x, y), cell) for y, row in enumerate(logged.grid) for x, cell in enumerate(row)
            )
            self._obstacles[self._level] = [at for at, cell in cells if getattr(cell, "t", cell) in _OBSTACLES]

    def place(self, turn: Turn, event: Event) -> Turn:
        acted_on = self._level if self._is_alone else self._number(event.read("floor_id", str))
        self._level = self._number(None if self._is_alone else event.read("result_floor_id", str))
        talk = _TALK_ELSEWHERE.match(event.read("action", str))
        level = self._number(talk[1]) if talk else acted_on
        if turn.kind == Kind.STAIRS and turn.x is None:
            level = self._level
        # A turn that changes floors logs the hero as it was before.
        moves_away = turn.kind == Kind.STAIRS or level != acted_on
        overridden = turn.overridden and turn.overridden._replace(level=self._own_level(event, level))
        hero = (None,) * len(turn.hero) if moves_away else turn.hero
        return replace(turn, level=level, hero=hero, overridden=overridden, overridden_id=None)

    def _own_level(self, event: Event, usual: int) -> int:
        prefix = re.match(r"\[(\w+)\] ", event.read("corrected_from_label", str) or "")
        return self._number(prefix[1]) if prefix else self._level if usual != self._level else usual

    def play(self, goal: str | None, goal_reached: Any, last_turn: Turn | None) -> TowerPlay:
        hero, last = self._hero, self._ids[0] if self._is_alone else self._last
        arrived = (
            last_turn and last_turn.kind == Kind.STAIRS and self._ids[self._level].casefold() == str(last).casefold()
        )
        return TowerPlay(
            level_ids=tuple(self._ids),
            start=None if hero.x is None or hero.y is None else (hero.x, hero.y),
            hero=hero.fields(),
            last_level=last,
            reach=last if arrived and goal_reached is True and not self._is_alone else None,
            clear=self._is_alone and goal != "stairs",
            obstacles=tuple(at for places in self._obstacles.values() for at in places),
        )
