"""Judges one game that a caller holds in memory."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from mota_core.analysis.judge import judge
from mota_core.analysis.self_check import check_judgement
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.episode import MAX_TURNS, Episode, Turn
from mota_core.game.errors import IllegalActionError, InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, check_floor
from mota_core.game.pieces import Action
from mota_core.values.state import State
from mota_core.values.value_table import ValueTable, solve_floor

_Move = Action | tuple[int, int] | int


class JudgedEpisode(NamedTuple):
    """One episode's rows in the tables of these names. docs/tables.md describes their columns."""

    episode: dict[str, Any]
    decisions: pl.DataFrame
    options: pl.DataFrame
    mistakes: pl.DataFrame
    lines: pl.DataFrame


def _node_of(state: State, action: _Move) -> int:
    if isinstance(action, tuple | list):
        return state.node_of(action)
    if not 0 <= operator.index(action) < len(nodes := list(state.moves())):
        raise IllegalActionError(f"there is no option {action}")
    return nodes[action]


def _turns(state: State, actions: Iterable[_Move]) -> Iterable[Turn]:
    for number, action in enumerate(actions, 1):
        if number > MAX_TURNS:
            raise InputError(f"the game has more than the limit of {MAX_TURNS:,} turns", "too_large")
        try:
            node = _node_of(state, action)
        except IllegalActionError as error:
            raise IllegalActionError(f"turn {number}: {error}") from None
        state = state.after(node)
        yield Turn(number, *state.board.floor.nodes[node].action[:5], actor=None)


def judge_episode(
    floor: Floor | ValueTable, actions: Iterable[_Move], *, max_states: int = PIPELINE_BUDGET, engine: EngineFile = None
) -> JudgedEpisode:
    """Value every turn and option of one game, as `mota run` does.

    Args:
        floor: The floor. To judge many games on it, give its `ValueTable`, so that it is solved only once.
        actions: Every action from the start, pickups included: an `Action`, an (x, y), or an option's number.
        max_states: The budget of a search. A `ValueTable` keeps its own.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        An object whose `episode` is the game's row in the table `episodes`, as a dict, and whose `decisions`,
        `options`, `mistakes` and `lines` are polars tables. What is not proven, such as a regret, is None.

    Raises:
        IllegalActionError: An action is not legal. The message names its turn.
        InputError: The floor cannot be used, or an engine is given with a `ValueTable`.
    """
    if isinstance(floor, ValueTable) and engine is not None:
        raise InputError("a ValueTable keeps the engine that it was made with")
    table = floor if isinstance(floor, ValueTable) else solve_floor(with_engine(check_floor(floor), engine), max_states)
    played = table.board.floor
    episode = Episode("episode", played.name, None, tuple(_turns(table.start, actions)))
    rows = judge(table, [episode], [""], [played.name])
    check_judgement(rows, {played.hash: table.root.high})
    return JudgedEpisode(rows.episodes.row(0, named=True), rows.decisions, rows.options, rows.mistakes, rows.lines)
