"""One step and its observation in one call, because entering a kernel takes longer than either."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.layout import BARS, BITS, COIN_MASK, HP, IMPOSSIBLE, Graph
from mota_core.engine.moves import coin_price, has_won, hp_cost, is_standing, present_form
from mota_core.engine.replay import step
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import inline, kernel

Floats = NDArray[np.float32]
Bytes = NDArray[np.int8]

NO_MOVE = -1
PLAYING, WON, DIED, STUCK = range(4)
# The first columns of `things`, which are the ones that play changes.
PRESENT, IN_REACH, LEGAL, COST, PRICE_GOLD = range(5)
# Columns of `Scene.places`: the node's first row in `forms`, the bit that says it is cleared, its cell in the flat map,
# and the tile that it shows while it is there and once it is cleared. A tile of 0 leaves the terrain as it is.
FIRST_FORM, CLEARED_BIT, CELL, TILE, TILE_AFTER = range(5)


class Scene(NamedTuple):
    """What is observed of a floor and never changes."""

    places: Ints  # [node, column]
    forms: Floats  # [form, column]: a row of `things` for each node, and one more for each upgrade of its monster


@inline
def _is_barred(graph: Graph, state: Ints, node: int) -> bool:
    barring = 0
    for word in range(graph.words):
        barring |= graph.conditions[node, BARS, word] & state[BITS + word]
    return barring != 0


@inline
def _describe(graph: Graph, scene: Scene, state: Ints, node: int, row: Floats) -> None:
    form = scene.places[node, FIRST_FORM]
    if graph.nodes[node]["upgrades"]:
        form += present_form(graph, state, node) - graph.nodes[node]["monster"]
    for column in range(len(row)):
        row[column] = scene.forms[form, column]
    if graph.nodes[node]["price_rise"]:
        row[PRICE_GOLD] = coin_price(graph, state, node) & COIN_MASK


@kernel
def advance(graph: Graph, scene: Scene, state: Ints, move: int, mask: Bytes, things: Floats, tiles: Bytes) -> int:
    """Make a legal move in place, or NO_MOVE, and return how the game stands.

    `mask` and `things` come as zeros, and `tiles` as the terrain. They are filled for the state after the move.
    """
    if move != NO_MOVE:
        step(graph, state, move)
    status = DIED if state[HP] <= 0 else WON if has_won(graph, state) else STUCK
    is_over = status != STUCK
    for node in range(len(scene.places)):
        place = scene.places[node]
        if place[CLEARED_BIT] != graph.won and has(state[BITS:], place[CLEARED_BIT]):
            if place[TILE_AFTER]:
                tiles[place[CELL]] = place[TILE_AFTER]
        elif not _is_barred(graph, state, node):
            if place[TILE]:
                tiles[place[CELL]] = place[TILE]
            _describe(graph, scene, state, node, things[node])
            cost, in_reach = hp_cost(graph, state, node), has(state[BITS:], node)
            things[node, IN_REACH] = 1 if in_reach else 0
            things[node, COST] = -1 if cost == IMPOSSIBLE else max(cost, 0)
            if not is_over and in_reach and cost != IMPOSSIBLE and is_standing(graph, state, node):
                things[node, LEGAL] = mask[node] = 1
                if cost < state[HP]:
                    status = PLAYING
    return status
