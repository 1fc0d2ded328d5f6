"""Finds the action that an agent wanted when the engine played another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mota_core.game.episode import Turn
from mota_core.values.columns import Partial, scattered
from mota_core.values.state import State
from mota_core.values.valued_plays import ValuedPlays


class OwnChoices(NamedTuple):
    """For each position, what the agent had wanted instead of the turn that led there."""

    nodes: Partial
    options: Partial  # its row among the options; missing if it was illegal


def own_choices(valued: ValuedPlays, turns: Sequence[Turn | None]) -> OwnChoices:
    nodes, options = dict[int, int](), dict[int, int]()
    for position, turn in enumerate(turns):
        if turn and (turn.overridden or turn.overridden_id):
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
    near = (i for i, node in enumerate(nodes) if node.monster and state.has_reached(i) and not state.is_cleared(i))
    menus = (menu for menu in (legal, sorted({*legal, *near})) if 0 < wanted <= len(menu) and 0 < executed <= len(menu))
    answers = {menu[wanted - 1] for menu in menus if menu[executed - 1] == played}
    return answers.pop() if len(answers) == 1 else None
