"""Values every turn and every option of the episodes on one floor."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import asdict

from mota_core.analysis.levels import highest_level
from mota_core.analysis.overrides import own_choices
from mota_core.analysis.replaying import Replayed, check_logged_damage, replay_episodes
from mota_core.analysis.schema import HERO_COLUMNS, SCHEMAS, conform, from_rows
from mota_core.encoding.packing import unpack
from mota_core.engine.layout import HP, Ints
from mota_core.engine.replay import COST, NO_MOVE, NODE, STATE
from mota_core.game.episode import Actor, Episode, Problem
from mota_core.game.floor import Goal, Node
from mota_core.game.pieces import Kind
from mota_core.values.loss_proof import why_no_win
from mota_core.values.optimal_route import stakes_of
from mota_core.values.play_brackets import HIGH, LOW
from mota_core.values.valuer import Valuer

_ACTION = ("kind", "level", "x", "y", "choice", "target")


class Judgement(NamedTuple):
    episodes: pl.DataFrame
    decisions: pl.DataFrame
    options: pl.DataFrame
    problems: pl.DataFrame


def judge(valuer: Valuer, episodes: Sequence[Episode], sources: Sequence[str], floor_names: Sequence[str]) -> Judgement:
    """There must be at least one episode."""
    board = valuer.board
    replayed = replay_episodes(board, episodes)
    frames = _Frames(valuer, replayed, pl.Series([episode.id for episode in episodes], dtype=pl.String))
    decisions = frames.decisions()

    damage_check, problems = cache(partial(check_logged_damage, board)), []
    for index, (episode, source) in enumerate(zip(episodes, sources, strict=True)):
        if mismatch := damage_check(episode.logged_damage):
            problems.append(Problem(source, "damage_mismatch", mismatch, episode.id))
        if found := replayed.divergences.get(index):
            problems.append(Problem(source, "diverged", f"turn {found.turn}: {found.message}", episode.id, found.turn))
    labels = {"source": sources, "floor": floor_names, "agent": [episode.agent for episode in episodes]}
    cut_off = np.array([episode.cut_off for episode in episodes])
    summary = frames.episodes(decisions, cut_off).hstack(pl.DataFrame(labels, schema=dict.fromkeys(labels, pl.String)))
    return Judgement(
        conform("episodes", summary), decisions, frames.options(), from_rows("problems", map(asdict, problems))
    )


def _unless(numbers: np.ndarray, unknown: np.ndarray) -> pl.Series:
    return pl.Series(numbers).set(pl.Series(unknown), None)


def _value(brackets: Ints) -> pl.Series:
    return _unless(brackets[:, LOW], brackets[:, LOW] == 0)


def _is_free(node: Node) -> bool:
    """A shop's offer is a choice even at no price, and so is the moment at which a multiplier is taken."""
    return node.kind != Kind.SHOP and not any(node.price) and not node.scale


def _state_names(states: Ints) -> pl.Series:
    """Equal for equal states, whatever the order of play."""
    hashed = np.zeros(len(states), np.uint64)
    for column in states.view(np.uint64).T:
        hashed = (hashed + column) * np.uint64(0x9E3779B97F4A7C15)
        hashed ^= hashed >> np.uint64(29)
    return pl.Series(hashed).cast(pl.String)


class _Frames:
    """Turns the kernels' arrays into table rows."""

    def __init__(self, valuer: Valuer, replayed: Replayed, ids: pl.Series) -> None:
        self._valuer, self._board, self._replayed, self._ids = valuer, valuer.board, replayed, ids
        self._options = self._board.options(replayed.states)
        self._values = valuer.lines(replayed.states, replayed.ends, self._options)
        self._stakes = stakes_of(replayed.states, self._options, self._values.options)
        self._episode_of = np.repeat(np.arange(len(ids)), np.diff(replayed.ends, prepend=0))
        self._numbers = np.array([turn.number if turn else 0 for turn in replayed.turns] + [0], np.int64)
        actions = [node.action for node in self._board.floor.nodes]
        self._actions = pl.DataFrame(actions, {name: SCHEMAS["options"][name] for name in _ACTION}, orient="row")

    def _described(self, nodes: Ints, prefix: str = "") -> pl.DataFrame:
        return self._actions.select(pl.all().gather(_unless(nodes, nodes < 0)).name.prefix(prefix))

    def options(self) -> pl.DataFrame:
        states, moves = self._replayed.states, self._replayed.moves
        is_turn = self._numbers[self._options[:, STATE] + 1] > 0
        options, values = self._options[is_turn], self._values.options[is_turn]
        rows = options[:, STATE] + 1
        columns = {
            "episode": self._ids.gather(self._episode_of[rows]),
            "turn": self._numbers[rows],
            "cost": options[:, COST],
            "lethal": options[:, COST] >= states[rows - 1, HP],
            "value": _value(values),
            "value_max": values[:, HIGH],
            "chosen": options[:, NODE] == moves[rows, NODE],
        }
        return conform("options", self._described(options[:, NODE]).with_columns(**columns))

    def _best_options(self) -> Ints:
        """For each state, the row of its best known option, or -1. Ties go to the one played, then to the first."""
        options, low = self._options, self._values.options[:, LOW]
        played = np.append(self._replayed.moves[:, NODE], NO_MOVE)[options[:, STATE] + 1] == options[:, NODE]
        order = np.lexsort((~played, -low, options[:, STATE]))
        order = order[low[order] > 0]
        best = np.full(len(self._replayed.states), -1)
        states, firsts = np.unique(options[order, STATE], return_index=True)
        best[states] = order[firsts]
        return best

    def _routine(self, rows: Ints) -> np.ndarray:
        """Moves that cost nothing and are not known to lower the value. Some engines play them unasked."""
        moves, values = self._replayed.moves[rows], self._values.states
        free_nodes = [index for index, node in enumerate(self._board.floor.nodes) if _is_free(node)]
        is_free = np.isin(moves[:, NODE], [NO_MOVE, *free_nodes]) & (moves[:, COST] == 0)
        routine: np.ndarray = is_free & (values[rows, HIGH] >= values[rows - 1, LOW])
        return routine

    def decisions(self) -> pl.DataFrame:
        replayed, rows = self._replayed, np.flatnonzero(self._numbers)
        turns = [turn for turn in replayed.turns if turn]
        before, after = self._values.states[rows - 1], self._values.states[rows]
        exact = after[:, LOW] == after[:, HIGH]
        regret_known = exact & (before[:, LOW] == before[:, HIGH]) & (before[:, LOW] > 0)
        is_loss = (before[:, LOW] > 0) & (after[:, HIGH] == 0)
        is_no_loss = (before[:, HIGH] == 0) | (after[:, LOW] > 0)
        # An extra last row answers to -1.
        option_nodes, option_values = np.append(self._options[:, NODE], -1), np.vstack([self._values.options, [0, 0]])
        best = self._best_options()[rows - 1]
        own_nodes, own = (found[rows] for found in own_choices(self._board, replayed, self._options))
        stakes = {name: column[rows - 1] for name, column in self._stakes._asdict().items()}
        costly = np.flatnonzero((after[:, HIGH] < before[:, LOW]) | (before[:, LOW] > 0) & (after[:, LOW] == 0))
        reasoning = pl.Series([None] * len(rows), dtype=pl.String)
        routine = self._routine(rows)
        actors = (t.actor or (Actor.ASSIST if flag else Actor.AGENT) for t, flag in zip(turns, routine, strict=True))
        columns = {
            "episode": self._ids.gather(self._episode_of[rows]),
            "turn": self._numbers[rows],
            "actor": pl.Series([actor.value for actor in actors], dtype=pl.String),
            "routine": routine,
            "hp_before": replayed.states[rows - 1, HP],
            "hp_after": replayed.states[rows, HP],
            "cost": replayed.moves[rows, COST],
            "value_before": _value(before),
            "value_before_max": before[:, HIGH],
            "value_after": _value(after),
            "value_after_max": after[:, HIGH],
            "exact": exact,
            "regret": _unless(before[:, LOW] - after[:, LOW], ~regret_known),
            **{name: _unless(column, column < 0) for name, column in stakes.items()},
            "is_loss_point": _unless(is_loss, ~is_loss & ~is_no_loss),
            "state": _state_names(replayed.states[rows - 1]),
            "best_value": _value(option_values[best]),
            "own_value": _value(option_values[own]),
            "own_value_max": _unless(option_values[own, HIGH], own < 0),
            **dict(zip(HERO_COLUMNS, unpack(replayed.states[rows]).T[1:], strict=True)),
            "reasoning": reasoning.scatter(costly, pl.Series([turns[i].reasoning for i in costly], dtype=pl.String)),
        }
        played = self._described(replayed.moves[rows, NODE])
        if len(stairs := np.flatnonzero(replayed.moves[rows, NODE] == NO_MOVE)):
            walked = [(Kind.STAIRS.value, turns[i].level, turns[i].x, turns[i].y, None, "Stairs") for i in stairs]
            filled = pl.DataFrame(walked, played.schema, orient="row")
            played = pl.DataFrame([played[name].clone().scatter(stairs, filled[name]) for name in _ACTION])
        parts = [played, self._described(option_nodes[best], "best_"), self._described(own_nodes, "own_")]
        return conform("decisions", pl.DataFrame([column for part in parts for column in part]).with_columns(**columns))

    def _spans(self) -> list[slice]:
        return [slice(first, end) for first, end in pairwise([0, *self._replayed.ends])]

    def _about_levels(self, won: np.ndarray) -> dict[str, pl.Series]:
        floor = self._board.floor
        is_flat = len(floor.terrain) == 1 and not floor.level_ids
        levels = [0 if is_flat else highest_level(floor, self._replayed.turns[span]) for span in self._spans()]
        texts = {
            "highest_floor": [
                floor.level_ids[min(level, len(floor.level_ids) - 1)] if floor.level_ids else None for level in levels
            ],
            "ending": ["normal" if flag and floor.rules and floor.goal == Goal.BOSS else None for flag in won],
            "rules": [floor.rules] * len(levels),
        }
        return {"highest_level": pl.Series(levels)} | {
            name: pl.Series(text, dtype=pl.String) for name, text in texts.items()
        }

    def _loss_reasons(self) -> list[str | None]:
        """Only without a table, where a proof is worth more than the milliseconds that its reason takes."""
        if self._valuer.table:
            return [None] * len(self._ids)
        lost = (self._replayed.states[span][self._values.states[span, HIGH] == 0] for span in self._spans())
        return [why_no_win(self._board, states[0]) if len(states) else None for states in lost]

    def episodes(self, decisions: pl.DataFrame, cut_off: np.ndarray) -> pl.DataFrame:
        """In the order given."""
        replayed, root, turn = self._replayed, self._valuer.root, pl.col("turn")
        last = replayed.ends - 1
        hp, won = replayed.states[last, HP], self._board.has_won(replayed.states[last])
        outcome = np.select([won, hp <= 0, self._stakes.n_options[last] == 0], ["won", "died", "stuck"], "unfinished")
        diverged = [found.turn if (found := replayed.divergences.get(index)) else None for index in range(len(last))]
        start = self._values.states[np.append(0, replayed.ends[:-1])]
        by_episode = decisions.group_by("episode").agg(
            turns=pl.len(),
            loss_turn=turn.filter("is_loss_point").min(),
            last_winnable_turn=turn.filter(pl.col("value_after").is_not_null()).max(),
            first_lost_turn=turn.filter(pl.col("value_after_max") == 0).min(),
        )
        end = self._values.states[last]
        regret_known = (start[:, LOW] == start[:, HIGH]) & (end[:, LOW] == end[:, HIGH]) & (start[:, LOW] > 0)
        columns = {
            "episode": self._ids,
            "diverged_turn": pl.Series(diverged, dtype=pl.Int64),
            "outcome": outcome,
            "interrupted": cut_off & (outcome == "unfinished") & (end[:, HIGH] > 0),
            "final_hp": hp,
            "hp_ratio": _unless(hp / max(root.low, 1), ~won | (not root.exact)),
            "regret": _unless(start[:, LOW] - end[:, LOW], ~regret_known),
            **self._about_levels(won),
            "loss_reason": pl.Series(self._loss_reasons(), dtype=pl.String),
            "winnable": start[:, LOW] > 0,
            "hopeless": start[:, HIGH] == 0,
        }
        return (
            pl.DataFrame(columns)
            .join(by_episode, on="episode", how="left", maintain_order="left")
            .with_columns(
                pl.col("turns").fill_null(0),
                floor_hash=pl.lit(self._board.floor.hash),
                status=pl.when(pl.col("diverged_turn").is_null()).then(pl.lit("ok")).otherwise(pl.lit("diverged")),
                last_winnable_turn=pl.coalesce("last_winnable_turn", pl.when("winnable").then(0)),
                first_lost_turn=pl.when("hopeless").then(0).otherwise("first_lost_turn"),
            )
        )
