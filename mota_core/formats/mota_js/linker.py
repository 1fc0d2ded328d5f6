"""Numbers a tower's nodes, and makes their prerequisites and upgrades refer to those numbers."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from mota_core.formats.mota_js.prerequisites import Way
from mota_core.formats.mota_js.stairways import Stairways
from mota_core.formats.mota_js.survey import Act, Survey
from mota_core.formats.mota_js.upgrades import Upgrades
from mota_core.game.errors import InputError
from mota_core.game.floor import Node
from mota_core.game.limits import MAX_NODES
from mota_core.game.pieces import Kind

_MAX_TRIES = 20 * MAX_NODES


class Draft(NamedTuple):
    node: Node
    act: int | None
    way: Way = Way()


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


def link(survey: Survey, acts: list[Act], drafts: list[Draft], stairways: Stairways) -> tuple[Node, ...]:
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
        bars |= {stair for stair, taken in no_returns.items() if stairways.leaves_behind(taken, node.at)}
        if act is not None and node.kind != Kind.SHOP:
            bars.update(of_act[act])
        forms = upgrades.of(enemy, node.at) if (enemy := ids[number]) else ()
        barred_by = tuple(sorted(other for other in bars - {number} if not numbered[other].draft.node.wins))
        nodes.append(replace(node, needs=tuple(sorted(needs)), barred_by=barred_by, upgrades=forms))
    return tuple(nodes)
