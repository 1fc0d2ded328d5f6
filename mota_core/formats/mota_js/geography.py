"""Questions about a tower's tiles: what is joined to what."""

from collections.abc import Callable, Iterator

from mota_core.formats.mota_js.outcome import unsupported
from mota_core.formats.mota_js.survey import Act, Survey
from mota_core.game.pieces import Kind, Position


class Geography:
    def __init__(self, survey: Survey, acts: list[Act]) -> None:
        self._survey = survey
        self._items = {act.at for act in acts if act.kind == Kind.COLLECT}
        self.occupied = {act.at for act in acts if act.kind != Kind.STAIRS and not act.is_latent}
        self.removable = {at for act in acts for at in act.effects.hides}

    def beside(self, at: Position) -> Iterator[Position]:
        near = (Position(at.level, at.x + dx, at.y + dy) for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)))
        return (other for other in near if other in self._survey.tiles)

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
