"""A state as text, for a person or a language model to choose a move from. It holds nothing that a solver found."""

from collections import defaultdict
from functools import lru_cache

from msgspec.structs import replace

from mota_core.encoding.board import Board
from mota_core.engine.layout import KEYS, PURCHASE_SHIFT
from mota_core.formats.floors.drawn import choose_symbols, draw_cells
from mota_core.game.abilities import STRENGTHS, Ability
from mota_core.game.floor import SOLID_DOWN_STAIR, SOLID_UP_STAIR, WALL, Floor, Goal, Node
from mota_core.game.pieces import RESOURCE_LABELS, Kind, Position, Resources
from mota_core.game.wording import describe_node
from mota_core.values.state import State

_BARRIER = "?"
_GOALS = {Goal.BOSS: "defeat the boss", Goal.CLEAR: "defeat every monster", Goal.STAIRS: "take the last stairs"}
_WALKING = "Walking is free. Monsters, doors and items block the way until they are cleared."
_FORMULA = (
    "In a fight the hero strikes first, and each blow takes the striker's ATK less the other's DEF. MDEF is taken off "
    "the fight's total cost."
)
_OWN_FORMULA = "A fight costs the HP that is listed for it, which depends on the hero's stats."
_ABILITY_RULES = {
    Ability.FIRST_STRIKE: "it strikes once before the hero does",
    Ability.MAGIC: "its blows ignore DEF",
    Ability.SOLID: "it loses at most 1 HP to a blow",
    Ability.DOUBLE: "each of its blows counts twice",
    Ability.TRIPLE: "each of its blows counts three times",
    Ability.MULTI_STRIKE: "each of its blows counts `strikes` times",
    Ability.BREAK_ARMOUR: "the fight costs 90% of the hero's DEF more",
    Ability.COUNTER: "each round that it survives costs 10% of the hero's ATK more",
    Ability.PURIFY: "the fight costs three times the hero's MDEF more",
    Ability.MIMIC: "it has the hero's ATK and DEF",
    Ability.VAMPIRE: "the fight costs the share `vampire` of the hero's HP more",
    Ability.FIXED_DAMAGE: "the fight costs `fixed` HP more",
}


def state_text(state: State) -> str:
    """Describe a state: the goal, the rules, the map, what is left on it, the hero, and the numbered options.

    The same state always gives the same text. It says nothing about which option is good.

    Args:
        state: Any state of a floor or tower.

    Returns:
        Lines of text, in which option `i` is `state.actions()[i]`.
    """
    floor, cleared, hero = state.board.floor, state.cleared_nodes(), state.hero
    left = {
        index: node
        for index, node in enumerate(floor.nodes)
        if index not in cleared and cleared.isdisjoint(node.barred_by)
    }
    abilities = sorted({ability for node in left.values() for form in node.monsters for ability in form.abilities})
    others = hero._replace(hp=0, atk=0, defense=0).describe()
    options = [f"{number}: {text}" for number, text in enumerate(option_texts(state))]
    ending = "The game is won." if state.won else "The hero is dead." if hero.hp <= 0 else "No option is left."
    sections = [
        [
            f"Goal: {_GOALS[floor.goal]}, and end with as much HP as possible.",
            f"Rules: {_WALKING} {_OWN_FORMULA if floor.engine else _FORMULA} The hero dies at 0 HP.",
            *(f"- {a.label}: {_ABILITY_RULES[a]}" for a in abilities if a in _ABILITY_RULES and not floor.engine),
        ],
        _map_lines(state.board, left, cleared),
        ["Left on the map:", *_left_lines(state, left, cleared)] if left else [],
        [f"Hero: {max(hero.hp, 0)} HP, {hero.atk} ATK, {hero.defense} DEF" + (others and f", {others}")],
        ["Options:", *options] if options else [ending],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def option_texts(state: State) -> list[str]:
    """One line for each of `state.actions()`, in their order and without a number: the action, its cost and effects."""
    floor, hero, texts = state.board.floor, state.hero, []
    for index, cost in state.moves().items():
        node, after = floor.nodes[index], state.after(index)
        if cost >= hero.hp:
            effects = [f"costs {cost} HP, which kills the hero"]
        else:
            changes = after.hero.plus(hero._replace(hp=hero.hp - cost), -1)
            paid = _amounts(Resources(*(max(0, -change) for change in changes)))
            gained = _amounts(Resources(*(max(0, change) for change in changes)))
            effects = [f"costs {cost} HP"] * (node.kind == Kind.FIGHT)
            effects += [f"{verb} {what}" for verb, what in (("costs", paid), ("gives", gained)) if what]
            effects += _way(floor, node) + ["wins the game"] * after.won
        texts.append(
            f"{node.kind} {_name(node)} at {_place(floor, node.at)}" + (": " + "; ".join(effects)) * bool(effects)
        )
    return texts


def _amounts(amounts: Resources) -> str:
    labels = zip(amounts, RESOURCE_LABELS, strict=True)
    return ", ".join(f"{count} {label.removesuffix('s') if count == 1 else label}" for count, label in labels if count)


def _name(node: Node) -> str:
    """On one line, whatever the floor's author typed."""
    return " ".join((f"{node.name} ({node.choice})" if node.choice else node.name).split())


def _place(floor: Floor, at: Position) -> str:
    """Where there are several levels, even the first is named, so that a list of places cannot be misread."""
    return f"{floor.level_name(at.level)} " * (len(floor.terrain) > 1) + f"({at.x},{at.y})"


def _way(floor: Floor, node: Node) -> list[str]:
    return [f"leads to {_place(floor, node.leads_to)}"] if node.leads_to else []


@lru_cache(maxsize=8)
def _symbols(board: Board) -> list[str]:
    """They are chosen for the whole floor, so a thing keeps its symbol throughout a game."""
    pairs = zip(board.floor.nodes, choose_symbols(board.floor)[0], strict=True)
    return [_BARRIER if node.kind == Kind.PASSAGE and node.blocks else symbol for node, symbol in pairs]


def _map_lines(board: Board, left: dict[int, Node], cleared: frozenset[int]) -> list[str]:
    floor = board.floor
    # A thing that stays on its tile once it is cleared, such as a person, is then no more than a wall.
    gone = (WALL if i in cleared and node.blocks and not node.leaves else "" for i, node in enumerate(floor.nodes))
    symbols = [
        symbol if i in left else rest for i, (symbol, rest) in enumerate(zip(_symbols(board), gone, strict=True))
    ]
    lines = ["Map, with (x,y) counted from (0,0) at the top left. # wall, . ground, @ where the hero began"]
    if len(floor.terrain) > 1 or floor.goal == Goal.STAIRS:
        lines[0] += f", ^ or {SOLID_UP_STAIR} stairs up, v or {SOLID_DOWN_STAIR} stairs down"
    for level, rows in enumerate(draw_cells(floor, symbols)):
        lines += [f"{floor.level_name(level)}:"] * (len(floor.terrain) > 1)
        lines += map(" ".join, rows)
        lines += [f"{_place(floor, a)} leads to {_place(floor, b)}" for a, b in floor.links if a.level == level]
    return lines


def _left_lines(state: State, left: dict[int, Node], cleared: frozenset[int]) -> list[str]:
    """The legend: one line for each kind of thing, with all its places."""
    floor, symbols, costs = state.board.floor, _symbols(state.board), state.costs()
    purchases = int(state.row[KEYS]) >> PURCHASE_SHIFT
    places = defaultdict[tuple[str, str, str], list[str]](list)
    for index, node in left.items():
        for upgrade in node.upgrades:
            node = replace(node, monster=upgrade.monster) if upgrade.after in cleared else node
        price = node.price._replace(gold=node.price.gold + node.price_rise * purchases)
        facts = [describe_node(node, price), *_way(floor, node)]
        if monster := node.monster:
            fields = (STRENGTHS[ability].field for ability in monster.abilities if ability in STRENGTHS)
            facts += [f"{field} = {getattr(monster, field)}" for field in fields]
            facts.append("cannot be hurt now" if costs[index] is None else f"would cost {costs[index]} HP now")
        if node.price_rise:
            facts.append(f"each purchase adds {node.price_rise} gold to the price")
        facts += _conditions(floor, left[index], cleared)
        places[symbols[index] or "-", _name(node), "; ".join(filter(None, facts))].append(_place(floor, node.at))
    return [
        f"{symbol} {name} at {', '.join(at)}" + (facts and f": {facts}")
        for (symbol, name, facts), at in sorted(places.items())
    ]


def _conditions(floor: Floor, node: Node, cleared: frozenset[int]) -> list[str]:
    """How a tower's events bear on this node."""

    def named(index: int) -> str:
        return f"{_name(floor.nodes[index])} at {_place(floor, floor.nodes[index].at)}"

    facts = ["opens by itself"] * (node.kind == Kind.PASSAGE)
    if needs := [named(index) for index in node.needs if index not in cleared]:
        facts.append(f"only after {' and '.join(needs)}")
    if node.barred_by:
        facts.append(f"gone after {' or '.join(dict.fromkeys(map(named, node.barred_by)))}")
    last = max((place for place, upgrade in enumerate(node.upgrades, 1) if upgrade.after in cleared), default=0)
    for upgrade in node.upgrades[last:]:
        later = describe_node(replace(node, monster=upgrade.monster), node.price)
        facts.append(f"after {named(upgrade.after)} it has [{later}]")
    return facts
