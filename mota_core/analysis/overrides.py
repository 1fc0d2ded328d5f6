"""Finds the action that an agent wanted when the engine played another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mota_core.game.episode import Actor, Turn
from mota_core.values.brackets import Partial, scattered
from mota_core.values.plays import Plays, ValuedPlays
from mota_core.values.state import State


class OwnChoices(NamedTuple):
    """For each position, what the agent had wanted instead of the turn that led there."""

    nodes: Partial
    options: Partial  # its row among the options; missing if it was illegal


def _longest_menu(state: State) -> list[int]:
    """The legal moves, and the monsters in reach that cannot be hurt."""
    nodes = state.board.floor.nodes
    near = (i for i, node in enumerate(nodes) if node.monster and state.has_reached(i) and not state.is_cleared(i))
    return sorted({*state.moves(), *near})


def with_answers_on_the_menu(plays: Plays, turns: Sequence[Turn | None]) -> list[Turn | None]:
    """An engine takes the last answer that is on its menu, so a number past the menu is no sign of an override."""
    settled = list(turns)
    for position, turn in enumerate(turns):
        if turn and turn.answers and turn.overridden_id:
            executed = turn.overridden_id[1]
            length = max(len(_longest_menu(plays.state(position - 1))), executed)
            # A tower's menu also lists stairs and returns, so there an answer is doubted only in favour of another.
            otherwise = turn.answers[-1] if plays.board.floor.level_ids else executed
            wanted = next((answer for answer in reversed(turn.answers) if 0 < answer <= length), otherwise)
            actor, places = (Actor.AGENT, None) if wanted == executed else (Actor.OVERRIDE, (wanted, executed))
            settled[position] = replace(turn, actor=actor, overridden_id=places)
    return settled


def own_choices(valued: ValuedPlays, turns: Sequence[Turn | None]) -> OwnChoices:
    nodes, options = dict[int, int](), dict[int, int]()
    for position, turn in enumerate(turns):
        if turn and (turn.overridden or (turn.overridden_id and not valued.plays.board.floor.level_ids)):
            legal = {int(valued.options.node[row]): row for row in valued.options.of(position - 1)}
            wanted = _wanted(valued.plays.state(position - 1), list(legal), turn, valued.plays.moves.get(position))
            if wanted is not None:
                nodes[position] = wanted
            if wanted in legal:
                options[position] = legal[wanted]
    return OwnChoices(_column(len(turns), nodes), _column(len(turns), options))


def _column(length: int, entries: dict[int, int]) -> Partial:
    return scattered(length, np.fromiter(entries, np.int64), np.fromiter(entries.values(), np.int64))


def _wanted(state: State, legal: list[int], turn: Turn, played: int | None) -> int | None:
    nodes = state.board.floor.nodes
    if turn.overridden:
        there = [index for index, node in enumerate(nodes) if node.at == turn.overridden]
        return next((node for node in there if node in legal), there[0] if there else None)
    assert turn.overridden_id
    wanted, executed = turn.overridden_id
    # The log gives only places in a menu, and engines differ in whether it lists monsters that cannot be hurt.
    # So the answer counts only if all the menus that fit the executed move agree on it.
    menus = (menu for menu in (legal, _longest_menu(state)) if 0 < wanted <= len(menu) and 0 < executed <= len(menu))
    answers = {menu[wanted - 1] for menu in menus if menu[executed - 1] == played}
    return answers.pop() if len(answers) == 1 else None
