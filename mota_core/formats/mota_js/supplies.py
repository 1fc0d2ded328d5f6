"""All that a tower could ever give. It bounds the final HP even where the ways through the tower cannot be modelled."""

from collections.abc import Mapping

from msgspec.structs import replace

from mota_core.formats.mota_js.nodes import nodes_of
from mota_core.formats.mota_js.prerequisites import Prerequisites, live_acts
from mota_core.formats.mota_js.project import Project
from mota_core.formats.mota_js.rules import Departures
from mota_core.formats.mota_js.survey import Survey
from mota_core.game.errors import InputError
from mota_core.game.floor import Node
from mota_core.game.limits import ceiling, income
from mota_core.game.pieces import NOTHING, Kind, Position, Resources


def supplies_of(
    project: Project, rules: Departures, levels: range, start: Position, facts: Mapping[str, bool | None]
) -> tuple[Node, ...] | None:
    """The shops and multipliers, and one node with the sum of all else. None if some event could give anything."""
    try:
        survey = Survey(replace(project, guesses=True), replace(rules, always_a_way_back=True), levels, start, facts)
        survey.obstacles.refuse()
        survey.acts = [act for act in survey.acts if act in survey.reachable]
        at_start = {fact for fact, value in facts.items() if value is not False}
        acts, nodes = live_acts(survey, at_start), list[Node]()
        prerequisites, upgraders = Prerequisites(acts, at_start), [act for act in acts if act.effects.enemies]
        for index, act in enumerate(acts):
            list(prerequisites.ways(index))  # it refuses a thing that can come back after it has vanished
            if not act.effects.shop and not prerequisites.happens_once(act):
                return None
            forms = [other.effects.enemies.get(act.tile.id, {}) for other in upgraders if act.kind == Kind.FIGHT]
            gold, exp = (max((form.get(name, 0) for form in forms), default=0) for name in ("money", "exp"))
            spoils = act.refund.plus(Resources(gold=gold, exp=exp))
            nodes += [replace(node, gain=node.gain.plus(spoils)) for node in nodes_of(survey, act)]
        others = (replace(node, gain=NOTHING, monster=None) for node in nodes if node.scale)
        shops = (node for node in nodes if node.kind == Kind.SHOP)
        supplies = (Node(Kind.COLLECT, start, "", gain=income(nodes)), *others, *shops)
        ceiling(NOTHING, supplies)  # it refuses trades without end
    except InputError:
        return None
    return supplies
