"""Works out from the tiles what the hero can walk up to at the start, and after clearing each node."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mota_core.game.floor import SOLID, Floor, Node
from mota_core.game.pieces import Position

_WALL, _UNSEEN, _BLOCKED = -1, -2, -3


class Reach(NamedTuple):
    """Bit sets in which node n is bit n, and room r is bit `first_room + r`."""

    start: int
    opens: list[int]
    rooms: list[list[int]]  # for each room, its items as indices into `items`


def find_reach(floor: Floor, nodes: Sequence[Node], items: Sequence[Node], first_room: int) -> Reach:
    """Join ground and `items` into regions between the `nodes`. A region that holds items is a room."""
    # One flat list with a wall around every level, so that a step is an addition.
    width = max(len(level[0]) for level in floor.terrain) + 1
    height = max(len(level) for level in floor.terrain) + 1
    steps = (-1, 1, -width, width)

    def tile_at(at: Position) -> int:
        return (at.level * height + at.y + 1) * width + at.x + 1

    region = [_WALL] * ((len(floor.terrain) * height + 2) * width)
    for level, rows in enumerate(floor.terrain):
        for y, row in enumerate(rows):
            first = tile_at(Position(level, 0, y))
            region[first : first + len(row)] = [_WALL if cell in SOLID else _UNSEEN for cell in row]
    standing: dict[int, int] = defaultdict(int)
    for index, node in enumerate(nodes):
        standing[tile_at(node.at)] |= 1 << index
        if node.blocks:
            region[tile_at(node.at)] = _BLOCKED

    touches = _flood(region, standing, steps)
    in_region: dict[int, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        in_region[region[tile_at(item.at)]].append(index)
    for room, number in enumerate(in_region):
        touches[number] |= 1 << (first_room + room)

    def entering(tile: int) -> int:
        return touches[region[tile]] if region[tile] >= 0 else standing.get(tile, 0)

    def landing(at: Position) -> list[int]:
        """A hero who is put down on a solid stair steps off it to any side."""
        tile = tile_at(at)
        return [tile + step for step in steps] if floor.terrain[at.level][at.y][at.x] in SOLID else [tile]

    links = [(tile_at(origin), tile) for origin, destination in floor.links for tile in landing(destination)]
    # A solid stair is taken from beside it.
    links += [(origin + step, to) for origin, to in links if region[origin] == _WALL for step in steps]
    spreading = True
    while spreading:
        spreading = False
        for origin, destination in links + links[::-1]:
            if region[origin] >= 0 and entering(destination) & ~touches[region[origin]]:
                touches[region[origin]] |= entering(destination)
                spreading = True

    opens = []
    for node in nodes:
        tile, reached = tile_at(node.at), 0
        if node.blocks and node.leaves:
            for beyond in [tile + step for step in steps] + [to for origin, to in links if origin == tile]:
                reached |= entering(beyond)
        for beyond in landing(node.leads_to) if node.leads_to else ():
            reached |= entering(beyond)
        opens.append(reached)
    return Reach(entering(tile_at(floor.start)), opens, list(in_region.values()))


def _flood(region: list[int], standing: dict[int, int], steps: Sequence[int]) -> list[int]:
    """Number the regions in place, and return the nodes that each one holds or borders."""
    touches: list[int] = []
    for seed in range(len(region)):
        if region[seed] != _UNSEEN:
            continue
        region[seed], near, tiles = len(touches), 0, [seed]
        for tile in tiles:
            near |= standing.get(tile, 0)
            for step in steps:
                if region[tile + step] == _UNSEEN:
                    region[tile + step] = len(touches)
                    tiles.append(tile + step)
                elif region[tile + step] == _BLOCKED:
                    near |= standing[tile + step]
        touches.append(near)
    return touches
