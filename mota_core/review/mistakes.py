"""Why a move gave up value: its cause, its severity, and the principle of good play that it breaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from mota_core.game.floor import Node
from mota_core.game.pieces import Kind
from mota_core.review.line_pairs import CostlyMove, LinePair, line_pairs
from mota_core.values.value_table import ValueTable


class Cause(StrEnum):
    LETHAL = "lethal"
    WRONG_PURCHASE = "wrong_purchase"
    TOO_EARLY = "too_early"
    NEEDLESS = "needless"


class Severity(StrEnum):
    BLUNDER = "blunder"
    MISTAKE = "mistake"
    INACCURACY = "inaccuracy"


@dataclass(frozen=True)
class Mistake:
    move: CostlyMove
    lines: LinePair

    @property
    def target(self) -> Node:
        return self.move.before.board.floor.nodes[self.move.node]

    @property
    def regret(self) -> int:
        return self.move.value_before - self.move.value_after

    @property
    def cause(self) -> Cause | None:
        """None where the budget does not settle whether any optimal line takes the target."""
        if self.lines.played.hp_after[0] <= 0:
            return Cause.LETHAL
        if self.target.kind == Kind.SHOP:
            return Cause.WRONG_PURCHASE
        return {True: Cause.TOO_EARLY, False: Cause.NEEDLESS, None: None}[self.lines.taken_later]

    @property
    def severity(self) -> Severity:
        if not self.move.value_after:
            return Severity.BLUNDER
        return Severity.MISTAKE if 10 * self.regret >= self.move.value_before else Severity.INACCURACY

    @property
    def principle(self) -> str | None:
        """Its number in the thesis's Table 4.2, if one of those applies."""
        cause, target = self.cause, self.target
        if cause == Cause.WRONG_PURCHASE:
            return "S9"
        if target.scale and cause == Cause.TOO_EARLY:
            return "S10" if target.scale.stats else "S14"
        if target.kind == Kind.DOOR:
            return "S6"
        return {Cause.TOO_EARLY: "S3", Cause.NEEDLESS: "S5"}.get(cause) if cause and target.monster else None

    @property
    def cost_on_best_line(self) -> int | None:
        step = self.step_on_best_line
        return int(self.lines.best.costs[step]) if self.lines.best and step is not None else None

    @cached_property
    def step_on_best_line(self) -> int | None:
        """Where the best line first takes the target, if it does."""
        nodes, targets = self.lines.best.nodes.tolist() if self.lines.best else [], self.move.targets
        return next((step for step, node in enumerate(nodes) if node in targets), None)


def review(table: ValueTable, moves: Sequence[CostlyMove]) -> list[Mistake]:
    return list(map(Mistake, moves, line_pairs(table, moves))) if moves else []
