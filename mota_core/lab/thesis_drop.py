"""The places where the published search throws away the corrected search's best win.

The two searches skip different states long before that, mostly at no cost. So this follows the best route backwards, to
the last of its states that the published search still holds, and then searches on from that state and from its rival.
If the rival can still beat the published result, its best route is followed in the same way.
"""

from typing import NamedTuple

from mota_core.engine.layout import HP
from mota_core.jit.arrays import Ints
from mota_core.lab.thesis import MOST_DECISIONS, ThesisSearch
from mota_core.lab.thesis_kernels import SKIPPED
from mota_core.lab.thesis_trace import Reached, reached


class Rival(NamedTuple):
    reached: Reached
    step: int  # at which the published search took it from the queue
    best_win: int  # of the corrected search from this state; 0 if there is none


class Drop(NamedTuple):
    """Two states that differ only in HP. The dropped one leads to a better win than the kept one."""

    kept: Rival
    dropped: Rival


def costly_drops(published: ThesisSearch, corrected: ThesisSearch, max_states: int) -> list[Drop]:
    """The drops that lead from the corrected search's result down to the published one's, as far as they are proven."""
    drops: list[Drop] = []
    queue, fates, guide, followed = published.run.queue, published.run.fates, corrected, set[int]()
    while published.finished and guide.finished and guide.best_hp > published.best_hp:
        dropped = _last_held(published, guide)
        if dropped is None or fates[dropped] != SKIPPED or dropped in followed:
            break
        followed.add(dropped)
        kept = next(int(row) for row in published.rows_like(queue[dropped]) if fates[row] != SKIPPED)
        guide, onward = (_search_on(published, row, max_states) for row in (kept, dropped))
        # A vampire's rounding can even out the two states. Then this drop costs nothing, and a later one does.
        if guide.finished and guide.best_hp < onward.best_hp:
            drops.append(Drop(_rival(published, kept, guide), _rival(published, dropped, onward)))
    return drops


def _last_held(published: ThesisSearch, guide: ThesisSearch) -> int | None:
    """The published search's best row for the last state of the guide's best route that it matches in HP."""
    route = [0, *(row for _, row in guide.path(guide.best_row or 0))]
    for state in guide.run.queue[route[::-1]]:
        rows = published.rows_like(state)
        hps: Ints = published.run.queue[rows, HP]
        if hps.max(initial=0) >= state[HP]:
            return int(rows[hps.argmax()])
    return None


def _search_on(published: ThesisSearch, row: int, max_states: int) -> ThesisSearch:
    left = MOST_DECISIONS - len(published.path(row))
    return ThesisSearch(published.board, False, max_states, start=published.run.queue[row], most_decisions=left)


def _rival(published: ThesisSearch, row: int, onward: ThesisSearch) -> Rival:
    return Rival(reached(published, row), published.step_of(row), onward.best_hp)
