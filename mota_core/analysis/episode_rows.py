"""The rows that judging gives for whole episodes: how each ended, the levels that it entered, and its calls."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

import numpy as np
import polars as pl
from msgspec.structs import astuple
from polars import col

from mota_core.analysis.levels import arrivals
from mota_core.analysis.replaying import Divergence, Replayed
from mota_core.analysis.rows import Column, cost_columns, texts, turn_numbers
from mota_core.analysis.schema import HERO_COLUMNS, SCHEMAS
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.game.episode import Call, Episode, Stop
from mota_core.game.floor import Goal
from mota_core.jit.arrays import Flags, Ints
from mota_core.review.explanations import explain_loss
from mota_core.review.reviewed_plays import ReviewedPlays
from mota_core.values.brackets import Partial, partial, scattered
from mota_core.values.open_ends import is_at_an_exit
from mota_core.values.plays import Plays
from mota_core.values.value_table import ValueTable

Entered = list[dict[int, int]]  # for each game, as `levels.arrivals` gives it


def episode_columns(
    table: ValueTable, episodes: Sequence[Episode], replayed: Replayed, reviewed: ReviewedPlays, entered: Entered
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
        **_level_columns(replayed, entered, won),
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


def _level_columns(replayed: Replayed, entered: Entered, won: Flags) -> dict[str, Column]:
    floor = replayed.plays.board.floor
    names, levels = floor.level_ids, [max(found, default=0) for found in entered]
    ends = (node for index, node in enumerate(floor.nodes) if node.wins or index in floor.other_endings)
    lowest_ending = min((node.at.level for node in ends), default=0)
    last_turns = (replayed.turns[end - 1] for end in replayed.plays.ends)
    endings = ["hidden" if turn and turn.level > lowest_ending else "normal" for turn in last_turns]
    has_ending = won & bool(floor.rules and floor.goal == Goal.BOSS)
    return {
        "highest_level": np.array(levels),
        "highest_floor": texts(names[min(level, len(names) - 1)] if names else None for level in levels),
        "ending": texts(ending if flag else None for ending, flag in zip(endings, has_ending, strict=True)),
        "rules": texts([floor.rules] * len(levels)),
    }


def levels_entered(replayed: Replayed) -> Entered:
    floor = replayed.plays.board.floor
    is_flat = len(floor.terrain) == 1 and not floor.level_ids
    return [{} if is_flat else arrivals(floor, replayed.turns[span]) for span in replayed.plays.spans()]


def arrival_columns(replayed: Replayed, entered: Entered, ids: pl.Series) -> dict[str, Column]:
    plays, names = replayed.plays, replayed.plays.board.floor.level_ids
    found = [
        (level, start + index)
        for start, game in zip(plays.starts, entered, strict=True)
        for level, index in game.items()
    ]
    levels, positions = np.array(found, np.int64).reshape(-1, 2).T
    hero = ["hp", *(name.removesuffix("_after") for name in HERO_COLUMNS)]
    return {
        "episode": ids.gather(plays.game_of[positions]),
        "level": levels,
        "level_name": texts(names[level] if level < len(names) else None for level in levels),
        "turn": turn_numbers([replayed.turns[position] for position in positions]),
        **dict(zip(hero, plays.heroes[positions].T, strict=True)),
    }


def call_rows(episodes: Sequence[Episode]) -> pl.DataFrame:
    rows = [(episode.id, *astuple(call)) for episode in episodes for call in episode.calls]
    return pl.DataFrame(
        rows, {name: SCHEMAS["calls"][name] for name in ("episode", *Call.__struct_fields__)}, orient="row"
    )
