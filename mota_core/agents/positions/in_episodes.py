"""Finds the critical states that judged episodes met. Their values are read from the outputs, not solved again."""

from pathlib import Path

import numpy as np
import polars as pl

from mota_core.agents.positions.rows import Critical, Found
from mota_core.analysis.outputs import scan_table
from mota_core.analysis.replaying import replay_episodes
from mota_core.encoding.board import Board
from mota_core.engine.replay import COST, NODE, STATE
from mota_core.game.episode import Episode, Turn
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor

_TURN = "episode", "turn"
_ACTION = "turn", "kind", "level", "x", "y", "choice"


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

    def on(self, floor: Floor) -> Found:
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
            history = taken[plays.starts[plays.game_of[at]] : at]
            found.states.append(
                Critical(
                    plays.state(at), history[history >= 0].tolist(), row["value"], row["hp_short"], row["episodes"]
                )
            )
        return found
