"""Plays games with a reference agent, and writes them down."""

import gzip
import os
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from mota_core.analysis.levels import highest_level
from mota_core.budgets import PIPELINE_BUDGET
from mota_core.encoding.board import Board
from mota_core.engine.layout import HP
from mota_core.formats.logs.write_episodes import EpisodeWriter
from mota_core.game.episode import Turn
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import check_floor
from mota_core.game.pieces import Action
from mota_core.lab.agents.heuristic import heuristic_game
from mota_core.lab.agents.random_play import Games, chance_of_winning, random_games
from mota_core.values.optimal_route import optimal_line
from mota_core.values.state import habit_of
from mota_core.values.value_table import ValueTable, solve_floor

AGENTS = "heuristic", "random", "optimal"
_Turns = list[tuple[Action, bool, int]]


@dataclass(frozen=True)
class PlayResult:
    """What `play` reports about its games."""

    floor: str
    agent: str
    games: int
    wins: int
    final_hp: int | None  # None unless every game ends with the same HP
    mean_final_hp: float
    highest_level: int | None  # the highest that the heuristic reached; None for the other agents
    win_chance: float | None  # of random play: exact, or None past the budget


class _Match:
    """Has one method for each agent. It plays the games, and yields functions that list their turns on demand."""

    def __init__(self, board: Board, games: int, seed: int, max_states: int) -> None:
        self.board, self._games, self._seed, self._max_states = board, games, seed, max_states
        self.wins, self.final_hps = 0, Counter[int]()
        self.highest_level: int | None = None

    @cached_property
    def table(self) -> ValueTable:
        return solve_floor(self.board.floor, self._max_states, min(self._max_states, PIPELINE_BUDGET))

    def _count(self, won: bool, turns: _Turns) -> Callable[[], list[_Turns]]:
        self.wins += won
        self.final_hps[turns[-1][2] if turns else self.board.floor.hero.hp] += 1
        return lambda: [turns]

    def heuristic(self) -> Iterator[Callable[[], list[_Turns]]]:
        game = heuristic_game(self.board)
        self.highest_level = highest_level(self.board.floor, (Turn(0, *action[:5]) for action, _ in game))
        turns = [(action, False, state.hero.hp) for action, state in game]
        won = game[-1][1].won if game else bool(self.board.has_won(self.board.start))
        return (self._count(won, turns) for _ in range(self._games))

    def optimal(self) -> Iterator[Callable[[], list[_Turns]]]:
        """The seed chooses among equally good moves. Without a known win, it makes no move."""
        rng, nodes = random.Random(self._seed), self.board.floor.nodes
        for _ in range(self._games):
            moves, line = optimal_line(self.table, rng.choice)
            yield self._count(
                line[-1].won, [(nodes[m].action, False, s.hero.hp) for m, s in zip(moves, line[1:], strict=True)]
            )

    def random(self) -> Iterator[Callable[[], list[_Turns]]]:
        for games in random_games(self.board, self._games, self._seed):
            self.wins += int(self.board.has_won(games.ends).sum())
            self.final_hps.update(games.ends[:, HP].tolist())
            yield partial(self._spelled, games)

    def _spelled(self, games: Games) -> list[_Turns]:
        nodes, spelled = self.board.floor.nodes, []
        actions = [node.action for node in nodes]
        for moves, hps in zip(games.listed(), games.turns[:, :, 1].tolist(), strict=True):
            steps = zip(moves, [self.board.floor.hero.hp, *hps], hps, strict=False)
            spelled.append(
                [(actions[move], habit_of(nodes[move], before - hp) is not None, hp) for move, before, hp in steps]
            )
        return spelled


def play(
    floor: Floor,
    agent: str = "heuristic",
    games: int = 1,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    *,
    max_states: int = PIPELINE_BUDGET,
) -> PlayResult:
    """Play games on a floor with a reference agent.

    Args:
        floor: The floor or tower to play.
        agent: "heuristic", "random" or "optimal". docs/lab.md gives their rules.
        games: How many games to play.
        seed: Decides the random agent's moves, and the optimal agent's choice among equally good ones.
        out: A `.jsonl` or `.jsonl.gz` file to write the episodes to. An existing file is replaced.
        max_states: The most states that a search may hold.

    Returns:
        An object with `games`, `wins`, `final_hp` (None unless all games end with the same), `mean_final_hp`,
        `highest_level` (for the heuristic) and `win_chance` (for random play, unless it takes too many states).

    Raises:
        InputError: The agent is unknown, `games` is below 1, `out` has another ending, or one of the floor's numbers
            is out of range.
    """
    if agent not in AGENTS or games < 1:
        raise InputError(f"the agent must be one of {', '.join(AGENTS)}, and play at least one game")
    if out and not os.fspath(out).lower().endswith((".jsonl", ".jsonl.gz")):
        raise InputError(f"{os.fspath(out)}: the name must end in .jsonl or .jsonl.gz, or a run will not read it")
    match, writer = _Match(Board(check_floor(floor)), games, seed, max_states), EpisodeWriter(floor, agent)
    numbers = iter(range(1, games + 1))
    with ExitStack() as stack:
        if out:
            Path(out).parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context((gzip.open if Path(out).suffix.lower() == ".gz" else open)(out, "wb"))
        # Listing the turns of games takes longer than playing them, so it is done only if they are to be written.
        for spell_out in getattr(match, agent)():
            for turns in spell_out() if out else ():
                file.write(writer.line(f"{floor.name}_{floor.hero.hp}hp_{agent}_{seed}_{next(numbers)}", turns))
    hps = match.final_hps
    mean, chance = sum(hp * n for hp, n in hps.items()) / games, None
    if agent == "random":
        chance = chance_of_winning(match.board, max_states)
    return PlayResult(
        floor=floor.name,
        agent=agent,
        games=games,
        wins=match.wins,
        final_hp=min(hps) if len(hps) == 1 else None,
        mean_final_hp=mean,
        highest_level=match.highest_level,
        win_chance=chance,
    )
