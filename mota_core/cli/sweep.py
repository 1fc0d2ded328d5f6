"""`mota sweep`."""

from dataclasses import asdict
from typing import Annotated

import typer

import mota_core
from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import (
    AsJson,
    EnginePath,
    FloorPath,
    GoalFloor,
    MaxStates,
    Rules,
    open_floor,
)
from mota_core.game.errors import InputError
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.game.wording import describe_bracket


def _why_no_hp_wins(floor: mota_core.Floor) -> str:
    from mota_core.design.sweep import highest_start_hp
    from mota_core.review.explanations import why_no_win

    state = mota_core.start(floor.with_hp(highest_start_hp(floor)))
    return f"{floor.name} has no win at any start HP: {why_no_win(state)}"


def sweep(
    path: FloorPath,
    hp: Annotated[str | None, typer.Option(help="Start HPs, separated by commas.")] = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    max_states: MaxStates = PIPELINE_BUDGET,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Show how the optimum and the number of winning sets depend on the start HP."""
    floor = open_floor(path, None, rules, goal, engine)
    try:
        hps = None if hp is None else [int(word) for word in hp.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--hp: expected whole numbers separated by commas, found {hp!r}") from None
    rows = mota_core.sweep(floor, hps, max_states=max_states)
    if as_json:
        show_json([asdict(row) for row in rows])
    elif rows:
        no_count = "undefined" if hps is None else "undefined or unknown"
        sets = (no_count if row.winning_sets is None else row.winning_sets for row in rows)
        cells = (
            [r.start_hp, describe_bracket(r.optimum, r.upper_bound, "no win"), n]
            for r, n in zip(rows, sets, strict=True)
        )
        show_table(["start HP", "optimum", "winning sets"], cells)
    if not rows and hps is None:
        show(_why_no_hp_wins(floor), to_stderr=as_json)
