"""The rows that judging gives for turns, options, mistakes and lines."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

import numpy as np
import polars as pl

from mota_core.analysis.overrides import own_choices
from mota_core.analysis.schema import HERO_COLUMNS, SCHEMAS
from mota_core.game.episode import Actor, Cost, Turn
from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import Action, Kind
from mota_core.jit.arrays import Flags, Ints
from mota_core.review.explanations import explain_mistake
from mota_core.review.lines import Line
from mota_core.review.reviewed_plays import ReviewedPlays
from mota_core.values.brackets import Partial, partial

Column = Partial | np.ndarray | pl.Series
_NO_LINE = Line(*np.zeros((len(Line._fields), 0), np.int64))


def series(column: Column) -> pl.Series:
    """What is missing becomes null."""
    if isinstance(column, Partial):
        return pl.Series(column.entries).zip_with(pl.Series(column.known), pl.Series([None]))
    return column if isinstance(column, pl.Series) else pl.Series(column)


def texts(values: Iterable[str | None]) -> pl.Series:
    return pl.Series(list(values), dtype=pl.String)


def cost_columns(costs: Sequence[Cost]) -> dict[str, pl.Series]:
    types = SCHEMAS["episodes"]
    return {name: pl.Series(list(map(attrgetter(name), costs)), dtype=types[name]) for name in Cost.__struct_fields__}


def frame(columns: Mapping[str, Column]) -> pl.DataFrame:
    return pl.DataFrame({name: series(column) for name, column in columns.items()})


class ActionColumns:
    """Describes nodes of one floor in the columns of an `Action`."""

    def __init__(self, floor: Floor) -> None:
        schema = {name: SCHEMAS["options"][name] for name in Action._fields}
        self._actions = pl.DataFrame([node.action for node in floor.nodes], schema, orient="row")

    def of(self, nodes: Column, prefix: str = "", leave_out: tuple[str, ...] = ()) -> dict[str, pl.Series]:
        rows = series(nodes).cast(pl.UInt32)
        return {prefix + column.name: column.gather(rows) for column in self._actions if column.name not in leave_out}


def turn_numbers(turns: Sequence[Turn | None]) -> Ints:
    """For each position, the number of the turn that led there. A start is turn 0."""
    return np.array([turn.number if turn else 0 for turn in turns], np.int64)


def _is_free(node: Node) -> bool:
    """A shop's offer is a choice even at no price, and so is the moment at which a multiplier is taken."""
    return node.kind != Kind.SHOP and not any(node.price) and not node.scale


class TurnRows:
    def __init__(
        self, reviewed: ReviewedPlays, turns: Sequence[Turn | None], ids: pl.Series, actions: ActionColumns
    ) -> None:
        """`turns` has the turn that led to each position, and `ids` each game's episode."""
        self._reviewed, self._valued, self._plays = reviewed, reviewed.valued, reviewed.valued.plays
        self._turns, self._ids, self._numbers, self._actions = turns, ids, turn_numbers(turns), actions
        self._after = self._plays.after_turns
        self._before = self._after - 1
        self._played = [turn for turn in turns if turn]

    def _names(self, positions: Ints) -> dict[str, Column]:
        """The episode and the turn that led to each position."""
        return {"episode": self._ids.gather(self._plays.game_of[positions]), "turn": self._numbers[positions]}

    def options(self) -> dict[str, Column]:
        """The options in a game's last position belong to no turn, and are left out."""
        options, plays = self._valued.options, self._plays
        rows = np.flatnonzero(options.position + 1 < plays.ends[plays.game_of[options.position]])
        values = options.values.take(rows)
        return {
            **self._names(options.position[rows] + 1),
            **self._actions.of(options.node[rows]),
            "cost": options.cost[rows],
            "lethal": options.lethal[rows],
            "value": values.best,
            "value_max": values.high,
            "chosen": options.chosen[rows],
            "hp_short": self._reviewed.options_hp_short.take(rows),
        }

    def decisions(self) -> dict[str, Column]:
        plays, stakes, routine = self._plays, self._valued.stakes, self._routine()
        before, after = self._valued.values.take(self._before), self._valued.values.take(self._after)
        is_loss = before.winnable & after.lost
        may_have_cost = (after.high < before.low) | (before.winnable & ~after.winnable)
        by_default = texts([Actor.AGENT, Actor.ASSIST]).gather(routine.astype(np.uint32))
        return {
            **self._names(self._after),
            **self._played_actions(),
            "actor": texts(map(attrgetter("actor"), self._played)).fill_null(by_default),
            "routine": routine,
            "hp_before": plays.hp[self._before],
            "hp_after": plays.hp[self._after],
            "cost": plays.costs[self._after],
            "value_before": before.best,
            "value_before_max": before.high,
            "value_after": after.best,
            "value_after_max": after.high,
            "exact": after.exact,
            "regret": before.regret_to(after),
            "estimated_regret": before.estimated_regret_to(after),
            "hp_short_before": self._reviewed.hp_short.take(self._before),
            "hp_short_after": self._reviewed.hp_short.take(self._after),
            "short_of": texts(self._reviewed.short_of[self._after]),
            "n_options": stakes.n_options[self._before],
            "n_losing": stakes.n_losing.take(self._before),
            "critical": stakes.critical.take(self._before),
            "forced": stakes.forced.take(self._before),
            "is_loss_point": partial(is_loss, is_loss | before.lost | after.winnable),
            "state": pl.Series(plays.state_ids()[self._before]).cast(pl.String),
            **self._alternatives(),
            **dict(zip(HERO_COLUMNS, plays.heroes[self._after, 1:].T, strict=True)),
            **cost_columns([turn.cost for turn in self._played]),
            "override_reason": texts(map(attrgetter("override_reason"), self._played)),
            "reasoning": texts(
                turn.reasoning if keep else None
                for turn, keep in zip(self._played, may_have_cost.tolist(), strict=True)
            ),
        }

    def _routine(self) -> Flags:
        """Moves that cost nothing and are not known to lower the value. Some engines play them unasked."""
        moves, values = self._plays.moves.take(self._after), self._valued.values
        free_nodes = [index for index, node in enumerate(self._plays.board.floor.nodes) if _is_free(node)]
        is_free = (~moves.known | np.isin(moves.entries, free_nodes)) & (self._plays.costs[self._after] == 0)
        routine: Flags = is_free & (values.high[self._after] >= values.low[self._before])
        return routine

    def _played_actions(self) -> dict[str, pl.Series]:
        """A walk over free stairs is no node, and nor is a purchase that did nothing. The log says which it was."""
        moves = self._plays.moves.take(self._after)
        columns, walks = self._actions.of(moves), np.flatnonzero(~moves.known)
        turns = (self._played[row] for row in walks)
        idle = [
            (Kind.SHOP.value, turn.level, None, None, None, "Unpaid offer")
            if turn.kind == Kind.SHOP
            else (Kind.STAIRS.value, turn.level, turn.x, turn.y, None, "Stairs")
            for turn in turns
        ]
        for name, entries in zip(Action._fields, zip(*idle, strict=True), strict=False):
            columns[name].scatter(walks, pl.Series(entries, dtype=columns[name].dtype))
        return columns

    def _alternatives(self) -> dict[str, Column]:
        """The best option, and after an override the agent's own choice."""
        options, own = self._valued.options, own_choices(self._valued, self._turns)
        best, own_option = self._valued.best_options.take(self._before), own.options.take(self._after)
        return {
            **self._actions.of(partial(options.node).take(best), "best_", leave_out=("kind",)),
            "best_value": options.values.best.take(best),
            **self._actions.of(own.nodes.take(self._after), "own_", leave_out=("kind", "choice")),
            "own_value": options.values.best.take(own_option),
            "own_value_max": partial(options.values.high).take(own_option),
        }


def mistake_rows(reviewed: ReviewedPlays, decisions: pl.DataFrame) -> pl.DataFrame:
    """`decisions` has a row for each turn of the games, in their order."""
    mistakes, which = reviewed.mistakes
    short_of = dict(zip(which.tolist(), reviewed.short_of[reviewed.mistaken], strict=True))
    columns: dict[str, Column] = {
        "cause": texts(mistake.cause and mistake.cause.value for mistake in mistakes),
        "severity": texts(mistake.severity.value for mistake in mistakes),
        "principle": texts(mistake.principle for mistake in mistakes),
        "cost_on_best_line": pl.Series([mistake.cost_on_best_line for mistake in mistakes], dtype=pl.Int64),
        "explanation": texts(explain_mistake(mistake, short_of[place]) for place, mistake in enumerate(mistakes)),
    }
    return decisions[np.searchsorted(reviewed.valued.plays.after_turns, reviewed.mistaken)].hstack(
        frame(columns)[which]
    )


def line_columns(reviewed: ReviewedPlays, mistake_table: pl.DataFrame, actions: ActionColumns) -> dict[str, Column]:
    mistakes, which = reviewed.mistakes
    lines = [line for place in which for line in (mistakes[place].lines.best or _NO_LINE, mistakes[place].lines.played)]
    steps = Line(*map(np.concatenate, zip(_NO_LINE, *lines, strict=True)))
    lengths = np.array([len(line.nodes) for line in lines], np.int64)
    line_of = np.repeat(np.arange(len(lines)), lengths)
    return {
        "episode": mistake_table["episode"].gather(line_of // 2),
        "turn": mistake_table["turn"].gather(line_of // 2),
        "line": texts(["best", "played"]).gather(line_of % 2),
        "step": np.arange(len(line_of)) - (np.cumsum(lengths) - lengths)[line_of] + 1,
        **actions.of(steps.nodes),
        "hp_change": steps.hp_changes,
        "hp_after": steps.hp_after,
    }
