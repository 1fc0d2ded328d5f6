"""What lies behind an option, and what the thesis reckons that to be worth. It uses nothing that a solver found."""

from collections.abc import Iterable
from typing import NamedTuple

from mota_core.engine.layout import HP
from mota_core.game.floor import Node
from mota_core.game.pieces import Kind, Resources
from mota_core.values.state import State

# The weights of the thesis's section 5.2.2, in HP. It has none for green keys and doors, which count as red ones.
_STAT_VALUES, _KEY_VALUES, _DOOR_VALUES, STAIRS_VALUE = (70, 90, 45), (60, 90, 120, 120), (80, 130, 180, 180), 120
DISCOUNTS = 1, 0.7, 0.5, 0.35  # by the number of further fights and doors. The last holds for any more too.
_PLENTY_OF_HP = 10**9


class Area(NamedTuple):
    """What comes into reach with an option, or behind further fights and doors."""

    way: tuple[int, ...]  # those further fights and doors
    things: list[int]
    keys: tuple[int, ...]  # those that the hero holds there


def _in_reach(state: State) -> set[int]:
    return set(state.reached_nodes() - state.cleared_nodes())


def _open_up(state: State, seen: set[int]) -> tuple[State, list[int]]:
    """Take the items that are newly in reach, and those behind them. All new things are added to `seen`."""
    nodes, things = state.board.floor.nodes, list[int]()
    while fresh := sorted(_in_reach(state) - seen):
        seen.update(fresh)
        things += [index for index in fresh if nodes[index].kind != Kind.PASSAGE]
        for index in fresh:
            if nodes[index].kind == Kind.COLLECT and not nodes[index].wins:
                state = state.after(index)
    return state, things


def areas_behind(state: State, option: int, depth: int) -> list[Area]:
    """Each thing is listed once, behind the fewest fights and doors, and of those behind the cheapest.

    The hero may run out of HP on the way, but needs the keys for its doors and must be able to hurt its monsters.
    """
    nodes, costs, seen, row = state.board.floor.nodes, state.costs(), _in_reach(state), state.row.copy()
    row[HP] += _PLENTY_OF_HP
    areas, layer = [], [(tuple[int, ...](), State(state.board, row).after(option))]
    for _ in range(depth + 1):
        following = []
        for way, before in sorted(layer, key=lambda step: sum(costs[index] or 0 for index in step[0])):
            after, things = (before, []) if before.won else _open_up(before, seen)
            areas += [Area(way, things, after.hero.key_counts)] if things else []
            for index in after.survivable().keys() & things:
                if nodes[index].kind == Kind.DOOR or (nodes[index].kind == Kind.FIGHT and costs[index] is not None):
                    following.append(((*way, index), after.after(index)))
        layer = sorted(following, key=lambda step: step[0])
    return areas


def cost_of_ways(state: State, areas: Iterable[Area]) -> int:
    """The HP that the fights in front of these areas cost now, each counted once."""
    costs = state.costs()
    return sum(costs[index] or 0 for index in {index for area in areas for index in area.way})


def key_colour(node: Node) -> int | None:
    """The index in `KEY_COLOURS` of the key that a door takes, or None if it takes no key."""
    return next((colour for colour, count in enumerate(node.price.key_counts) if count), None)


def gain_value(gain: Resources) -> int:
    """Of its stats and keys."""
    amounts = *gain[1:4], *gain.key_counts
    return sum(amount * value for amount, value in zip(amounts, _STAT_VALUES + _KEY_VALUES, strict=True))


def door_value(colour: int, keys_held: int) -> int:
    return _DOOR_VALUES[colour] * (3 if keys_held > 1 else 4) // 4 if keys_held else 0


def _value(node: Node, keys: tuple[int, ...]) -> int:
    if node.kind == Kind.DOOR:
        return 0 if (colour := key_colour(node)) is None else door_value(colour, keys[colour])
    return STAIRS_VALUE if node.kind == Kind.STAIRS else 0 if node.kind == Kind.FIGHT else gain_value(node.gain)


def lookahead_value(state: State, areas: list[Area]) -> int:
    """The value of the stats, keys and doors in the areas, less what their ways cost, and at least 0."""
    nodes = state.board.floor.nodes
    useful = [area for area in areas if any(nodes[index].kind != Kind.FIGHT for index in area.things)]
    total = sum(
        DISCOUNTS[min(len(area.way), len(DISCOUNTS) - 1)] * _value(nodes[index], area.keys)
        for area in useful
        for index in area.things
    )
    return max(0, int(round(total, 2)) - cost_of_ways(state, useful))
