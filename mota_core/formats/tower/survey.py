"""Lists what stands on each tile of a tower, and every way in which acting on it can go."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from mota_core.formats.tower.events import Interpreter, destination
from mota_core.formats.tower.outcome import Effects, Outcome, unsupported
from mota_core.formats.tower.project import Commands, Event, Item, Project, Tile
from mota_core.formats.tower.rules import Departures, TileName
from mota_core.game.errors import InputError
from mota_core.game.pieces import KEY_COLOURS, Kind, Position

_GROUND, _WALL = Tile("terrains", "ground", can_pass=True), Tile("terrains", "wall")
_FIRST_TILESET_NUMBER = 10_000
_KEYS = {f"{colour}Key": colour for colour in KEY_COLOURS}
_ORDINARY_VALUES = {"breakArmor": 0.9, "counterAttack": 0.1, "purify": 3}
_OTHER_RULES = "enableLevelUp", "enableHPMax", "enableAddPoint", "enableNegativeDamage"


@dataclass
class Act:
    """Becomes one node, or several if its assumptions can be met in several ways."""

    at: Position
    tile: Tile
    kind: Kind
    outcome: Outcome
    is_latent: bool  # hidden, or not yet placed

    @property
    def effects(self) -> Effects:
        return self.outcome.effects

    @property
    def leaves(self) -> bool:
        return self.at in self.effects.hides


def title(identifier: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", identifier).title()


class Survey:
    """Of `levels`, up to the first that has an ending."""

    def __init__(self, project: Project, rules: Departures, levels: range) -> None:
        effects = {
            name: "\n".join(f"core.status.hero.{k} += {n}" for k, n in gain.items())
            for name, gain in rules.items.items()
        }
        self.project = replace(
            project, items=project.items | {name: Item("items", text) for name, text in effects.items()}
        )
        self.rules, self.acts = rules, list[Act]()
        self.tiles: dict[Position, Tile] = {}
        self.hidden: set[Position] = set()
        self._check_settings()
        for level in levels:
            self._survey_level(level)
            self.levels = range(levels.start, level + 1)
            if any(act.effects.wins for act in self.acts):
                break
        for act in list(self.acts):
            for at, number in act.effects.places.items():
                if at in self.tiles and number:
                    with self.blaming(at):
                        self.acts += self._acts_on(at, self._tile(number), is_latent=True)

    @contextmanager
    def blaming(self, at: Position) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(
                f"floors/{self.project.level_ids[at.level]}.js, tile ({at.x},{at.y}): {error}", error.code
            ) from None

    def named(self, names: list[TileName]) -> set[Position]:
        ids = self.project.level_ids
        return {Position(ids.index(level), x, y) for level, x, y in names if level in ids}

    def _check_settings(self) -> None:
        data = self.project.data
        for name in _OTHER_RULES:
            if data.flags.get(name) or name in str(data.flags.get("statusBarItems")):
                raise unsupported(f"data.js: {name} would change play, and is not supported")
        for name, usual in _ORDINARY_VALUES.items():
            if data.values.get(name, usual) != usual:
                raise unsupported(f"data.js: values.{name} other than {usual} is not supported")

    def _tile(self, number: int) -> Tile:
        tile = self.project.tiles.get(number, _WALL if number >= _FIRST_TILESET_NUMBER or number == 17 else None)
        if number and not tile:
            raise InputError(f"maps.js lacks the tile number {number}")
        return _GROUND if not number or not tile else _WALL if tile.id in self.rules.walls else tile

    def is_walkable(self, at: Position) -> bool:
        tile = self.tiles[at]
        return bool(tile.can_pass) or tile.id in self.rules.walkable or at in self.hidden

    def _survey_level(self, number: int) -> None:
        level = self.project.levels[number]
        for y, row in enumerate(level.map):
            for x, tile_number in enumerate(row):
                at, key = Position(number, x, y), f"{x},{y}"
                with self.blaming(at):
                    self.tiles[at] = self._tile(tile_number)
                    if (
                        isinstance(event := level.events.get(key), Event)
                        and event.enable is False
                        and not self.rules.shows_hidden_tiles
                    ):
                        self.hidden.add(at)
                    self.acts += self._acts_on(at, self.tiles[at], at in self.hidden)
                    automatic = [event.data for event in (level.auto_event.get(key) or {}).values() if event]
                    self._refuse(at, "an automatic event", [level.before_battle.get(key), *automatic])
                    if level.cannot_move.get(key) or level.cannot_move_in.get(key):
                        raise unsupported("a tile that cannot be crossed in every direction is not supported")
        with self.blaming(Position(number, 0, 0)):
            self._refuse(Position(number, 0, 0), "an event on arrival", [level.first_arrive, level.each_arrive])

    def _refuse(self, at: Position, what: str, events: list[Commands | None]) -> None:
        for commands in filter(None, events):
            for outcome in Interpreter(self.project, at).run(commands):
                if outcome.effects != Effects(facts=outcome.effects.facts):
                    raise unsupported(f"{what} that changes play is not supported")
                # If anything that matters reads what it sets, that is refused too.
                self.acts.append(
                    Act(at, _GROUND, Kind.PASSAGE, Outcome(Effects(facts=dict.fromkeys(outcome.effects.facts))), True)
                )

    def _acts_on(self, at: Position, tile: Tile, is_latent: bool) -> list[Act]:
        level, key, leave = self.project.levels[at.level], f"{at.x},{at.y}", {"type": "hide"}
        is_silent = tile is _WALL or at in self.named(self.rules.silent)
        event = _commands(level.events.get(key)) or tile.event
        if tile.script or tile.trigger not in (None, "null", "openDoor", "changeFloor", "action"):
            raise unsupported(f"the tile {tile.id} has a script or trigger that is not understood")
        if change := level.change_floor.get(key):
            outcome = Outcome(Effects(goes_to=destination(self.project, at, change)))
            return [Act(at, tile, Kind.STAIRS, outcome, is_latent)] if tile is not _WALL else []
        if tile.cls.startswith("enemy"):
            self._refuse(at, "an event on a monster", [event])
            kind, commands = Kind.FIGHT, [*(level.after_battle.get(key) or []), leave]
        elif event:
            awaits_a_tile = (
                tile is _GROUND and not isinstance(level.events.get(key), Event) and self._is_placed_later(at)
            )
            kind, commands = (
                Kind.COLLECT if tile.cls == "items" else Kind.TALK,
                [] if is_silent or awaits_a_tile else event,
            )
        elif tile.cls == "items":
            take = {"type": "setValue", "name": f"item:{tile.id}", "operator": "+=", "value": "1"}
            kind, commands = Kind.COLLECT, [take, leave, *(_commands(level.after_get_item.get(key)) or [])]
        elif tile.trigger == "openDoor" and tile.door_info and tile.door_info.keys.keys() <= _KEYS.keys():
            kind, commands = Kind.DOOR, [leave, *(level.after_open_door.get(key) or [])]
        else:
            return []
        acts = [
            Act(at, tile, kind, outcome, is_latent) for outcome in Interpreter(self.project, at, tile.cls).run(commands)
        ]
        for act in acts:
            if kind == Kind.FIGHT and not act.leaves:
                act.effects.hides.append(at)
            for name, count in tile.door_info.keys.items() if kind == Kind.DOOR and tile.door_info else ():
                act.effects.change[_KEYS[name]], act.outcome.at_least[_KEYS[name]] = -count, count
            if act.effects.goes_to:
                act.kind = Kind.STAIRS
        return [act for act in acts if not (tile.can_pass and act.effects == Effects(hides=[at]))]

    def _is_placed_later(self, at: Position) -> bool:
        """An event on bare ground waits for the character that another event of its floor puts there."""
        level = self.project.levels[at.level]
        for key, event in level.events.items():
            if re.fullmatch(r"\d{1,3},\d{1,3}", key) and "setBlock" in str(event):
                outcomes = Interpreter(self.project, Position(at.level, *map(int, key.split(",")))).run(
                    _commands(event) or []
                )
                if any(at in outcome.effects.places for outcome in outcomes):
                    return True
        return False


def _commands(event: Commands | Event | str | None) -> Commands | None:
    return event.data if isinstance(event, Event) else [event] if isinstance(event, str) else event
