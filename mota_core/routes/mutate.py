"""Small random changes to an agenda."""

from mota_core.engine.bits import has
from mota_core.engine.jit import helper, inline
from mota_core.engine.layout import BITS, Graph, Int, Ints
from mota_core.engine.randomness import below, uniform
from mota_core.routes.agenda import CASH_IN, NODE_MASK, QUEUES, SELL_KEYS, AnnealProblem

_LONGEST_PULL = 12


@helper
def move_entry(entries: Ints, source: Int, target: Int) -> None:
    entry, step = entries[source], 1 if source < target else -1
    for index in range(source, target, step):
        entries[index] = entries[index + step]
    entries[target] = entry


@helper
def some_length(generator: Ints, most: Int) -> int:
    """From 1 to `most`, and short more often than long."""
    return int(min(most, int((most + 1.0) ** uniform(generator))))


@inline
def _first_opener(graph: Graph, order: Ints, node: int, first: int, end: int) -> int:
    for index in range(first, end):
        if has(graph.opens[order[index] & NODE_MASK], node) and order[index] & NODE_MASK != node:
            return index
    return -1


@inline
def pull(graph: Graph, order: Ints, source: int, target: int, mark: Ints, marked: int) -> int:
    """Move an entry earlier, with those that open the way to it. `mark` is the state at `marked` <= `target`.

    Returns the last index that changed.
    """
    last = source
    for moved in range(1, _LONGEST_PULL):
        node = order[source] & NODE_MASK
        move_entry(order, source, target)
        if has(mark[BITS:], node) or _first_opener(graph, order, node, marked, target) >= 0:
            break
        source = _first_opener(graph, order, node, target + moved, len(order))
        if source < 0:
            break
        last = max(last, source)
    return last


@inline
def shift(generator: Ints, order: Ints, used: int, first: int) -> tuple[int, int]:
    """Move a run of entries, now and then out of play. Returns the first and the last index that changed."""
    length = min(some_length(generator, used // 32 + 3), len(order) - first)
    distance, kind = some_length(generator, used), below(generator, 8)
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
def flip(generator: Ints, problem: AnnealProblem, order: Ints) -> int:
    """Change what is cashed in before a milestone, and return its index."""
    node = problem.milestones[below(generator, len(problem.milestones))]
    flags = (0, CASH_IN, CASH_IN | SELL_KEYS)[below(generator, 3)]
    for index in range(len(order)):
        if order[index] & NODE_MASK == node:
            order[index] = node | flags
            return index
    return 0


@inline
def requeue(generator: Ints, problem: AnnealProblem, queues: Ints, bought: Ints) -> tuple[int, int]:
    """Add, drop, replace or move a purchase. Returns the queue, and how many at its front are as they were."""
    which = below(generator, len(queues)) if problem.queueable[QUEUES - 1, 0] else 0
    queue, offers = queues[which], problem.queueable[which]
    if not offers[0]:
        return which, int(queue[0])
    place, kind = 1 + below(generator, bought[which] + 1), below(generator, 5)
    offer = offers[1 + below(generator, offers[0])]
    if place <= queue[0] and uniform(generator) < 0.5:
        offer = queue[min(queue[0], place + below(generator, 4))]  # in reach at about that time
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
        other = min(queue[0], place + some_length(generator, queue[0]))
        if kind == 3:
            move_entry(queue, place, other)
        else:
            move_entry(queue, other, place)
    return which, place - 1
