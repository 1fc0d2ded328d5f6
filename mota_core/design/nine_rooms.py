"""Nine-room layouts, made as the thesis's generator makes them, with the monsters and hero of its simple floor."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from mota_core.agents.random_play import new_generator
from mota_core.design import nine_rooms_kernels
from mota_core.design.nine_rooms_kernels import (
    BLUE_GEM,
    BLUE_POTION,
    KEY,
    MOST_OBSTACLES,
    RED_GEM,
    RED_POTION,
    SIDE,
    START,
)
from mota_core.encoding.fight_costs import FightCosts
from mota_core.encoding.formula import Formula, formula_of
from mota_core.encoding.packing import pack, pack_monsters
from mota_core.engine import layout
from mota_core.engine.layout import Graph
from mota_core.formats.floors.builder import FloorBuilder, amounts
from mota_core.formats.floors.numeric import ITEMS, place_tile
from mota_core.game.abilities import Ability
from mota_core.game.errors import InputError
from mota_core.game.floor import Engine, Floor
from mota_core.game.pieces import Position, Resources, make_monster
from mota_core.jit.arrays import Ints
from mota_core.search.forward import new_scratch
from mota_core.values.rules_check import check_rules
from mota_core.values.solve import solve

HERO = Resources(hp=470, atk=9, defense=4)
HIGHEST_OPTIMUM = 250
_MOST_REJECTED = 2_000  # layouts in a row
_ITEM_VALUES = {int(RED_GEM): 1, int(BLUE_GEM): 1, int(RED_POTION): 75, int(BLUE_POTION): 200}
_MONSTERS = {
    201: make_monster(50, 7, 3),
    202: make_monster(70, 11, 1),
    203: make_monster(45, 5, 5, abilities=[Ability.MAGIC]),
    204: make_monster(80, 10, 5),
    205: make_monster(100, 17, 2),
    299: make_monster(50, 20, 12),
}


def floor_of(tiles: Ints, name: str, engine: Engine | None = None) -> Floor:
    builder = FloorBuilder(1, SIDE, SIDE)
    for cell, tile in enumerate(tiles[:START].tolist()):
        if tile:
            place_tile(builder, Position(0, cell % SIDE, cell // SIDE), tile, _ITEM_VALUES, _MONSTERS)
    y, x = divmod(int(tiles[START]), SIDE)
    return replace(builder.build(name, HERO, Position(0, x, y)), engine=engine)


def new_workspace(formula: Formula) -> nine_rooms_kernels.Workspace:
    def zeros(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    count, masks, item_gains = MOST_OBSTACLES, zeros(layout.UNASKED + 1, 1), zeros(100, layout.AMOUNTS)
    masks[layout.NODES] = masks[layout.UNASKED] = (1 << count) - 1
    masks[layout.ROOMS] = -1 << count + 1
    graph = Graph(
        words=1,
        won=count,
        away=0,
        macros=1,
        clear_all=0,
        purchase_hp=0,
        damage=formula.address,
        nodes=np.zeros(count, layout.NODE),
        monsters=pack_monsters(list(_MONSTERS.values())),
        opens=zeros(count, 1),
        conditions=zeros(count, 3, 1),
        touches=zeros(count, 1),
        gains=zeros(64, layout.AMOUNTS),
        masks=masks,
        bound_weights=zeros(65, 2),
    )
    item_gains[KEY] = pack(Resources(yellow=1))
    for tile, value in _ITEM_VALUES.items():
        item_gains[tile] = pack(amounts(**{ITEMS[tile][1]: value}))
    hero = np.array([*pack(HERO), 0, 0], np.int64)
    return nine_rooms_kernels.Workspace(
        graph=graph,
        scratch=new_scratch(graph),
        hero=hero,
        item_gains=item_gains,
        marks=zeros(START),
        stack=zeros(START),
        states=zeros(4096, len(hero)),
    )


def accepted_layouts(seed: int, engine: Engine | None = None) -> Iterator[tuple[Ints, int]]:
    """An endless series of random layouts whose optimum is from 1 to HIGHEST_OPTIMUM, each with that optimum."""
    check_rules()
    formula, tiles, rejected = formula_of(engine), np.zeros(START + 1, np.int64), 0
    generator, workspace = new_generator(seed), new_workspace(formula)
    # The generator's own search takes every item at once, so it serves only where no gain makes a fight dearer.
    fights = FightCosts(formula, HERO, HERO.plus(Resources(hp=max(_ITEM_VALUES.values()), atk=1, defense=1), START))
    is_plain = not any(fights.facts(monster).dearer_with for monster in _MONSTERS.values())
    while (rejected := rejected + 1) <= _MOST_REJECTED:
        nine_rooms_kernels.draw(generator, tiles, workspace.stack)
        if is_plain:
            optimum = nine_rooms_kernels.optimum_of(workspace, tiles, HIGHEST_OPTIMUM)
        else:
            optimum = found.upper_bound if (found := solve(floor_of(tiles, "", engine))).exact else 0
        if 1 <= optimum <= HIGHEST_OPTIMUM:
            rejected = 0
            yield tiles.copy(), optimum
    raise InputError(
        f"under this formula, none of {_MOST_REJECTED:,} layouts has an optimum from 1 to {HIGHEST_OPTIMUM}"
    )
