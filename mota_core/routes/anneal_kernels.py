"""Simulated annealing of an agenda (see agenda.py), by small random changes.

Each step changes a copy of the current agenda a little, plays this trial, and accepts or rejects it. The walk is saved
at a checkpoint every few targets. A trial is therefore played only from the last checkpoint before the change, and only
until it has clearly failed or is in the same position as the current agenda.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mota_core.engine.layout import HP, STAT_MASK, STATS, Graph
from mota_core.engine.moves import has_won
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.compiler import inline, kernel
from mota_core.jit.intrinsics import Address, address_of
from mota_core.jit.randomness import below, uniform
from mota_core.jit.threads import run_parts
from mota_core.routes.agenda import (
    CHANGE,
    DEBT,
    HEADS,
    LOGGED,
    LOST,
    NODE_BITS,
    NODE_MASK,
    ONCE,
    QUEUES,
    TALLY,
    Agenda,
    AnnealProblem,
    Walker,
    is_in_reach,
    stat_of,
)
from mota_core.routes.agenda_changes import change_milestone, change_purchases, pull_earlier, random_length, shift_block
from mota_core.routes.agenda_play import attempt, make_free_moves, make_purchases, needs_no_place
from mota_core.routes.leftovers import value_the_change

CHECKPOINT_EVERY = 8  # targets
# A chain holds three agendas: the accepted one, a changed copy that is being tried, and the best win without debt.
CURRENT, TRIAL, BEST = map(np.int64, range(3))
# Entries of `Chain.counts`: how many entries of the current order were played, the steps to take in one round, and the
# final HP of the BEST agenda.
USED, STEPS, BEST_HP = range(3)
# Entries of `Chain.params`. DEBT_PRICE is the penalty for each borrowed HP, and CREDIT the weight of a walk's CHANGE.
TEMPERATURE, DEBT_PRICE, CREDIT = range(3)
# Verdicts on a trial: it ran to its end, it was given up as clearly worse, or it met the current agenda's walk again.
_PLAYED_OUT, _FAILED, _REJOINED = range(3)
# The shares of all changes that go to a milestone and to the purchases; of the others, those that shift a block and
# that bring in a target that was not played; and of either kind, those that come as a pair.
_MILESTONE_SHARE, _PURCHASE_SHARE, _SHIFT_SHARE, _UNUSED_SHARE, _PAIR_SHARE = 0.01, 0.25, 0.45, 0.1, 0.3
_MOST_WAITING = 24  # a trial with more waiting targets is given up
_DEBT_PRICES = 2.0, 200.0  # the lowest and the highest
_PRICE_DRIFT = 1.00005
_TIDY_EVERY, _START = 256, np.int64(0)  # steps


class Chain(NamedTuple):
    """The memory of one independent run of annealing. In a job, each array has a further first axis, for the chains."""

    orders: Ints  # [CURRENT | TRIAL | BEST, index]
    queues: Ints  # [CURRENT | TRIAL | BEST, queue, index]
    checkpoints: Ints  # [CURRENT | TRIAL, checkpoint, column]: saved walks
    ends: Ints  # [CURRENT | TRIAL, column]: the walk after the last move
    waiting: Ints  # the targets that could not be taken yet
    played: Ints  # the trial's order as it was really taken
    log: Ints  # the moves of the trial
    has_bought: Ints  # [queue, index]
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
    if not comparable or walk[TALLY] != old[TALLY]:
        return _PLAYED_OUT
    # The same targets lie behind both, and gave the same, so only the HP that they took can make a difference.
    if walk[LOST] - old[LOST] + extra_debt_cost > tolerance:
        return _FAILED
    for column in range(len(walk) + LOGGED):
        if walk[column] != old[column]:
            return _PLAYED_OUT
    return _REJOINED


@kernel
def play_trial(
    graph: Graph, problem: AnnealProblem, chain: Chain, first: Int, last: Int, tolerance: float
) -> tuple[int, int]:
    """Play the trial from the checkpoint at entry `first`. After entry `last` it equals the current agenda.

    `tolerance` is how much worse the trial may be and still be accepted. Returns a verdict, and how many entries were
    dealt with.
    """
    agenda = Agenda(order=chain.orders[TRIAL], queues=chain.queues[TRIAL])
    walker = Walker(walk=chain.ends[TRIAL], log=chain.log, has_bought=chain.has_bought)
    walk, order, waiting = walker.walk, agenda.order, chain.waiting
    _copy(chain.checkpoints[CURRENT, first // CHECKPOINT_EVERY], walk)
    may_stop_early = tolerance < math.inf and has_won(graph, chain.ends[CURRENT])
    read = count = int(first)
    waiting_count = retry = set_aside = 0
    while not has_won(graph, walk):
        if retry == 0:
            make_purchases(graph, problem, agenda, walker)
            if has_won(graph, walk):
                break
            if make_free_moves(graph, problem, walker):
                continue
        while retry < waiting_count and not is_in_reach(walk, waiting[np.uint64(retry)]):
            retry += 1
        if retry == waiting_count:
            if read == len(order):
                break
            if may_stop_early and waiting_count > _MOST_WAITING:
                return _FAILED, count
            waiting[waiting_count] = order[read]
            waiting_count += 1
            read += 1
        entry, moves = waiting[retry], walk[LOGGED]
        if not attempt(graph, problem, walker, entry):
            retry += 1
            continue
        waiting_count -= 1
        for index in range(retry, waiting_count):
            waiting[index] = waiting[index + 1]
        # Only a whole play may shorten the order, since a trial is compared with the current agenda entry by entry.
        if tolerance == math.inf and moves == walk[LOGGED] and needs_no_place(problem, walk, entry):
            set_aside += 1
            chain.played[-set_aside] = entry
            continue
        chain.played[count] = entry
        count, retry = count + 1, 0
        if count % CHECKPOINT_EVERY == 0:
            _copy(walk, chain.checkpoints[TRIAL, count // CHECKPOINT_EVERY])
            if may_stop_early and count < chain.counts[USED]:
                old = chain.checkpoints[CURRENT, count // CHECKPOINT_EVERY]
                verdict = _compare(chain, walk, old, bool(read == count > last), tolerance)
                if verdict != _PLAYED_OUT:
                    return verdict, count
    value_the_change(graph, problem.worth, walker)
    _copy(waiting[:waiting_count], chain.played[count:])
    _copy(order[read:], chain.played[count + waiting_count :])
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
    """The number that annealing maximises: the final HP of a win and its CHANGE, less the penalty for its debt.

    An agenda that does not win scores far lower, and does better the more moves it makes and the more ATK it ends with.
    """
    end = chain.ends[which]
    if has_won(graph, end):
        return float(end[HP] + chain.params[CREDIT] * end[CHANGE] - chain.params[DEBT_PRICE] * end[DEBT])
    progress = end[LOGGED] + (end[STATS] & STAT_MASK) - math.log1p(end[DEBT])
    return float((progress - 1e9) * 2 * chain.params[TEMPERATURE])


@inline
def _last_checkpoint_before_change(problem: AnnealProblem, chain: Chain, which: int) -> int:
    """The last checkpoint up to which the trial's queue buys what the current one does."""
    old, new, place = chain.queues[CURRENT, which], chain.queues[TRIAL, which], 1
    while place <= min(old[0], new[0]) and old[place] == new[place]:
        place += 1
    last = max(0, chain.counts[USED] - 1) // CHECKPOINT_EVERY
    if place > max(old[0], new[0]):
        return int(last)
    is_same_offer = place <= min(old[0], new[0]) and (old[place] ^ new[place]) & NODE_MASK == 0
    shift = problem.raises[old[place] & NODE_MASK] if is_same_offer else ONCE
    for checkpoint in range(last, 0, -1):
        walk = chain.checkpoints[CURRENT, checkpoint]
        is_short = shift != ONCE and stat_of(walk, shift) < min(old[place], new[place]) >> NODE_BITS
        if walk[HEADS + which] + 1 < place + is_short:
            return checkpoint
    return 0


@inline
def _mutate(graph: Graph, problem: AnnealProblem, chain: Chain) -> tuple[int, int]:
    """Change the trial at random. Returns the first and the last entry of the order whose play may have changed."""
    generator, order, used = chain.generator, chain.orders[TRIAL], max(1, chain.counts[USED])
    roll, place = uniform(generator), below(generator, used)
    checkpoint = place // CHECKPOINT_EVERY
    walk = chain.checkpoints[CURRENT, checkpoint]
    if roll < _MILESTONE_SHARE and len(problem.milestones):
        return change_milestone(generator, problem, order, used), len(order)
    if roll < _MILESTONE_SHARE + _PURCHASE_SHARE and problem.queueable[0, 0] + problem.queueable[1, 0]:
        for _ in range(1 + (uniform(generator) < _PAIR_SHARE)):  # some changes pay only together
            change_purchases(generator, graph, problem, chain.queues[TRIAL], walk)
        first = min(
            _last_checkpoint_before_change(problem, chain, 0), _last_checkpoint_before_change(problem, chain, 1)
        )
        return first * CHECKPOINT_EVERY, len(order)
    roll = uniform(generator)
    if roll < _SHIFT_SHARE:
        return shift_block(generator, order, used, place)
    source = min(len(order) - 1, place + random_length(generator, len(order)))
    if roll > 1 - _UNUSED_SHARE and used < len(order):
        source = used + below(generator, len(order) - used)
    last = pull_earlier(graph, order, source, place, walk, checkpoint * CHECKPOINT_EVERY)
    if uniform(generator) < _PAIR_SHARE:  # also move another target, which the one just pulled in may replace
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


@inline
def _tidy_queues(graph: Graph, problem: AnnealProblem, chain: Chain) -> None:
    """Drop the entries that buy nothing, and join those that buy the same. They would pile up and slow all down."""
    _copy_agenda(chain, CURRENT, TRIAL)
    for which in range(QUEUES):
        for place in range(chain.queues[TRIAL, which, 0] + 1):
            chain.has_bought[which, place] = 0
    play_trial(graph, problem, chain, _START, _START, math.inf)
    for which in range(QUEUES):
        queue, length = chain.queues[TRIAL, which], 0
        for place in range(1, min(queue[0], chain.ends[TRIAL, HEADS + which] + 1) + 1):
            if chain.has_bought[which, place] or place > chain.ends[TRIAL, HEADS + which]:
                offer = queue[place] & NODE_MASK
                length += not length or queue[length] & NODE_MASK != offer or problem.raises[offer] == ONCE
                queue[length] = queue[place]
        queue[0] = length
    verdict, count = play_trial(graph, problem, chain, _START, _START, math.inf)
    if objective(graph, chain, TRIAL) + chain.params[TEMPERATURE] >= objective(graph, chain, CURRENT):
        accept_trial(graph, chain, _START, count, verdict)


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
        has_bought=chains.has_bought[part],
        generator=chains.generator[part],
        counts=chains.counts[part],
        params=chains.params[part],
    )
    for step in range(chain.counts[STEPS]):
        if step % _TIDY_EVERY == _TIDY_EVERY - 1:
            _tidy_queues(graph, problem, chain)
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
