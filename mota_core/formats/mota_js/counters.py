"""Rewrites the flags that count kills, since the model knows only facts that are on or off.

Each counted tile gets a flag of its own. The counter's commands are played for every order of those tiles, and become
automatic events that wait for the tiles' flags. A counter stays as it is, and so is refused, if the order matters or if
it does more than take tiles away and show them.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import NamedTuple

import msgspec

from mota_core.formats.mota_js.commands import Command
from mota_core.formats.mota_js.events import Interpreter
from mota_core.formats.mota_js.expressions import expression, number
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.outcome import Effects, Outcome
from mota_core.formats.mota_js.project import AutoEvent, Commands, Project, position_of
from mota_core.game.errors import InputError
from mota_core.game.pieces import Position

MAX_COUNTED, MAX_WAYS = 12, 64  # the tiles of one counter, and the sets of them that set something off
_ADDED_TO = re.compile(
    r"'addValue', 'name': 'flag:(\w+)|flag:(\w+)', 'operator': '\+=|flag:(\w+) ?\+ ?\d|addFlag\(\W+(\w+)"
)
_Change = tuple[str, Position]  # a command, `hide` or `show`, and its tile


def counted_flag(at: Position) -> str:
    return f"flag:counted_{at.level}_{at.x}_{at.y}"


class _Count(NamedTuple):
    value: float = 0
    fired: frozenset[int] = frozenset()  # the automatic events that will not run again
    changes: frozenset[_Change] = frozenset()


class _CountingScript(Interpreter):
    """Knows the value of one flag, and nothing else."""

    def __init__(self, project: Project, at: Position, flag: str, value: float) -> None:
        super().__init__(project, at)
        self._flag, self.value = flag, value

    def matters(self, commands: Commands) -> bool:
        return Interpreter(self._project, self._at).matters(commands)

    def _constant(self, name: str) -> float | None:
        return self.value if name == self._flag else super()._constant(name)

    def _set_value(self, command: Command, outcome: Outcome) -> list[Outcome]:
        operator = "+=" if command.type == "addValue" else command.operator or "="
        if command.name != self._flag or operator not in ("=", "+="):
            return super()._set_value(command, outcome)
        self.value = number(expression(command.value), self._constant) + (self.value if operator == "+=" else 0)
        return [outcome]

    def changes(self, commands: Commands) -> set[_Change]:
        outcome, *others = self.run(commands)
        effects = outcome.effects
        if others or outcome != Outcome(Effects(hides=effects.hides, shows=effects.shows)):
            raise unsupported("the counter does more than open a way")
        return {("hide", at) for at in effects.hides} | {("show", at) for at in effects.shows}


def _after_events(project: Project) -> Iterator[tuple[Position, Commands]]:
    """The events that run once, when their tile is cleared."""
    for index, level in enumerate(project.levels):
        for table in level.after_battle, level.after_get_item, level.after_open_door:
            for coordinates, commands in table.items():
                if isinstance(commands, list) and (at := position_of(index, coordinates)):
                    yield at, commands


class _Counter:
    """Takes one counter's commands out of a project, which it changes."""

    def __init__(self, project: Project, name: str) -> None:
        self._project, self._flag = project, f"flag:{name}"
        mentions = re.compile(rf"""(flag[:：]|flags\.|Flag\(\W+|flags\W+){name}\b|'{name}':""").search
        self._sites: list[tuple[Position, Commands]] = []
        for at, commands in _after_events(project):
            if own := [command for command in commands if mentions(str(command))]:
                self._sites.append((at, own))
                others = [command for command in commands if command not in own]
                commands[:] = [{"type": "setValue", "name": counted_flag(at), "value": "true"}, *others]
        self._automatic: list[tuple[Position, AutoEvent]] = []
        for index, level in enumerate(project.levels):
            for coordinates, events in level.auto_event.items():
                for key, event in list((events or {}).items()):
                    if events and event and mentions(str(event)) and (place := position_of(index, coordinates)):
                        self._automatic.append((place, event))
                        events[key] = None
        tiles, levels = {at for at, _ in self._sites}, {at.level for at, _ in self._sites}
        may_exit = any(at in tiles and "'exit'" in str(commands) for at, commands in _after_events(project))
        is_missed = any(event.current_floor and levels != {at.level} for at, event in self._automatic)
        if len(tiles) > MAX_COUNTED or may_exit or is_missed or mentions(str(msgspec.to_builtins(project))):
            raise unsupported("the counter is used elsewhere")
        self._after = cache(self._after_clearing)

    def _after_clearing(self, site: int | None, count: _Count) -> _Count:
        value, fired, changes = count.value, set(count.fired), set(count.changes)
        if site is not None:
            script = _CountingScript(self._project, self._sites[site][0], self._flag, value)
            changes |= script.changes(self._sites[site][1])
            value = script.value
        for index, (at, event) in enumerate(self._automatic):
            script = _CountingScript(self._project, at, self._flag, value)
            test = [{"type": "if", "condition": event.condition, "true": [{"type": "hide"}]}]
            if index not in fired and script.changes(test):
                changes |= script.changes(event.data or [])
                if script.value != value and len(self._automatic) > 1:
                    raise unsupported("the order of the automatic events matters")
                value = script.value
                fired |= set() if event.multi_execute else {index}
        return _Count(value, frozenset(fired), frozenset(changes))

    def _first_changes(self) -> Iterator[tuple[list[int], frozenset[_Change]]]:
        """Each set of sites, with what has changed after it and after no smaller set."""
        counts = [{self._after(None, _Count())}]
        for cleared in range(1 << len(self._sites)):
            sites = [site for site in range(len(self._sites)) if cleared >> site & 1]
            earlier = [(site, count) for site in sites for count in counts[cleared ^ 1 << site]]
            counts += [{self._after(*last) for last in earlier}] if cleared else []
            changes, *others = {count.changes for count in counts[cleared]}
            if others or len(counts[cleared]) > MAX_WAYS:
                raise unsupported("the order of the kills matters")
            if fresh := changes.difference(*(count.changes for _, count in earlier)):
                yield sites, fresh

    def add_automatic_events(self) -> None:
        ids = self._project.level_ids
        for count, (sites, changes) in enumerate(self._first_changes()):
            if count == MAX_WAYS or not sites:
                raise unsupported("the counter opens in too many ways")
            condition = " && ".join(counted_flag(self._sites[site][0]) for site in sites)
            data = [{"type": kind, "loc": [at.x, at.y], "floorId": ids[at.level]} for kind, at in sorted(changes)]
            at = self._sites[sites[0]][0]
            table, key = self._project.levels[at.level].auto_event, f"{at.x},{at.y}"
            table[key] = (table.get(key) or {}) | {f"{self._flag}{count}": AutoEvent(condition, data=data)}


def without_counters(project: Project) -> Project:
    written = "".join(str(commands) for _, commands in _after_events(project))
    for name in sorted({"".join(names) for names in _ADDED_TO.findall(written)}):
        with suppress(InputError):
            _Counter(rewritten := deepcopy(project), name).add_automatic_events()
            project = rewritten
    return project
