"""Simulated annealing of an agenda.

The walk is saved every few targets, so a changed agenda is played only from just before the change, and only until it
has clearly failed or is back on the old walk.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.intrinsics import Address, address_of
from mota_core.engine.jit import inline, kernel
from mota_core.engine.layout import HP, STAT_MASK, STATS, Graph, Int, Ints
from mota_core.engine.moves import has_won
from mota_core.engine.randomness import below, uniform
from mota_core.engine.threads import run_parts
from mota_core.routes.agenda import DEBT, HEADS, LOGGED, QUEUES, Agenda, AnnealProblem, Walker, attempt, shop
from mota_core.routes.mutate import flip, pull, requeue, shift, some_length

MARK_EVERY = 16
# The first axis of a chain's agendas, marks and ends.
CURRENT, TRIAL, BEST = map(np.int64, range(3))
# Entries of `Chain.counts`, and of `Chain.params`.
USED, STEPS, BEST_HP = range(3)
TEMPERATURE, DEBT_PRICE = range(2)
_PLAYED_OUT, _FAILED, _REJOINED = range(3)
_MOST_WAITING = 48
_DEBT_PRICES = 1.0, 200.0
_PRICE_DRIFT = 1.00005


class Chain(NamedTuple):
    orders: Ints
    queues: Ints
    marks: Ints  # [CURRENT | TRIAL, mark, column]
    ends: Ints  # [CURRENT | TRIAL, column]: the last walk
    waiting: Ints
    played: Ints  # the trial's order as it was really taken
    log: Ints
    generator: Ints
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
def _compare(chain: Chain, walk: Ints, old: Ints, comparable: bool, slack: float) -> int:
    """Judge a trial by the current agenda's walk at the same mark."""
    dearer = (walk[DEBT] - old[DEBT]) * chain.params[DEBT_PRICE]
    if dearer > 8 * (slack + chain.params[TEMPERATURE]) + chain.ends[CURRENT, HP] / 50:
        return _FAILED
    if not comparable:
        return _PLAYED_OUT
    for column in range(HP + 1, len(walk) + LOGGED):
        if column != DEBT and walk[column] != old[column]:
            return _PLAYED_OUT
    if walk[HP] == old[HP] and walk[DEBT] == old[DEBT]:
        return _REJOINED
    return _FAILED if old[HP] - walk[HP] + dearer > slack else _PLAYED_OUT


@kernel
def follow(graph: Graph, problem: AnnealProblem, chain: Chain, first: Int, last: Int, slack: float) -> tuple[int, int]:
    """Play the trial from the mark at `first`; it differs from the current agenda up to `last`.

    Returns a verdict, and how many entries were dealt with.
    """
    agenda, walker = Agenda(chain.orders[TRIAL], chain.queues[TRIAL]), Walker(chain.ends[TRIAL], chain.log)
    walk, order, waiting = walker.walk, agenda.order, chain.waiting
    _copy(chain.marks[CURRENT, first // MARK_EVERY] if first else problem.start, walk)
    is_picky = slack < math.inf and has_won(graph, chain.ends[CURRENT])
    read = count = int(first)
    waiting_count = retry = 0
    while not has_won(graph, walk):
        if retry == 0:
            shop(graph, agenda, walker)
        if retry == waiting_count:
            if read == len(order):
                break
            if is_picky and waiting_count > _MOST_WAITING:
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
        if count % MARK_EVERY == 0:
            _copy(walk, chain.marks[TRIAL, count // MARK_EVERY])
            if is_picky and count < chain.counts[USED]:
                old = chain.marks[CURRENT, count // MARK_EVERY]
                verdict = _compare(chain, walk, old, bool(read == count > last), slack)
                if verdict != _PLAYED_OUT:
                    return verdict, count
    _copy(waiting[:waiting_count], chain.played[count:])
    _copy(order[read:], chain.played[read:])
    return _PLAYED_OUT, count


@kernel
def adopt(graph: Graph, chain: Chain, first: Int, count: Int, verdict: Int) -> None:
    """Make the trial the current agenda, in the order in which it was really played."""
    copy_range(chain.played, chain.orders[TRIAL], first, count if verdict == _REJOINED else len(chain.played))
    _copy_agenda(chain, TRIAL, CURRENT)
    for mark in range(first // MARK_EVERY + 1, count // MARK_EVERY + 1):
        _copy(chain.marks[TRIAL, mark], chain.marks[CURRENT, mark])
    if verdict != _REJOINED:
        end = chain.ends[CURRENT]
        _copy(chain.ends[TRIAL], end)
        chain.counts[USED] = count
        if has_won(graph, end) and not end[DEBT] and end[HP] > chain.counts[BEST_HP]:
            chain.counts[BEST_HP] = end[HP]
            _copy_agenda(chain, CURRENT, BEST)


@kernel
def merit(graph: Graph, chain: Chain, which: Int) -> float:
    """Short of a win, what counts is getting further and stronger."""
    end = chain.ends[which]
    if has_won(graph, end):
        return float(end[HP] - chain.params[DEBT_PRICE] * end[DEBT])
    progress = end[LOGGED] + (end[STATS] & STAT_MASK) - math.log1p(end[DEBT])
    return float((progress - 1e9) * 2 * chain.params[TEMPERATURE])


@inline
def _last_mark_before(chain: Chain, queue: int, purchases: int) -> int:
    for mark in range((chain.counts[USED] - 1) // MARK_EVERY, 0, -1):
        if chain.marks[CURRENT, mark, HEADS + queue] < purchases:
            return mark
    return 0


@inline
def _mutate(graph: Graph, problem: AnnealProblem, chain: Chain) -> tuple[int, int]:
    """Returns the first and the last entry of the order whose play may have changed."""
    generator, order, used = chain.generator, chain.orders[TRIAL], max(1, chain.counts[USED])
    roll, place = uniform(generator), below(generator, used)
    if roll < 0.01 and len(problem.milestones):
        place = flip(generator, problem, order)
        return place, place
    if roll < 0.2 and problem.queueable[0, 0] + problem.queueable[1, 0]:
        queue, same = requeue(generator, problem, chain.queues[TRIAL], chain.ends[CURRENT, HEADS:])
        return _last_mark_before(chain, queue, same) * MARK_EVERY, len(order)
    if roll < 0.55:
        return shift(generator, order, used, place)
    source = min(len(order) - 1, place + some_length(generator, len(order)))
    if roll > 0.92 and used < len(order):
        source = used + below(generator, len(order) - used)
    mark = place // MARK_EVERY
    last = pull(graph, order, source, place, chain.marks[CURRENT, mark] if mark else problem.start, mark * MARK_EVERY)
    if uniform(generator) < 0.3:  # one thing in, and another out
        also_first, also_last = shift(generator, order, used, min(used - 1, place + some_length(generator, used)))
        return min(place, also_first), max(last, also_last)
    return place, last


@inline
def _drift_price(chain: Chain) -> None:
    """Debt gets dearer for as long as it only serves to end with more HP."""
    end = chain.ends[CURRENT]
    price = chain.params[DEBT_PRICE] * (_PRICE_DRIFT if 0 < end[DEBT] < end[HP] else 1 / _PRICE_DRIFT)
    chain.params[DEBT_PRICE] = min(max(price, _DEBT_PRICES[0]), _DEBT_PRICES[1])


def anneal_chain(job: Any, part: int) -> None:
    graph, problem, chains = job[0]
    orders, queues, marks, ends, waiting, played, log, generator, counts, params = chains
    own = orders[part], queues[part], marks[part], ends[part], waiting[part], played[part], log[part]
    chain = Chain(*own, generator[part], counts[part], params[part])
    for _ in range(chain.counts[STEPS]):
        _copy_agenda(chain, CURRENT, TRIAL)
        first, last = _mutate(graph, problem, chain)
        first = min(first, max(0, chain.counts[USED] - 1)) // MARK_EVERY * MARK_EVERY
        slack = -chain.params[TEMPERATURE] * math.log(uniform(chain.generator))
        verdict, count = follow(graph, problem, chain, first, last, slack)
        gain = merit(graph, chain, TRIAL) - merit(graph, chain, CURRENT) if verdict == _PLAYED_OUT else 0.0
        if verdict != _FAILED and gain + slack >= 0:
            adopt(graph, chain, first, count, verdict)
        _drift_price(chain)


@kernel
def anneal_chains(job: tuple[Graph, AnnealProblem, Chain], worker: Address) -> None:
    run_parts(worker, address_of(job), len(job[2].orders), job[2].counts[0, STEPS] > 100)
