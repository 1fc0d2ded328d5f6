"""A floor's optimal route, with what was at stake at each step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mota_core.search.backward import Table
from mota_core.values.plays import replay_nodes
from mota_core.values.state import State, habit_of
from mota_core.values.value_table import ValueTable
from mota_core.values.valued_plays import value_plays


class RouteStep(NamedTuple):
    """One action of a route. The stakes are those of the state before it, and None where unknown."""

    node: int
    cost: int
    hp_after: int
    automatic: bool  # a pickup or a free fight that loses nothing
    n_options: int
    n_losing: int | None
    critical: bool | None
    forced: bool | None


def _best_moves(table: Table, state: State, optimum: int) -> list[int]:
    """Of the best moves: a pickup, else a free fight, else all of them by level, x and y."""
    moves = state.survivable()
    for node in state.habitual_moves(moves):
        if table.values(state.after(node).row[None])[0] == optimum:
            return [node]
    values = table.values(np.array([state.after(node).row for node in moves]))
    return [node for node, value in zip(moves, values, strict=True) if value == optimum]


def optimal_line(table: ValueTable, break_tie: Callable[[list[int]], int] = min) -> tuple[list[int], list[State]]:
    """The moves of the best known win, if there is one, and the states from the start on."""
    moves, line = list[int](), [table.start]
    while table.root.low and not line[-1].won:
        if table.stored:
            moves.append(break_tie(_best_moves(table.stored, line[-1], table.root.low)))
        else:
            moves.append(table.root.route[len(moves)])
        line.append(line[-1].after(moves[-1]))
    return moves, line


def annotate_route(table: ValueTable) -> list[RouteStep]:
    """Every action of the best known win; none without one."""
    moves, _ = optimal_line(table)
    if not moves:
        return []
    plays = replay_nodes(table.board, [moves])
    # A budget that could not settle the route will not settle its alternatives, so none is spent on them.
    stakes = value_plays(table, plays, None if table.root.exact else 0).stakes
    return [
        RouteStep(
            node=move,
            cost=cost,
            hp_after=int(plays.hp[step + 1]),
            automatic=habit_of(table.board.floor.nodes[move], cost) is not None,
            n_options=int(stakes.n_options[step]),
            n_losing=stakes.n_losing.get(step),
            critical=stakes.critical.get(step),
            forced=stakes.forced.get(step),
        )
        for step, (move, cost) in enumerate(zip(moves, plays.costs[1:].tolist(), strict=True))
    ]
