"""Derives a sample of an outputs folder's values again, by a search that shares no pruning with the solver."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import polars as pl

from mota_core.analysis.outputs import scan_table
from mota_core.analysis.replaying import replay_episodes
from mota_core.analysis.single import as_replayed, read_judgement
from mota_core.encoding.board import Board
from mota_core.game.floor import Floor
from mota_core.game.wording import describe_bracket
from mota_core.search.exhaustive import exhaustive_value

_TRIES_PER_VALUE = 4


class Rederived(NamedTuple):
    agreeing: int
    too_large: int
    faults: list[str]


def _sample(outputs: Path, count: int, seed: int) -> Iterator[dict[str, Any]]:
    """Turns at which a game was not yet lost, in a seeded order. After a loss, every value follows from that one."""
    turns = scan_table(outputs, "decisions").filter(pl.col("value_before_max") > 0).select("episode", "turn").collect()
    return turns[Random(seed).sample(range(len(turns)), min(count, len(turns)))].iter_rows(named=True)


def rederive(
    outputs: Path, floor_of: Callable[[dict[str, Any]], Floor], count: int, seed: int, max_states: int
) -> Rederived:
    """`floor_of` finds the floor for an episode's row."""
    boards: dict[str, Board] = {}
    agreeing, too_large, faults = 0, 0, list[str]()
    rows_of = cache(lambda episode: read_judgement(outputs, episode).rows)
    for drawn in _sample(outputs, _TRIES_PER_VALUE * count, seed):
        if agreeing + len(faults) == count:
            break
        rows, where = rows_of(drawn["episode"]), f"turn {drawn['turn']} of {drawn['episode']}"
        about, turn = rows.episodes.row(0, named=True), rows.decisions.filter(turn=drawn["turn"]).row(0, named=True)
        board = boards.get(about["floor_hash"]) or boards.setdefault(about["floor_hash"], Board(floor_of(about)))
        replayed = replay_episodes(board, [as_replayed(rows)])
        if (found := replayed.divergences.get(0)) and found.turn <= drawn["turn"]:
            faults.append(f"turn {found.turn} of {drawn['episode']} does not replay as it is stored: {found.message}")
            continue
        position = [played and played.number for played in replayed.turns].index(drawn["turn"])
        value = exhaustive_value(board, replayed.plays.states[position], max_states)
        if value is None:
            too_large += 1
        elif (turn["value_after"] or 0) <= value <= turn["value_after_max"]:
            agreeing += 1
        else:
            stored = describe_bracket(turn["value_after"], turn["value_after_max"])
            faults.append(f"after {where} the value is {describe_bracket(value, value)}, and the tables say {stored}")
    return Rederived(agreeing, too_large, faults)
