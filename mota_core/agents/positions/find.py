"""Finds critical states, on a floor or in judged episodes, and makes their rows: no state twice, and up to a limit."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from mota_core.agents.positions.baselines import is_trivial
from mota_core.agents.positions.table import SCHEMA, SPLITS, split_of
from mota_core.agents.shown import USUAL, read_shown
from mota_core.agents.state_text import option_texts, state_text
from mota_core.analysis.outputs import scan_table
from mota_core.analysis.replaying import replay_episodes
from mota_core.encoding.board import Board
from mota_core.encoding.packing import purchases_of
from mota_core.encoding.pruning import ON_DEMAND, OPTIMUM
from mota_core.engine.layout import HP
from mota_core.engine.replay import COST, NODE, STATE
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.episode import Episode, Turn
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, check_floor
from mota_core.jit.arrays import Ints
from mota_core.jit.fingerprint import digest
from mota_core.search.backward import build_table
from mota_core.values.brackets import Brackets
from mota_core.values.open_ends import may_leave
from mota_core.values.solve import search_state
from mota_core.values.state import State
from mota_core.values.value_table import solve_floor

# A layer holds at most this many states for each position wanted, and never fewer than the least.
WIDTH_PER_POSITION, LEAST_WIDTH = 5, 1_000
# Where no one table serves the floor, each layer gets its own, or failing that each option a search. Together they get
# this many times the budget of one search.
SEARCH_BUDGETS = 10
_UNKNOWN = 1 << 62
_log = logging.getLogger(__name__)
_TURN = "episode", "turn"
_ACTION = "turn", "kind", "level", "x", "y", "choice"


@dataclass
class Critical:
    """A critical state, with the exact value and the shortfall after each of its actions."""

    state: State
    history: list[int]
    values: list[int]
    hp_short: list[int | None]
    episodes: int = 0


@dataclass
class Found:
    states: list[Critical] = field(default_factory=list)
    not_exact: int = 0  # states that are or may be critical, and were left out
    trivial: int = 0  # critical states that were left out, because winning at once is best in them
    over_limit: int = 0  # critical states that were seen, and left out
    is_partial: bool = False  # only some lines of play were followed, so there are more than were seen


def harmless_pickups(board: Board) -> list[int]:
    """The items that are proven to lose nothing if they are taken at once."""
    return board.encoding(OPTIMUM).blueprint.folded


def position_id(floor_hash: str, state: State) -> str:
    """It does not depend on how states are packed. The letter keeps a spreadsheet from reading it as a number."""
    purchases = purchases_of(state.row)
    return "p" + digest(floor_hash, list(state.hero), sorted(state.cleared_nodes()), purchases)


@dataclass
class Tally:
    """What was written, and what was left out. The lists name floors."""

    floors: Counter[str] = field(default_factory=Counter)  # with positions, by split
    positions: Counter[str] = field(default_factory=Counter)  # by split
    duplicates: int = 0
    trivial: int = 0
    not_exact: int = 0
    over_limit: int = 0
    not_exact_floors: list[str] = field(default_factory=list)
    sampled_floors: list[str] = field(default_factory=list)
    floors_without_positions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Selection:
    """Which positions are wanted, and in what form."""

    limit: int
    seed: int
    shares: Sequence[int]
    keep_trivial: bool
    show: str

    def __post_init__(self) -> None:
        if not read_shown(self.show).menu:
            raise InputError("show: answers to positions are numbers, so their text needs the menu")
        if self.limit < 1 or len(self.shares) != len(SPLITS) or sum(self.shares) != 100 or min(self.shares) < 0:
            raise InputError("the limit must be 1 or more, and the three shares must sum to 100")


def floor_rows(floor: Floor, finds: Iterable[Found], wanted: Selection, tally: Tally) -> list[dict[str, Any]]:
    """The rows in the order of play. `tally` is updated."""
    floor_hash, split, states = floor.hash, split_of(floor, wanted.shares), dict[str, Critical]()
    not_exact, over_limit, is_partial = 0, 0, False
    for found in finds:
        not_exact, over_limit = not_exact + found.not_exact, over_limit + found.over_limit
        is_partial |= found.is_partial and not found.not_exact
        tally.trivial += found.trivial
        for critical in found.states:
            if (first := states.setdefault(position_id(floor_hash, critical.state), critical)) is not critical:
                first.episodes += critical.episodes
                tally.duplicates += 1
            tally.duplicates += max(0, critical.episodes - 1)
    kept = sorted(states, key=lambda position: digest(wanted.seed, position))[: wanted.limit]
    over_limit += len(states) - len(kept)

    tally.floors[split] += bool(kept)
    tally.positions[split] += len(kept)
    tally.not_exact += not_exact
    tally.over_limit += over_limit
    tally.not_exact_floors += [floor.name] * bool(not_exact)
    tally.sampled_floors += [floor.name] * bool(over_limit or is_partial)
    tally.floors_without_positions += [floor.name] * (not kept)
    about = {"split": split, "floor": floor.name, "floor_hash": floor_hash}
    kept.sort(key=lambda position: (len(states[position].history), position))
    return [{"position": position, **about, **_described(states[position], wanted.show)} for position in kept]


def _described(critical: Critical, show: str) -> dict[str, Any]:
    state, values = critical.state, critical.values
    moves, value, wins = state.moves(), max(values), sum(map(bool, values))
    survivable = len(state.survivable())
    return {
        "text": state_text(state, show),
        "options": option_texts(state),
        "costs": list(moves.values()),
        "values": values,
        "hp_short": critical.hp_short,
        "best": [number for number, its in enumerate(values) if its == value],
        "value": value,
        "hp": state.hero.hp,
        "n_options": survivable,
        "n_losing": survivable - wins,
        "forced": wins == 1,
        "has_pickup": not moves.keys().isdisjoint(harmless_pickups(state.board)),
        "episodes": critical.episodes,
        "history": critical.history,
    }


class _Layer(NamedTuple):
    """The winnable states after some number of moves. Every move clears or buys one thing, so none is in two layers."""

    states: Ints
    parents: Ints  # in the layer before
    choices: Ints  # the number of the parent's option


class _Walk:
    def __init__(self, floor: Floor, wanted: Selection, max_states: int) -> None:
        self._table, self._limit, self._keep_trivial = solve_floor(floor, max_states), wanted.limit, wanted.keep_trivial
        self._board, self._budget_left = self._table.board, SEARCH_BUDGETS * max_states
        self._rng = np.random.default_rng(int(digest(wanted.seed, floor.hash), 16))
        self._layers: list[_Layer] = []
        self._found = Found()

    def run(self) -> Found:
        root, none = self._table.root, np.zeros(1, np.int64)
        if not root.exact or not root.low:
            return Found(not_exact=int(not root.exact), is_partial=not root.exact)
        layer, critical = _Layer(self._board.start[None], none, none), list[tuple[int, int, Ints]]()
        while len(layer.states):
            self._layers.append(layer)
            layer, states = self._expand(layer.states)
            critical += [(len(self._layers) - 1, index, values) for index, values in states]
        self._found.over_limit = max(0, len(critical) - self._limit)
        self._found.states = [self._described(*critical[row]) for row in self._sample(len(critical), self._limit)]
        return self._found

    def _sample(self, count: int, most: int) -> Ints:
        return np.arange(count) if count <= most else np.sort(self._rng.choice(count, most, replace=False))

    def _expand(self, states: Ints) -> tuple[_Layer, list[tuple[int, Ints]]]:
        """The next layer, and the critical ones among these states, each with the values of its options."""
        options = self._board.options(states)
        choices = np.arange(len(options)) - np.searchsorted(options[:, STATE], options[:, STATE])
        # A state with a harmless pickup is no decision: its first is taken, and is worth what the state is.
        pickups = np.flatnonzero(np.isin(options[:, NODE], harmless_pickups(self._board)))
        busy, firsts = np.unique(options[pickups, STATE], return_index=True)
        open_ = np.flatnonzero(~np.isin(options[:, STATE], busy))
        results = self._board.results(states, options[open_])
        parents, values = options[open_, STATE], self._values(results)
        survives = options[open_, COST] < states[parents, HP]
        wins, losses, unknown = (
            np.bincount(parents[which], minlength=len(states)) > 0
            for which in (values.winnable, values.lost & survives, ~values.exact)
        )
        self._found.not_exact += int(unknown.sum())
        self._found.is_partial |= bool(unknown.any())
        edges = np.searchsorted(parents, np.arange(len(states) + 1))
        critical = [(i, values.low[edges[i] : edges[i + 1]]) for i in np.flatnonzero(wins & losses & ~unknown).tolist()]
        if not self._keep_trivial:
            wins_at_once, count = self._board.has_won(results), len(critical)
            critical = [(i, its) for i, its in critical if not is_trivial(its, wins_at_once[edges[i] : edges[i + 1]])]
            self._found.trivial += count - len(critical)

        onward = np.concatenate([pickups[firsts], open_[values.winnable]])
        children, firsts = np.unique(self._board.results(states, options[onward]), axis=0, return_index=True)
        kept = self._sample(len(children), max(LEAST_WIDTH, WIDTH_PER_POSITION * self._limit))
        self._found.is_partial |= len(kept) < len(children)
        onward = onward[firsts[kept]]
        return _Layer(children[kept], options[onward, STATE], choices[onward]), critical

    def _values(self, states: Ints) -> Brackets:
        low, high = self._values_in_model(states)
        if self._board.floor.beyond:
            high = np.where([may_leave(self._board, state) for state in states], _UNKNOWN, high)
        return Brackets(low, high)

    def _values_in_model(self, states: Ints) -> Brackets:
        table, max_states = self._table.stored, self._table.max_states
        if not table and self._budget_left > 0 and (states[:, HP] > 0).any():
            table = build_table(self._board, ON_DEMAND, states, max_states)
            self._budget_left -= len(table.states) if table else max_states
        if table and len(states):
            values = table.values(states)
            return Brackets(values, values)
        low, high = np.zeros(len(states), np.int64), np.full(len(states), _UNKNOWN)
        for index, state in enumerate(states):
            if self._budget_left > 0 or state[HP] <= 0:
                found = search_state(self._board, state, max_states)
                low[index], high[index] = found.low, found.high
                self._budget_left -= found.states
        return Brackets(low, high)

    def _described(self, depth: int, index: int, values: Ints) -> Critical:
        row, history = self._layers[depth].states[index], []
        for layer in self._layers[depth:0:-1]:
            history.append(int(layer.choices[index]))
            index = layer.parents[index]
        lost = np.flatnonzero(values == 0)
        results = self._board.results(row[None], self._board.options(row[None])[lost])
        short, hp_short = self._table.shortfalls.of(results, lost).hp, list[int | None]([0] * len(values))
        for place, option in enumerate(lost):
            hp_short[option] = short.get(place)
        return Critical(State(self._board, row), history[::-1], values.tolist(), hp_short)


def critical_on_floor(floor: Floor, wanted: Selection, max_states: int) -> Found:
    """The critical states of a player who takes each harmless item at once, or a sample of them."""
    return _Walk(floor, wanted, max_states).run()


def make_positions(
    floors: Floor | Iterable[Floor],
    *,
    limit: int = 1000,
    seed: int = 0,
    shares: Sequence[int] = (80, 10, 10),
    keep_trivial: bool = False,
    show: str = USUAL,
    max_states: int = PIPELINE_BUDGET,
    engine: EngineFile = None,
) -> pl.DataFrame:
    """Find the critical states of floors, each with its text and the exact value of every option.

    A state whose values are not exact is left out, and a warning is logged that names its floor.

    Args:
        floors: A floor or several, such as `load_floor` returns.
        limit: The most positions of one floor. Past it, they are sampled.
        seed: Decides that sample.
        shares: The percentages of floors for train, validation and test.
        keep_trivial: Also keep the states in which a move that wins at once is optimal.
        show: The parts of the text, as in `state_text`. It must have the menu.
        max_states: The most states of one search on a floor.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        A polars table with the rows that `mota positions` writes. docs/positions.md lists its columns.

    Raises:
        InputError: A floor or an argument cannot be used.
    """
    wanted, tally, distinct = Selection(limit, seed, shares, keep_trivial, show), Tally(), dict[str, Floor]()
    for floor in [floors] if isinstance(floors, Floor | str | os.PathLike) else floors:
        if not isinstance(floor, Floor):
            raise InputError(f"make_positions takes floors, as from load_floor, and not a {type(floor).__name__}")
        distinct.setdefault(floor.hash, with_engine(check_floor(floor), engine))
    rows = [
        row
        for floor in distinct.values()
        for row in floor_rows(floor, [critical_on_floor(floor, wanted, max_states)], wanted, tally)
    ]
    if tally.not_exact:
        _log.warning("%d states are left out as not exact, of %s", tally.not_exact, ", ".join(tally.not_exact_floors))
    return pl.DataFrame(rows, schema=SCHEMA)


class JudgedStates:
    """The states of an outputs folder that are critical or may be, each with one turn that was played from it."""

    def __init__(self, outputs: Path) -> None:
        self._outputs, episodes = outputs, scan_table(outputs, "episodes").collect()
        self.floors = episodes.unique("floor_hash", keep="first", maintain_order=True).to_dicts()
        decisions, options = scan_table(outputs, "decisions"), scan_table(outputs, "options")
        floor_of, value = episodes.lazy().select("episode", "floor_hash"), pl.col("value").fill_null(0)
        turns = decisions.filter(pl.col("critical").fill_null(True)).select(*_TURN, "state")
        inexact = options.filter(value != pl.col("value_max")).select(*_TURN, is_exact=False).unique()
        # One episode's search may settle a state that another's did not, so a turn with exact values goes first.
        states = (
            turns.join(inexact, on=_TURN, how="left")
            .join(floor_of, on="episode")
            .with_columns(pl.col("is_exact").fill_null(True))
            .sort(~pl.col("is_exact"), *_TURN)
            .group_by("floor_hash", "state", maintain_order=True)
            .agg(pl.col(*_TURN, "is_exact").first(), episodes=pl.col("episode").n_unique())
            .collect()
        )
        listed = options.join(states.lazy(), on=_TURN, how="semi", maintain_order="left")
        listed = listed.group_by(_TURN).agg(value, "cost", "hp_short")
        played = decisions.select("episode", *_ACTION).join(states.lazy(), on="episode", how="semi")
        self._states = states.join(listed.collect(), on=_TURN, how="left").partition_by("floor_hash", as_dict=True)
        self._played = (
            played.join(floor_of, on="episode").sort(_TURN).collect().partition_by("floor_hash", as_dict=True)
        )

    def on(self, floor: Floor, wanted: Selection) -> Found:
        if (states := self._states.get((floor.hash,))) is None:
            return Found()
        games = self._played[(floor.hash,)].partition_by("episode", maintain_order=True)
        episodes = [
            Episode(game["episode"][0], floor.name, None, tuple(Turn(*row) for row in game.select(_ACTION).rows()))
            for game in games
        ]
        plays, turns, divergences = replay_episodes(Board(floor), episodes)
        before = {(episodes[plays.game_of[at]].id, turn.number): at - 1 for at, turn in enumerate(turns) if turn}
        # A logged fight against a monster that cannot be hurt does not replay from the tables, but its position does.
        before |= {(episodes[game].id, found.turn): plays.ends[game] - 1 for game, found in divergences.items()}
        options = plays.board.options(plays.states)
        edges = np.searchsorted(options[:, STATE], np.arange(len(turns) + 1))
        # The number of the option taken from each position, or -1 where the turn was a mere walk.
        taken, moves = np.full(len(turns), -1), plays.moves.take((options[:, STATE] + 1) % len(turns))
        chosen = np.flatnonzero(moves.known & (moves.entries == options[:, NODE]))
        taken[options[chosen, STATE]] = chosen - edges[options[chosen, STATE]]

        found = Found(not_exact=int((~states["is_exact"]).sum()))
        for row in states.filter("is_exact").sort(_TURN).iter_rows(named=True):
            at = before.get((row["episode"], row["turn"]))
            if at is None or options[edges[at] : edges[at + 1], COST].tolist() != row["cost"]:
                raise InputError(
                    f"{self._outputs}: turn {row['turn']} of {row['episode']} has other options under today's rules; "
                    "run the workflow again"
                )
            results = plays.board.results(plays.states, options[edges[at] : edges[at + 1]])
            if not wanted.keep_trivial and is_trivial(row["value"], plays.board.has_won(results)):
                found.trivial += 1
                continue
            history = taken[plays.starts[plays.game_of[at]] : at]
            found.states.append(
                Critical(
                    plays.state(at), history[history >= 0].tolist(), row["value"], row["hp_short"], row["episodes"]
                )
            )
        return found
