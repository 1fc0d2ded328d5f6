"""The games of one reference agent on one floor."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from mota_core.agents.heuristic import heuristic_game
from mota_core.agents.random_play import Games, random_games
from mota_core.agents.search import SearchGame
from mota_core.analysis.levels import arrivals
from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.game.episode import Turn
from mota_core.game.errors import InputError
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.game.pieces import Action
from mota_core.jit.fingerprint import digest
from mota_core.values.optimal_route import optimal_line
from mota_core.values.state import habit_of
from mota_core.values.value_table import ValueTable, solve_floor

Turns = list[tuple[Action, bool, int]]
_REPS_PER_SEED = 1000


class Match:
    """Has one method for each agent. It plays the games, and yields functions that list their turns on demand."""

    def __init__(
        self, board: Board, games: int, seed: int, first_rep: int | None, max_states: int, searched: SearchGame | None
    ) -> None:
        self.board, self._games, self._seed, self._max_states = board, games, seed, max_states
        self._first_rep = first_rep
        self.won_hps, self.final_hps = Counter[int](), Counter[int]()
        self.highest_level: int | None = None
        self._searched = searched

    @cached_property
    def table(self) -> ValueTable:
        return solve_floor(self.board.floor, self._max_states, min(self._max_states, PIPELINE_BUDGET))

    def _count(self, won: bool, turns: Turns) -> Callable[[], list[Turns]]:
        hp = turns[-1][2] if turns else self.board.floor.hero.hp
        self.won_hps[hp] += won
        self.final_hps[hp] += 1
        return lambda: [turns]

    def _series(self) -> Iterator[tuple[int, int, int]]:
        """The seed of each series of games, how many of its games belong to earlier reps, and how many to play.

        A series draws from one generator, so earlier games are played too. Large reps begin new ones, to bound that.
        """
        rep, left = self._first_rep, self._games
        if rep is None:
            yield self._seed, 0, left
        while rep is not None and left:
            series, earlier = divmod(rep - 1, _REPS_PER_SEED) if rep > 0 else (rep - 1, 0)
            count = min(left, _REPS_PER_SEED - earlier) if rep > 0 else 1
            yield int(digest(self._seed, series), 16) if series else self._seed, earlier, count
            rep, left = rep + count, left - count

    def heuristic(self) -> Iterator[Callable[[], list[Turns]]]:
        game = heuristic_game(self.board)
        self.highest_level = max(arrivals(self.board.floor, [None, *(Turn(0, *action[:5]) for action, _ in game)]))
        turns = [(action, False, state.hero.hp) for action, state in game]
        won = game[-1][1].won if game else bool(self.board.has_won(self.board.start))
        return (self._count(won, turns) for _ in range(self._games))

    def optimal(self) -> Iterator[Callable[[], list[Turns]]]:
        """The seed chooses among equally good moves. Where no win is possible, it makes no move."""
        if self.table.root.high and not self.table.root.low:
            raise InputError(
                f"{self.board.floor.name}: whether it can be won is not settled within {self._max_states:,} states, "
                "so the optimal agent has no route; raise --max-states",
                "too_large",
            )
        nodes = self.board.floor.nodes
        for seed, earlier, count in self._series():
            rng = random.Random(seed)
            for index in range(earlier + count):
                moves, line = optimal_line(self.table, rng.choice)
                if index >= earlier:
                    turns = [(nodes[m].action, False, s.hero.hp) for m, s in zip(moves, line[1:], strict=True)]
                    yield self._count(line[-1].won, turns)

    def search(self) -> Iterator[Callable[[], list[Turns]]]:
        game = self._searched
        assert game
        return (self._count(game.won, game.turns) for _ in range(self._games))

    def random(self) -> Iterator[Callable[[], list[Turns]]]:
        for seed, earlier, count in self._series():
            for batch in random_games(self.board, earlier + count, seed):
                games = Games(batch.ends[earlier:], batch.turns[earlier:])
                earlier = max(0, earlier - len(batch.ends))
                self.won_hps.update(games.ends[self.board.has_won(games.ends), HP].tolist())
                self.final_hps.update(games.ends[:, HP].tolist())
                yield partial(self._spelled, games)

    def _spelled(self, games: Games) -> list[Turns]:
        nodes, spelled = self.board.floor.nodes, []
        actions = [node.action for node in nodes]
        for moves, hps in zip(games.listed(), games.turns[:, :, 1].tolist(), strict=True):
            steps = zip(moves, [self.board.floor.hero.hp, *hps], hps, strict=False)
            spelled.append(
                [(actions[move], habit_of(nodes[move], before - hp) is not None, hp) for move, before, hp in steps]
            )
        return spelled
