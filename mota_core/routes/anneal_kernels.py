"""Simulated annealing of an agenda (see agenda.py), by small random changes.

Each step changes a copy of the current agenda a little, plays this trial, and accepts or rejects it. The walk is saved
at a checkpoint every few targets. A trial is therefore played only from the last checkpoint before the change, and only
until it has clearly failed or is in the same position as the current agenda.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.layout import BITS, COIN_MASK, COINS, HP, STAT_MASK, STATS, Graph
from mota_core.engine.moves import has_won
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import helper, inline, kernel
from mota_core.jit.intrinsics import Address, address_of
from mota_core.jit.randomness import below, uniform
from mota_core.jit.threads import run_parts
from mota_core.routes.agenda import (
    CASH_IN,
    DEBT,
    HEADS,
    LOGGED,
    NODE_MASK,
    QUEUES,
    SELL_KEYS,
    Agenda,
    AnnealProblem,
    Walker,
    attempt,
    make_purchases,
)

_LONGEST_PULL = 12
CHECKPOINT_EVERY = 16  # targets
# A chain holds three agendas: the accepted one, a changed copy that is being tried, and the best win without debt.
CURRENT, TRIAL, BEST = map(np.int64, range(3))
# Entries of `Chain.counts`: how many entries of the current order were played, the steps to take in one round, and the
# final HP of the BEST agenda.
USED, STEPS, BEST_HP = range(3)
# Entries of `Chain.params`. DEBT_PRICE is the penalty for each borrowed HP, and GOLD_CREDIT the reward for each
# coin that is left at the end.
TEMPERATURE, DEBT_PRICE, GOLD_CREDIT = range(3)
# Verdicts on a trial: it ran to its end, it was given up as clearly worse, or it met the current agenda's walk again.
_PLAYED_OUT, _FAILED, _REJOINED = range(3)
_MOST_WAITING = 48  # a trial with more waiting targets is given up
_DEBT_PRICES = 1.0, 200.0  # the lowest and the highest
_PRICE_DRIFT = 1.00005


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


class Chain(NamedTuple):
    """The memory of one independent run of annealing. In a job, each array has a further first axis, for the chains."""

    orders: Ints  # [CURRENT | TRIAL | BEST, index]
    queues: Ints  # [CURRENT | TRIAL | BEST, queue, index]
    checkpoints: Ints  # [CURRENT | TRIAL, checkpoint, column]: saved walks
    ends: Ints  # [CURRENT | TRIAL, column]: the walk after the last move
    waiting: Ints  # the targets that could not be taken yet
    played: Ints  # the trial's order as it was really taken
    log: Ints  # the moves of the trial
    generator: Ints  # the state of its random numbers
    counts: Ints
    params: NDArray[np.float64]


@inline
def copy_range(source: Ints, target: Ints, first: Int, end: Int) -> None:
    for index in range(first, end):
        target[np.uint64(index)] = source[np.uint64(index)]


@inline
def _copy(source: Ints, target: Ints) -> None:
    copy_range(source, target, np.int64(0), len(source))


@inline
def _copy_agenda(chain: Chain, source: Int, target: Int) -> None:
    _copy(chain.orders[source], chain.orders[target])
    for queue in range(QUEUES):
        _copy(chain.queues[source, queue, : chain.queues[source, queue, 0] + 1], chain.queues[target, queue])


@inline
def _compare(chain: Chain, walk: Ints, old: Ints, comparable: bool, tolerance: float) -> int:
    """Compare the trial's walk with `old`, the current agenda's at the same checkpoint. _PLAYED_OUT means play on."""
    extra_debt_cost = (walk[DEBT] - old[DEBT]) * chain.params[DEBT_PRICE]
    if extra_debt_cost > 8 * (tolerance + chain.params[TEMPERATURE]) + chain.ends[CURRENT, HP] / 50:
        return _FAILED
    if not comparable:
        return _PLAYED_OUT
    for column in range(HP + 1, len(walk) + LOGGED):
        if column != DEBT and walk[column] != old[column]:
            return _PLAYED_OUT
    if walk[HP] == old[HP] and walk[DEBT] == old[DEBT]:
        return _REJOINED
    return _FAILED if old[HP] - walk[HP] + extra_debt_cost > tolerance else _PLAYED_OUT


@kernel
def play_trial(
    graph: Graph, problem: AnnealProblem, chain: Chain, first: Int, last: Int, tolerance: float
) -> tuple[int, int]:
    """Play the trial from the checkpoint at entry `first`. After entry `last` it equals the current agenda.

    `tolerance` is how much worse the trial may be and still be accepted. Returns a verdict, and how many entries were
    dealt with.
    """
    agenda = Agenda(order=chain.orders[TRIAL], queues=chain.queues[TRIAL])
    walker = Walker(walk=chain.ends[TRIAL], log=chain.log)
    walk, order, waiting = walker.walk, agenda.order, chain.waiting
    _copy(chain.checkpoints[CURRENT, first // CHECKPOINT_EVERY] if first else problem.start, walk)
    may_stop_early = tolerance < math.inf and has_won(graph, chain.ends[CURRENT])
    read = count = int(first)
    waiting_count = retry = 0
    while not has_won(graph, walk):
        if retry == 0:
            make_purchases(graph, agenda, walker)
        if retry == waiting_count:
            if read == len(order):
                break
            if may_stop_early and waiting_count > _MOST_WAITING:
                return _FAILED, count
            waiting[waiting_count] = order[read]
            waiting_count += 1
            read += 1
        if not attempt(graph, problem, walker, waiting[retry]):
            retry += 1
            continue
        chain.played[count] = waiting[retry]
        waiting_count -= 1
        for index in range(retry, waiting_count):
            waiting[index] = waiting[index + 1]
        count, retry = count + 1, 0
        if count % CHECKPOINT_EVERY == 0:
            _copy(walk, chain.checkpoints[TRIAL, count // CHECKPOINT_EVERY])
            if may_stop_early and count < chain.counts[USED]:
                old = chain.checkpoints[CURRENT, count // CHECKPOINT_EVERY]
                verdict = _compare(chain, walk, old, bool(read == count > last), tolerance)
                if verdict != _PLAYED_OUT:
                    return verdict, count
    _copy(waiting[:waiting_count], chain.played[count:])
    _copy(order[read:], chain.played[read:])
    return _PLAYED_OUT, count


@kernel
def accept_trial(graph: Graph, chain: Chain, first: Int, count: Int, verdict: Int) -> None:
    """Make the trial the current agenda, in the order in which it was really played."""
    copy_range(chain.played, chain.orders[TRIAL], first, count if verdict == _REJOINED else len(chain.played))
    _copy_agenda(chain, TRIAL, CURRENT)
    for checkpoint in range(first // CHECKPOINT_EVERY + 1, count // CHECKPOINT_EVERY + 1):
        _copy(chain.checkpoints[TRIAL, checkpoint], chain.checkpoints[CURRENT, checkpoint])
    if verdict != _REJOINED:
        end = chain.ends[CURRENT]
        _copy(chain.ends[TRIAL], end)
        chain.counts[USED] = count
        if has_won(graph, end) and not end[DEBT] and end[HP] > chain.counts[BEST_HP]:
            chain.counts[BEST_HP] = end[HP]
            _copy_agenda(chain, CURRENT, BEST)


@kernel
def objective(graph: Graph, chain: Chain, which: Int) -> float:
    """The number that annealing maximises: the final HP of a win, minus the penalty for its debt, plus the credit for
    its gold.

    An agenda that does not win scores far lower, and does better the more moves it makes and the more ATK it ends with.
    """
    end = chain.ends[which]
    if has_won(graph, end):
        credit = chain.params[GOLD_CREDIT] * (end[COINS] & COIN_MASK)
        return float(end[HP] - chain.params[DEBT_PRICE] * end[DEBT] + credit)
    progress = end[LOGGED] + (end[STATS] & STAT_MASK) - math.log1p(end[DEBT])
    return float((progress - 1e9) * 2 * chain.params[TEMPERATURE])


@inline
def _last_checkpoint_before(chain: Chain, queue: int, purchases: int) -> int:
    """The last checkpoint at which fewer than `purchases` entries of the queue had been bought."""
    for checkpoint in range((chain.counts[USED] - 1) // CHECKPOINT_EVERY, 0, -1):
        if chain.checkpoints[CURRENT, checkpoint, HEADS + queue] < purchases:
            return checkpoint
    return 0


@inline
def _mutate(graph: Graph, problem: AnnealProblem, chain: Chain) -> tuple[int, int]:
    """Change the trial at random. Returns the first and the last entry of the order whose play may have changed."""
    generator, order, used = chain.generator, chain.orders[TRIAL], max(1, chain.counts[USED])
    roll, place = uniform(generator), below(generator, used)
    if roll < 0.01 and len(problem.milestones):
        place = change_cash_in(generator, problem, order)
        return place, place
    if roll < 0.2 and problem.queueable[0, 0] + problem.queueable[1, 0]:
        queue, same = change_purchase(generator, problem, chain.queues[TRIAL], chain.ends[CURRENT, HEADS:])
        return _last_checkpoint_before(chain, queue, same) * CHECKPOINT_EVERY, len(order)
    if roll < 0.55:
        return shift_block(generator, order, used, place)
    source = min(len(order) - 1, place + random_length(generator, len(order)))
    if roll > 0.92 and used < len(order):
        source = used + below(generator, len(order) - used)
    checkpoint = place // CHECKPOINT_EVERY
    walk = chain.checkpoints[CURRENT, checkpoint] if checkpoint else problem.start
    last = pull_earlier(graph, order, source, place, walk, checkpoint * CHECKPOINT_EVERY)
    if uniform(generator) < 0.3:  # also move another target, which the one just pulled in may replace
        also_first, also_last = shift_block(
            generator, order, used, min(used - 1, place + random_length(generator, used))
        )
        return min(place, also_first), max(last, also_last)
    return place, last


@inline
def _adjust_debt_price(chain: Chain) -> None:
    """Raise the price of debt while the current agenda borrows less than it ends with, and lower it otherwise."""
    end = chain.ends[CURRENT]
    price = chain.params[DEBT_PRICE] * (_PRICE_DRIFT if 0 < end[DEBT] < end[HP] else 1 / _PRICE_DRIFT)
    chain.params[DEBT_PRICE] = min(max(price, _DEBT_PRICES[0]), _DEBT_PRICES[1])


def anneal_chain(job: Any, part: int) -> None:
    """The worker that takes one round of steps on one chain."""
    graph, problem, chains = job[0]
    chain = Chain(
        orders=chains.orders[part],
        queues=chains.queues[part],
        checkpoints=chains.checkpoints[part],
        ends=chains.ends[part],
        waiting=chains.waiting[part],
        played=chains.played[part],
        log=chains.log[part],
        generator=chains.generator[part],
        counts=chains.counts[part],
        params=chains.params[part],
    )
    for _ in range(chain.counts[STEPS]):
        _copy_agenda(chain, CURRENT, TRIAL)
        first, last = _mutate(graph, problem, chain)
        first = min(first, max(0, chain.counts[USED] - 1)) // CHECKPOINT_EVERY * CHECKPOINT_EVERY
        tolerance = -chain.params[TEMPERATURE] * math.log(uniform(chain.generator))
        verdict, count = play_trial(graph, problem, chain, first, last, tolerance)
        gain = objective(graph, chain, TRIAL) - objective(graph, chain, CURRENT) if verdict == _PLAYED_OUT else 0.0
        if verdict != _FAILED and gain + tolerance >= 0:
            accept_trial(graph, chain, first, count, verdict)
        _adjust_debt_price(chain)


@kernel
def anneal_chains(job: tuple[Graph, AnnealProblem, Chain], worker: Address, account: Ints) -> None:
    run_parts(worker, address_of(job), len(job[2].orders), job[2].counts[0, STEPS] > 100, account)
