"""Lists what stands on each tile of a tower, and the obstacles that play could meet there."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product

from msgspec.structs import replace

from mota_core.formats.mota_js.acts import Act, Range, TileActs, as_script, commands_in, with_share
from mota_core.formats.mota_js.acts import title as title
from mota_core.formats.mota_js.counters import counted_flag, without_counters
from mota_core.formats.mota_js.events import Interpreter
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.obstacles import SETTINGS, STATUS_BAR, Obstacles
from mota_core.formats.mota_js.outcome import GONE, Effects, gone
from mota_core.formats.mota_js.project import AIR_WALL, GROUND, WALL, Event, Item, Level, Project, Tile, position_of
from mota_core.formats.mota_js.rules import Departures, TileName
from mota_core.game.errors import InputError
from mota_core.game.pieces import Kind, Position

_ONE_WAY = "a tile that cannot be crossed in every direction is not supported"


class _ReachableActs:
    """The acts that play could come to, if the hero could win every fight and pay every price.

    Nothing is ever closed or unset here, so it finds too much rather than too little.
    """

    def __init__(self, project: Project, is_open: Callable[[Position], bool], facts: Mapping[str, bool | None]) -> None:
        self._project, self._is_open, self._at_start = project, is_open, facts
        self._facts = set(facts.items())
        self._stood, self._touched, self._opened, self._brought = (set[Position]() for _ in range(4))
        self._levels, self._frontier = set[int](), list[Position]()

    def _is_possible(self, act: Act) -> bool:
        outcome = act.outcome
        if (act.is_latent and act.at not in self._brought) or (
            outcome.counter and (outcome.counter, None) not in self._facts
        ):
            return False
        return (act.range != Range.LEVEL or act.at.level in self._levels) and all(
            (fact, value) in self._facts or (not value and fact not in self._at_start)
            for fact, value in outcome.assumes.items()
        )

    def _do(self, act: Act) -> None:
        effects = act.effects
        if effects.wins:
            return
        self._facts |= effects.facts.items()
        self._brought |= {*effects.shows, *effects.places}
        # Going on past an obstacle finds those behind it too.
        opened = {*effects.hides, *effects.places, *([act.at] if act.outcome.obstacle else [])}
        self._opened |= opened
        self._frontier += [*(opened & self._touched), *([effects.goes_to] if effects.goes_to else [])]

    def _stand(self, at: Position) -> list[Position]:
        """Stand on a tile, and return the tiles that can be acted on from there."""
        level = self._project.levels[at.level]
        if at in self._stood or not (0 <= at.y < len(level.map) and 0 <= at.x < len(level.map[0])):
            return []
        self._stood.add(at)
        if at.level not in self._levels and level.can_fly_to:
            landings = filter(None, (level.up_floor, level.down_floor, level.fly_point))
            self._frontier += [Position(at.level, *landing) for landing in landings]
        self._levels.add(at.level)
        fresh = [other for other in (at, *at.neighbours()) if other not in self._touched]
        self._touched.update(fresh)
        self._frontier += [other for other in fresh if other in self._opened or self._is_open(other)]
        return fresh

    def search(self, acts: list[Act], start: Position) -> set[Act]:
        beside, waiting, done = defaultdict[Position, list[Act]](list), list[Act](), set[Act]()
        for act in acts:
            (beside[act.at] if act.range == Range.BESIDE else waiting).append(act)
        self._frontier.append(start)
        while True:
            while self._frontier:
                waiting += [act for at in self._stand(self._frontier.pop()) for act in beside[at]]
            if not (ready := [act for act in waiting if self._is_possible(act)]):
                return done
            done.update(ready)
            waiting = [act for act in waiting if act not in done]
            for act in ready:
                self._do(act)


def reachable(
    project: Project,
    acts: list[Act],
    is_open: Callable[[Position], bool],
    start: Position,
    facts: Mapping[str, bool | None],
) -> set[Act]:
    return _ReachableActs(project, is_open, facts).search(acts, start)


def _under(rules: Departures, project: Project) -> Project:
    items = {
        name: Item(item_effect="\n".join(f"core.status.hero.{stat} += {amount}" for stat, amount in gain.items()))
        for name, gain in rules.items.items()
    }
    enemies = {name: with_share(enemy) for name, enemy in project.enemies.items()}
    return without_counters(replace(project, items=project.items | items, enemies=enemies))


def _note_vanishing(acts: list[Act]) -> None:
    """Make a fact of each tile that some condition looks at. One that can be filled again counts as a counter."""
    read = {fact for act in acts for fact in (*act.outcome.assumes, act.outcome.counter or "") if fact.startswith(GONE)}
    for effects in (act.effects for act in acts if read and not act.effects.wins):
        changed = dict.fromkeys(effects.hides, True) | dict.fromkeys([*effects.shows, *effects.places])
        effects.facts |= {gone(at): value for at, value in changed.items() if gone(at) in read}


class Survey:
    """Surveys `levels` in order, and stops once play can reach an ending but no higher level.

    With `first_ending`, it stops at the first level with which play can reach an ending.
    """

    def __init__(
        self,
        project: Project,
        rules: Departures,
        levels: range,
        start: Position,
        facts: Mapping[str, bool | None],
        first_ending: bool = False,
    ) -> None:
        self.project, self.rules, self.obstacles = _under(rules, project), rules, Obstacles()
        self.tiles: dict[Position, Tile] = {}
        self.hidden: set[Position] = set()
        self._silent = self.named(rules.silent)
        self._check_settings()
        found = [act for number in range(len(project.levels)) for act in self._automatic(number)]
        found += self._from_anywhere(levels.start)
        acts, self.reachable = found, set[Act]()
        for level in levels:
            found += self._survey_level(level)
            self.levels = range(levels.start, level + 1)
            if level == levels[-1] or (level >= start.level and any(act.effects.wins for act in found)):
                acts = self._with_placed(found)
                _note_vanishing(acts)
                acts = self._without_spent_tripwires(acts, start, facts)
                self.reachable = reachable(project, acts, self._is_open, start, facts)
                goes_on = any(act.effects.goes_to and act.effects.goes_to.level > level for act in self.reachable)
                if any(act.effects.wins for act in self.reachable) and (first_ending or not goes_on):
                    break
        for act in acts:
            if act.outcome.obstacle and act in self.reachable:
                self.obstacles.add(self._place(act.at), act.outcome.obstacle)
        self.acts = [act for act in acts if act.is_modelled]

    def _without_spent_tripwires(self, acts: list[Act], start: Position, facts: Mapping[str, bool | None]) -> list[Act]:
        """Leave out what an event on the ground would do under conditions that only play beyond it can bring about."""
        for wire in [act for act in acts if act.is_tripwire and act.outcome.assumes and not act.is_latent]:
            others = [act for act in acts if act.at != wire.at or act is wire or act.is_gate]
            if wire not in reachable(self.project, others, partial(self._is_open, but=wire.at), start, facts):
                acts = [act for act in acts if act is not wire]
        return acts

    def _place(self, at: Position) -> str:
        return f"floors/{self.project.level_ids[at.level]}.js" + (f", tile ({at.x},{at.y})" if at.x >= 0 else "")

    @contextmanager
    def blaming(self, at: Position) -> Iterator[None]:
        """Notes a refusal among the obstacles, and goes on after the block."""
        with self.obstacles.noting(self._place(at)):
            yield

    def named(self, names: list[TileName]) -> set[Position]:
        ids = self.project.level_ids
        return {Position(ids.index(level), x, y) for level, x, y in names if level in ids}

    def is_walkable(self, at: Position) -> bool:
        tile = self.tiles[at]
        return bool(tile.can_pass) or tile.id in self.rules.walkable or at in self.hidden

    def _is_open(self, at: Position, but: Position | None = None) -> bool:
        return at != but and at in self.tiles and self.is_walkable(at)

    def _check_settings(self) -> None:
        data = self.project.data
        shown = data.flags.get("statusBarItems")
        names = [name for name, value in data.flags.items() if value and name not in SETTINGS]
        names += [str(name) for name in shown if str(name) not in STATUS_BAR] if isinstance(shown, list) else []
        for name in names + (["floorPartitions"] if data.main.floor_partitions else []):
            self.obstacles.add("data.js", unsupported(f"{name[:40]} could change play, and is not supported"))

    def _tile(self, number: int) -> Tile:
        tile = self.project.tile_numbered(number)
        return WALL if tile.id in self.rules.walls else tile

    def _automatic(self, number: int) -> Iterator[Act]:
        """These can run wherever the hero is, even if their floor is never entered."""
        for coordinates, events in self.project.levels[number].auto_event.items():
            on_tile = TileActs(self.project, position_of(number, coordinates) or Position(number, -1, -1), GROUND)
            for event in (event for event in (events or {}).values() if event and event.data):
                yield from on_tile.automatic(event)

    def _from_anywhere(self, lowest: int) -> Iterator[Act]:
        """The acts that the rule set offers on every floor, though their own is left out."""
        for name, place in self.rules.from_anywhere.items():
            for at, tile in product(self.named([place]), self.project.tiles.values()):
                if tile.id == name and at.level < lowest:
                    self.tiles[at] = tile
                    for act in self._acts_on(at, tile, is_latent=False):
                        act.range = Range.ANYWHERE
                        yield act

    def _survey_level(self, number: int) -> Iterator[Act]:
        level = self.project.levels[number]
        for y, row in enumerate(level.map):
            for x, tile_number in enumerate(row):
                at, event = Position(number, x, y), level.events.get(f"{x},{y}")
                self.tiles[at] = self._as_its_event_makes_it(at, self._tile(tile_number))
                if isinstance(event, Event) and event.enable is False and not self.rules.shows_hidden_tiles:
                    self.hidden.add(at)
                acts = self._acts_on(at, self.tiles[at], at in self.hidden)
                yield from acts
                if self._is_one_way(level, at) and (self.is_walkable(at) or acts):
                    yield TileActs(self.project, at, GROUND).obstacle(_ONE_WAY)
        whole = TileActs(self.project, Position(number, -1, -1), GROUND)
        yield from (whole.obstacle(f"the floor {cause}", Range.LEVEL) for cause in level.obstacles)
        for commands in level.first_arrive, level.each_arrive:
            yield from whole.unasked("an event on arrival", commands, Range.LEVEL)
        yield from whole.unasked("a script that runs all the time", as_script(level.parallel_do), Range.LEVEL)
        if not self.rules.always_a_way_back and (setting := self._unusual_flying(level)):
            act = whole.obstacle(f"flying with {setting} is not supported", Range.LEVEL)
            act.outcome.assumes["item:fly"] = True
            yield act

    def _unusual_flying(self, level: Level) -> str | None:
        """A flight is modelled as landing by the stairs."""
        if not level.can_fly_to:
            return None
        if level.fly_point and {level.up_floor, level.down_floor} != {level.fly_point}:
            return "a flyPoint away from the stairs"
        return "flyRecordPosition" if self.project.data.flags.get("flyRecordPosition") else None

    def _is_one_way(self, level: Level, at: Position) -> bool:
        """Whether the floor's tables, or a background or foreground tile, limit the directions of movement here."""
        layers = [layer for layer in (level.bgmap, level.fgmap) if at.y < len(layer) and at.x < len(layer[at.y])]
        numbers = [layer[at.y][at.x] for layer in layers]
        tiles = filter(None, map(self.project.tiles.get, numbers))
        coordinates = f"{at.x},{at.y}"
        is_barred = AIR_WALL in numbers or any(t.cannot_in or t.cannot_out or t.trigger == "ski" for t in tiles)
        return is_barred or bool(level.cannot_move.get(coordinates) or level.cannot_move_in.get(coordinates))

    def _as_its_event_makes_it(self, at: Position, tile: Tile) -> Tile:
        event = self.project.levels[at.level].events.get(f"{at.x},{at.y}")
        if not isinstance(event, Event) or event.no_pass is None or event.no_pass != bool(tile.can_pass):
            return tile
        with suppress(InputError):  # it is noted with the tile's acts
            outcomes = Interpreter(self.project, at, tile.cls).run(event.data or [])
            if tile.can_pass and all(outcome.effects == Effects(hides=[at]) for outcome in outcomes):
                return tile  # it stops the hero once, and then gives way
        is_stair = self.project.levels[at.level].change_floor.get(f"{at.x},{at.y}") or "changeFloor" in str(event.data)
        return tile if is_stair or tile is WALL else replace(tile, can_pass=not event.no_pass)

    def _acts_on(self, at: Position, tile: Tile, is_latent: bool) -> list[Act]:
        level, coordinates = self.project.levels[at.level], f"{at.x},{at.y}"
        entry = level.events.get(coordinates)
        if (
            tile is WALL
            and (not entry or self._tile_number(at) in self.project.tiles)
            and not level.change_floor.get(coordinates)
        ):
            return []
        if tile is GROUND and not entry and not level.change_floor.get(coordinates):
            return []
        awaits_a_tile = tile is GROUND and not isinstance(entry, Event) and self._is_placed_later(at)
        on_tile = TileActs(self.project, at, tile, is_latent)
        acts = [
            act
            for act in on_tile.all(awaits_a_tile or at in self._silent)
            if act.effects != Effects() or act.outcome.obstacle
        ]
        if (tile.cannot_in or tile.cannot_out) and (acts or tile.can_pass or tile.id in self.rules.walkable):
            acts.append(on_tile.obstacle(_ONE_WAY))
        return acts

    def _tile_number(self, at: Position) -> int:
        return self.project.levels[at.level].map[at.y][at.x]

    def _with_placed(self, found: list[Act]) -> list[Act]:
        """Add the acts of the tiles that events place, and of the tiles that those acts place in turn."""
        acts, placed = list(found), dict[Position, int]()
        cleared = {at for act in found if not act.effects.wins for at in act.effects.hides}
        for act in acts:
            places = act.effects.places.items()
            act.effects.places = {at: n for at, n in places if at in cleared or not self._only_looks_different(at, n)}
            # What lies under a wall matters once an event takes the wall away.
            for at in self.tiles.keys() & {*act.effects.hides, *act.effects.places}:
                if self._is_one_way(self.project.levels[at.level], at):
                    acts.append(TileActs(self.project, at, GROUND).obstacle(_ONE_WAY))
            for at, number in act.effects.places.items():
                if at not in self.tiles:
                    continue
                tile = self._tile(number)
                if cause := self._why_not_placed(act, at, tile, placed.get(at, number) != number):
                    acts.append(Act(act.at, act.tile, act.kind, act.outcome.refused(unsupported(cause)), act.is_latent))
                elif at not in placed:
                    placed[at] = number
                    acts += self._acts_on(at, tile, is_latent=True)
        return acts

    def _only_looks_different(self, at: Position, number: int) -> bool:
        """Whether the tile would replace one that cannot be crossed either, and does what it does."""
        if at not in self.tiles or self.is_walkable(at) or (tile := self._tile(number)).can_pass:
            return False
        old, new = ([(act.kind, act.outcome) for act in self._acts_on(at, t, False)] for t in (self.tiles[at], tile))
        return old == new and all(kind == Kind.STAIRS for kind, _ in old) and tile.id not in self.rules.walkable

    def _why_not_placed(self, act: Act, at: Position, tile: Tile, is_contested: bool) -> str | None:
        if is_contested:
            return "placing different things on one tile is not supported"
        if at in self.hidden or at == act.at or at in act.effects.hides:
            return "placing something on a hidden tile, or one that the event clears or stands on, is not supported"
        if counted_flag(at) in str(self.project.levels[at.level]):
            return "placing something on a tile whose clearing is counted is not supported"
        if tile.can_pass and not self.tiles[at].can_pass:
            return "placing a tile that can be crossed on one that cannot is not supported"
        return None

    def _is_placed_later(self, at: Position) -> bool:
        """An event on bare ground waits for the character that another event of its floor puts there."""
        for coordinates, event in self.project.levels[at.level].events.items():
            if (origin := position_of(at.level, coordinates)) and "setBlock" in str(event):
                with suppress(InputError):  # it is noted on its own tile
                    if any(
                        at in path.effects.places
                        for path in Interpreter(self.project, origin).paths(commands_in(event))
                    ):
                        return True
        return False
