"""Follows every path through a list of event commands."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from mota_core.formats.mota_js.commands import MAX_DEPTH, Command, always_wins, parsed, refusal_of
from mota_core.formats.mota_js.expressions import Conditions, Thing, expression, is_pure, linear, number, whole
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.obstacles import DISPLAY_FLAGS
from mota_core.formats.mota_js.outcome import AMOUNTS, Effects, Outcome, fact_name
from mota_core.formats.mota_js.project import Change, Choice, Commands, Event, Item, Project
from mota_core.formats.mota_js.scripts import commands_of, commands_of_function
from mota_core.game.errors import InputError
from mota_core.game.pieces import Position

# The monster book only displays, and flying is modelled.
_KNOWN_USES = {"book", "fly"}
_PASSIVE_POWERS = {"coin": "doubles the gold from fights"}
_ENGINE_FLAGS = {"poison", "weak", "curse", "skill", "enemyInfo", "enemyOnPoint", "equipInfo", "globalFlags", "debug"}
MAX_PATHS, MAX_STEPS = 64, 20_000
_ENEMY_FIELDS = {"hp": "hp", "atk": "atk", "def": "defense", "money": "money", "exp": "exp"}


def item_named(project: Project, name: str) -> Item:
    if name not in project.items:
        raise unsupported(f"items.js lacks the item {name[:40]!r}")
    if obstacles := project.items[name].obstacles:
        raise unsupported(f"the item {name} in items.js {'; '.join(obstacles)}")
    return project.items[name]


def check_holdable(project: Project, name: str) -> None:
    if name in _KNOWN_USES:
        return
    item = item_named(project, name)
    if name in _PASSIVE_POWERS:
        raise unsupported(f"the item {name} {_PASSIVE_POWERS[name]}, which is not supported")
    if item.cls not in ("constants", "tools", "keys") or item.use_item_effect or item.use_item_event:
        raise unsupported(f"the item {name} can be used or worn, which is not supported")


def check_settable(flag: str) -> None:
    if flag in _ENGINE_FLAGS or (flag.startswith("__") and not flag.startswith(DISPLAY_FLAGS)):
        raise unsupported(f"flag:{flag} changes the engine's rules, which is not supported")


def destination(project: Project, at: Position, change: Change) -> Position:
    step = {":next": 1, ":before": -1, ":now": 0}.get(change.floor_id)
    level = project.level_number(change.floor_id) if step is None else at.level + step
    if not 0 <= level < len(project.levels):
        raise InputError("the stair leads out of the tower")
    there = project.levels[level]
    named = {"upFloor": there.up_floor, "downFloor": there.down_floor, "flyPoint": there.fly_point}
    if change.stair and change.stair not in named and change.stair != ":now":
        raise unsupported(f"a stair that lands at {change.stair[:40]!r} is not supported")
    place = at[1:] if change.stair == ":now" else named.get(change.stair or "", change.loc)
    numbers = {number for number, tile in project.tiles.items() if tile.id == change.stair}
    stairs = ((x, y) for y, row in enumerate(there.map) for x, number in enumerate(row) if number in numbers)
    x, y = place or next(stairs, change.loc or at[1:])
    if isinstance(x, str) or isinstance(y, str):
        raise unsupported("a stair whose landing is worked out during play is not supported")
    if not (0 <= y < len(there.map) and 0 <= x < len(there.map[0])):
        raise InputError(f"the stair leads to ({x},{y}), outside {project.level_ids[level]}")
    return Position(level, x, y)


class Interpreter:
    """Works out what the events of one tile can do."""

    def __init__(self, project: Project, at: Position, tile_class: str = "") -> None:
        self._project, self._at, self._depth, self._steps = project, at, 0, 0
        self._mattering: dict[str, bool] = {}
        self._conditions = Conditions(at, tile_class, self._constant, self._tile_at, project.guesses)

    def run(self, commands: Commands) -> list[Outcome]:
        """The outcome of every path through the commands. Raises `InputError` if a path is not understood."""
        outcomes = self.paths(commands)
        if obstacle := next((outcome.obstacle for outcome in outcomes if outcome.obstacle), None):
            raise obstacle
        return outcomes

    def paths(self, commands: Commands, start: Outcome | None = None) -> list[Outcome]:
        """The outcome of every path through the commands. A path that is not understood ends with its obstacle."""
        outcomes = self._follow(commands, start or Outcome())
        # The player's one action on a tile has one result, so all answers but one must lead to nothing.
        for one, other in combinations([outcome for outcome in outcomes if outcome.effects != Effects()], 2):
            if one.answers != other.answers and all(other.assumes.get(f, v) == v for f, v in one.assumes.items()):
                if (one.effects, one.assumes, one.at_least) == (other.effects, other.assumes, other.at_least):
                    outcomes = [outcome for outcome in outcomes if outcome is not other]
                    continue
                obstacle = unsupported("a menu with several offers is understood only as a shop in data.js")
                outcomes.append(Outcome(assumes=one.assumes | other.assumes).refused(obstacle))
        return outcomes

    def matters(self, commands: Commands) -> bool:
        if (spelling := repr(commands)) not in self._mattering:
            outcomes = self._follow(commands, Outcome())
            self._mattering[spelling] = any(outcome.effects != Effects() or outcome.has_exited for outcome in outcomes)
        return self._mattering[spelling]

    def _follow(self, commands: Commands, start: Outcome) -> list[Outcome]:
        if start.has_exited:
            return [start]
        if always_wins(commands):
            start.effects.wins = start.has_exited = True
            return [start]
        outcomes = [start]
        self._depth += 1
        try:
            for command in parsed(commands):
                self._steps += len(outcomes)
                self._check_limits(outcomes)
                outcomes = [new for old in outcomes for new in ([old] if old.has_exited else self._try(command, old))]
            self._check_limits(outcomes)
        finally:
            self._depth -= 1
        return outcomes

    def _check_limits(self, outcomes: list[Outcome]) -> None:
        if sum(not o.counter for o in outcomes) > MAX_PATHS or self._depth > MAX_DEPTH or self._steps > MAX_STEPS:
            limits = f"{MAX_PATHS} paths, {MAX_DEPTH} levels of nesting and {MAX_STEPS:,} steps"
            raise InputError(f"the event is past the limits of {limits}", "too_large")

    def _try(self, command: Command, outcome: Outcome) -> list[Outcome]:
        try:
            return self._step(command, outcome)
        except InputError as error:
            if error.code == "too_large":
                raise
            return [outcome.refused(error)]

    def _branches(self, outcome: Outcome, condition: object) -> Iterator[tuple[Outcome, bool]]:
        for count, branch in enumerate(self._conditions.branches(outcome, expression(condition))):
            if count > 2 * MAX_PATHS:
                raise InputError(f"a condition is past the limit of {MAX_PATHS} paths", "too_large")
            yield branch

    def _step(self, command: Command, outcome: Outcome) -> list[Outcome]:
        if command.type == "if":
            ways = {True: command.if_true, False: command.if_false}
            if not any(map(self.matters, ways.values())) and is_pure(expression(command.condition or "false")):
                return [outcome]
            branches = self._branches(outcome, command.condition or "false")
            return [new for old, holds in branches for new in self._follow(ways[holds], old)]
        if command.type in ("choices", "confirm"):
            return self._menu(command, outcome)
        if command.type == "function":
            return self._follow(commands_of_function(command.function), outcome)
        if command.type in ("setValue", "addValue", "addItem"):
            return self._set_value(command, outcome)
        if command.type not in ("insertAction", "previewUI") or self.matters(command.data + command.action):
            self._apply(command, outcome)
        return [outcome]

    def _answer(self, choice: Choice, outcome: Outcome) -> list[Outcome]:
        """The outcomes of picking this answer from a menu. There are none where it is not on offer."""
        condition = f"({choice.condition or 'true'}) && ({choice.need or 'true'})"
        branches = [old for old, holds in self._branches(outcome, condition) if holds or old.obstacle]
        return [new for old in branches for new in self._follow(choice.action, old)]

    def _menu(self, command: Command, outcome: Outcome) -> list[Outcome]:
        choices = command.menu()
        offers = [choice for choice in choices if self.matters(choice.action)]
        if not offers:
            return [outcome]
        if len(offers) < len(choices) or command.timeout or all(choice.condition for choice in choices):
            offers.append(Choice())
        outcomes = []
        for index, choice in enumerate(offers):
            answered = outcome.fork()
            answered.answers += (index,)
            outcomes += self._answer(choice, answered)
        return outcomes

    def _apply(self, command: Command, outcome: Outcome) -> None:
        effects, kind = outcome.effects, command.type
        tile_number = self._tile_number(str(command.number)) if kind == "setBlock" else None
        if kind == "openDoor" and not command.need_key:
            effects.hides += map(self._checked_door, self._places(command))
        elif kind == "hide" or tile_number == 0 or (kind == "move" and not command.keep):
            effects.hides += self._places(command)
        elif kind == "show":
            effects.shows += self._places(command)
        elif tile_number:
            effects.places |= dict.fromkeys(self._places(command), tile_number)
        elif kind == "setEnemy" and command.name in _ENEMY_FIELDS and command.operator in (None, "="):
            amount = whole(expression(command.value), self._constant)
            effects.enemies.setdefault(command.id, {})[_ENEMY_FIELDS[command.name]] = amount
        elif kind == "openShop":
            effects.shop = command.id
        elif kind == "changeFloor":
            place = self._places(command)[0][1:] if command.loc else None
            change = Change(floor_id=command.floor_id or ":now", stair=command.stair, loc=place)
            effects.goes_to = destination(self._project, self._at, change)
        elif kind in ("exit", "win"):
            outcome.has_exited, effects.wins = True, kind == "win"
        elif kind != "changePos" or command.loc:  # without a place, it only turns the hero
            raise refusal_of(command)

    def _tile_at(self, x: int, y: int, level_id: str | None) -> Thing | None:
        at = Position(self._project.level_number(level_id) if level_id else self._at.level, x, y)
        level = self._project.levels[at.level]
        is_hidden = isinstance(event := level.events.get(f"{x},{y}"), Event) and event.enable is False
        is_inside = 0 <= y < len(level.map) and 0 <= x < len(level.map[0])
        tile = self._project.tiles.get(level.map[y][x]) if is_inside and level.map[y][x] and not is_hidden else None
        return Thing(at, tile.id, tile.cls) if tile else None

    def _checked_door(self, at: Position) -> Position:
        level = self._project.levels[at.level]
        is_inside = 0 <= at.y < len(level.map) and 0 <= at.x < len(level.map[0])
        tile = self._project.tiles.get(level.map[at.y][at.x]) if is_inside else None
        if tile and (
            not tile.door_info or tile.door_info.after_open_door or level.after_open_door.get(f"{at.x},{at.y}")
        ):
            raise unsupported(f"openDoor on {tile.id}, which is no door or has an event of its own, is not supported")
        return at

    def _places(self, command: Command) -> list[Position]:
        pairs: list[Any] = command.loc or [self._at[1:]]
        is_relative = command.type in ("changeFloor", "move") or not command.floor_id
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

    def _constant(self, name: str) -> float | None:
        level, value = self._project.levels[self._at.level], None
        if name.startswith("core.values."):
            value = self._project.data.values.get(name.removeprefix("core.values."))
        elif name == "core.status.thisMap.ratio":
            value = level.ratio
        elif name == "core.status.thisMap.item_ratio":
            value = int(level.item_ratio) or 1
        return value if isinstance(value, int | float) else None

    def _set_value(self, command: Command, outcome: Outcome) -> list[Outcome]:
        name, operator = command.name, "+=" if command.type == "addValue" else command.operator or "="
        kind, _, thing = name.partition(":")
        value = expression(command.value)
        if name in AMOUNTS and operator in ("=", "+=", "-=", "*=", "/="):
            self._set_amount(
                name, command.value if operator == "=" else f"{name} {operator[0]} ({_text(command)})", outcome
            )
        elif name in ("status:lv", "status:hpmax", "status:name") and is_pure(value):
            outcome.raises_level |= name == "status:lv"
        elif kind == "item" and name not in AMOUNTS and operator in ("=", "+=", "-="):
            return self._set_item(command, operator, whole(value, self._constant), outcome)
        elif kind in ("flag", "switch") and is_pure(value):
            is_plain = operator == "=" and value.type in ("number", "true", "false", "null")
            truth = {0.0: False, 1.0: True}.get(number(value, self._constant)) if is_plain else None
            if kind == "flag" and truth is not False:
                check_settable(thing)
            outcome.effects.facts[fact_name(name, self._at)] = truth
        else:
            raise unsupported(
                f"{name[:40]} {operator} {_text(command).strip()[:40]} would change play, and is not understood"
            )
        return [outcome]

    def _set_amount(self, name: str, result: object, outcome: Outcome) -> None:
        effects, amount = outcome.effects, AMOUNTS[name]
        factor, addend = linear(expression(result), name, self._constant)
        if factor == 1 and amount not in effects.scale:
            effects.change[amount] = effects.change.get(amount, 0) + addend
            # Part way through an event, too, a loss can kill or be cut off at zero.
            if effects.change[amount] < -outcome.at_least.get(amount, 0):
                raise unsupported(
                    "a loss is understood only as a price in gold, EXP or keys that the event checks first"
                )
        elif factor and not addend and amount not in effects.change | effects.scale:
            effects.scale[amount] = factor
        else:
            raise unsupported(f"setting {name} to {str(result)[:40]} would change play, and is not understood")

    def _set_item(self, command: Command, operator: str, count: int, outcome: Outcome) -> list[Outcome]:
        name, facts = command.name, outcome.effects.facts
        item = item_named(self._project, name.removeprefix("item:"))
        gained = -count if operator == "-=" else count
        if item.cls == "items":
            if command.type == "addItem" or gained <= 0:  # the engine's addItem passes over what acts on pickup
                return [outcome]
            pickup = [*commands_of(item.item_effect or ""), *(item.use_item_event or [])]
            if gained > 1 and (item.use_item_event or gained > MAX_PATHS):
                raise unsupported(f"picking up {gained} of {name} at once is not supported")
            return self._follow(pickup * gained, outcome)
        if gained > 0:
            check_holdable(self._project, name.removeprefix("item:"))
        if operator == "=" or gained:
            # The hero holds at most one of a lasting item, but tools are counted.
            facts[name] = gained > 0 if item.cls == "constants" or (operator == "=" and gained < 2) else None
        return [outcome]


def _text(command: Command) -> str:
    return str(command.value).lower() if isinstance(command.value, bool) else str(command.value).rstrip("; \n") + "\n"
