"""Numbers a tower's nodes, and makes their prerequisites and upgrades refer to those numbers."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from msgspec.structs import replace

from mota_core.formats.mota_js.acts import Act
from mota_core.formats.mota_js.areas import Areas
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.nodes import monster_of
from mota_core.formats.mota_js.prerequisites import Alternative
from mota_core.formats.mota_js.stairways import Stairways
from mota_core.formats.mota_js.survey import Survey
from mota_core.game.errors import InputError
from mota_core.game.floor import Excursion, Node, Upgrade
from mota_core.game.limits import MAX_NODES
from mota_core.game.pieces import Kind, Position

_MAX_TRIES = 20 * MAX_NODES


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


class Draft(NamedTuple):
    node: Node
    act: int | None
    way: Alternative = Alternative()


class _Copy(NamedTuple):
    draft: Draft
    needs: tuple[int, ...]  # other copies
    after: frozenset[int]  # the acts that must have happened first, directly or indirectly


def _copies(drafts: list[Draft]) -> list[_Copy]:
    """Copy each draft once for each choice of the nodes that it needs. If its needs cannot be met, it gets no copy."""
    copies, of_act = list[_Copy](), defaultdict[int | None, list[int]](list)
    tried, waiting = set[tuple[int, tuple[int, ...]]](), dict(enumerate(drafts))

    def add_copies(number: int, draft: Draft) -> None:
        for needs in product(*(of_act[act] for act in sorted(draft.way.needs))):
            if (number, needs) in tried:
                continue
            tried.add((number, needs))
            after = draft.way.needs.union(*(copies[copy].after for copy in needs))
            if draft.act not in after:  # an act happens once, so it cannot lead to itself
                of_act[draft.act].append(len(copies))
                copies.append(_Copy(draft, needs, after))
            if len(copies) > MAX_NODES or len(tried) > _MAX_TRIES:
                raise InputError(f"the tower has more than the limit of {MAX_NODES:,} things to act on", "too_large")

    while waiting:
        unfinished, count = {draft.act for draft in waiting.values()}, len(copies)
        ready = [number for number, draft in waiting.items() if unfinished.isdisjoint(draft.way.needs)]
        for number in ready:
            add_copies(number, waiting.pop(number))
        if not ready:
            # The rest wait for each other in a cycle, which one of them may still enter from outside.
            for number, draft in waiting.items():
                add_copies(number, draft)
            if len(copies) == count:
                break
    return copies


def link(
    survey: Survey, acts: list[Act], drafts: list[Draft], stairways: Stairways
) -> tuple[tuple[Node, ...], Excursion | None]:
    copies = _copies(drafts)
    order = sorted(range(len(copies)), key=lambda copy: copies[copy].draft.node.at)
    number_of = {copy: number for number, copy in enumerate(order)}
    numbered = [copies[copy] for copy in order]
    of_act = defaultdict(list)
    for number, (draft, *_) in enumerate(numbered):
        of_act[draft.act].append(number)
    no_returns = {n: d.act for n, (d, *_) in enumerate(numbered) if d.node.kind == Kind.STAIRS and d.act is not None}
    upgrades = Upgrades(survey, acts, stairways.areas, of_act)
    seals = {at: seal.until_dead for seal in survey.rules.seals for at in survey.named([seal.tile])}
    ids = [acts[draft.act].tile.id if draft.act is not None and draft.node.monster else None for draft, *_ in numbered]

    nodes = []
    for number, ((node, act, way), needed, _) in enumerate(numbered):
        needs = {number_of[copy] for copy in needed}
        if node.at in seals:
            needs |= {
                n for n, (d, *_) in enumerate(numbered) if ids[n] == seals[node.at] and d.node.at.level == node.at.level
            }
        bars = {other for barring in way.bars for other in of_act[barring]}
        if act is None or not acts[act].is_gate:
            bars |= {stair for stair, taken in no_returns.items() if stairways.leaves_behind(taken, node.at)}
        if act is not None and node.kind != Kind.SHOP:
            bars.update(of_act[act])
        forms = upgrades.of(enemy, node.at) if (enemy := ids[number]) else ()
        barred_by = tuple(sorted(other for other in bars - {number} if not numbered[other].draft.node.wins))
        nodes.append(replace(node, needs=tuple(sorted(needs)), barred_by=barred_by, upgrades=forms))
    if not (detour := stairways.detour):
        return tuple(nodes), None
    gates = {number for index, act in enumerate(acts) if act.is_gate for number in of_act[index]}
    behind = (n for n, node in enumerate(nodes) if detour.areas.isdisjoint(stairways.areas.around(node.at)))
    ends = sorted(number for act in detour.ends for number in of_act[act])
    return tuple(nodes), Excursion(tuple(of_act[detour.start]), tuple(ends), tuple(n for n in behind if n not in gates))
