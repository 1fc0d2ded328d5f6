"""The random changes that annealing makes to an agenda: to the order of its targets, and to its queues."""

from mota_core.engine.layout import BITS, STAT_BITS, STAT_MASK, STATS, Graph
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import helper, inline
from mota_core.jit.randomness import below, uniform
from mota_core.routes.agenda import (
    CASH_IN,
    HEADS,
    NODE_BITS,
    NODE_MASK,
    ONCE,
    QUEUES,
    SELL_KEYS,
    AnnealProblem,
    stat_of,
)

_LONGEST_PULL = 12  # targets
_MOST_LOTS = 48  # by which one change moves the stat that a queue buys up to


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
def change_milestone(generator: Ints, problem: AnnealProblem, order: Ints, used: int) -> int:
    """Give a random milestone new flags or a new place, or both. Returns the first index that changed."""
    node, index, kind = problem.milestones[below(generator, len(problem.milestones))], 0, below(generator, 4)
    while index + 1 < len(order) and order[index] & NODE_MASK != node:
        index += 1
    if kind < 2:
        order[index] = order[index] & NODE_MASK | (0, CASH_IN, CASH_IN | SELL_KEYS)[below(generator, 3)]
    target = min(index, used) + (random_length(generator, used) * (2 * below(generator, 2) - 1) if kind else 0)
    target = max(0, min(len(order) - 1, target))
    move_entry(order, index, target)
    return min(index, target)


@inline
def _lots(generator: Ints, graph: Graph, problem: AnnealProblem, offer: int) -> int:
    """What a random number of purchases of the offer add to its stat."""
    if problem.raises[offer] == ONCE:
        return 0
    return random_length(generator, _MOST_LOTS) * int((graph.gains[offer, STATS] >> problem.raises[offer]) & STAT_MASK)


@inline
def _entry(problem: AnnealProblem, offer: int, walk: Ints, more: int) -> int:
    """One that buys the offer until its stat is `more` above that of the walk."""
    return (
        offer if problem.raises[offer] == ONCE else offer | (stat_of(walk, problem.raises[offer]) + more) << NODE_BITS
    )


@inline
def _insert(queue: Ints, place: int, entry: int) -> None:
    if queue[0] + 1 < len(queue):
        queue[0] += 1
        queue[queue[0]] = entry
        move_entry(queue, queue[0], min(place, queue[0]))


@inline
def _shift_goals(problem: AnnealProblem, queues: Ints, walk: Ints, shift: int, amount: int) -> None:
    """From the walk on, buy a stat up to `amount` more."""
    for which in range(QUEUES):
        for place in range(walk[HEADS + which] + 1, queues[which, 0] + 1):
            if problem.raises[queues[which, place] & NODE_MASK] == shift:
                queues[which, place] += max(amount, -(queues[which, place] >> NODE_BITS)) << NODE_BITS


@helper
def change_purchases(generator: Ints, graph: Graph, problem: AnnealProblem, queues: Ints, walk: Ints) -> None:
    """Change what is bought at about the time of a walk."""
    which = below(generator, QUEUES)
    which = which if problem.queueable[which, 0] else QUEUES - 1 - which
    queue, offers, head = queues[which], problem.queueable[which], walk[HEADS + which] + 1
    offer, kind = offers[1 + below(generator, offers[0])], below(generator, 16)
    if queue[0] and below(generator, 2):  # an offer that is bought at about this time is likely to be a good one
        offer = queue[max(1, min(queue[0], head - 3 + below(generator, 7)))] & NODE_MASK
    if kind < 4 or not queue[0]:
        _insert(queue, head, _entry(problem, offer, walk, _lots(generator, graph, problem, offer)))
        if head < queue[0] and problem.raises[queue[head + 1] & NODE_MASK] != ONCE:
            _insert(queue, head, _entry(problem, queue[head + 1] & NODE_MASK, walk, 0))  # what was bought so far
        return
    place = max(1, min(queue[0], head + (below(generator, 7) - 3) * below(generator, 2)))
    old = queue[place] & NODE_MASK
    amount = _lots(generator, graph, problem, old) * (2 * below(generator, 2) - 1)
    if kind < 7:
        move_entry(queue, place, queue[0])
        queue[0] -= 1
    elif kind < 10:
        queue[place] += max(amount, -(queue[place] >> NODE_BITS)) << NODE_BITS
    elif kind < 12 and problem.raises[offer] == problem.raises[old]:
        queue[place] += offer - old
    elif kind < 12:
        queue[place] = _entry(problem, offer, walk, _lots(generator, graph, problem, offer))
    elif kind < 14 or not amount:
        move_entry(queue, place, max(1, min(queue[0], place + random_length(generator, 4) * (2 * (kind & 1) - 1))))
    else:
        _shift_goals(problem, queues, walk, problem.raises[old], amount)
        if kind == 15:  # and spend the difference on the other of ATK and DEF
            _shift_goals(problem, queues, walk, STAT_BITS * (problem.raises[old] == 0), -amount)
