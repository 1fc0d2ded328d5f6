"""A floor's rows in the `floors`, `routes`, `route_moves` and `route_traps` tables."""

from itertools import count
from typing import Any

from mota_core.values.optimal_route import route_steps, route_traps
from mota_core.values.plays import ValuedPlays
from mota_core.values.value_table import ValueTable
from mota_core.values.winning_sets import count_winning_sets


def floor_row(table: ValueTable) -> dict[str, Any]:
    root = table.root
    return {
        "floor_hash": table.board.floor.hash,
        "optimum": root.low or None,
        "upper_bound": root.high,
        "exact": root.exact,
        "winning_sets": count_winning_sets(table.board, root.low or None, table.max_states) if root.exact else None,
        "rules": table.board.floor.rules,
        "start_hp": table.board.floor.hero.hp,
    }


def trap_rows(table: ValueTable, route: ValuedPlays | None) -> list[dict[str, Any]]:
    floor = table.board.floor
    return [
        {
            "floor_hash": floor.hash,
            **floor.nodes[trap.node].action._asdict(),
            **{name: getattr(trap, name) for name in ("step", "cost", "winning_cost", "hp_short")},
        }
        for trap in (route_traps(table, route) if route else ())
    ]


def move_rows(route: ValuedPlays | None) -> list[dict[str, Any]]:
    """Every move of the route. Those that have a `step` are also the rows of `routes`."""
    if not route:
        return []
    floor, floor_hash, steps = route.plays.board.floor, route.plays.board.floor.hash, count(1)
    return [
        {
            "floor_hash": floor_hash,
            "move": number,
            "step": None if move.automatic else next(steps),
            **floor.nodes[move.node].action._asdict(),
            **{
                name: getattr(move, name)
                for name in ("cost", "hp_after", "n_options", "n_losing", "critical", "forced")
            },
        }
        for number, move in enumerate(route_steps(route), 1)
    ]
