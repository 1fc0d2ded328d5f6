"""Many games on one floor: their states as the moves replay, and the value of each state and option."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import unpack
from mota_core.encoding.pruning import OPTIMUM
from mota_core.engine import replay
from mota_core.engine.layout import HP
from mota_core.engine.replay import COST, ILLEGAL, NO_MOVE, NODE, STATE
from mota_core.jit.arrays import Flags, Ints
from mota_core.values.brackets import Brackets, Partial, partial, scattered
from mota_core.values.open_ends import may_leave_along
from mota_core.values.play_brackets import bracket_play
from mota_core.values.state import State
from mota_core.values.value_table import ValueTable

# The nodes that a logged action can mean, in the order in which to try them. None is a walk that changes nothing.
Meaning = Sequence[int | None]
_OPTIONS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Plays:
    """The games lie end to end. Each has a position for its start, and then one for the state after each turn."""

    board: Board
    states: Ints
    ends: Ints  # for each game, the position after its last
    moves: Partial  # the node whose move led to each position; missing at a start and after a mere walk
    costs: Ints  # the HP that the move cost

    @cached_property
    def starts(self) -> Ints:
        return np.append(0, self.ends[:-1])

    @cached_property
    def game_of(self) -> Ints:
        return np.repeat(np.arange(len(self.ends)), self.ends - self.starts)

    @cached_property
    def after_turns(self) -> Ints:
        """The positions that follow a turn, which are all but the starts."""
        return np.delete(np.arange(len(self.states)), self.starts)

    def spans(self) -> list[slice]:
        return [slice(first, end) for first, end in pairwise([0, *self.ends.tolist()])]

    def state(self, position: int) -> State:
        return State(self.board, self.states[position])

    @property
    def hp(self) -> Ints:
        return self.states[:, HP]

    @cached_property
    def won(self) -> Flags:
        return self.board.has_won(self.states)

    @cached_property
    def heroes(self) -> Ints:
        """A column for each field of `Resources`."""
        return unpack(self.states)

    def state_ids(self) -> np.ndarray:
        """Hashes that are equal for equal states, whatever the order of play."""
        hashed = np.zeros(len(self.states), np.uint64)
        for column in self.states.view(np.uint64).T:
            hashed = (hashed + column) * np.uint64(0x9E3779B97F4A7C15)
            hashed ^= hashed >> np.uint64(29)
        return hashed


def replay_games(board: Board, meanings: Sequence[Meaning], games: Sequence[Sequence[int]]) -> Plays:
    """Each turn of a game is an index into `meanings`. A game ends before its first illegal turn."""
    pool = np.array([NO_MOVE if node is None else node for node in chain.from_iterable(meanings)], np.int64)
    edges = np.cumsum([0, 0, *map(len, meanings)])  # the first, empty range is for the starts
    turns = np.fromiter(chain.from_iterable((-1, *game) for game in games), np.int64) + 1
    ends = np.cumsum([len(game) + 1 for game in games])
    states, moves = np.zeros((len(turns), len(board.start)), np.int64), np.zeros((len(turns), 3), np.int64)
    moves[:, NODE] = ILLEGAL
    replay.replay(
        board.graph, board.start, ends, np.column_stack([edges[turns], edges[turns + 1]]), pool, moves, states
    )
    legal = moves[:, NODE] != ILLEGAL
    nodes, costs = moves[legal, NODE], moves[legal, COST]
    return Plays(board, states[legal], np.cumsum(legal)[ends - 1], partial(nodes, nodes != NO_MOVE), costs)


def replay_nodes(board: Board, games: Sequence[Sequence[int]]) -> Plays:
    """Replay games that are given as the nodes acted on."""
    return replay_games(board, [[node] for node in range(len(board.floor.nodes))], games)


class Options(NamedTuple):
    """Every legal move of every position, ordered by position and then by node."""

    position: Ints
    node: Ints
    cost: Ints
    lethal: Flags
    chosen: Flags
    values: Brackets

    def of(self, position: int) -> range:
        """The rows of one position's options."""
        return range(*np.searchsorted(self.position, [position, position + 1]))


class Stakes(NamedTuple):
    """For each position. docs/tables.md defines the columns of these names."""

    n_options: Ints
    n_losing: Partial
    critical: Partial
    forced: Partial


@dataclass(frozen=True)
class ValuedPlays:
    plays: Plays
    values: Brackets  # of each position
    options: Options

    @cached_property
    def stakes(self) -> Stakes:
        options = self.options
        count, winning, losing = (
            np.bincount(options.position[~options.lethal & which], minlength=len(self.values.low))
            for which in (True, options.values.winnable, options.values.lost)
        )
        is_settled, no_choice = winning + losing == count, count < 2
        critical = (winning > 0) & (losing > 0)
        return Stakes(
            n_options=count,
            n_losing=partial(losing, is_settled),
            critical=partial(critical, critical | is_settled | no_choice),
            forced=partial((winning == 1) & ~no_choice, (winning > 1) | is_settled | no_choice),
        )

    @cached_property
    def best_options(self) -> Partial:
        """For each position, the row of its best known win. Ties go to the option played, and then to the first."""
        options = self.options
        wins = np.flatnonzero(options.values.winnable)
        wins = wins[np.lexsort((~options.chosen[wins], -options.values.low[wins], options.position[wins]))]
        positions, firsts = np.unique(options.position[wins], return_index=True)
        return scattered(len(self.values.low), positions, wins[firsts])


def value_plays(table: ValueTable, plays: Plays, max_states: int | None = None) -> ValuedPlays:
    """On a floor without stored values each game is searched, within `max_states` or else the table's own budget."""
    rows = table.board.options(plays.states)
    position, node = rows[:, STATE], rows[:, NODE]
    next_moves = plays.moves.take((position + 1) % len(plays.states))  # a game's last is followed by a start
    chosen = next_moves.known & (next_moves.entries == node)
    distinct, copy_of = _distinct_options(table, rows, chosen)
    if table.stored:
        values, option_values = _look_up(table, plays, rows[distinct])
    else:
        values, option_values = _search(
            table, plays, rows[distinct], table.max_states if max_states is None else max_states
        )
    lethal = rows[:, COST] >= plays.hp[position]
    options = Options(position, node, rows[:, COST], lethal, chosen, option_values.take(copy_of))
    return _widened(ValuedPlays(plays, values, options), table.root.high)


def _widened(valued: ValuedPlays, most: int) -> ValuedPlays:
    """The model's wins are real, but its bounds hold only where play can no longer leave it. `most` holds anywhere."""
    plays, values, options, floor = valued.plays, valued.values, valued.options, valued.plays.board.floor
    if not floor.beyond:
        return valued
    is_open = np.concatenate([may_leave_along(plays.board, plays.states[game]) for game in plays.spans()])
    ends_the_game = options.lethal | np.array([node.wins for node in floor.nodes])[options.node]
    stays_open = is_open[options.position + options.chosen] & ~ends_the_game

    def widen(brackets: Brackets, where: Flags) -> Brackets:
        return Brackets(brackets.low, np.where(where, most, brackets.high))

    return ValuedPlays(plays, widen(values, is_open), options._replace(values=widen(options.values, stays_open)))


def _distinct_options(table: ValueTable, options: Ints, chosen: Flags) -> tuple[Ints, Ints]:
    """The rows that need a value, and for each option the place among them of one with the same value.

    Every harmless pickup is worth what its state is, so one stands for all of that state's: the one played, if any.
    """
    is_harmless = np.zeros(len(table.board.floor.nodes), bool)
    is_harmless[table.board.encoding(OPTIMUM).blueprint.folded] = True
    pickups, stand_in = np.flatnonzero(is_harmless[options[:, NODE]]), np.arange(len(options))
    position = options[pickups, STATE]
    _, firsts, which = np.unique(position, return_index=True, return_inverse=True)
    stand_in[pickups] = pickups[np.lexsort((~chosen[pickups], position))[firsts]][which]
    is_needed = stand_in == np.arange(len(options))
    return np.flatnonzero(is_needed), (np.cumsum(is_needed) - 1)[stand_in]


def _look_up(table: ValueTable, plays: Plays, options: Ints) -> tuple[Brackets, Brackets]:
    assert table.stored
    values, option_values = table.stored.values(plays.states), np.zeros(len(options), np.int64)
    hopeful = np.flatnonzero(values[options[:, STATE]])  # no option of a lost state can win
    for some in np.split(hopeful, range(_OPTIONS_AT_ONCE, len(hopeful), _OPTIONS_AT_ONCE)):
        option_values[some] = table.stored.values(table.board.results(plays.states, options[some]))
    return Brackets(values, values), Brackets(option_values, option_values)


def _search(table: ValueTable, plays: Plays, options: Ints, max_states: int) -> tuple[Brackets, Brackets]:
    values, option_values = np.zeros((2, len(plays.states)), np.int64), np.zeros((2, len(options)), np.int64)
    for game in plays.spans() if table.root.high else ():
        own = slice(*np.searchsorted(options[:, STATE], [game.start, game.stop]))
        own_options = options[own].copy()
        own_options[:, STATE] -= game.start
        moves = list(map(plays.moves.get, range(game.start + 1, game.stop)))
        values[:, game], option_values[:, own] = bracket_play(
            table.board, table.root, plays.states[game], moves, own_options, max_states
        )
    return Brackets(*values), Brackets(*option_values)
