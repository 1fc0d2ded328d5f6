"""A floor's rows in the `floors` and `routes` tables."""

from typing import Any

from mota_core.values.optimal_route import annotate_route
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


def route_rows(table: ValueTable) -> list[dict[str, Any]]:
    floor, floor_hash = table.board.floor, table.board.floor.hash
    steps = [step for step in annotate_route(table) if not step.automatic]
    return [
        {
            "floor_hash": floor_hash,
            "step": number,
            **floor.nodes[step.node].action._asdict(),
            **{
                name: getattr(step, name)
                for name in ("cost", "hp_after", "n_options", "n_losing", "critical", "forced")
            },
        }
        for number, step in enumerate(steps, 1)
    ]
