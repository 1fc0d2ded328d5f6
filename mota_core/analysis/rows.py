"""The rows that judging gives for episodes, turns, options, mistakes and lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from operator import attrgetter

import numpy as np
import polars as pl
from polars import col

from mota_core.analysis.levels import highest_level
from mota_core.analysis.overrides import own_choices
from mota_core.analysis.replaying import Divergence, Replayed
from mota_core.analysis.schema import HERO_COLUMNS, SCHEMAS
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.game.episode import Actor, Cost, Episode, Stop, Turn
from mota_core.game.floor import Floor, Goal, Node
from mota_core.game.pieces import Action, Kind
from mota_core.jit.arrays import Flags, Ints
from mota_core.review.explanations import explain_loss, explain_mistake
from mota_core.review.lines import Line
from mota_core.review.reviewed_plays import ReviewedPlays
from mota_core.values.brackets import Partial, partial, scattered
from mota_core.values.open_ends import is_at_an_exit
from mota_core.values.plays import Plays
from mota_core.values.value_table import ValueTable

Column = Partial | np.ndarray | pl.Series
_NO_LINE = Line(*np.zeros((len(Line._fields), 0), np.int64))


def series(column: Column) -> pl.Series:
    """What is missing becomes null."""
    if isinstance(column, Partial):
        return pl.Series(column.entries).scatter(np.flatnonzero(~column.known), None)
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
        rows = series(nodes)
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
        actors = zip(self._played, routine.tolist(), strict=True)
        return {
            **self._names(self._after),
            **self._played_actions(),
            "actor": texts((turn.actor or (Actor.ASSIST if flag else Actor.AGENT)).value for turn, flag in actors),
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
            "override_reason": texts(turn.override_reason for turn in self._played),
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


def episode_columns(
    table: ValueTable, episodes: Sequence[Episode], replayed: Replayed, reviewed: ReviewedPlays
) -> dict[str, Column]:
    plays, valued, values, root = replayed.plays, reviewed.valued, reviewed.valued.values, table.root
    last, numbers = plays.ends - 1, partial(turn_numbers(replayed.turns))
    hp, won, end = plays.hp[last], plays.won[last], values.take(last)
    is_stuck = valued.stakes.n_options[last] == 0
    if table.board.floor.beyond:
        is_stuck &= [not is_at_an_exit(plays.state(position)) for position in last]
    outcome = np.select([won, hp <= 0, is_stuck], ["won", "died", "stuck"], "unfinished")
    divergences = [replayed.divergences.get(index) for index in range(len(episodes))]
    is_cut_short = (last - plays.starts < [len(episode.turns) for episode in episodes]).tolist()
    stops = list(map(_stop, episodes, divergences, is_cut_short))
    losses = plays.after_turns[values.winnable[plays.after_turns - 1] & values.lost[plays.after_turns]]
    first_lost = _first_in_each_game(plays, np.flatnonzero(values.lost))
    hp_ratio = hp / max(root.low, 1)
    without_win = _share_killed(plays) * np.where(hp > 0, 0.35, 0.15)
    return {
        "floor_hash": texts([table.board.floor.hash] * len(episodes)),
        "agent": texts(episode.agent for episode in episodes),
        "condition": texts(episode.condition for episode in episodes),
        "metadata": texts(episode.metadata for episode in episodes),
        "status": texts("diverged" if found else "ok" for found in divergences),
        "diverged_turn": pl.Series([found and found.turn for found in divergences], dtype=pl.Int64),
        "outcome": outcome,
        "ended_by": texts(ended_by for ended_by, _ in stops),
        "last_reply": texts(reply for _, reply in stops),
        "play": texts(_play_ids(plays)),
        "final_hp": hp,
        "hp_ratio": partial(hp_ratio, won & root.exact),
        "regret": values.take(plays.starts).regret_to(end),
        "turns": last - plays.starts,
        "loss_turn": numbers.take(_first_in_each_game(plays, losses)),
        "last_winnable_turn": numbers.take(_first_in_each_game(plays, np.flatnonzero(values.winnable)[::-1])),
        "first_lost_turn": numbers.take(first_lost),
        "loss_reason": texts(_loss_reasons(table, reviewed, first_lost)),
        "hp_short_at_loss": reviewed.hp_short.take(first_lost),
        "hp_short_at_end": reviewed.hp_short.take(last),
        "goal_score": partial(np.where(won, 0.5 + 0.5 * hp_ratio, without_win), ~won | root.exact),
        **cost_columns([episode.cost for episode in episodes]),
        **_level_columns(replayed, won),
    }


def _stop(episode: Episode, divergence: Divergence | None, is_cut_short: bool) -> tuple[str, str | None]:
    """Why the episode stopped if its game has not ended, and the reply at which it did."""
    if episode.cut_off or (divergence and divergence.leaves_model):
        return Stop.CUT_OFF.value, episode.last_reply
    if divergence and divergence.illegal:
        return Stop.ILLEGAL_ANSWER.value, divergence.illegal.reasoning
    if divergence and is_cut_short:
        return "diverged", None
    return (episode.stop or Stop.GAVE_UP).value, episode.last_reply


def with_failures(episodes: pl.DataFrame) -> pl.DataFrame:
    """Say who counts, and why each failure is one. A game that was already lost is not blamed on how it stopped."""
    is_cut_off, is_unfinished = col("ended_by") == Stop.CUT_OFF.value, col("outcome") == "unfinished"
    loss = pl.when(col("last_winnable_turn").is_null()).then(pl.lit("no_win")).otherwise(pl.lit("lost_by_move"))
    why = pl.when(col("first_lost_turn").is_not_null() | ~is_unfinished).then(loss).otherwise("ended_by")
    return episodes.with_columns(
        interrupted=is_cut_off & is_unfinished,
        ended_by=pl.when(is_cut_off | is_unfinished).then("ended_by"),
        failure=pl.when(col("outcome") != "won", ~(is_cut_off & is_unfinished)).then(why),
    )


def _play_ids(plays: Plays) -> Iterator[str]:
    moves, is_move = plays.moves
    return (blake2b(moves[span][is_move[span]].tobytes(), digest_size=8).hexdigest() for span in plays.spans())


def _share_killed(plays: Plays) -> np.ndarray:
    """For each game, the share of monsters that were fought. A fatal fight removes its monster too, as in run logs."""
    monsters = [index for index, node in enumerate(plays.board.floor.nodes) if node.monster]
    fights = plays.moves.known & np.isin(plays.moves.entries, monsters)
    return np.bincount(plays.game_of[fights], minlength=len(plays.ends)) / max(len(monsters), 1)


def _first_in_each_game(plays: Plays, positions: Ints) -> Partial:
    games, firsts = np.unique(plays.game_of[positions], return_index=True)
    return scattered(len(plays.ends), games, positions[firsts])


def _loss_reasons(table: ValueTable, reviewed: ReviewedPlays, first_lost: Partial) -> Iterator[str | None]:
    plays, (mistakes, which) = reviewed.valued.plays, reviewed.mistakes
    mistake_at = {position: mistakes[i] for position, i in zip(reviewed.mistaken.tolist(), which, strict=True)}
    for position in map(first_lost.get, range(len(plays.ends))):
        if position is None or plays.hp[position] <= 0:
            yield None if position is None else "the hero is dead"
            continue
        short = reviewed.hp_short.get(position)
        # A proof names the obstacle, but takes milliseconds. It is sought only where states had to be searched anyway.
        proof = None if short or table.stored else proof_of_loss(table.board, plays.states[position])
        reason = proof or explain_loss(short, reviewed.short_of[position], mistake_at.get(position))
        yield reason or "every order of play runs out of HP or keys"


def _level_columns(replayed: Replayed, won: Flags) -> dict[str, Column]:
    floor = replayed.plays.board.floor
    is_flat, names = len(floor.terrain) == 1 and not floor.level_ids, floor.level_ids
    levels = [0 if is_flat else highest_level(floor, replayed.turns[span]) for span in replayed.plays.spans()]
    lowest_ending = min((node.at.level for node in floor.nodes if node.wins), default=0)
    last_turns = (replayed.turns[end - 1] for end in replayed.plays.ends)
    endings = ["hidden" if turn and turn.level > lowest_ending else "normal" for turn in last_turns]
    has_ending = won & bool(floor.rules and floor.goal == Goal.BOSS)
    return {
        "highest_level": np.array(levels),
        "highest_floor": texts(names[min(level, len(names) - 1)] if names else None for level in levels),
        "ending": texts(ending if flag else None for ending, flag in zip(endings, has_ending, strict=True)),
        "rules": texts([floor.rules] * len(levels)),
    }
