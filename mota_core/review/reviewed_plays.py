"""What is known about some games beyond their values: how far each state is from a win, and each mistake."""

from functools import cached_property

import numpy as np

from mota_core.encoding.packing import distinct_rows
from mota_core.jit.arrays import Flags, Ints
from mota_core.review.line_pairs import CostlyMove
from mota_core.review.lines import single_move
from mota_core.review.mistakes import Mistake, review
from mota_core.values.brackets import Brackets, Partial
from mota_core.values.plays import ValuedPlays
from mota_core.values.value_table import ValueTable

_OPTIONS_AT_ONCE = 1 << 17


def _zero_where_winnable(values: Brackets) -> Partial:
    return Partial(np.zeros(len(values.low), np.int64), values.winnable)


class ReviewedPlays:
    """Shortfalls are sought only for states that are proven lost, so they never say more than the values do.

    Attributes:
        hp_short: For each position, the least extra HP that wins.
        short_of: For each position, "hp" or what else is lacking; None if it is winnable or that is unknown.
    """

    def __init__(self, table: ValueTable, valued: ValuedPlays) -> None:
        self._table, self.valued, plays = table, valued, valued.plays
        self.hp_short, self.short_of = _zero_where_winnable(valued.values), np.full(len(plays.states), None, object)
        self._hopeless: Flags = np.zeros(len(plays.states), bool)
        if len(lost := np.flatnonzero(valued.values.lost)):
            found = table.shortfalls.of(plays.states[lost], plays.game_of[lost])
            self.hp_short.entries[lost], self.hp_short.known[lost] = found.hp
            self._hopeless[lost] = found.hopeless
        self.short_of[(self.hp_short.entries > 0) | (plays.hp <= 0)] = "hp"
        if self._hopeless.any():
            self.short_of[self._hopeless] = table.shortfalls.lacking(
                plays.states[self._hopeless], plays.game_of[self._hopeless]
            )

    @cached_property
    def options_hp_short(self) -> Partial:
        options, plays = self.valued.options, self.valued.plays
        short = _zero_where_winnable(options.values)
        # The option played is the next position, and must agree with it whatever the budget.
        short.entries[options.chosen], short.known[options.chosen] = self.hp_short.take(
            options.position[options.chosen] + 1
        )
        rows = np.flatnonzero(
            options.values.lost & ~(options.lethal | options.chosen | self._hopeless[options.position])
        )
        games = plays.game_of[options.position[rows]]
        for some in np.split(rows, np.searchsorted(games, games[_OPTIONS_AT_ONCE::_OPTIONS_AT_ONCE])):
            if len(some):
                moves: Ints = np.column_stack([options.position[some], options.node[some], options.cost[some]])
                results = plays.board.results(plays.states, moves)
                short.entries[some], short.known[some] = self._table.shortfalls.of(
                    results, plays.game_of[options.position[some]]
                ).hp
        return short

    @cached_property
    def mistaken(self) -> Ints:
        """The positions after the turns whose regret is known, and above 0."""
        after, values = self.valued.plays.after_turns, self.valued.values
        return after[values.take(after - 1).regret_to(values.take(after)).entries > 0]

    @cached_property
    def mistakes(self) -> tuple[list[Mistake], Ints]:
        """The distinct mistakes, and for each position in `mistaken`, the place of its own among them."""
        plays, values, after = self.valued.plays, self.valued.values, self.mistaken
        # The budget may settle in one game what it leaves open in another.
        known = self.hp_short.known[after], self.short_of[after].astype(bool)
        cases = np.column_stack([plays.states[after - 1], plays.moves.entries[after], *known])
        firsts, which = distinct_rows(cases)
        moves = [
            CostlyMove(
                before=plays.state(position - 1),
                node=plays.moves.get(position),
                cost=int(plays.costs[position]),
                value_before=int(values.low[position - 1]),
                value_after=int(values.low[position]),
                hp_short=self.hp_short.get(position),
            )
            for position in after[firsts].tolist()
        ]
        mistakes = review(self._table, moves)
        for place, position in enumerate(after[firsts].tolist()):
            if plays.hp[position] <= 0:  # the fight may be one that only the log's engine offered
                move = moves[place]
                fatal = single_move(move.node, move.cost, move.before.row, plays.states[position])
                mistakes[place] = Mistake(move, mistakes[place].lines._replace(played=fatal))
        return mistakes, which
