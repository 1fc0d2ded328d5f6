"""The rules of a move. Replay, search and the agents all use these functions."""

from mota_core.engine.layout import (
    AUTOMATIC,
    BARS,
    BITS,
    COIN_GUARD,
    COIN_MASK,
    COINS,
    CONDITIONAL,
    HAZARDS,
    HP,
    IMPOSSIBLE,
    KEY_GUARD,
    KEY_MASKS,
    KEY_SHIFTS,
    KEYS,
    MUST_DIE,
    NEEDS,
    PURCHASE_MASK,
    PURCHASE_SHIFT,
    REPEATS,
    ROOMS,
    SCALES,
    SCALES_STATS,
    SPARE_KEY,
    STAT_BITS,
    STAT_MASK,
    STATS,
    UNASKED,
    WAITS,
    Graph,
)
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import covers, has, mask_of, trailing_zeros, without_lowest
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import call_formula


@inline
def copy_state(source: Ints, target: Ints, words: Int) -> None:
    for column in range(BITS + words):
        target[column] = source[column]


@inline
def has_won(graph: Graph, state: Ints) -> bool:
    return has(state[BITS:], graph.won)


@inline
def keys_in(packed: int, colour: int) -> int:
    return (packed >> KEY_SHIFTS[colour]) & KEY_MASKS[colour]


@inline
def purchases_made(state: Ints) -> int:
    return int((state[KEYS] >> PURCHASE_SHIFT) & PURCHASE_MASK)


@inline
def _touched_count(graph: Graph, node: int) -> int:
    return 1 if graph.words == 1 else int(graph.nodes[node]["touched"])


@inline
def _touched_word(graph: Graph, node: int, index: int) -> int:
    return 0 if graph.words == 1 else int(graph.touches[node, index])


@inline
def is_spent(graph: Graph, state: Ints, node: int) -> bool:
    """Whether the node's move would change nothing, because every bit that it sets is set already."""
    unset = graph.nodes[node]["flags"] & REPEATS
    for index in range(_touched_count(graph, node)):
        word = _touched_word(graph, node, index)
        unset |= graph.opens[node, word] & ~state[BITS + word]
    return bool(unset == 0)


@inline
def is_away(graph: Graph, state: Ints) -> bool:
    """Whether the floor's excursion has begun and not ended. The floor must have one."""
    return has(state[BITS:], graph.away) and not has(state[BITS:], graph.away + 1)


@inline
def is_allowed(graph: Graph, state: Ints, node: int) -> bool:
    """Whether the node's prerequisites hold."""
    unmet = 0
    if graph.nodes[node]["flags"] & CONDITIONAL:
        for index in range(_touched_count(graph, node)):
            word = _touched_word(graph, node, index)
            unmet |= graph.conditions[node, NEEDS, word] & ~state[BITS + word]
            unmet |= graph.conditions[node, BARS, word] & state[BITS + word]
        if graph.nodes[node]["flags"] & WAITS:
            unmet |= is_away(graph, state)
    return unmet == 0


@inline
def is_standing(graph: Graph, state: Ints, node: int) -> bool:
    """Whether the node is still in play: it is not spent, and its prerequisites hold. It may be out of reach."""
    return not is_spent(graph, state, node) and is_allowed(graph, state, node)


@inline
def present_form(graph: Graph, state: Ints, node: int) -> int:
    """The index in `graph.monsters` of the node's monster, after the upgrades that have happened so far."""
    first = graph.nodes[node]["monster"]
    form = first + graph.nodes[node]["upgrades"]
    while form > first and not has(state[BITS:], graph.monsters[form]["after"]):
        form -= 1
    return int(form)


@inline
def coin_price(graph: Graph, state: Ints, node: int) -> int:
    """The node's packed price in gold and EXP, with the rise for the purchases made so far."""
    return int(graph.nodes[node]["coin_price"] + graph.nodes[node]["price_rise"] * purchases_made(state))


@inline
def can_pay(graph: Graph, state: Ints, node: int) -> bool:
    details = graph.nodes[node]
    if ((state[KEYS] | KEY_GUARD) - details["key_price"]) & KEY_GUARD != KEY_GUARD:
        return False
    if details["price_rise"]:
        return bool(state[COINS] & COIN_MASK >= coin_price(graph, state, node))
    return bool(((state[COINS] | COIN_GUARD) - details["coin_price"]) & COIN_GUARD == COIN_GUARD)


@inline
def hp_cost(graph: Graph, state: Ints, node: int) -> int:
    """The HP that a standing node costs, or IMPOSSIBLE if the hero cannot hurt it or pay for it."""
    details = graph.nodes[node]
    if details["monster"] >= 0:
        stats = state[STATS]
        monster = graph.monsters[present_form(graph, state, node)]
        atk, defense, mdef = stats & STAT_MASK, (stats >> STAT_BITS) & STAT_MASK, stats >> 2 * STAT_BITS
        return call_formula(graph.damage, monster, state[HP], atk, defense, mdef)
    return 0 if can_pay(graph, state, node) else IMPOSSIBLE


@inline
def legal_cost(graph: Graph, state: Ints, node: int) -> int:
    """Like `hp_cost`, but IMPOSSIBLE also for a node that is out of reach or not standing."""
    if has(state[BITS:], node) and is_standing(graph, state, node):
        return hp_cost(graph, state, node)
    return IMPOSSIBLE


@inline
def receive(state: Ints, gain: Ints) -> None:
    state[HP] += gain[HP]
    state[STATS] += gain[STATS]
    state[KEYS] += gain[KEYS]
    state[COINS] += gain[COINS]


@inline
def _multiply(graph: Graph, state: Ints, node: int) -> None:
    numerator, denominator = graph.nodes[node]["numerator"], graph.nodes[node]["denominator"]
    state[HP] = state[HP] * numerator // denominator
    if graph.nodes[node]["flags"] & SCALES_STATS:
        for shift in (0, STAT_BITS):
            stat = (state[STATS] >> shift) & STAT_MASK
            state[STATS] += (stat * numerator // denominator - stat) << shift


@inline
def _is_last_monster(graph: Graph, state: Ints, node: int) -> bool:
    alive = 0
    for word in range(graph.words):
        alive |= graph.masks[MUST_DIE, word] & ~state[BITS + word] & ~graph.opens[node, word]
    return alive == 0


@inline
def play(graph: Graph, state: Ints, node: int, cost: Int) -> bool:
    """Make a legal move in place. Returns whether it reached a room with items."""
    details = graph.nodes[node]
    state[HP] -= cost
    if details["monster"] >= 0:
        state[COINS] += graph.monsters[present_form(graph, state, node)]["reward"]
    else:
        state[COINS] -= coin_price(graph, state, node)
        state[KEYS] -= details["key_price"]
        if details["flags"] & SCALES:
            _multiply(graph, state, node)
    receive(state, graph.gains[node])

    if graph.clear_all and _is_last_monster(graph, state, node):
        # The game ends at once, so what lay behind this monster stays there.
        for word in range(graph.words):
            state[BITS + word] |= graph.masks[MUST_DIE, word]
        state[BITS + (graph.won >> 6)] |= mask_of(graph.won)
        return False

    found_items = False
    for index in range(_touched_count(graph, node)):
        word = _touched_word(graph, node, index)
        rooms = graph.opens[node, word] & ~state[BITS + word] & graph.masks[ROOMS, word]
        state[BITS + word] |= graph.opens[node, word]
        while rooms:
            receive(state, graph.gains[64 * word + trailing_zeros(rooms)])
            rooms = without_lowest(rooms)
            found_items = True
    return found_items


@inline
def _has_keys_to_spare(graph: Graph, state: Ints, door: int) -> bool:
    """Whether the keys held open every shut door of this one's colour."""
    price = graph.nodes[door]["key_price"]
    left = (state[KEYS] | KEY_GUARD) - price
    other = graph.nodes[door]["next_door"]
    while other != door:
        if not (has(state[BITS:], other) and is_spent(graph, state, other)):
            left -= price
            if left & KEY_GUARD != KEY_GUARD:
                return False
        other = graph.nodes[other]["next_door"]
    return True


@inline
def is_automatic(graph: Graph, state: Ints, node: int, cost: int) -> bool:
    """Whether making this survivable move at once is proven to lose nothing, so that no other need be tried."""
    flags = graph.nodes[node]["flags"]
    if flags & SPARE_KEY:
        return _has_keys_to_spare(graph, state, node)
    if flags & AUTOMATIC and cost <= graph.nodes[node]["least_cost"]:
        return covers(state[BITS:], graph.conditions[node, HAZARDS], graph.words)
    return False


@inline
def next_automatic(graph: Graph, state: Ints) -> int:
    """The first node whose move is automatic, or -1 if there is none."""
    if has_won(graph, state):
        return -1
    for word in range(graph.words):
        in_reach = state[BITS + word] & graph.masks[UNASKED, word]
        while in_reach:
            node: int = 64 * word + trailing_zeros(in_reach)
            in_reach = without_lowest(in_reach)
            if is_standing(graph, state, node):
                cost = hp_cost(graph, state, node)
                if cost < state[HP] and is_automatic(graph, state, node, cost):
                    return node
    return -1


@inline
def settle(graph: Graph, state: Ints) -> None:
    """Make automatic moves in place until none is left."""
    while True:
        node = next_automatic(graph, state)
        if node < 0:
            return
        play(graph, state, node, hp_cost(graph, state, node))


@kernel
def list_costs(graph: Graph, state: Ints, costs: Ints) -> None:
    """Fill `costs` with what each node would cost if it were in reach."""
    for node in range(len(costs)):
        costs[node] = hp_cost(graph, state, node)
