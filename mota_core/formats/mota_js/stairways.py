"""Which stairs are free, which wait for the flying item, and which leave part of the tower behind for good.

The solver keeps whatever has been reached within reach. That is right for a stair from which the hero can always get
back, and for one from which the hero never can. A tower may also have one excursion: a stair whose way back is opened
by one act on its far side. Any other stair is refused.
"""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from mota_core.formats.mota_js.acts import Act
from mota_core.formats.mota_js.areas import Areas
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.prerequisites import Alternative, Prerequisites
from mota_core.formats.mota_js.survey import Survey
from mota_core.game.pieces import Position

_FOUGHT_FOR = "the way back from where this stair leads has to be fought for in a way that is not supported"


@dataclass
class Crossing:
    """How one stair is modelled."""

    free_from: list[Position] = field(default_factory=list)  # tiles from which it can be taken at any time
    opens: list[Alternative] = field(default_factory=list)  # it is free once one of these is met
    for_good: list[Alternative] = field(default_factory=list)  # taking it is a move, with no way back for now
    unsure_from: list[Position] = field(default_factory=list)  # tiles from which taking it is not modelled
    unsure_until: frozenset[int] = frozenset()  # unless one of these acts has happened


class Detour(NamedTuple):
    """An excursion, by the indices of its acts."""

    start: int
    ends: set[int]
    areas: set[Position]  # those that the hero is shut into


class Stairways:
    def __init__(self, survey: Survey, acts: list[Act], areas: Areas, prerequisites: Prerequisites) -> None:
        self._survey, self._acts, self.areas, self._prerequisites = survey, acts, areas, prerequisites
        self._ahead: dict[int, set[Position]] = {}
        self.detour: Detour | None = None
        self._flights = [] if survey.rules.always_a_way_back else prerequisites.ways_to_fly()
        for level in filter(self._allows_landing, survey.levels):
            with survey.blaming(Position(level, 0, 0)):
                self._check_landings(level)

    def _allows_landing(self, level: int) -> bool:
        return bool(self._flights and self._survey.project.levels[level].can_fly_to)

    def _allows_flying(self, level: int) -> bool:
        return bool(self._flights and self._survey.project.levels[level].allows_taking_off)

    def _landings(self, level: int, from_above: bool) -> set[Position]:
        there, stair = self._survey.project.levels[level], "upFloor" if from_above else "downFloor"
        place = there.up_floor if from_above else there.down_floor
        stairs = (at for at, tile in self._survey.tiles.items() if at.level == level and tile.id == stair)
        at = Position(level, *place) if place else next(stairs, None)
        return self.areas.on_landing(at) if at else set()

    def _check_landings(self, level: int) -> None:
        """Flying is modelled only as a way back, so it must land where the hero has been."""
        for from_above in False, True:
            for landing in self._landings(level, from_above):
                unaware = self.areas.reached_without(self.areas.with_a_free_way_to(landing))
                levels = {area.level for area in unaware}
                if any(n > level and self._allows_flying(n) for n in levels) if from_above else level in levels:
                    raise unsupported("flying here can land where the hero has not been, which is not supported")

    def _returns(
        self, side: Position, arrivals: set[Position], by_air: bool = False, cleared: Set[Position] = frozenset()
    ) -> bool:
        """Whether the hero can go from each arrival, at no cost, to an area that lies on every way to `side`."""
        for arrival in arrivals:
            free = self.areas.free_from({arrival}, cleared)
            if by_air and any(self._allows_flying(area.level) for area in free):
                for level in filter(self._allows_landing, self._survey.levels):
                    if side not in self.areas.reached_without(self.areas.on_level(level)):
                        from_above = any(area.level > level and self._allows_flying(area.level) for area in free)
                        free |= self.areas.free_from(self._landings(level, False) | self._landings(level, from_above))
            if side in self.areas.reached_without(free):
                return False
        return True

    def crossing(self, index: int, arrival: Position) -> Crossing:
        act, crossing, ways = self._acts[index], Crossing(), list(self._prerequisites.ways(index))
        sides = self.areas.around(act.at) & self.areas.reachable
        arrivals = self.areas.on_landing(arrival, act.at) if sides else set()
        anywhere = self._survey.rules.always_a_way_back
        cut_off = set() if anywhere else {side for side in sides if not self._returns(side, arrivals)}
        flies_back = bool(self._flights) and all(self._returns(side, arrivals, by_air=True) for side in cut_off)
        if cut_off and flies_back and self._survey.project.data.flags.get("flyNearStair"):
            raise unsupported("the way back from this stair needs flying, and flyNearStair is not supported")
        if cut_off and not flies_back:
            if not self._is_detour(index, sides, arrivals):
                self._leave_for_good(index, sides, arrivals, may_fly=bool(self._flights))
            crossing.for_good = ways
            return crossing
        if sides and self._prerequisites.can_close(act):
            raise unsupported("a stair that can close again is not supported")
        if not cut_off or self._flights == [Alternative()]:
            crossing.free_from, crossing.opens = ([act.at], []) if ways == [Alternative()] else ([], ways)
            return crossing

        crossing.opens = [
            Alternative(way.needs | flight.needs, way.bars | flight.bars) for way in ways for flight in self._flights
        ]
        finders = frozenset().union(*(flight.needs for flight in self._flights))
        if cut_off < sides and ways == [Alternative()]:
            crossing.free_from = [at for at in self.areas.beside(act.at) if self.areas.of.get(at) in sides - cut_off]
            crossing.unsure_from = [at for at in self.areas.beside(act.at) if self.areas.of.get(at) in cut_off]
            crossing.unsure_until = finders
        else:
            ahead = self.areas.ahead_of(arrivals)
            is_found_ahead = any(self.areas.around(self._acts[finder].at) & ahead for finder in finders)
            self._leave_for_good(index, sides, arrivals, may_fly=is_found_ahead)
            crossing.for_good = [Alternative(way.needs, way.bars | finders) for way in ways]
        return crossing

    def _is_detour(self, index: int, sides: set[Position], arrivals: set[Position]) -> bool:
        """Whether the hero is shut in until one act is done, and is free from then on. If so, it is noted."""
        areas, acts = self.areas, self._acts
        if self.detour or len(arrivals) > 1 or sides.isdisjoint(areas.ahead_of(arrivals)):
            return False
        outside = areas.reached_without(arrivals)
        for last in (act for act in acts if not act.effects.wins and areas.around(act.at).isdisjoint(outside)):
            cleared = {*last.effects.hides, *last.effects.places}
            inside = areas.ahead_of(arrivals, cleared)
            if not (last.leaves and inside.isdisjoint(outside) and inside & areas.around(last.at)):
                continue
            ends = {i for i, act in enumerate(acts) if cleared & {*act.effects.hides, *act.effects.places}}
            ends = {i for i in ends if not acts[i].effects.wins}
            is_one_act = all(acts[i].at == last.at and cleared <= set(acts[i].effects.hides) for i in ends)
            if is_one_act and all(self._returns(side, arrivals, cleared=cleared) for side in sides):
                self._check_shut_in(index, inside, outside)
                self.detour = Detour(index, ends, inside)
                return True
        return False

    def _check_shut_in(self, index: int, inside: set[Position], outside: set[Position]) -> None:
        """The hero must come in by this stair alone, and stay on the floor where it lands."""
        stairs = [act for i, act in enumerate(self._acts) if i != index and act.effects.goes_to]
        has_other_stair = any(self.areas.around(act.at) & inside for act in stairs)
        has_other_way_in = any(
            self.areas.around(act.at) & outside and self.areas.around(act.effects.goes_to or act.at) & inside
            for act in stairs
        )
        level, *others = {area.level for area in inside}
        if has_other_way_in or has_other_stair or others or self._allows_flying(level) or self._allows_landing(level):
            raise unsupported(_FOUGHT_FOR)
        self._check_one_sided(inside, outside)

    def _leave_for_good(self, index: int, sides: set[Position], arrivals: set[Position], may_fly: bool) -> None:
        self._ahead[index] = ahead = self.areas.ahead_of(arrivals)
        if sides & ahead:
            raise unsupported(_FOUGHT_FOR)
        if may_fly and any(self._allows_flying(area.level) for area in ahead):
            raise unsupported("flying may or may not lead back from where this stair leads, which is not supported")
        if len(arrivals) > 1:
            raise unsupported("this stair has no way back and lands between separate areas, which is not supported")
        self._check_one_sided(ahead, self.areas.reachable - ahead)

    def _check_one_sided(self, ahead: set[Position], behind: set[Position]) -> None:
        for act in self._acts:
            around = self.areas.around(act.at)
            if around & ahead and around & behind and not act.is_gate:
                raise unsupported(
                    f"this stair has no way back, and ({act.at.x},{act.at.y}) on "
                    f"{self._survey.project.level_ids[act.at.level]} can be used from both its sides, "
                    "which is not supported"
                )

    def leaves_behind(self, stair: int, at: Position) -> bool:
        """Whether a tile is out of reach for good after the act `stair`."""
        return stair in self._ahead and self._ahead[stair].isdisjoint(self.areas.around(at))
