"""The priced bound: what each node earns at given prices, and the bound of a state that follows from it.

All amounts are whole numbers of 1 / SCALE HP, so rounding cannot make the bound unsound.
"""

from typing import NamedTuple

from mota_core.engine.layout import (
    BITS,
    COIN_BITS,
    COIN_MASK,
    COINS,
    HP,
    KEYS,
    STAT_BITS,
    STAT_MASK,
    STATS,
    Graph,
)
from mota_core.engine.moves import has_won, is_spent, keys_in, purchases_made
from mota_core.jit.arrays import Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import call_formula

SCALE = 16
WIN_PRIZE = 1 << 56  # more than all else together, so the goal is always played. The bound subtracts it again.
_NEVER = 2 * WIN_PRIZE // SCALE  # a cost that no prize repays
# Columns of `Ways.rows`: whether the way wins, how many cells further it leaves the hero, and its steps in each stat.
WINS, SHIFT, STEPS = range(3)
# Columns of `Ways.nodes`: the node, its nearest guard or -1, and the range of its ways.
NODE, GUARD, FIRST_WAY, END_WAY = range(4)
GATE = GUARD  # in `Prices.nodes`: a bit that is set once the guard is out of the way
# Rows of `Prices.grid`, each with an entry for ATK, DEF and MDEF.
LOWEST, UNIT, STRIDE = range(3)
# What a node does best from a cell on: what that earns, with the nodes that it guards, and its cell and way, or -1.
EARNS, CELL, WAY = range(3)


class Ways(NamedTuple):
    nodes: Ints  # each before its guards
    rows: Ints  # [way, WINS | SHIFT | STEPS + stat]
    steps_left: Ints  # [cell, stat]: up to the edge of the grid
    strides: Ints  # [stat]: from one cell to the next
    ranks: Ints  # [cell]: its steps from the first cell, in all stats together
    costs: Ints  # [node, cell]


class Prices(NamedTuple):
    """What the search needs to bound a state that follows from the one for which the prices were found."""

    nodes: Ints  # [place, NODE | GATE], without the purchases
    purchases: Ints  # the number made before the prices were found, and the gate of the shops
    rooms: Ints  # those with a price
    grid: Ints  # [LOWEST | UNIT | STRIDE, stat]
    of_cells: Ints
    of_bits: Ints  # [bit]: of a room, or of access to a node
    of_goods: Ints  # [rank, good]: of gold, EXP and each colour of key
    earnings: Ints  # [cell, node]


@kernel
def list_lowest_costs(graph: Graph, stats: Ints, costs: Ints) -> None:
    """What each monster costs in each cell, in its cheapest form and for a hero with 1 HP."""
    for node in range(len(graph.nodes)):
        first = graph.nodes[node]["monster"]
        for cell in range(len(stats) if first >= 0 else 0):
            cost, atk, defense, mdef = _NEVER, stats[cell, 0], stats[cell, 1], stats[cell, 2]
            for form in range(first, first + graph.nodes[node]["upgrades"] + 1):
                cost = min(cost, call_formula(graph.damage, graph.monsters[form], 1, atk, defense, mdef))
            costs[node, cell] = SCALE * cost


@inline
def _choose(ways: Ways, place: int, prizes: Ints, of_cells: Ints, best: Ints, guarded: Ints) -> None:
    """Fill one node's row of `best`, and add it to what its guard earns."""
    node, guard = ways.nodes[place, NODE], ways.nodes[place, GUARD]
    for cell in range(len(of_cells) - 1, -1, -1):
        earns, best_cell, best_way, left = 0, -1, -1, ways.steps_left[cell]
        for way in range(ways.nodes[place, FIRST_WAY], ways.nodes[place, END_WAY]):
            row = ways.rows[way]
            if (row[STEPS] <= left[0]) & (row[STEPS + 1] <= left[1]) & (row[STEPS + 2] <= left[2]):
                value = prizes[way, ways.ranks[cell]] - ways.costs[node, cell] - of_cells[cell]
                if not row[WINS]:
                    value += of_cells[cell + row[SHIFT]] + guarded[node, cell + row[SHIFT]]
                if value > earns:
                    earns, best_cell, best_way = value, cell, way
        for stat in range(3):  # or wait for better stats
            later = best[node, cell + ways.strides[stat] * min(1, left[stat])]
            if left[stat] and later[EARNS] > earns:
                earns, best_cell, best_way = later[EARNS], later[CELL], later[WAY]
        best[node, cell, EARNS], best[node, cell, CELL], best[node, cell, WAY] = earns, best_cell, best_way
        guarded[guard, cell] += earns


@kernel
def play_at_prices(ways: Ways, prizes: Ints, of_cells: Ints, best: Ints, guarded: Ints, played: Ints) -> None:
    """Let each node choose its cell and way, or stay out, and fill `played[node, CELL | WAY]` with the choices.

    `guarded[node, cell]`, all 0 before, gets what the nodes behind it earn; its last row is for those without a guard.
    `played` is all -1 before.
    """
    for place in range(len(ways.nodes)):
        _choose(ways, place, prizes, of_cells, best, guarded)
    for place in range(len(ways.nodes) - 1, -1, -1):
        node, guard, cell = ways.nodes[place, NODE], ways.nodes[place, GUARD], 0
        if guard >= 0:
            if played[guard, WAY] < 0:
                continue
            cell = played[guard, CELL] + ways.rows[played[guard, WAY], SHIFT]
        played[node, CELL], played[node, WAY] = best[node, cell, CELL], best[node, cell, WAY]


@inline
def priced_bound(graph: Graph, prices: Prices, state: Ints) -> int:
    """The state's upper bound. It is 0 if the state cannot win."""
    if has_won(graph, state):
        return int(state[HP])
    cell, rank, grid, bits = 0, 0, prices.grid, state[BITS:]
    for stat in range(3):
        steps = (((state[STATS] >> STAT_BITS * stat) & STAT_MASK) - grid[LOWEST, stat]) // grid[UNIT, stat]
        cell, rank = cell + steps * grid[STRIDE, stat], rank + steps
    bound, of_goods = SCALE * state[HP] + prices.of_cells[cell] - WIN_PRIZE, prices.of_goods[rank]
    bound += of_goods[0] * (state[COINS] & COIN_MASK) + of_goods[1] * (state[COINS] >> COIN_BITS)
    for colour in range(4):
        bound += of_goods[2 + colour] * keys_in(state[KEYS], colour)
    for room in prices.rooms:
        bound += prices.of_bits[room] * (not has(bits, room))
    made_before, shop_gate = prices.purchases[0], prices.purchases[1]
    next_purchase = graph.won + purchases_made(state) - made_before
    if next_purchase < prices.earnings.shape[1] and has(bits, shop_gate):
        bound += prices.earnings[cell, next_purchase]
    for place in range(len(prices.nodes)):  # a node behind a standing guard is part of what that guard earns
        node = prices.nodes[place, NODE]
        if has(bits, prices.nodes[place, GATE]) and not is_spent(graph, state, node):
            bound += prices.earnings[cell, node] + prices.of_bits[node] * has(bits, node)
    return int(max(0, bound // SCALE))


@kernel
def priced_bounds(graph: Graph, prices: Prices, states: Ints, bounds: Ints) -> None:
    for index in range(len(states)):
        bounds[index] = priced_bound(graph, prices, states[index])
