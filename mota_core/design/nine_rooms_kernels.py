"""Draws nine-room layouts and screens them. About one in thirty is kept, so both steps have to be kernels.

A layout is a row of tiles, numbered as in the numeric format, and then the hero's cell.
"""

from typing import NamedTuple

import numpy as np

from mota_core.engine.layout import AMOUNTS, AUTOMATIC, BITS, HP, KEYS, WORTH_STOPPING, Graph, Scratch
from mota_core.engine.moves import copy_state, has_won, receive
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import trailing_zeros
from mota_core.jit.compiler import helper, inline, kernel
from mota_core.jit.randomness import below, uniform
from mota_core.search.successors import NO_TRAIL, list_children

SIDE = 11
START = SIDE * SIDE
GROUND, WALL, KEY, RED_GEM, BLUE_GEM, RED_POTION, BLUE_POTION, DOOR = map(np.int64, (0, 1, 21, 27, 28, 31, 32, 81))
FIRST_MONSTER, FIRST_GUARD, MONSTER_KINDS, BOSS = 201, 204, 5, 299
MOST_OBSTACLES = 16  # ten links, five monsters and the boss
NOWHERE = np.int64(-1)


class Workspace(NamedTuple):
    """A graph of one word that is filled anew for each layout, and working memory."""

    graph: Graph
    scratch: Scratch
    hero: Ints
    item_gains: Ints  # [tile, amount]
    marks: Ints  # [cell]
    stack: Ints
    states: Ints


@helper
def _cell_in(generator: Ints, room: Int) -> int:
    return int((room // 3 * 4 + below(generator, 3)) * SIDE + room % 3 * 4 + below(generator, 3))


@helper
def _scatter(generator: Ints, layout: Ints, tile: Int, count: Int, lair: Int, home: Int) -> None:
    while count:
        room = below(generator, 9)
        cell = _cell_in(generator, room)
        if room != lair and room != home and layout[cell] == GROUND and cell != layout[START]:
            layout[cell] = tile
            count -= 1


@helper
def _link(generator: Ints, layout: Ints, room: int, lair: int, wanted: int) -> int:
    """Open the wall to a random neighbour if that is in the bit set `wanted`, and return it; else return -1."""
    across, down = ((1, 0), (-1, 0), (0, 1), (0, -1))[below(generator, 4)]
    column, row = room % 3 + across, room // 3 + down
    if not (0 <= column < 3 and 0 <= row < 3 and wanted >> 3 * row + column & 1):
        return -1
    middle = (room // 3 * 4 + 1 + 2 * down) * SIDE + room % 3 * 4 + 1 + 2 * across
    along, roll = across * SIDE + down, uniform(generator)
    if not layout[middle - along] == layout[middle] == layout[middle + along] == WALL:
        return -1
    tile = DOOR if roll < 0.35 else FIRST_MONSTER + below(generator, MONSTER_KINDS) if roll < 0.8 else GROUND
    guarded = lair == room or lair == 3 * row + column
    layout[middle + along * (below(generator, 3) - 1)] = FIRST_GUARD + below(generator, 2) if guarded else tile
    return 3 * row + column


@inline
def _neighbours(room: int) -> int:
    return (1 << room + 3 | (1 << room) >> 3 | (room % 3 < 2) << room + 1 | ((room % 3 > 0) << room) >> 1) & 511


@kernel
def draw(generator: Ints, layout: Ints, stack: Ints) -> None:
    for cell in range(START):
        layout[cell] = WALL if cell % SIDE % 4 == 3 or cell // SIDE % 4 == 3 else GROUND
    home, lair = 6 + below(generator, 3), below(generator, 3)
    layout[START] = _cell_in(generator, home)
    layout[_cell_in(generator, lair)] = BOSS
    stack[0], depth, unvisited = home, 0, 511 & ~(1 << home)
    while unvisited:
        if not _neighbours(stack[depth]) & unvisited:
            depth -= 1
            continue
        room = _link(generator, layout, stack[depth], lair, unvisited)
        if room >= 0:
            depth += 1
            stack[depth], unvisited = room, unvisited & ~(1 << room)
    extra_links = 1 + below(generator, 2)
    while extra_links:
        extra_links -= _link(generator, layout, below(generator, 9), lair, ~unvisited) >= 0
    doors = 0
    for cell in range(START):
        doors += layout[cell] == DOOR
    _scatter(generator, layout, RED_GEM, 5 + below(generator, 2), lair, home)
    _scatter(generator, layout, BLUE_GEM, 3 + below(generator, 3), lair, NOWHERE)
    _scatter(generator, layout, RED_POTION, 3 + below(generator, 3), lair, NOWHERE)
    _scatter(generator, layout, BLUE_POTION, 1 + below(generator, 2), lair, home)
    _scatter(generator, layout, KEY, max(1, doors - below(generator, 2)), lair, NOWHERE)
    for _ in range(3 + below(generator, 3)):
        _scatter(generator, layout, FIRST_MONSTER + below(generator, MONSTER_KINDS), np.int64(1), lair, home)


@helper
def _flood(workspace: Workspace, layout: Ints, seed: Int, room_bit: int) -> int:
    """The bits that standing on `seed` sets. An obstacle's mark is its own bit, and a region's is these bits."""
    if layout[seed] == WALL or workspace.marks[seed]:
        return int(workspace.marks[seed])
    workspace.stack[0], count, done, bits = seed, 1, 0, 0
    while done < count:
        cell = workspace.stack[done]
        done += 1
        workspace.marks[cell] = -1
        if layout[cell] != GROUND:
            receive(workspace.graph.gains[room_bit], workspace.item_gains[layout[cell]])
            bits |= 1 << room_bit
        for side in range(4):
            other = _beside(cell, side)
            if other >= 0 and layout[other] >= DOOR:
                bits |= workspace.marks[other]
            elif other >= 0 and layout[other] != WALL and not workspace.marks[other]:
                workspace.marks[other], workspace.stack[count] = -1, other
                count += 1
    for index in range(count):
        workspace.marks[workspace.stack[index]] = bits
    return bits


@inline
def _beside(cell: Int, side: int) -> int:
    x, y = cell % SIDE + (side == 0) - (side == 1), cell // SIDE + (side == 2) - (side == 3)
    return int(y * SIDE + x) if 0 <= x < SIDE and 0 <= y < SIDE else -1


@inline
def _encode(workspace: Workspace, layout: Ints) -> None:
    graph, count, room_bit = workspace.graph, 0, MOST_OBSTACLES + 1
    for cell in range(START):
        workspace.marks[cell] = (layout[cell] >= DOOR) << count
        count += layout[cell] >= DOOR
    for bit in range(64):
        for amount in range(AMOUNTS):
            graph.gains[bit, amount] = 0
    for cell in range(START):
        room_bit += _flood(workspace, layout, cell, room_bit) >> room_bit & 1
    for cell in range(START):
        if layout[cell] >= DOOR:
            index, tile, opens = trailing_zeros(workspace.marks[cell]), layout[cell], 0
            for side in range(4):
                opens |= workspace.marks[_beside(cell, side)] if _beside(cell, side) >= 0 else 0
            node = graph.nodes[index]
            node["monster"] = -1 if tile == DOOR else min(tile - FIRST_MONSTER, MONSTER_KINDS)
            node["key_price"] = tile == DOOR
            node["flags"] = WORTH_STOPPING if tile == BOSS else 0 if tile == DOOR else AUTOMATIC
            graph.opens[index, 0] = 1 << graph.won if tile == BOSS else opens
    start = workspace.states[0]
    copy_state(workspace.hero, start, graph.words)
    start[BITS] = workspace.marks[layout[START]]
    for bit in range(MOST_OBSTACLES + 1, room_bit):
        if start[BITS] >> bit & 1:
            receive(start, graph.gains[bit])


@kernel
def optimum_of(workspace: Workspace, layout: Ints, enough: int) -> int:
    """The optimum, or some win above `enough`; -1 if it takes more states than the workspace holds."""
    _encode(workspace, layout)
    graph, states = workspace.graph, workspace.states
    count, done, best = 1, 0, 0
    while done < count and best <= enough:
        for index in range(list_children(graph, states[done], workspace.scratch, NO_TRAIL)):
            child, is_new = workspace.scratch.children[index], True
            for known in range(count):
                if states[known, BITS] == child[BITS] and states[known, KEYS] == child[KEYS]:
                    is_new &= states[known, HP] < child[HP]
            if has_won(graph, child):
                best = max(best, child[HP])
            elif is_new:
                if count == len(states):
                    return -1
                copy_state(child, states[count], graph.words)
                count += 1
        done += 1
    return int(best)
