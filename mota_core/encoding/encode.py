"""Turns a floor into the arrays that the kernels read."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from mota_core.encoding.blueprint import Blueprint, costs_coins
from mota_core.encoding.guards import GuardTree
from mota_core.encoding.hazards import Hazards
from mota_core.encoding.packing import bit_set, members, pack, pack_bits, pack_monsters
from mota_core.encoding.pruning import Pruning
from mota_core.engine import layout
from mota_core.engine.layout import COINS, KEYS, Graph
from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import Kind, Monster, Resources
from mota_core.jit.arrays import Ints, Records

_UNBOUNDED = 1 << 60


class Encoding:
    """A floor's graph under one choice of pruning rules, and its first state. `bounds.weighted` adds a bound to it."""

    def __init__(self, floor: Floor, hazards: Hazards, pruning: Pruning) -> None:
        self.blueprint = blueprint = Blueprint(floor, hazards, pruning)
        self.layers = len(blueprint.gains) + hazards.most_purchases + 1
        self._rings = self._door_rings()
        gains = np.array([pack(gain) for gain in blueprint.gains], np.int64)
        gains[[bit for bit, node in enumerate(blueprint.nodes) if node.kind == Kind.SHOP], KEYS] += (
            1 << layout.PURCHASE_SHIFT
        )
        self.start: Ints = np.array(
            [*pack(blueprint.hero), 0, *pack_bits([blueprint.start], blueprint.words)[0]], np.int64
        )
        nodes, monsters = self._records()
        if not blueprint.counts_coins:
            gains[:, COINS] = monsters["reward"] = self.start[COINS] = 0

        masks = [
            (1 << blueprint.won) - 1,
            bit_set(blueprint.room_bits),
            bit_set(bit for bit, node in enumerate(blueprint.nodes) if costs_coins(node)),
            bit_set(
                blueprint.cleared_bit[index]
                for _, index, node in blueprint.numbered()
                if blueprint.clear_all and node.monster
            ),
            bit_set(np.flatnonzero(nodes["flags"] & (layout.AUTOMATIC | layout.SPARE_KEY)).tolist()),
        ]
        opens = pack_bits(blueprint.opens, blueprint.words)
        conditions = pack_bits([bits for node in blueprint.nodes for bits in self._conditions(node)], blueprint.words)
        conditions = conditions.reshape(len(nodes), 3, blueprint.words)
        untouched = (opens | conditions[:, layout.NEEDS] | conditions[:, layout.BARS]) == 0
        nodes["touched"] = blueprint.words - untouched.sum(axis=1)
        bound_weights = np.zeros((len(gains) + 1, 2), np.int64)
        bound_weights[-1, layout.HP_WEIGHT] = _UNBOUNDED
        self.graph = Graph(
            words=blueprint.words,
            won=blueprint.won,
            away=blueprint.away,
            macros=int(pruning.macros and (hazards.waiting_is_free or pruning.habit)),
            clear_all=int(blueprint.clear_all),
            purchase_hp=0,
            damage=hazards.fights.formula.address,
            nodes=nodes,
            monsters=monsters,
            opens=opens,
            conditions=conditions,
            touches=np.argsort(untouched, axis=1, kind="stable"),
            gains=gains,
            masks=pack_bits(masks, blueprint.words),
            bound_weights=bound_weights,
        )

    @cached_property
    def guards(self) -> GuardTree:
        return GuardTree(self.blueprint, self.blueprint.start)

    def _records(self) -> tuple[Records, Records]:
        blueprint, rows, forms, after = self.blueprint, [], list[Monster](), []
        for bit, index, node in blueprint.numbered():
            price = pack(node.price)
            scale = (node.scale.numerator, node.scale.denominator) if node.scale else (1, 1)
            monster = (len(forms) if node.monster else -1, len(node.upgrades))
            prices = (price[KEYS], price[COINS], node.price_rise)
            auto = (self._repaid_cost(bit, node), self._rings.get(bit, bit))
            rows.append((self._flags(bit, index, node), 0, *monster, *prices, *scale, *auto))
            if node.monster:
                forms += node.monsters
                after += [0, *(blueprint.cleared_bit[upgrade.after] for upgrade in node.upgrades)]
        monsters = pack_monsters(forms)
        monsters["after"] = after
        return np.array(rows, layout.NODE), monsters

    def _flags(self, bit: int, index: int, node: Node) -> int:
        blueprint, plain = self.blueprint, self.blueprint.hazards.is_plain(index, node)
        counts = any(node.gain) or index in blueprint.hazards.triggers or (blueprint.clear_all and node.monster)
        dearer_with = blueprint.hazards.dearer_with.get(index, ())
        return (
            layout.REPEATS * (node.kind == Kind.SHOP)
            | layout.CONDITIONAL * bool(node.needs or node.barred_by)
            | (layout.CONDITIONAL | layout.WAITS) * (index in blueprint.waiting)
            | layout.AUTOMATIC * self._may_be_automatic(node, plain)
            | layout.SPARE_KEY * (plain and bit in self._rings)
            | layout.WORTH_STOPPING * bool(counts or node.needs or not plain)
            | layout.SCALES * bool(node.scale)
            | layout.SCALES_STATS * bool(node.scale and node.scale.stats)
            | layout.STATS_SET_COST * bool(node.monster and not node.upgrades and "hp" not in dearer_with)
        )

    def _may_be_automatic(self, node: Node, plain: bool) -> bool:
        blueprint = self.blueprint
        if node.kind == Kind.PASSAGE:
            return True
        if blueprint.pruning.habit:
            return node.kind == Kind.FIGHT and not node.wins
        if not plain or any(node.price):
            return False
        if node.monster and blueprint.clear_all and self._sells_hp:
            return False
        pruning = blueprint.pruning
        return pruning.rooms or pruning.pickups if node.kind == Kind.COLLECT else pruning.free_fights

    @cached_property
    def _sells_hp(self) -> bool:
        return any(node.kind == Kind.SHOP and node.gain.hp for node in self.blueprint.nodes)

    @cached_property
    def _hp_sources(self) -> int:
        blueprint = self.blueprint
        potions = (
            blueprint.cleared_bit.get(index, bit) for bit, index, n in blueprint.numbered() if n.gain.hp or n.scale
        )
        return bit_set(potions) | bit_set(bit for bit in blueprint.room_bits if blueprint.gains[bit].hp)

    def _conditions(self, node: Node) -> tuple[int, int, int]:
        blueprint, pruning, hazards = self.blueprint, self.blueprint.pruning, 0
        if not pruning.habit and (pruning.rooms or pruning.pickups or pruning.free_fights):
            hazards = bit_set(blueprint.cleared_bit[monster] for monster in blueprint.hazards.made_dearer_by(node))
        if not pruning.habit and blueprint.clear_all and node.monster:
            hazards |= self._hp_sources  # the last monster ends the game, so one may have to be spared for a potion
        if not (node.needs or node.barred_by):
            return 0, 0, hazards
        needs, bars = (
            bit_set(blueprint.cleared_bit[other] for other in others) for others in (node.needs, node.barred_by)
        )
        return needs, bars, hazards

    @cached_property
    def _shared_bits(self) -> int:
        """The bits that more than one move can set."""
        once = shared = self.blueprint.start
        for opens in self.blueprint.opens:
            shared |= once & opens
            once |= opens
        return shared

    def _repaid_cost(self, bit: int, node: Node) -> int:
        """The cost at which this fight is made at once, or 0.

        That is its lowest possible cost, if the potions that only this monster guards give as much back.
        """
        blueprint = self.blueprint
        if not (blueprint.pruning.repaying_fights and blueprint.hazards.waiting_is_free and node.monster):
            return 0
        refund = sum(
            blueprint.gains[room].hp
            for room in members(blueprint.opens[bit] & ~self._shared_bits)
            if room > blueprint.won
        )
        return self.guards.least_costs[bit] if self.guards.least_costs[bit] <= refund else 0

    def _door_rings(self) -> dict[int, int]:
        """For each door, the next one of its colour, in a ring. The kernel counts the shut doors by walking it.

        A colour gets no ring if anything but plain doors takes its keys.
        """
        takers: dict[int, list[int]] = defaultdict(list)
        for bit, node in enumerate(self.blueprint.nodes if self.blueprint.pruning.spare_keys else ()):
            for field, amount in enumerate(node.price):
                if amount:
                    takers[field].append(bit)
        rings: dict[int, int] = {}
        for field, doors in takers.items():
            one_key = Resources(*(int(other == field) for other in range(len(Resources._fields))))
            nodes = [self.blueprint.nodes[bit] for bit in doors]
            if pack(one_key)[KEYS] and all(
                n.kind == Kind.DOOR and n.price == one_key and not any(n.gain) for n in nodes
            ):
                rings.update(zip(doors, doors[1:] + doors[:1], strict=True))
        return rings
