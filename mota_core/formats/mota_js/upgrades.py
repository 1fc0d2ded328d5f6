"""What monsters become as events change their stats."""

from collections.abc import Mapping
from functools import cache
from itertools import combinations

from msgspec.structs import replace

from mota_core.formats.mota_js.areas import Areas
from mota_core.formats.mota_js.nodes import monster_of
from mota_core.formats.mota_js.outcome import unsupported
from mota_core.formats.mota_js.survey import Act, Survey
from mota_core.game.floor import Upgrade
from mota_core.game.pieces import Position


class Upgrades:
    """A node lists its monster's forms, and the last one that applies counts. So their order must be certain."""

    def __init__(self, survey: Survey, acts: list[Act], areas: Areas, nodes: Mapping[int | None, list[int]]) -> None:
        """`nodes` gives the numbers of each act's nodes."""
        self._survey, self._acts, self._areas, self._nodes = survey, acts, areas, nodes
        self._triggers = [index for index, act in enumerate(acts) if act.effects.enemies and nodes.get(index)]
        self._guards = cache(areas.guards)
        self._comes_before = cache(self._is_always_earlier)

    def _is_always_earlier(self, first: Act, second: Act, enemy: str) -> bool:
        """Whether `second` can happen only after the change that `first` makes, and never before it."""
        ways_past = [act for act in self._acts if first.at in (*act.effects.hides, *act.effects.places)]
        is_certain = all(
            act.at == first.at and act.effects.enemies.get(enemy) == first.effects.enemies[enemy] for act in ways_past
        )
        return first.leaves and is_certain and self._guards(first.at, second.at)

    def _check_order(self, one: Act, other: Act, enemy: str) -> None:
        exclude_each_other = one.at == other.at and one.leaves and other.leaves
        agree = one.effects.enemies[enemy] == other.effects.enemies[enemy]
        is_ordered = self._comes_before(one, other, enemy) or self._comes_before(other, one, enemy)
        if not (exclude_each_other or agree or is_ordered or any(map(self._areas.ends_all_hope, (one, other)))):
            level = self._survey.project.level_ids[one.at.level]
            with self._survey.blaming(other.at):
                raise unsupported(
                    f"this event and that at {level} ({one.at.x},{one.at.y}) both change the monster {enemy!r}, "
                    "in no fixed order, which is not supported"
                )

    def of(self, enemy: str, at: Position) -> tuple[Upgrade, ...]:
        acts = self._acts
        triggers = {i: acts[i] for i in self._triggers if enemy in acts[i].effects.enemies and acts[i].at != at}
        for one, other in combinations(triggers.values(), 2):
            self._check_order(one, other, enemy)
        earlier = {
            index: [other for other, first in triggers.items() if self._comes_before(first, act, enemy)]
            for index, act in triggers.items()
        }
        order = sorted(triggers, key=lambda i: (self._areas.ends_all_hope(acts[i]), len(earlier[i]), acts[i].at))
        upgrades = []
        for index in order:
            form = self._survey.project.enemies[enemy]
            for applied in [*sorted(earlier[index], key=order.index), index]:
                form = replace(form, **acts[applied].effects.enemies[enemy])
            upgrades += [Upgrade(node, monster_of(form)) for node in self._nodes[index]]
        return tuple(upgrades)
