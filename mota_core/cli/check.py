"""`mota check`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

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
    StartHp,
    open_floor,
)
from mota_core.game.limits import PIPELINE_BUDGET
from mota_core.game.wording import describe_bracket

if TYPE_CHECKING:
    from mota_core.design.check import Check


def check(
    path: FloorPath,
    hp: StartHp = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    max_slack: Annotated[int, typer.Option(min=1, help="The most HP that the optimum may leave.")] = 15,
    max_states: MaxStates = PIPELINE_BUDGET,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Measure a floor against the four design targets."""
    found = mota_core.check(open_floor(path, hp, rules, goal, engine), max_slack=max_slack, max_states=max_states)
    if as_json:
        show_json(asdict(found))
    else:
        _show_check(found)


def _least_depth(found: "Check") -> str:
    if found.search_wins is not None:
        return str(found.least_depth or "none")
    known = f"it loses up to depth {found.losing_depth}, and " if found.losing_depth else ""
    return f"unknown; {known}depth {found.losing_depth + 1} needs a higher --max-states"


def _show_check(found: "Check") -> None:
    chance = "unknown" if found.random_win_chance is None else f"{found.random_win_chance:.3g}"
    evidence = (
        "unknown" if found.winning_sets is None else f"{found.winning_sets}, of which {found.optimal_sets} optimal",
        f"optimum {describe_bracket(found.optimum, found.upper_bound, 'none')}",
        f"it ends with {found.heuristic_hp} HP",
        f"{found.random_wins} wins in 500 games; exact chance {chance}",
    )
    show(
        f"{found.floor} at {found.start_hp} HP, {found.states:,} states"
        + (f"\nNo win: {found.why_no_win}." if found.why_no_win else "")
    )
    targets = zip(found.targets.items(), evidence, strict=True)
    show_table(
        ["target", "met", ""],
        ([name.replace("_", " "), "unknown" if met is None else met, why] for (name, met), why in targets),
    )
    if found.critical is not None:
        show(f"\n{found.critical} critical and {found.forced} forced steps; lose share {found.lose_share or 0:.3f}")
    if found.upper_bound:
        show(f"Least depth at which the search agent wins: {_least_depth(found)}")
    if found.other_sets:
        show("\nWhat tells the next best winning sets from the best:")
        rows = ([other.final_hp, ", ".join(other.adds), ", ".join(other.omits)] for other in found.other_sets)
        show_table(["final HP", "also clears", "leaves"], rows)
    if found.lowest_winnable_hp:
        advice = (
            f"start with {found.suggested_hp} HP" if found.suggested_hp else "no start HP is tight; change the layout"
        )
        show(f"\nWinnable from {found.lowest_winnable_hp} HP. Suggestion: {advice}.")
