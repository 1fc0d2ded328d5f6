"""Where the HP of a mistake went, in parts that add up to its regret or its shortfall."""

from typing import NamedTuple

import numpy as np

from mota_core.review.line_pairs import CostlyMove, LinePair, first_of_target
from mota_core.review.lines import Line


class Part(NamedTuple):
    """A target that changes the hero's HP by different amounts on the two lines."""

    node: int
    lost: int  # negative where the played line does better
    on_best_line: bool
    on_played_line: bool


class Death(NamedTuple):
    """The fight at which the played line fails with the HP that the hero really has.

    `missing`, `later` and `on_the_way` add up to the shortfall.
    """

    node: int
    hp: int
    cost: int
    later: int  # the HP that must be left over here for the fights that follow
    on_the_way: int  # how much of any borrowed HP would be drained by then; negative if it would be multiplied

    @property
    def missing(self) -> int:
        return self.cost + 1 - self.hp


def as_really_played(move: CostlyMove, played: Line) -> Line:
    """The played line without borrowed HP. Where HP changes what a move does, it ends at the hero's death."""
    if not move.hp_short:
        return played
    if move.before.board.hazards.additive:
        return played._replace(hp_after=move.before.hero.hp + played.hp_changes.cumsum())
    state, steps = move.before, []
    for node in played.nodes.tolist():
        if (cost := state.moves().get(node)) is None:
            break
        hp, state = state.hero.hp, state.after(node)
        steps.append((node, cost, state.hero.hp - hp, state.hero.hp))
        if cost >= hp:
            break
    return Line(*np.array(steps, np.int64).T)


def parts_of(move: CostlyMove, best: Line, played: Line) -> list[Part]:
    """The largest first. Their sum is the difference between the two lines' final HP."""
    target_of = first_of_target(move.before.board)
    changes, taken = np.zeros((2, 2, len(target_of)), np.int64)
    for side, line in enumerate((best, played)):
        np.add.at(changes[side], target_of[line.nodes], line.hp_changes)
        taken[side, target_of[line.nodes]] = 1
    lost = changes[0] - changes[1]
    nodes = np.argsort(-abs(lost), kind="stable")[: np.count_nonzero(lost)]
    return [Part(node, int(lost[node]), bool(taken[0, node]), bool(taken[1, node])) for node in nodes.tolist()]


def death_on(move: CostlyMove, lines: LinePair, real: Line) -> Death | None:
    hp_before = real.hp_after - real.hp_changes
    if not move.hp_short or not len(fatal := np.flatnonzero(real.costs >= hp_before)):
        return None
    step, borrowed = int(fatal[0]), lines.played
    hp, cost = int(hp_before[step]), int(real.costs[step])
    left_with_loan = int(borrowed.hp_after[step] - borrowed.hp_changes[step] - borrowed.costs[step])
    arrives = left_with_loan - (hp - cost)
    return Death(int(real.nodes[step]), hp, cost, left_with_loan - 1, move.hp_short - arrives)
