"""Why a move gave up value: its cause, its severity, and the principle of good play that it breaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from mota_core.game.floor import Node
from mota_core.game.pieces import Kind
from mota_core.review.hp_parts import Part, as_really_played, parts_of
from mota_core.review.line_pairs import CostlyMove, LinePair, line_pairs
from mota_core.review.lines import Line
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

    @cached_property
    def cause(self) -> Cause | None:
        """None where the budget does not settle whether every optimal line takes the target."""
        if self.lines.played.hp_after[0] <= 0:
            return Cause.LETHAL
        if self.target.kind == Kind.SHOP:
            return Cause.WRONG_PURCHASE
        return {True: Cause.TOO_EARLY, False: Cause.NEEDLESS, None: None}[self.lines.is_needed]

    @property
    def severity(self) -> Severity:
        if not self.move.value_after:
            return Severity.BLUNDER
        return Severity.MISTAKE if 10 * self.regret >= self.move.value_before else Severity.INACCURACY

    @property
    def principle(self) -> str | None:
        """Its number in the thesis's Table 4.2, if one of those applies."""
        cause, target = self.cause, self.target
        if cause == Cause.WRONG_PURCHASE or self.skips_a_purchase:
            return "S9"
        if target.scale and cause == Cause.TOO_EARLY:
            return "S10" if target.scale.stats else "S14"
        if target.kind == Kind.DOOR:
            return "S6"
        return {Cause.TOO_EARLY: "S3", Cause.NEEDLESS: "S5"}.get(cause) if cause and target.monster else None

    @cached_property
    def real_line(self) -> Line:
        return as_really_played(self.move, self.lines.played)

    @cached_property
    def parts(self) -> list[Part]:
        """Empty unless both lines are known to their end."""
        best, played = self.lines.best, self.lines.played
        is_whole = (self.ends_the_game or len(played.nodes) > 1) and len(self.real_line.nodes) == len(played.nodes)
        return parts_of(self.move, best, self.real_line) if best and is_whole else []

    @cached_property
    def ends_the_game(self) -> bool:
        return len(self.lines.played.nodes) == 1 and self.move.before.after(self.move.node).won

    @cached_property
    def skips_a_purchase(self) -> bool:
        """Whether the move ends the game, and loses most through what the best line buys before it."""
        if not (self.ends_the_game and self.lines.best and self.parts and self.cause == Cause.TOO_EARLY):
            return False
        nodes, largest = self.move.before.board.floor.nodes, self.parts[0].node
        buys_stats = any(nodes[node].kind == Kind.SHOP and any(nodes[node].gain[1:4]) for node in self.lines.best.nodes)
        return nodes[largest].kind == Kind.SHOP or (buys_stats and largest in self.move.targets)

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
