"""The columns of the `episodes` table that judging fills."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from mota_core.analysis.frames import Column, cost_columns, texts
from mota_core.analysis.levels import highest_level
from mota_core.analysis.replaying import Replayed
from mota_core.analysis.turn_rows import turn_numbers
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.game.episode import Episode
from mota_core.game.floor import Goal
from mota_core.jit.arrays import Flags, Ints
from mota_core.review.explanations import explain_loss
from mota_core.review.reviewed_plays import ReviewedPlays
from mota_core.values.brackets import Partial, partial, scattered
from mota_core.values.open_ends import is_at_an_exit
from mota_core.values.plays import Plays
from mota_core.values.value_table import ValueTable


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
    cut_off = [e.cut_off or bool(found and found.leaves_model) for e, found in zip(episodes, divergences, strict=True)]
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
        "interrupted": np.array(cut_off) & (outcome == "unfinished") & ~end.lost,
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
