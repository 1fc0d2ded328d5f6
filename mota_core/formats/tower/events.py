"""Follows every path through a list of event commands."""

import re
from collections.abc import Iterator
from copy import deepcopy
from fractions import Fraction
from typing import Any

import msgspec
from msgspec import Struct, field

from mota_core.formats.tower.outcome import AMOUNTS, Effects, Outcome, branches, fact_name, unsupported
from mota_core.formats.tower.project import Change, Choice, Commands, Project
from mota_core.formats.tower.scripts import commands_of
from mota_core.game.errors import InputError
from mota_core.game.pieces import Position

MAX_PATHS, MAX_DEPTH = 64, 40
_DISPLAY = re.compile(
    r"text|autoText|scrollText|setText|\w+TextBox|tip|comment|sleep|wait|\w+Async|animate|stopAnimate|\w+Sound|\w*Bgm\w*|"
    r"setVolume|\w+Image|showGif|setCurtain|screenFlash|setWeather|vibrate|update|\w+StatusBar|(show|hide)(Hero|ui)|"
    r"setHero(Opacity|Icon)|\w+Viewport|\w+FloorImg|\w+BgFg\w+|setBlock(Opacity|Filter)|turnBlock|(un)?follow|autoSave|"
    r"forbidSave|call(Book|Save)|previewUI|clearMap|setAttribute|setFilter|(fill|stroke|draw)[A-Z]\w+"
)
_TILE_TEST = re.compile(r"""core\.getBlockCls\(\s*(\d{1,4})\s*,\s*(\d{1,4})\s*\)\s*===?\s*['"](\w+)['"]""")
_ENEMY_FIELDS = {"hp": "hp", "atk": "atk", "def": "defense", "money": "money", "exp": "exp"}


class _Command(Struct, rename="camel"):
    type: str
    name: str = ""
    id: str = ""
    operator: str | None = None
    value: str | int | float | bool | None = None
    condition: str = ""
    if_true: Commands = field(name="true", default_factory=list)
    if_false: Commands = field(name="false", default_factory=list)
    yes: Commands = []
    no: Commands = []
    choices: list[Choice] = []
    function: str = ""
    loc: list[int | list[int]] | None = None
    floor_id: str | None = None
    stair: str | None = None
    number: str | int = 0
    keep: bool = False
    need_key: bool = False

    def menu(self) -> list[Commands]:
        return [self.yes, self.no] if self.type == "confirm" else [choice.action for choice in self.choices]


def _parsed(commands: Commands) -> Iterator[_Command]:
    for command in commands:
        kind = command.get("type") if isinstance(command, dict) else None
        if isinstance(command, str) or _DISPLAY.fullmatch(str(kind)) or (kind and command.get("_disabled")):
            continue
        try:
            yield msgspec.convert(command, _Command, strict=False)
        except msgspec.ValidationError as error:
            raise unsupported(f"the command {str(kind)[:40]!r} is not understood: {error}") from None


def _always_wins(commands: Any, depth: int = 0) -> bool:
    """What an ending does besides winning, such as offering leaderboards, is no longer play."""
    for command in commands if isinstance(commands, list) and depth < MAX_DEPTH else ():
        kind = command.get("type") if isinstance(command, dict) else None
        if kind == "win":
            return True
        ways = [command.get(key) for key in {"if": ("true", "false"), "confirm": ("yes", "no")}.get(str(kind), ())]
        if kind == "choices" and isinstance(command.get("choices"), list):
            ways = [choice.get("action") for choice in command["choices"] if isinstance(choice, dict)]
        if ways and all(_always_wins(way, depth + 1) for way in ways):
            return True
    return False


def destination(project: Project, at: Position, change: Change) -> Position:
    step = {":next": 1, ":before": -1, ":now": 0}.get(change.floor_id)
    level = project.level_number(change.floor_id) if step is None else at.level + step
    if not 0 <= level < len(project.levels):
        raise InputError("the stair leads out of the tower")
    there = project.levels[level]
    place = {"upFloor": there.up_floor, "downFloor": there.down_floor}.get(change.stair or "", change.loc)
    numbers = {number for number, tile in project.tiles.items() if tile.id == change.stair}
    stairs = ((x, y) for y, row in enumerate(there.map) for x, number in enumerate(row) if number in numbers)
    x, y = place or next(stairs, at[1:])
    if not (0 <= y < len(there.map) and 0 <= x < len(there.map[0])):
        raise InputError(f"the stair leads to ({x},{y}), outside {project.level_ids[level]}")
    return Position(level, x, y)


class Interpreter:
    """For the events of one tile."""

    def __init__(self, project: Project, at: Position, tile_class: str = "") -> None:
        self._project, self._at, self._tile_class, self._depth = project, at, tile_class, 0

    def _test_own_tile(self, test: re.Match[str]) -> str:
        return str(test[3] == self._tile_class).lower() if (int(test[1]), int(test[2])) == self._at[1:] else test[0]

    def run(self, commands: Commands, outcomes: list[Outcome] | None = None) -> list[Outcome]:
        outcomes = [Outcome()] if outcomes is None else outcomes
        if _always_wins(commands):
            for outcome in outcomes:
                outcome.effects.wins = outcome.has_exited = True
            return outcomes
        self._depth += 1
        for command in _parsed(commands):
            outcomes = [new for old in outcomes for new in ([old] if old.has_exited else self._step(command, old))]
            if len(outcomes) > MAX_PATHS or self._depth > MAX_DEPTH:
                raise InputError(f"past the limits of {MAX_PATHS} paths and {MAX_DEPTH} levels of nesting", "too_large")
        self._depth -= 1
        return outcomes

    def _matters(self, commands: Commands) -> bool:
        return any(outcome.effects != Effects() or outcome.has_exited for outcome in self.run(commands))

    def _step(self, command: _Command, outcome: Outcome) -> list[Outcome]:
        if command.type == "if":
            if not (self._matters(command.if_true) or self._matters(command.if_false)):
                return [outcome]
            ways = branches(outcome, _TILE_TEST.sub(self._test_own_tile, command.condition), self._at)
            return [
                new for old, holds in ways for new in self.run(command.if_true if holds else command.if_false, [old])
            ]
        if command.type in ("choices", "confirm"):
            offers = [way for way in command.menu() if any(o.effects != Effects() for o in self.run(way))]
            if len(offers) > 1:
                raise unsupported("a menu with several offers is understood only as a shop in data.js")
            return self.run(offers[0], [deepcopy(outcome)]) if offers else [outcome]
        if command.type == "function":
            return self.run(list(commands_of(command.function)), [outcome])
        if command.type in ("setValue", "addValue"):
            return self._set_value(command, outcome)
        self._apply(command, outcome)
        return [outcome]

    def _apply(self, command: _Command, outcome: Outcome) -> None:
        effects, kind = outcome.effects, command.type
        if kind == "hide" or (kind == "openDoor" and not command.need_key) or (kind == "move" and not command.keep):
            effects.hides += self._places(command)
        elif kind == "show":
            effects.shows += self._places(command)
        elif kind == "setBlock":
            effects.places |= dict.fromkeys(self._places(command), self._tile_number(str(command.number)))
        elif (
            kind == "setEnemy" and command.name in _ENEMY_FIELDS and command.operator in (None, "=") and not command.loc
        ):
            effects.enemies.setdefault(command.id, {})[_ENEMY_FIELDS[command.name]] = self._whole(command.value)
        elif kind == "openShop":
            effects.shop = command.id
        elif kind == "changeFloor":
            place = self._places(command)[0][1:] if command.loc else None
            effects.goes_to = destination(
                self._project, self._at, Change(command.floor_id or ":now", command.stair, place)
            )
        elif kind == "exit":
            outcome.has_exited = True
        elif kind != "changePos" or command.loc:  # without a place, it only turns the hero
            raise unsupported(f"the command {kind[:40]!r} would change play, and is not understood")

    def _places(self, command: _Command) -> list[Position]:
        pairs: list[Any] = command.loc or [self._at[1:]]
        is_relative = command.type == "changeFloor" or not command.floor_id
        level = self._at.level if is_relative else self._project.level_number(command.floor_id or "")
        pairs = [pairs] if isinstance(pairs[0], int) else pairs
        if any(isinstance(pair, int) or [type(number) for number in pair] != [int, int] for pair in pairs):
            raise InputError(f"`loc` of {command.type} must be pairs of numbers")
        return [Position(level, *pair) for pair in pairs]

    def _tile_number(self, name: str) -> int:
        numbers = (number for number, tile in self._project.tiles.items() if name in (tile.id, str(number)))
        if (number := 0 if name == "0" else next(numbers, None)) is None:
            raise InputError(f"setBlock names the tile {name[:40]!r}, which maps.js lacks")
        return number

    def _product(self, expression: object) -> Fraction:
        """Numbers and the project's constants, multiplied and divided."""
        known = {f"core.values.{name}": value for name, value in self._project.data.values.items()}
        known |= {"core.status.thisMap.ratio": self._project.levels[self._at.level].ratio or 1, "true": 1, "false": 0}
        result, words = Fraction(1), re.split(r"([*/])", f"*{expression}".replace("True", "1").replace("False", "0"))
        for operator, word in zip(words[1::2], words[2::2], strict=True):
            number = str(known.get(word.strip(), word)).strip()
            if not re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", number) or (operator == "/" and not Fraction(number)):
                raise unsupported(f"the value {str(expression)[:80]!r} is not understood")
            result = result * Fraction(number) if operator == "*" else result / Fraction(number)
        return result

    def _whole(self, expression: object) -> int:
        if (number := self._product(expression)).denominator != 1:
            raise unsupported(f"the value {str(expression)[:80]!r} is not a whole number")
        return int(number)

    def _set_value(self, command: _Command, outcome: Outcome) -> list[Outcome]:
        name, value, effects = command.name, str(command.value).strip(), outcome.effects
        operator = "+=" if command.type == "addValue" else command.operator or "="
        if operator == "=" and (own := re.fullmatch(rf"{re.escape(name)}\s*([-+*])(.+)", value)):
            operator, value = f"{own[1]}=", own[2]
        item = self._project.items.get(name.removeprefix("item:")) if name.startswith("item:") else None
        if name in AMOUNTS and operator in ("+=", "-=") and AMOUNTS[name] not in effects.scale:
            amount = self._whole(value) * (1 if operator == "+=" else -1)
            effects.change[AMOUNTS[name]] = effects.change.get(AMOUNTS[name], 0) + amount
        elif name in AMOUNTS and operator == "*=" and AMOUNTS[name] not in effects.change | effects.scale:
            effects.scale[AMOUNTS[name]] = self._product(value)
        elif name in ("status:lv", "status:hpmax", "status:name"):
            outcome.raises_level |= name == "status:lv"
        elif item and item.cls == "items" and (operator, value) == ("+=", "1"):
            return self.run(list(commands_of(item.item_effect or "")), [outcome])
        elif item and item.cls == "constants":
            effects.facts[name] = operator != "-=" and self._whole(value) > 0
        elif name.startswith(("flag:", "switch:")):
            truth = {"0": False, "false": False, "null": False, "1": True, "true": True}.get(value.lower())
            effects.facts[fact_name(name, self._at)] = truth if operator == "=" else None
        else:
            raise unsupported(f"{name[:40]} {operator} {value[:40]} would change play, and is not understood")
        return [outcome]
