"""Small random changes to an agenda."""

from mota_core.engine.layout import BITS, Graph
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import helper, inline
from mota_core.jit.randomness import below, uniform
from mota_core.routes.agenda import CASH_IN, NODE_MASK, QUEUES, SELL_KEYS, AnnealProblem

_LONGEST_PULL = 12


@helper
def move_entry(entries: Ints, source: Int, target: Int) -> None:
    """Move one entry to the index `target`, and shift those in between by one place."""
    entry, step = entries[source], 1 if source < target else -1
    for index in range(source, target, step):
        entries[index] = entries[index + step]
    entries[target] = entry


@helper
def random_length(generator: Ints, most: Int) -> int:
    """A random length from 1 to `most`. Short ones are more likely than long ones."""
    return int(min(most, int((most + 1.0) ** uniform(generator))))


@inline
def _first_opener(graph: Graph, order: Ints, node: int, first: int, end: int) -> int:
    """The index of the first entry in `order[first:end]` that brings the node into reach, or -1."""
    for index in range(first, end):
        if has(graph.opens[order[index] & NODE_MASK], node) and order[index] & NODE_MASK != node:
            return index
    return -1


@inline
def pull_earlier(graph: Graph, order: Ints, source: int, target: int, checkpoint: Ints, checkpoint_at: int) -> int:
    """Move the entry at `source` to the earlier index `target`, together with the entries that open the way to it.

    `checkpoint` is the walk at the index `checkpoint_at`, which is at most `target`. Returns the last index that
    changed.
    """
    last = source
    for moved in range(1, _LONGEST_PULL):
        node = order[source] & NODE_MASK
        move_entry(order, source, target)
        if has(checkpoint[BITS:], node) or _first_opener(graph, order, node, checkpoint_at, target) >= 0:
            break
        source = _first_opener(graph, order, node, target + moved, len(order))
        if source < 0:
            break
        last = max(last, source)
    return last


@inline
def shift_block(generator: Ints, order: Ints, used: int, first: int) -> tuple[int, int]:
    """Move a block of entries from `first` to an earlier or later place, or sometimes behind the `used` entries.

    Returns the first and the last index that changed.
    """
    length = min(random_length(generator, used // 32 + 3), len(order) - first)
    distance, kind = random_length(generator, used), below(generator, 8)
    if kind < 3:
        target = max(0, first - distance)
        for index in range(length):
            move_entry(order, first + index, target + index)
        return target, first + length - 1
    last = min(len(order) - 1, used if kind == 3 else first + length - 1 + distance)
    for _ in range(length):
        move_entry(order, first, max(first, last))
    return first, max(first, last)


@inline
def change_cash_in(generator: Ints, problem: AnnealProblem, order: Ints) -> int:
    """Give a random milestone new flags at random, and return its index in the order."""
    node = problem.milestones[below(generator, len(problem.milestones))]
    flags = (0, CASH_IN, CASH_IN | SELL_KEYS)[below(generator, 3)]
    for index in range(len(order)):
        if order[index] & NODE_MASK == node:
            order[index] = node | flags
            return index
    return 0


@inline
def change_purchase(generator: Ints, problem: AnnealProblem, queues: Ints, bought: Ints) -> tuple[int, int]:
    """Add, drop, replace or move a purchase. Returns the queue, and how many entries at its front are unchanged."""
    which = below(generator, len(queues)) if problem.queueable[QUEUES - 1, 0] else 0
    queue, offers = queues[which], problem.queueable[which]
    if not offers[0]:
        return which, int(queue[0])
    place, kind = 1 + below(generator, bought[which] + 1), below(generator, 5)
    offer = offers[1 + below(generator, offers[0])]
    if place <= queue[0] and uniform(generator) < 0.5:
        offer = queue[min(queue[0], place + below(generator, 4))]  # an offer bought soon after is likely to be in reach
    if kind == 0 or place > queue[0]:
        if queue[0] + 1 < len(queue):
            queue[0] += 1
            queue[queue[0]] = offer
            move_entry(queue, queue[0], place)
    elif kind == 1:
        move_entry(queue, place, queue[0])
        queue[0] -= 1
    elif kind == 2:
        queue[place] = offer
    else:
        other = min(queue[0], place + random_length(generator, queue[0]))
        if kind == 3:
            move_entry(queue, place, other)
        else:
            move_entry(queue, other, place)
    return which, place - 1
