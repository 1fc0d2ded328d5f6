"""The notes that a state's text can have beyond costs: what lies behind options, gems, keys and plans."""

from collections import Counter
from collections.abc import Iterable, Iterator

from mota_core.agents.lookahead import Area, areas_behind, cost_of_ways, lookahead_value
from mota_core.agents.search import candidate_plans
from mota_core.agents.shown import Shown
from mota_core.encoding.packing import pack
from mota_core.engine.layout import STATS
from mota_core.game.floor import Node
from mota_core.game.pieces import KEY_COLOURS, Kind, Resources, total
from mota_core.game.wording import amounts_text, name_at, one_line_name
from mota_core.values.state import State

_LOOKAHEAD = (
    "A lookahead value estimates in HP the stats, keys and doors behind an option, less the fights on the way to them. "
    "An effective cost is the cost less that value. All costs are those for the hero as it is now."
)


def _stats_of(items: Iterable[Node]) -> Resources:
    return Resources(0, *total([item.gain for item in items if item.kind == Kind.COLLECT])[1:4])


def _costs_with(state: State, more: Resources) -> list[int | None]:
    row = state.row.copy()
    row[STATS] += pack(more)[STATS]
    return State(state.board, row).costs()


def _nodes_left(state: State) -> list[Node]:
    """One for each tile: a tower's item has a node for each path through its event."""
    cleared, nodes = state.cleared_nodes(), state.board.floor.nodes
    left = (node for index, node in enumerate(nodes) if cleared.isdisjoint((index, *node.barred_by)))
    return list({(node.at, node.kind): node for node in left}.values())


class Notes:
    def __init__(self, state: State, shown: Shown) -> None:
        self._state, self._shown, self._floor = state, shown, state.board.floor
        self._moves, self._costs, self._left = state.moves(), state.costs(), _nodes_left(state)
        self._all_gems = _stats_of(self._left)
        self._costs_at_best = _costs_with(state, self._all_gems)

    def before_options(self) -> Iterator[str]:
        if self._shown.lookahead:
            yield _LOOKAHEAD
        if self._shown.gems and any(self._all_gems):
            yield f"The items left give {amounts_text(self._all_gems)} in all."
        for colour in KEY_COLOURS if self._shown.keys else ():
            lying = sum(getattr(node.gain, colour) for node in self._left if node.kind == Kind.COLLECT)
            if needed := sum(getattr(node.price, colour) for node in self._left if node.kind == Kind.DOOR):
                held = getattr(self._state.hero, colour)
                yield f"{colour.capitalize()} keys: {held} held and {lying} on the map; all doors would take {needed}."

    def of_option(self, option: int) -> Iterator[str]:
        shown, node = self._shown, self._floor.nodes[option]
        if node.wins or not (shown.lookahead or shown.gems or shown.keys):
            return
        areas = areas_behind(self._state, option, shown.depth)
        if shown.lookahead:
            yield from self._lookahead(option, areas)
        if shown.gems:
            yield from self._gems(option, areas)
        if shown.keys:
            held = self._state.hero
            later = areas[0].keys if areas else held.plus(node.gain).plus(node.price, -1).key_counts
            counts = zip(KEY_COLOURS, held.key_counts, later, node.price.key_counts, strict=True)
            if left := ", ".join(f"{new} {colour}" for colour, old, new, paid in counts if paid or new != old):
                yield f"keys held afterwards, with those right behind it: {left}"

    def _thing(self, index: int) -> str:
        node, cost = self._floor.nodes[index], self._costs[index]
        if node.kind == Kind.COLLECT:
            return one_line_name(node) + f" [{amounts_text(node.gain)}]" * any(node.gain)
        fight = " [cannot be hurt now]" if cost is None else f" [costs {cost} HP]"
        return name_at(self._floor, node) + fight * (node.kind == Kind.FIGHT)

    def _lookahead(self, option: int, areas: list[Area]) -> Iterator[str]:
        for area in areas:
            way = " and ".join(name_at(self._floor, self._floor.nodes[index]) for index in area.way)
            things = Counter(map(self._thing, area.things))
            listed = ", ".join(thing if count == 1 else f"{count} x {thing}" for thing, count in things.items())
            yield f"then past {way}: {listed}" if way else f"behind it: {listed}"
        kind, value = self._floor.nodes[option].kind, lookahead_value(self._state, areas)
        if not areas and kind in (Kind.FIGHT, Kind.DOOR):
            yield "it brings nothing new into reach"
        if kind == Kind.FIGHT:
            yield f"lookahead value {value}; effective cost {self._moves[option] - value}"
        elif areas:
            yield f"lookahead value {value}"

    def _gems(self, option: int, areas: list[Area]) -> Iterator[str]:
        nodes, cost = self._floor.nodes, self._moves[option]
        if nodes[option].monster and self._costs_at_best[option] not in (cost, None):
            yield f"with all items left it would cost {self._costs_at_best[option]} HP"
        with_gems = [area for area in areas if any(_stats_of(nodes[index] for index in area.things))]
        if with_gems:
            gain = _stats_of(nodes[index] for area in with_gems for index in area.things)
            later, price = _costs_with(self._state, gain), cost + cost_of_ways(self._state, with_gems)
            others = (index for index in self._moves if index != option and nodes[index].monster)
            saving = sum(self._moves[index] - new for index in others if (new := later[index]) is not None)
            yield (
                f"the gems behind it ({amounts_text(gain)}) take {price} HP of fighting to reach, and save {saving} HP "
                f"on the other options: net {saving - price:+} HP"
            )

    def plans(self) -> Iterator[str]:
        if not (self._shown.plans and self._state.survivable()):
            return
        depth, plans = candidate_plans(self._state, self._shown.plans)
        found = f"A search of {depth} decisions found"
        if not plans:
            yield f"{found} only lines that end with no move left to survive."
            return
        yield (
            f"{found} these plans. It sees no further, so a plan may still lose. Items and free fights are taken "
            "on the way. A plan has the number of the option with which it begins; choosing it plays that option."
        )
        numbers = {node: number for number, node in enumerate(self._moves)}
        for steps, end in plans:
            nodes = [(self._floor.nodes[index], cost) for index, cost in steps]
            moves = (f"{n.kind} {name_at(self._floor, n)}" + f" for {c} HP" * (n.kind == Kind.FIGHT) for n, c in nodes)
            ending = f"wins with {end.hero.hp} HP" if end.won else f"leaves {amounts_text(end.hero)}"
            spent = sum(cost for _, cost in steps)
            yield f"Plan {numbers[steps[0][0]]}: {', then '.join(moves)}. It costs {spent} HP in all, and {ending}."
