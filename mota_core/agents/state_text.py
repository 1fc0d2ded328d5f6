"""A state as text, for a person or a language model to choose a move from. It holds nothing that a solver found."""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, reduce
from operator import itemgetter, or_
from typing import Any, TypeVar

from msgspec.structs import replace

from mota_core.agents.notes import Notes
from mota_core.agents.shown import USUAL, Shown, read_shown
from mota_core.encoding.board import Board
from mota_core.encoding.packing import purchases_of
from mota_core.engine.layout import BITS, IMPOSSIBLE
from mota_core.formats.floors.drawn import choose_symbols, draw_cells
from mota_core.game.abilities import STRENGTHS, Ability
from mota_core.game.floor import SOLID_DOWN_STAIR, SOLID_UP_STAIR, WALL, Floor, Goal, Node
from mota_core.game.pieces import Kind, Resources
from mota_core.game.wording import amounts_text, describe_node, full_place, name_at, one_line_name
from mota_core.values.state import State

_T = TypeVar("_T")
_MOST_REMEMBERED, _MOST_BOARDS = 1 << 12, 32
# An option's line ends with one of these if its move ends the game. Stored positions are read by them.
WINS, KILLS = "wins the game", "which kills the hero"
_BARRIER = "?"
_GOALS = {Goal.BOSS: "defeat the boss", Goal.CLEAR: "defeat every monster", Goal.STAIRS: "take the last stairs"}
_WALKING = "Walking is free. Monsters, doors and items block the way until they are cleared."
_FORMULA = (
    "In a fight the hero strikes first, and each blow takes the striker's ATK less the other's DEF. MDEF is taken off "
    "the fight's total cost."
)
_OWN_FORMULA = "A fight costs the HP that is listed for it, which depends on the hero's stats."
_UNTOLD_FORMULA = "A fight costs HP, by a formula of the hero's and the monster's stats that you are not told."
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


def state_text(state: State, show: str = USUAL) -> str:
    """Describe a state: the goal, the rules, the map, what is left on it, the hero, and the numbered options.

    The same state always gives the same text. It holds no value or bound from the solver.

    Args:
        state: Any state of a floor or tower.
        show: Its parts, joined by "+": "map", "menu", "costs", "lookahead", "gems", "keys" and "plans".
            docs/prompts.md describes them.

    Returns:
        Lines of text, in which option `i` is `state.actions()[i]`.

    Raises:
        InputError: `show` names a part that is not known.
    """
    shown = read_shown(show)
    parts, hero = _parts(state.board, shown.map, shown.costs), state.hero
    bits = int.from_bytes(state.row[BITS:].tobytes(), sys.byteorder)
    legend = parts.legend(state, bits)
    sections = [
        parts.rules(bits),
        parts.map(bits) if shown.map else [],
        ["Left on the map:", *legend] if legend else [],
        [f"Hero: {max(hero.hp, 0)} HP, {hero.atk} ATK, {hero.defense} DEF{_holdings(hero[3:])}"],
        *_option_sections(state, shown),
    ]
    return "\n\n".join(map("\n".join, filter(None, sections)))


def _option_sections(state: State, shown: Shown) -> list[list[str]]:
    options = [f"{number}: {text}" for number, text in enumerate(option_texts(state, shown.costs))]
    if not options:
        return [
            ["The game is won." if state.won else "No option is left." if state.hero.hp > 0 else "The hero is dead."]
        ]
    if not shown.has_notes:
        return [["Options:", *options]] if shown.menu else []
    notes = Notes(state, shown)
    noted = ("\n   ".join([text, *notes.of_option(node)]) for text, node in zip(options, state.moves(), strict=True))
    return [list(notes.before_options()), ["Options:", *noted], list(notes.plans())]


@lru_cache(maxsize=_MOST_REMEMBERED)
def _holdings(amounts: tuple[int, ...]) -> str:
    return f", {Resources(0, 0, 0, *amounts).describe()}" if any(amounts) else ""


def option_texts(state: State, with_costs: bool = True) -> list[str]:
    """One line for each of `state.actions()`, in their order and without a number: the action, its cost and effects."""
    if not with_costs:
        floor = state.board.floor
        return [f"{floor.nodes[node].kind} {name_at(floor, floor.nodes[node])}" for node in state.moves()]
    known, hp, texts = _known_options(state.board), state.hero.hp, []
    for _, node, cost in state.board.options(state.row[None]).tolist():
        if (by_cost := known.get(node)) is None or cost >= hp:
            texts.append(_option_text(state, node, cost))
        else:
            texts.append(by_cost.get(cost) or _remembered(by_cost, cost, _option_text(state, node, cost)))
    return texts


@lru_cache(maxsize=_MOST_BOARDS)
def _known_options(board: Board) -> dict[int, dict[int, str]]:
    """Room for the texts, by cost, of the nodes whose moves always give the same. A passage opens as part of a move."""
    nodes, may_be_last = board.floor.nodes, board.floor.goal == Goal.CLEAR
    if any(n.kind == Kind.PASSAGE and (any(n.gain) or any(n.price) or n.scale or n.wins) for n in nodes):
        return {}
    varies = (n.scale or n.price_rise or n.upgrades or (n.monster and may_be_last) for n in nodes)
    return {index: {} for index, is_varied in enumerate(varies) if not is_varied}


def _option_text(state: State, index: int, cost: int) -> str:
    floor, hero, after = state.board.floor, state.hero, state.after(index)
    node = floor.nodes[index]
    if cost >= hero.hp:
        effects = [f"costs {cost} HP, {KILLS}"]
    else:
        changes = after.hero.plus(hero._replace(hp=hero.hp - cost), -1)
        paid = amounts_text(Resources(*(max(0, -change) for change in changes)))
        gained = amounts_text(Resources(*(max(0, change) for change in changes)))
        effects = [f"costs {cost} HP"] * (node.kind == Kind.FIGHT)
        effects += [f"{verb} {what}" for verb, what in (("costs", paid), ("gives", gained)) if what]
        effects += _way(floor, node) + [WINS] * after.won
    return f"{node.kind} {name_at(floor, node)}" + (": " + "; ".join(effects)) * bool(effects)


def _remembered(known: dict[Any, _T], key: object, value: _T) -> _T:
    if len(known) > _MOST_REMEMBERED:
        known.clear()
    known[key] = value
    return value


def _way(floor: Floor, node: Node) -> list[str]:
    return [f"leads to {full_place(floor, node.leads_to)}"] if node.leads_to else []


class _Parts:
    """The pieces of a floor's texts. A move changes few, so each is remembered with just those bits that it reads."""

    def __init__(self, board: Board, has_map: bool, has_costs: bool) -> None:
        self._floor = floor = board.floor
        self._has_costs = has_costs
        self._bits = [0 if bit == board.graph.won else 1 << bit for bit in board.cleared_bits.tolist()]
        # Symbols are chosen for the whole floor, so a thing keeps its own throughout a game.
        pairs = zip(floor.nodes, choose_symbols(floor)[0], strict=True)
        self._symbols = [_BARRIER if node.kind == Kind.PASSAGE and node.blocks else symbol for node, symbol in pairs]
        kinds, rows, able = (defaultdict[Any, list[int]](list) for _ in range(3))
        for index, node in enumerate(floor.nodes):
            kinds[(has_map and self._symbols[index]) or "-", one_line_name(node)].append(index)
            rows[node.at.level, node.at.y].append(index)
            for ability in {ability for form in node.monsters for ability in form.abilities} & _ABILITY_RULES.keys():
                able[ability].append(index)
        self._able = [] if floor.engine else sorted(able.items())
        self._kinds = [
            (kind, nodes, self._read_by(nodes), self._numbers_of(nodes), dict[object, list[str]]())
            for kind, nodes in sorted(kinds.items())
        ]
        self._rows = {row: (nodes, self._read_by(nodes)) for row, nodes in rows.items()}
        self._ground = draw_cells(floor, [""] * len(floor.nodes))
        self._frame, self._row_lines = self._empty_map()
        self._known_rows: dict[tuple[int, int], str] = {}
        self._known_rules: dict[int, list[str]] = {}
        self._read_by_rules = self._read_by([index for _, nodes in self._able for index in nodes])

    def _read_by(self, indices: list[int]) -> int:
        nodes = [self._floor.nodes[index] for index in indices]
        others = (index for n in nodes for index in (*n.needs, *n.barred_by, *(form.after for form in n.upgrades)))
        return reduce(or_, (self._bits[index] for index in (*indices, *others)), 0)

    def _numbers_of(self, indices: list[int]) -> Callable[[list[int]], object] | None:
        """Picks what these nodes' lines quote, from all nodes' costs and, after those, the number of purchases."""
        nodes = self._floor.nodes
        quoted = [index for index in indices if nodes[index].monster or nodes[index].price_rise]
        return itemgetter(*quoted, -1) if quoted else None

    def _is_left(self, index: int, bits: int) -> bool:
        return not any(bits & self._bits[node] for node in (index, *self._floor.nodes[index].barred_by))

    def rules(self, bits: int) -> list[str]:
        key = bits & self._read_by_rules
        return self._known_rules.get(key) or _remembered(self._known_rules, key, self._rules(bits))

    def _rules(self, bits: int) -> list[str]:
        floor = self._floor
        formula = _FORMULA if not floor.engine else _OWN_FORMULA if self._has_costs else _UNTOLD_FORMULA
        return [
            f"Goal: {_GOALS[floor.goal]}, and end with as much HP as possible.",
            f"Rules: {_WALKING} {formula} The hero dies at 0 HP.",
            *(
                f"- {ability.label}: {_ABILITY_RULES[ability]}"
                for ability, nodes in self._able
                if any(self._is_left(node, bits) for node in nodes)
            ),
        ]

    def _empty_map(self) -> tuple[list[str], list[tuple[int, tuple[int, int], int]]]:
        """Its lines, and for each row with things: the place of its line, its level and y, and the bits it reads."""
        floor, row_lines = self._floor, []
        lines = ["Map, with (x,y) counted from (0,0) at the top left. # wall, . ground, @ where the hero began"]
        if len(floor.terrain) > 1 or floor.goal == Goal.STAIRS:
            lines[0] += f", ^ or {SOLID_UP_STAIR} stairs up, v or {SOLID_DOWN_STAIR} stairs down"
        for level, rows in enumerate(self._ground):
            lines += [f"{floor.level_name(level)}:"] * (len(floor.terrain) > 1)
            row_lines += [(len(lines) + y, (at, y), read) for (at, y), (_, read) in self._rows.items() if at == level]
            lines += map(" ".join, rows)
            lines += [
                f"{full_place(floor, a)} leads to {full_place(floor, b)}" for a, b in floor.links if a.level == level
            ]
        return lines, row_lines

    def map(self, bits: int) -> list[str]:
        lines, known = self._frame.copy(), self._known_rows
        for place, row, read in self._row_lines:
            key = place, bits & read
            lines[place] = known.get(key) or _remembered(known, key, self._row(*row, bits))
        return lines

    def _row(self, level: int, y: int, bits: int) -> str:
        cells = self._ground[level][y].copy()
        for index in self._rows[level, y][0]:
            node = self._floor.nodes[index]
            # A thing that stays on its tile once it is cleared, such as a person, is then no more than a wall.
            stays = bits & self._bits[index] and node.blocks and not node.leaves
            cells[node.at.x] = (self._symbols[index] if self._is_left(index, bits) else WALL * bool(stays)) or cells[
                node.at.x
            ]
        return " ".join(cells)

    def legend(self, state: State, bits: int) -> list[str]:
        """One line for each kind of thing, with all its places."""
        costs, purchases = state.board.costs(state.row), purchases_of(state.row)
        lines, numbers = [], [*costs, purchases]
        for kind, nodes, read, numbers_of, known in self._kinds:
            key = (bits & read, numbers_of(numbers)) if numbers_of else bits & read
            if (found := known.get(key)) is None:
                found = _remembered(known, key, self._kind_lines(kind, nodes, bits, costs, purchases))
            lines += found
        return lines

    def _kind_lines(
        self, kind: tuple[str, str], nodes: list[int], bits: int, costs: list[int], purchases: int
    ) -> list[str]:
        places = defaultdict[str, list[str]](list)
        for index in nodes:
            if self._is_left(index, bits):
                cost = costs[index] if self._has_costs else None
                facts = _facts(self._floor, index, lambda node: bool(bits & self._bits[node]), cost, purchases)
                places[facts].append(full_place(self._floor, self._floor.nodes[index].at))
        return [
            f"{' '.join(kind)} at {', '.join(at)}" + (facts and f": {facts}") for facts, at in sorted(places.items())
        ]


_parts = lru_cache(maxsize=_MOST_BOARDS)(_Parts)


def _facts(floor: Floor, index: int, is_cleared: Callable[[int], bool], cost: int | None, purchases: int) -> str:
    node = floor.nodes[index]
    for upgrade in node.upgrades:
        node = replace(node, monster=upgrade.monster) if is_cleared(upgrade.after) else node
    price = node.price._replace(gold=node.price.gold + node.price_rise * purchases)
    facts = [describe_node(node, price), *_way(floor, node)]
    if monster := node.monster:
        fields = (STRENGTHS[ability].field for ability in monster.abilities if ability in STRENGTHS)
        facts += [f"{field} = {getattr(monster, field)}" for field in fields]
        if cost is not None:
            facts.append("cannot be hurt now" if cost == IMPOSSIBLE else f"would cost {cost} HP now")
    if node.price_rise:
        facts.append(f"each purchase adds {node.price_rise} gold to the price")
    return "; ".join(filter(None, facts + _conditions(floor, floor.nodes[index], is_cleared)))


def _conditions(floor: Floor, node: Node, is_cleared: Callable[[int], bool]) -> list[str]:
    """How a tower's events bear on this node."""

    def named(index: int) -> str:
        return name_at(floor, floor.nodes[index])

    facts = ["opens by itself"] * (node.kind == Kind.PASSAGE)
    if needs := [named(index) for index in node.needs if not is_cleared(index)]:
        facts.append(f"only after {' and '.join(needs)}")
    if node.barred_by:
        facts.append(f"gone after {' or '.join(dict.fromkeys(map(named, node.barred_by)))}")
    if floor.excursion and any(floor.nodes[index] is node for index in floor.excursion.starts):
        facts.append(f"no way back until after {' or '.join(dict.fromkeys(map(named, floor.excursion.ends)))}")
    last = max((place for place, upgrade in enumerate(node.upgrades, 1) if is_cleared(upgrade.after)), default=0)
    for upgrade in node.upgrades[last:]:
        later = describe_node(replace(node, monster=upgrade.monster), node.price)
        facts.append(f"after {named(upgrade.after)} it has [{later}]")
    return facts
