"""A tower as a directed graph of areas: each stretch of ground, and each tile that play can clear."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from itertools import product

from mota_core.formats.mota_js.acts import Act
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.survey import Survey
from mota_core.game.pieces import Kind, Position

_Edges = Mapping[Position, set[Position]]


class Geography:
    def __init__(self, survey: Survey, acts: list[Act]) -> None:
        self._survey = survey
        self._items = {act.at for act in acts if act.kind == Kind.COLLECT}
        self.occupied = {act.at for act in acts if act.kind not in (Kind.STAIRS, Kind.PASSAGE) and not act.is_latent}
        self.removable = {at for act in acts for at in act.effects.hides}

    def beside(self, at: Position) -> Iterator[Position]:
        return (other for other in at.neighbours() if other in self._survey.tiles)

    def is_ground(self, at: Position) -> bool:
        return self._survey.is_walkable(at) and at not in self.occupied

    def flood(self, start: Position, is_open: Callable[[Position], bool]) -> set[Position]:
        seen, waiting = {start}, [start]
        while waiting:
            fresh = [other for other in self.beside(waiting.pop()) if other not in seen and is_open(other)]
            seen.update(fresh)
            waiting += fresh
        return seen

    def check_no_thoroughfare(self, at: Position) -> None:
        """The model never closes a way that was open, so something may appear only where nobody needs to pass."""
        sides = [other for other in self.beside(at) if self.is_ground(other) or other in self.removable]
        grounds = [side for side in sides if self.is_ground(side)]
        around = self.flood(grounds[0], lambda other: other != at and self.is_ground(other)) if grounds else set()
        if len(sides) > 1 and not all(side in around or around.intersection(self.beside(side)) for side in sides):
            raise unsupported("something appears on this tile and closes a way, which is not supported")

    def views_of(self, shop: Position) -> set[Position]:
        """The tiles that have nothing but items and ground between them and a shop."""
        items = self.flood(shop, lambda at: self.is_ground(at) or at in self._items) & self._items
        return {at for item in items for at in self.beside(item) if self.is_ground(at) or at in self.removable} - items


def _closure(first: Iterable[Position], edges: _Edges, without: Set[Position] = frozenset()) -> set[Position]:
    seen = set(first) - without
    waiting = list(seen)
    while waiting:
        fresh = edges[waiting.pop()] - seen - without
        seen |= fresh
        waiting += fresh
    return seen


class Areas:
    """Each area is named after one of its tiles. If the goal is to reach a level, `reach` is that level."""

    def __init__(
        self, survey: Survey, acts: list[Act], geography: Geography, start: Position, reach: int | None
    ) -> None:
        self._geography, self._tiles, self.beside = geography, survey.tiles, geography.beside
        stairs = [(act, act.effects.goes_to) for act in acts if act.kind == Kind.STAIRS and act.effects.goes_to]
        self._goals = {act.at for act in acts if act.effects.wins}
        self._goals |= {act.at for act, to in stairs if reach is not None and to.level >= reach}
        self.of: dict[Position, Position] = {}
        for at in survey.tiles:
            if at not in self.of and geography.is_ground(at):
                self.of |= dict.fromkeys(geography.flood(at, geography.is_ground), at)
        for act in acts:
            if not self.ends_all_hope(act):
                for at in self._tiles.keys() & {*act.effects.hides, *act.effects.places}:
                    self.of.setdefault(at, at)

        # Free steps are those that can be made at any time, and change nothing.
        self._steps, self._free, self._free_back = (defaultdict[Position, set[Position]](set) for _ in range(3))
        for at, area in self.of.items():
            if not geography.is_ground(at):
                for other in self.around(at) - {area}:
                    self._add_step(area, other, is_free=geography.is_ground(other))
                    self._add_step(other, area, is_free=False)
        for act, to in stairs:
            for side, arrival in product(self.around(act.at), self._off(to)):
                self._add_step(side, arrival, is_free=False)
        self._start = self._off(start)
        self._brought = {at for act in acts for at in (*act.effects.shows, *act.effects.places)}
        for act, to in stairs:
            if not (act.is_latent or act.outcome.assumes or act.at in geography.removable):
                for side, arrival in product(self.around(act.at), self._off(to)):
                    self._add_step(side, arrival, geography.is_ground(arrival) or self._is_gone_by(arrival, act.at))
        self.reachable = self.reached_without(set())

    def ends_all_hope(self, act: Act) -> bool:
        """Whether the game is over after the act, or nothing is left that could win it."""
        return act.effects.wins or (bool(self._goals) and self._goals <= set(act.effects.hides))

    def _add_step(self, origin: Position, to: Position, is_free: bool) -> None:
        self._steps[origin].add(to)
        if is_free:
            self._free[origin].add(to)
            self._free_back[to].add(origin)

    def around(self, at: Position) -> set[Position]:
        """The areas from which a tile can be used."""
        tiles = [at] if at in self._tiles and self._geography.is_ground(at) else [at, *self.beside(at)]
        return {self.of[tile] for tile in tiles if tile in self.of}

    def _off(self, at: Position) -> set[Position]:
        return {self.of[at]} if at in self.of else self.around(at)

    def _is_gone_by(self, thing: Position, stair: Position) -> bool:
        """Whether what stands on a tile has been cleared for good in every game that comes to the stair."""
        return thing in self._geography.removable and thing not in self._brought and self.guards(thing, stair)

    def on_landing(self, at: Position, stair: Position | None = None) -> set[Position]:
        """A hero who is put down on a solid stair steps off it to any side."""
        if stair and at in self.of and self._is_gone_by(at, stair):
            return {at}
        if at in self._geography.occupied or (at in self.of and not self._geography.is_ground(at)):
            raise unsupported(f"the hero would land on the thing at ({at.x},{at.y}), which is not supported")
        return self._off(at)

    def on_level(self, level: int) -> set[Position]:
        return {area for area in self.reachable if area.level == level}

    def reached_without(self, avoided: Set[Position]) -> set[Position]:
        """All that play could reach without entering these areas."""
        return _closure(self._start, self._steps, avoided)

    def ahead_of(self, areas: Set[Position], avoided: Set[Position] = frozenset()) -> set[Position]:
        return _closure(areas, self._steps, avoided)

    def free_from(self, areas: Set[Position], cleared: Set[Position] = frozenset()) -> set[Position]:
        """All that can be walked to at no cost, once the things on the tiles `cleared` are gone."""
        found = _closure(areas, self._free)
        while opened := {to for area in found for to in self._steps[area] & cleared} - found:
            found = _closure(found | opened, self._free)
        return found

    def with_a_free_way_to(self, area: Position) -> set[Position]:
        return _closure({area}, self._free_back)

    def guards(self, guard: Position, at: Position) -> bool:
        """Whether every way to a tile leads over the tile `guard`, which must be cleared first."""
        if self._geography.is_ground(guard):
            return False
        return guard != at and self.around(at).isdisjoint(self.reached_without({guard}))
