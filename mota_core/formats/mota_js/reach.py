"""Which acts play could come to, if the hero could win every fight and pay every price."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from mota_core.formats.mota_js.acts import Act, Range
from mota_core.formats.mota_js.project import Project
from mota_core.game.pieces import Position


class _Reach:
    """Nothing is ever closed or unset here, so it finds too much rather than too little."""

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
        near = [Position(at.level, at.x + dx, at.y + dy) for dx, dy in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))]
        fresh = [other for other in near if other not in self._touched]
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
    return _Reach(project, is_open, facts).search(acts, start)
