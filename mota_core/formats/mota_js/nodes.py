"""From one act's effects to a node, and the nodes that stand for all that a tower could ever give."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from mota_core.formats.floors.builder import amounts
from mota_core.formats.mota_js.acts import Act
from mota_core.formats.mota_js.events import Interpreter
from mota_core.formats.mota_js.javascript import unsupported
from mota_core.formats.mota_js.outcome import Effects, Outcome
from mota_core.formats.mota_js.prerequisites import Prerequisites, live_acts
from mota_core.formats.mota_js.project import Enemy, Project
from mota_core.formats.mota_js.rules import Departures
from mota_core.formats.mota_js.survey import Survey, title
from mota_core.game.errors import InputError
from mota_core.game.floor import Node, Scale
from mota_core.game.limits import ceiling, income
from mota_core.game.pieces import KEY_COLOURS, NOTHING, Kind, Monster, Position, Resources, make_monster


def monster_of(enemy: Enemy) -> Monster:
    if enemy.add:
        raise unsupported("a vampire that adds what it drains to its own HP is not supported")
    abilities = enemy.special if isinstance(enemy.special, list) else [enemy.special or 0]
    strengths = {"strikes": enemy.n or 0, "vampire": enemy.vampire or 0, "fixed": enemy.damage or 0}
    return make_monster(enemy.hp, enemy.atk, enemy.defense, enemy.money, enemy.exp, abilities, **strengths)


def _terms(outcome: Outcome) -> tuple[Resources, Resources]:
    """The price and the gain."""
    change = outcome.effects.change
    price = {name: -amount for name, amount in change.items() if amount < 0}
    if outcome.is_poor or price != outcome.at_least or any(amounts(**price)[:4]):
        raise unsupported("a loss is understood only as a price in gold, EXP or keys that the event checks first")
    return amounts(**price), amounts(**{name: amount for name, amount in change.items() if amount > 0})


def _scale(effects: Effects) -> Scale | None:
    if not effects.scale:
        return None
    factor, *others = set(effects.scale.values())
    if (
        others
        or not 1 <= factor <= 100
        or factor.denominator > 1000
        or set(effects.scale) not in ({"hp"}, {"hp", "atk", "defense"})
    ):
        raise unsupported("only HP, or HP, ATK and DEF alike, can be multiplied, and only by 1 to 100")
    return Scale(factor.numerator, factor.denominator, "atk" in effects.scale)


def _choice(outcome: Outcome, price: Resources, gain: Resources) -> str:
    for verb, keys in ("buy", gain), ("sell", price):
        if colours := [colour for colour in KEY_COLOURS if getattr(keys, colour)]:
            return "_".join([verb, *colours])
    gained = ("def" if name == "defense" else name for name, amount in gain._asdict().items() if amount)
    return "level" if outcome.raises_level else "_".join(gained)


def _offers(survey: Survey, act: Act) -> Iterator[Node]:
    shop = next((shop for shop in survey.project.data.first_data.shops if shop.id == act.effects.shop), None)
    if not shop or shop.choices is None:
        raise unsupported(f"data.js has no shop {act.effects.shop!r} with a list of choices")
    if act.effects != Effects(shop=shop.id):
        raise unsupported("an event that opens a shop and also changes play is not supported")
    names: list[str] = []
    for choice in shop.choices:
        guarded = [{"type": "if", "condition": choice.need or "true", "true": choice.action}]
        for outcome in Interpreter(survey.project, act.at).run(guarded):
            effects = outcome.effects
            if effects == Effects(facts=effects.facts):
                continue
            price, gain = _terms(outcome)
            if outcome.assumes or effects != Effects(effects.change, facts=effects.facts) or not any(price):
                raise unsupported(f"the shop {shop.id} has an offer that is more than a fixed price for a fixed gain")
            names.append(name := _choice(outcome, price, gain))
            if name not in survey.rules.not_sold:
                unique = name + (f"_{names.count(name)}" if names.count(name) > 1 else "")
                yield Node(Kind.SHOP, act.at, title(shop.id), price=price, gain=gain, choice=unique, leaves=False)


def nodes_of(survey: Survey, act: Act) -> list[Node]:
    """The act's nodes, still without prerequisites and upgrades, because those need the numbers of other nodes."""
    if act.effects.shop:
        return list(_offers(survey, act))
    price, gain = _terms(act.outcome)
    handed_in = [
        fact.removeprefix("item:") for fact, value in act.effects.facts.items() if value is False and "item:" in fact
    ]
    name = title(act.tile.id) + "".join(f" ({item})" for item in handed_in)
    node = Node(
        act.kind, act.at, name, None, price, gain, act.effects.wins, leaves=act.leaves, scale=_scale(act.effects)
    )
    if act.kind != Kind.FIGHT:
        return [node]
    if act.tile.id not in survey.project.enemies:
        raise InputError(f"enemys.js lacks the monster {act.tile.id!r}")
    if any(price) or node.scale or any(gain[:1]):
        raise unsupported("a fight that is followed by a price or a change of HP is not supported")
    return [replace(node, monster=monster_of(survey.project.enemies[act.tile.id]))]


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
