"""A tower as the engine plays it: one step at a time, with a hero who stands somewhere.

It keeps the map, the flags and the menus. The hero's numbers are those of a `State`, in which each step that counts
is played as a move.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mota_core.formats.mota_js.acts import TileActs
from mota_core.formats.mota_js.events import destination
from mota_core.formats.mota_js.known_play import Choose, Facts, Script
from mota_core.formats.mota_js.outcome import Effects, gone
from mota_core.formats.mota_js.project import Change, Choice, Commands, Event, Project, position_of
from mota_core.game.episode import LOGGED_FIELDS, MAX_TURNS, Turn
from mota_core.game.errors import InputError
from mota_core.game.pieces import Kind, Position, Resources
from mota_core.values.state import State

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_NOT_MODELLED = "the model of the tower does not allow this here"


class Steps:
    """The steps of a replay that are still to come."""

    def __init__(self, steps: Iterable[str] = ()) -> None:
        self.left, self.taken = deque(steps), list[str]()

    def take(self) -> str:
        self.taken.append(self.left.popleft())
        return self.taken[-1]

    def choose(self, count: int) -> int:
        if not self.left:
            raise EOFError
        if not (found := re.fullmatch(r"choices:(-1|\d{1,9})", self.take())):
            raise InputError("a menu is open, and this is no answer to it")
        # The hundreds are the time that was left in a menu with a time limit.
        if (index := count - 1 if found[1] == "-1" else int(found[1]) % 100) >= count:
            raise InputError(f"the menu has only {count} entries")
        return index


class Block(NamedTuple):
    """What a step into a tile meets."""

    kind: Kind | None  # None for a wall
    commands: Commands
    can_enter: bool
    tile_class: str


class Region(NamedTuple):
    came_from: dict[Position, Position]  # the bare tiles that can be walked to, each with the one before it
    sides: dict[Position, list[Position]]  # the tiles around them, each with those from which it can be touched


def changes_numbers(effects: Effects) -> bool:
    return bool(any(effects.change.values()) or effects.enemies or effects.wins)


class TileGame:
    def __init__(self, project: Project, state: State, facts: Facts, steps: Steps, walks_onto_items: bool) -> None:
        """`project` has its counters rewritten. `facts` and `state` are those after the start script."""
        self.project, self.state, self.facts, self.steps = project, state, dict(facts), steps
        self._walks_onto_items, self._floor = walks_onto_items, state.board.floor
        self.at, self.visited, self.turns = self._floor.start, set[int](), list[Turn]()
        self.wasted: list[int] = []  # the numbers of the steps that did nothing, such as one into a wall
        self.ending: Script | None = None
        self._shops: dict[str, Position] = {}
        self._numbers: dict[Position, int] = {}  # the tiles that events have placed
        self._blocks: dict[Position, Block | None] = {}
        self._regions: dict[int, dict[Position, Region]] = {}  # by level and start
        self._hidden = {
            at
            for number, level in enumerate(project.levels)
            for place, event in level.events.items()
            if isinstance(event, Event) and event.enable is False and (at := position_of(number, place))
        }
        self._cleared: set[Position] = set()
        self._automatic = [
            (position_of(number, place) or Position(number, -1, -1), event)
            for number, level in enumerate(project.levels)
            for place, events in level.auto_event.items()
            for event in (events or {}).values()
            if event and event.data
        ]
        self._nodes_at: dict[Position, list[int]] = {}
        for index, node in enumerate(self._floor.nodes):
            self._nodes_at.setdefault(node.at, []).append(index)
        self._moves = state.survivable()

    @property
    def is_over(self) -> bool:
        return bool(self.ending) or self.state.won

    def script(self, at: Position, choose: Choose | None = None, tile_class: str = "") -> Script:
        return Script(self.project, at, self.state.hero, self.facts, choose, tile_class)

    def block(self, at: Position) -> Block | None:
        """None for bare ground."""
        if at not in self._blocks:
            self._blocks[at] = None if at in self._hidden or at in self._cleared else self._look_at(at)
        return self._blocks[at]

    def _look_at(self, at: Position) -> Block | None:
        level = self.project.levels[at.level]
        if not (0 <= at.y < len(level.map) and 0 <= at.x < len(level.map[0])):
            return Block(None, [], False, "")
        tile = self.project.tile_numbered(self._numbers.get(at, level.map[at.y][at.x]))
        kind, commands = TileActs(self.project, at, tile).on_touch()
        event, can_enter = level.events.get(f"{at.x},{at.y}"), bool(tile.can_pass)
        if isinstance(event, Event) and event.no_pass is not None:
            can_enter = not event.no_pass
        elif tile.cls == "items":
            can_enter = self._walks_onto_items
        return None if can_enter and not kind else Block(kind, commands, can_enter, tile.cls)

    def region(self, start: Position) -> Region:
        regions = self._regions.setdefault(start.level, {})
        if start not in regions:
            regions[start] = region = Region({start: start}, {})
            for here in (found := [start]):
                for at in here.neighbours():
                    if self.block(at):
                        region.sides.setdefault(at, []).append(here)
                    elif at not in region.came_from:
                        region.came_from[at] = here
                        found.append(at)
        return regions[start]

    def move_at(self, at: Position) -> int | None:
        """The move that touching the tile can make, if it is legal and leaves the hero alive."""
        nodes = self._floor.nodes
        return next((n for n in self._nodes_at.get(at, ()) if n in self._moves and nodes[n].kind != Kind.SHOP), None)

    def landing(self, level: int, start: int) -> Position | None:
        """Where a flight from the level `start` lands, or None if it is not allowed."""
        here, there = self.project.levels[start], self.project.levels[level]
        if not (self.facts.get("item:fly") and here.allows_taking_off and there.can_fly_to and level in self.visited):
            return None
        stair = "flyPoint" if there.fly_point else "upFloor" if level < start else "downFloor"
        return destination(self.project, self.at, Change(self.project.level_ids[level], stair))

    def offers(self, shop_id: str) -> list[Choice]:
        shop = next(shop for shop in self.project.data.first_data.shops if shop.id == shop_id)
        return [c for c in shop.choices or () if not c.disabled and self.script(self.at).holds(c.condition)]

    def _purchase(self, at: Position, hero: Resources) -> int:
        """The move in the shop on this tile that leaves such a hero."""
        for index in self._nodes_at.get(at, ()):
            node = self._floor.nodes[index]
            if index in self._moves and hero.plus(node.price) == self.state.hero.plus(node.gain):
                return index
        raise InputError(_NOT_MODELLED)

    def begin(self) -> None:
        self._arrive(self.at)

    def play_on(self) -> None:
        """Take the steps that are left, up to the end of the game. Raises `EOFError` if they end in a menu."""
        while self.steps.left and not self.is_over:
            kind, _, rest = self.steps.take().partition(":")
            if kind in WAYS and not rest:
                self.touch(Position(self.at.level, self.at.x + WAYS[kind][0], self.at.y + WAYS[kind][1]))
            elif kind == "move" and (found := re.fullmatch(r"(\d{1,9}):(\d{1,9})", rest)):
                self._move_directly(Position(self.at.level, int(found[1]), int(found[2])))
            elif kind == "fly":
                self._fly(self.project.level_number(rest))
            elif kind == "shop" and rest in self._shops:
                self._shop(rest)
            elif kind == "shop":
                raise InputError("the hero has not been to this shop")
            elif kind != "turn":
                raise InputError("no menu is open" if kind == "choices" else "this kind of step is not understood")

    def _move_directly(self, to: Position) -> None:
        if to not in self.region(self.at).came_from:
            raise InputError("no way over empty tiles leads there")
        self.at = to

    def _fly(self, level: int) -> None:
        if not (landing := self.landing(level, self.at.level)):
            raise InputError("the hero cannot fly there from here")
        self._arrive(landing)

    def touch(self, at: Position, in_person: bool = True) -> None:
        """A step into the tile."""
        block = self.block(at)
        if in_person and (not block or block.can_enter):
            self.at = at
        if not block:
            return
        move = self.move_at(at)
        if not block.kind or (move is None and block.kind in (Kind.FIGHT, Kind.DOOR) and self._is_too_dear(at)):
            self.wasted.append(len(self.steps.taken))
            return
        script = self.script(at, self.steps.choose, block.tile_class)
        effects = script.effects_of(block.commands)
        if move is not None and effects != Effects():
            self._play(move)
        elif changes_numbers(effects) or block.kind in (Kind.FIGHT, Kind.DOOR):
            raise InputError(_NOT_MODELLED)
        elif effects.goes_to and effects.goes_to.level not in self.visited:
            self._record(Kind.STAIRS, at, None)
        effects.hides += [at] * (block.kind == Kind.FIGHT)
        self._apply(script, effects)
        if effects.shop:
            self._shops[effects.shop] = at
            if script.opens_shop:
                self._shop(effects.shop)
        if not self.is_over:
            self._arrive(effects.goes_to) if effects.goes_to else self._run_automatic_events()

    def _is_too_dear(self, at: Position) -> bool:
        """The engine lets a player try a door without its key, or a fight that would kill, and nothing happens."""
        costs = self.state.costs()
        return all((cost := costs[node]) is None or cost >= self.state.hero.hp for node in self._nodes_at.get(at, ()))

    def _shop(self, shop_id: str) -> None:
        while (index := self.steps.choose(len(offers := self.offers(shop_id)) + 1)) < len(offers):
            script = self.script(self.at, self.steps.choose)
            if script.buy(offers[index]) != self.state.hero:
                self._play(self._purchase(self._shops[shop_id], script.hero))
            self.facts = script.facts

    def _play(self, move: int) -> None:
        node, self.state = self._floor.nodes[move], self.state.after(move)
        self._moves = self.state.survivable()
        self._record(node.kind, node.at, node.choice)

    def _record(self, kind: Kind, at: Position, choice: str | None) -> None:
        if len(self.turns) == MAX_TURNS:
            raise InputError(f"the replay has more than the limit of {MAX_TURNS:,} turns", "too_large")
        self.turns.append(Turn(len(self.turns) + 1, kind.value, *at, choice, hero=self.state.hero[:LOGGED_FIELDS]))

    def _apply(self, script: Script, effects: Effects) -> None:
        self.facts = script.facts | {gone(at): True for at in effects.hides}
        self.ending = script if effects.wins else None
        self._numbers |= effects.places
        self._hidden.difference_update(effects.shows)
        self._cleared.difference_update(effects.shows, effects.places)
        self._cleared.update(effects.hides)
        for at in *effects.hides, *effects.shows, *effects.places:
            self._blocks.pop(at, None)
            self._regions.pop(at.level, None)

    def _run(self, at: Position, commands: Commands) -> None:
        script = self.script(at, self.steps.choose)
        self._apply(script, script.effects_of(commands))

    def _arrive(self, at: Position) -> None:
        if at.level >= len(self._floor.terrain):
            raise InputError(f"{self.project.level_ids[at.level]} cannot be modelled")
        level, is_new, self.at = self.project.levels[at.level], at.level not in self.visited, at
        self.visited.add(at.level)
        for commands in filter(None, [level.first_arrive if is_new else None, level.each_arrive]):
            self._run(at, commands)
        self._run_automatic_events()

    def _due(self) -> Iterator[int]:
        """The automatic events that bear on play or ask something, and whose time has come."""
        for index, (at, event) in enumerate(self._automatic):
            script = self.script(at)
            is_near = not event.current_floor or at.level == self.at.level
            if is_near and script.matters(event.data or []) and script.holds(event.condition or "false"):
                yield index

    def _run_automatic_events(self) -> None:
        while (index := next(self._due(), None)) is not None:
            at, event = self._automatic.pop(index)
            self._run(at, event.data or [])
