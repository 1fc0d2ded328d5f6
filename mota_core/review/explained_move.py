"""One move from one state: what it gave up, and why."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mota_core.game.floor import Floor
from mota_core.game.pieces import Action
from mota_core.game.wording import describe_bracket
from mota_core.review.explanations import explain_loss, explain_mistake
from mota_core.review.line_pairs import CostlyMove
from mota_core.review.lines import Line
from mota_core.review.mistakes import review
from mota_core.values.state import State
from mota_core.values.value_table import Value, ValueTable


class LineStep(NamedTuple):
    """An action, by how much it changes the hero's HP, and the HP after it."""

    action: Action
    hp_change: int
    hp_after: int


@dataclass(frozen=True)
class Explanation:
    """What `explain_move` returns. `cause`, `severity`, `principle` and the lines are filled only if `regret` > 0.

    Attributes:
        before: The value of the state.
        after: The value after the move.
        regret: The value given up. None if the game was already lost, or if a value is not exact.
        short_of: After the move, "hp" or what else is lacking. None if a win exists, or if that is unknown.
        text: A few sentences, which say only what is proven.
        cause: "lethal", "wrong_purchase", "too_early" or "needless". None if the budget does not settle it.
        severity: "blunder", "mistake" or "inaccuracy".
        principle: The strategy principle that the move breaks, such as "S3", if one applies.
        best_line: An optimal line from the state. Empty if the budget does not find one.
        played_line: The move, and then the best that it left. From the second step on, its HP includes `hp_short`.
    """

    before: Value
    after: Value
    regret: int | None
    short_of: str | None
    text: str
    cause: str | None = None
    severity: str | None = None
    principle: str | None = None
    best_line: tuple[LineStep, ...] = ()
    played_line: tuple[LineStep, ...] = ()

    @property
    def hp_short(self) -> int | None:
        """The least extra HP that would win after the move."""
        return self.after.hp_short


def explain_move(table: ValueTable, state: State, action: Action | tuple[int, int]) -> Explanation:
    """Return the `Explanation` of one move.

    Args:
        table: The values of the state's floor.
        state: The state before the move.
        action: One of `state.actions()`, or the (x, y) of a tile on level 0.

    Raises:
        IllegalActionError: The action is not legal in this state.
        ValueError: The state is from another floor.
    """
    node, result = state.node_of(action), state.play(action)
    before, after = _narrowed(table.probe(state), table.probe(result))
    short_of = _short_of(table, result, after)
    regret = before.best - (after.best or 0) if before.best and before.exact and after.exact else None
    if not regret:
        return Explanation(before, after, regret, short_of, _without_regret(before, after, result, short_of))
    move = CostlyMove(state, node, state.cost(action), before.upper_bound, after.upper_bound, after.hp_short)
    (mistake,) = review(table, [move])
    return Explanation(
        before,
        after,
        regret,
        short_of,
        explain_mistake(mistake, short_of),
        cause=mistake.cause.value if mistake.cause else None,
        severity=mistake.severity.value,
        principle=mistake.principle,
        best_line=_steps(table.board.floor, mistake.lines.best),
        played_line=_steps(table.board.floor, mistake.lines.played),
    )


def _narrowed(before: Value, after: Value) -> tuple[Value, Value]:
    """A move never raises the value, so each of two brackets bounds the other."""
    if (after.best or 0) > (before.best or 0):
        before = Value(after.best, before.upper_bound, 0)
    return before, replace(after, upper_bound=min(before.upper_bound, after.upper_bound))


def _short_of(table: ValueTable, state: State, value: Value) -> str | None:
    if value.hp_short or state.hero.hp <= 0:
        return "hp"
    rows, games = state.row[None], np.zeros(1, np.int64)
    if value.lost and table.shortfalls.of(rows, games).hopeless[0]:
        lacking: str | None = table.shortfalls.lacking(rows, games)[0]
        return lacking
    return None


def _without_regret(before: Value, after: Value, result: State, short_of: str | None) -> str:
    if before.lost:
        was = f"The game was already lost{f', by {before.hp_short} HP' if before.hp_short else ''}."
        now = "the hero is dead" if result.hero.hp <= 0 else explain_loss(after.hp_short, short_of, None)
        return f"{was} After this move, {now}." if now else was
    if before.exact and after.exact:
        return f"This move is optimal: the best final HP stays {after.best}."
    old, new = (describe_bracket(value.best, value.upper_bound) for value in (before, after))
    if (least := (before.best or 0) - after.upper_bound) > 0:
        return f"This move gives up at least {least} HP. The value is {old} before it, and {new} after it."
    return f"Whether this move costs anything is unknown. The value is {old} before it, and {new} after it."


def _steps(floor: Floor, line: Line | None) -> tuple[LineStep, ...]:
    if not line:
        return ()
    actions = (floor.nodes[node].action for node in line.nodes)
    return tuple(map(LineStep, actions, line.hp_changes.tolist(), line.hp_after.tolist()))
