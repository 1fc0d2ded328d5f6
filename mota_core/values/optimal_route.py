"""A floor's optimal route, with what was at stake at each step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mota_core.engine.layout import HP
from mota_core.engine.replay import COST, STATE
from mota_core.game.floor import Node
from mota_core.game.pieces import Kind
from mota_core.search.backward import Table
from mota_core.values.play_brackets import HIGH, LOW
from mota_core.values.state import State
from mota_core.values.valuer import Valuer


class Stakes(NamedTuple):
    """For each state. Where the answer is unknown, `n_losing`, `critical` and `forced` hold -1."""

    n_options: np.ndarray
    n_losing: np.ndarray
    critical: np.ndarray
    forced: np.ndarray


def stakes_of(states: np.ndarray, options: np.ndarray, values: np.ndarray) -> Stakes:
    survivable = options[:, COST] < states[options[:, STATE], HP]
    count, winning, losing = (
        np.bincount(options[survivable & which, STATE], minlength=len(states))
        for which in (True, values[:, LOW] > 0, values[:, HIGH] == 0)
    )
    known = winning + losing == count
    critical = np.where((winning > 0) & (losing > 0), 1, np.where(known | (count < 2), 0, -1))
    forced = np.where((winning > 1) | (count < 2), 0, np.where(known, winning == 1, -1))
    return Stakes(count, np.where(known, losing, -1), critical, forced)


class RouteStep(NamedTuple):
    node: int
    cost: int
    hp_after: int
    automatic: bool  # a pickup or a free fight that loses nothing
    n_options: int
    n_losing: int | None
    critical: bool | None
    forced: bool | None


def is_habitual(node: Node, cost: int) -> bool:
    return not node.wins and (node.kind == Kind.COLLECT or (node.kind == Kind.FIGHT and cost == 0))


def _best_moves(table: Table, state: State, optimum: int) -> list[int]:
    """Of the best moves: a pickup, else a free fight, else all of them by level, x and y."""
    moves, nodes = state.survivable(), state.board.floor.nodes
    habitual = [node for node, cost in moves.items() if is_habitual(nodes[node], cost)]
    for node in sorted(habitual, key=lambda node: nodes[node].kind != Kind.COLLECT):
        if table.values(state.after(node).row[None])[0] == optimum:
            return [node]
    values = table.values(np.array([state.after(node).row for node in moves]))
    return [node for node, value in zip(moves, values, strict=True) if value == optimum]


def optimal_line(valuer: Valuer, break_tie: Callable[[list[int]], int] = min) -> tuple[list[int], list[State]]:
    """The moves of the best known win, if there is one, and the states from the start on."""
    moves, line = list[int](), [State(valuer.board, valuer.board.start)]
    while valuer.root.low and not line[-1].won:
        if valuer.table:
            moves.append(break_tie(_best_moves(valuer.table, line[-1], valuer.root.low)))
        else:
            moves.append(valuer.root.route[len(moves)])
        line.append(line[-1].after(moves[-1]))
    return moves, line


def annotate_route(valuer: Valuer) -> list[RouteStep]:
    """Every action of the best known win; none without one."""
    board, (moves, line) = valuer.board, optimal_line(valuer)
    if not moves:
        return []
    states = np.array([state.row for state in line])
    options = board.options(states)
    if not valuer.root.exact:  # the budget that could not settle the route will not settle its alternatives
        valuer = Valuer(board, valuer.root, None, 0)
    stakes = stakes_of(states, options, valuer.lines(states, np.array([len(states)]), options).options)
    steps = []
    for index, move in enumerate(moves):
        count, losing, critical, forced = (int(column[index]) for column in stakes)
        cost = line[index].moves()[move]
        flags = (None if flag < 0 else bool(flag) for flag in (critical, forced))
        automatic, hp_after = is_habitual(board.floor.nodes[move], cost), int(states[index + 1, HP])
        steps.append(RouteStep(move, cost, hp_after, automatic, count, None if losing < 0 else losing, *flags))
    return steps
