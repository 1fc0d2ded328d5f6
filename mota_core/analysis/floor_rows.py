"""A floor's rows in the `floors` and `routes` tables."""

from typing import Any

from mota_core.values.optimal_route import annotate_route
from mota_core.values.valuer import Valuer
from mota_core.values.winning_sets import count_winning_sets


def floor_row(valuer: Valuer) -> dict[str, Any]:
    root = valuer.root
    return {
        "floor_hash": valuer.board.floor.hash,
        "optimum": root.low or None,
        "upper_bound": root.high,
        "exact": root.exact,
        "winning_sets": count_winning_sets(valuer.board, root.low or None, valuer.max_states) if root.exact else None,
        "rules": valuer.board.floor.rules,
        "start_hp": valuer.board.floor.hero.hp,
    }


def route_rows(valuer: Valuer) -> list[dict[str, Any]]:
    floor, floor_hash = valuer.board.floor, valuer.board.floor.hash
    steps = [step for step in annotate_route(valuer) if not step.automatic]
    return [
        {"floor_hash": floor_hash, "step": number, **floor.nodes[step.node].action._asdict(), **step._asdict()}
        for number, step in enumerate(steps, 1)
    ]
