"""A floor's optimal route, with what was at stake at each step and the traps beside it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mota_core.game.errors import SolverError
from mota_core.game.pieces import Kind
from mota_core.search.backward import StoredValues
from mota_core.values.plays import ValuedPlays, replay_nodes, value_plays
from mota_core.values.state import State, habit_of
from mota_core.values.value_table import ValueTable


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


class Trap(NamedTuple):
    """A move that is the cheapest of its kind, and is proven to lose."""

    step: int  # from 1, counting only the steps that are not automatic
    node: int
    cost: int
    winning_cost: int | None
    hp_short: int | None


def _best_moves(table: StoredValues, state: State, optimum: int) -> list[int]:
    """Of the best moves: a pickup, else a free fight, else all of them by level, x and y."""
    moves = state.survivable()
    for node in state.habitual_moves(moves):
        if table.values(state.after(node).row[None])[0] == optimum:
            return [node]
    values = table.values(np.array([state.after(node).row for node in moves], np.int64).reshape(-1, len(state.row)))
    return [node for node, value in zip(moves, values, strict=True) if value == optimum]


def optimal_line(table: ValueTable, break_tie: Callable[[list[int]], int] = min) -> tuple[list[int], list[State]]:
    """The moves of the best known win, if there is one, and the states from the start on."""
    moves, line = list[int](), [table.start]
    while table.root.low and not line[-1].won:
        if table.stored:
            best = _best_moves(table.stored, line[-1], table.root.low)
        else:
            best = table.root.route[len(moves) : len(moves) + 1]
        if not best:
            break
        moves.append(break_tie(best))
        line.append(line[-1].after(moves[-1]))
    if table.root.low and (not line[-1].won or line[-1].hero.hp != table.root.low):
        raise SolverError(f"the optimal route of {table.board.floor.name} does not replay to {table.root.low} HP")
    return moves, line


def value_route(table: ValueTable) -> ValuedPlays | None:
    """The best known win, if there is one, with the values of its options."""
    moves, _ = optimal_line(table)
    if not moves:
        return None
    # A budget that could not settle the route will not settle its alternatives, so none is spent on them.
    return value_plays(table, replay_nodes(table.board, [moves]), None if table.root.exact else 0)


def annotate_route(table: ValueTable) -> list[RouteStep]:
    """Every action of the best known win; none without one."""
    route = value_route(table)
    return route_steps(route) if route else []


def route_steps(route: ValuedPlays) -> list[RouteStep]:
    plays, stakes, moves = route.plays, route.stakes, route.plays.moves.entries[1:].tolist()
    return [
        RouteStep(
            node=move,
            cost=cost,
            hp_after=int(plays.hp[step + 1]),
            automatic=habit_of(plays.board.floor.nodes[move], cost) is not None,
            n_options=int(stakes.n_options[step]),
            n_losing=stakes.n_losing.get(step),
            critical=stakes.critical.get(step),
            forced=stakes.forced.get(step),
        )
        for step, (move, cost) in enumerate(zip(moves, plays.costs[1:].tolist(), strict=True))
    ]


def route_traps(table: ValueTable, route: ValuedPlays) -> list[Trap]:
    """The traps at each step that is no pickup or free fight. `study/difficulty.py` finds those that episodes met."""
    nodes, options = table.board.floor.nodes, route.options
    lost, wins, costs = options.values.lost, options.values.winnable, options.cost.tolist()
    kinds = [nodes[node].kind for node in options.node]
    is_choice = [
        kind != Kind.COLLECT and (kind != Kind.FIGHT or cost > 0) for kind, cost in zip(kinds, costs, strict=True)
    ]
    positions = [position for position, step in enumerate(route_steps(route)) if not step.automatic]
    found = []
    for step, position in enumerate(positions, 1):
        rows = [row for row in options.of(position) if is_choice[row] and not options.lethal[row]]
        if not options.chosen[rows].any():
            continue
        for row in rows:
            alike = [other for other in rows if kinds[other] == kinds[row]]
            if lost[row] and costs[row] == min(costs[other] for other in alike):
                not_lost = [other for other in alike if not lost[other]] or [other for other in rows if not lost[other]]
                cheapest = min(not_lost, key=lambda other: (costs[other], not wins[other]))
                found.append(
                    (
                        row,
                        Trap(
                            step, int(options.node[row]), costs[row], costs[cheapest] if wins[cheapest] else None, None
                        ),
                    )
                )
    if not found or not table.root.exact:
        return [trap for _, trap in found]
    moves = np.array([(options.position[row], trap.node, trap.cost) for row, trap in found])
    short = table.shortfalls.of(table.board.results(route.plays.states, moves), np.zeros(len(found), np.int64)).hp
    return [trap._replace(hp_short=short.get(place)) for place, (_, trap) in enumerate(found)]
