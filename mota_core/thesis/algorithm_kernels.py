"""Algorithm 4.1 of the thesis. Its queue is ordered by decisions and then by HP, so it is taken a level at a time."""

from typing import NamedTuple

import numpy as np

from mota_core.engine.layout import BITS, HP, IMPOSSIBLE, SPARE, Graph
from mota_core.engine.moves import copy_state, has_won, hp_cost, is_spent, play
from mota_core.jit.arrays import Int, Ints
from mota_core.jit.bits import has
from mota_core.jit.compiler import helper, kernel
from mota_core.search.store import Store, find, hash_state, keep_best

# Entries of `Frontier.counts`.
TAKEN, EXPANDED, QUEUED, EVENTS = range(4)
# What became of a state that left the queue, and of each decision tried in it.
SKIPPED, WON, CUT_OFF, OPENED, PUSHED, DOMINATED, LETHAL, BLOCKED = range(1, 9)
# Columns of an event.
ROW, GROUP, OUTCOME, EVENT_HP = range(4)
NO_GROUP = np.int64(-1)
ORIGIN = SPARE  # in a queued state: the row that it came from and the group that was cleared, as one number
_STATUS = SPARE  # in a stored state: _DONE once it has left the queue, and 0 until then
_DONE = -1


class Frontier(NamedTuple):
    groups: Ints  # [group, index]: a count, and then the obstacles that one decision clears
    queue: Ints  # every state ever queued
    fates: Ints
    counts: Ints
    events: Ints
    is_recorded: Ints  # for each step up to the last that is, from step 0
    trial: Ints
    is_published: int


@helper
def _clear(graph: Graph, members: Ints, state: Ints) -> int:
    """Clear a group from whichever side is in reach."""
    for _ in range(members[0]):
        for node in members[1 : members[0] + 1]:
            if has(state[BITS:], node) and not is_spent(graph, state, node):
                cost = hp_cost(graph, state, node)
                if cost >= state[HP]:
                    return BLOCKED if cost == IMPOSSIBLE else LETHAL
                play(graph, state, node, cost)
    return PUSHED


@helper
def _is_adjacent(graph: Graph, members: Ints, state: Ints) -> bool:
    near = False
    for node in members[1 : members[0] + 1]:
        near |= has(state[BITS:], node)
    return near and not is_spent(graph, state, members[1])


@kernel
def fight_for_free(graph: Graph, groups: Ints, state: Ints) -> None:
    """Items come with their rooms. A group with a door in it is never free."""
    group = 0
    while group < len(groups) and not has_won(graph, state):
        free = _is_adjacent(graph, groups[group], state)
        for node in groups[group, 1 : groups[group, 0] + 1]:
            free = free and graph.nodes[node]["monster"] >= 0 and hp_cost(graph, state, node) == 0
        group = 0 if free and _clear(graph, groups[group], state) == PUSHED else group + 1


@helper
def _note(run: Frontier, row: int, group: Int, outcome: int, hp: int) -> None:
    if run.counts[TAKEN] < len(run.is_recorded) and run.is_recorded[run.counts[TAKEN]]:
        event = run.events[run.counts[EVENTS]]
        event[ROW], event[GROUP], event[OUTCOME], event[EVENT_HP] = row, group, outcome, hp
        run.counts[EVENTS] += 1


@kernel
def take_level(graph: Graph, best: Store, run: Frontier, rows: Ints, is_last: bool) -> bool:
    """Take these rows from the queue. Returns False if it runs out of room."""
    child, words = run.trial, graph.words
    for row in rows:
        state = run.queue[row]
        known = best.rows[0, find(best, state, words)[1]]
        # The published fault: a set is expanded only the first time that it leaves the queue, whatever its HP.
        skipped = known[_STATUS] == _DONE if run.is_published else state[HP] < known[HP]
        known[_STATUS] = _DONE
        fate = SKIPPED if skipped else WON if has_won(graph, state) else CUT_OFF if is_last else OPENED
        run.fates[row] = fate
        run.counts[TAKEN] += 1
        run.counts[EXPANDED] += fate == OPENED
        _note(run, row, NO_GROUP, fate, state[HP])
        if run.counts[QUEUED] + len(run.groups) > len(run.queue):
            return False
        for group in range(len(run.groups) if fate == OPENED else 0):
            if not _is_adjacent(graph, run.groups[group], state):
                continue
            copy_state(state, child, words)
            outcome = _clear(graph, run.groups[group], child)
            if outcome == PUSHED:
                fight_for_free(graph, run.groups, child)
                rival = find(best, child, words)[1]
                if rival >= 0 and child[HP] <= best.rows[0, rival, HP]:
                    outcome = DOMINATED
                else:
                    child[_STATUS] = best.rows[0, rival, _STATUS] if rival >= 0 else 0
                    keep_best(best, 0, child, hash_state(child, words, best.hp_mask), words)
                    child[ORIGIN] = row * len(run.groups) + group
                    copy_state(child, run.queue[run.counts[QUEUED]], words)
                    run.counts[QUEUED] += 1
            _note(run, row, group, outcome, child[HP])
    return True
