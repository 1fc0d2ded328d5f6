"""`mota check`, `mota generate` and `mota sweep`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import mota_core
from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import (
    AsJson,
    Ending,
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

from pathlib import Path

from mota_core.cli.options import Seed
from mota_core.cli.overwriting import Force, write_files
from mota_core.game.errors import InputError


def check(
    path: FloorPath,
    hp: StartHp = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    ending: Ending = None,
    max_slack: Annotated[int, typer.Option(min=1, help="The most HP that the optimum may leave.")] = 15,
    max_states: MaxStates = PIPELINE_BUDGET,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Measure a floor against the four design targets."""
    found = mota_core.check(
        open_floor(path, hp, rules, goal, engine, ending), max_slack=max_slack, max_states=max_states
    )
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


def generate(
    out: Annotated[Path, typer.Option(help="The folder for the floors.")],
    count: Annotated[int, typer.Option(min=0, help="How many floors.")] = 1,
    seed: Seed = 0,
    tight: Annotated[
        bool, typer.Option("--tight", help="Change each floor until it meets the design targets.")
    ] = False,
    force: Force = False,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Write nine-room floors in the numeric format."""
    from mota_core.design.convert import floor_file

    out.mkdir(parents=True, exist_ok=True)
    rows, contents = [], {}
    for floor, optimum in mota_core.generate(count, seed, tight=tight, engine=engine):
        target = out / f"{floor.name}.txt"
        contents[target], _ = floor_file(floor, target)
        rows.append({"floor": floor.name, "file": target.name, "start_hp": floor.hero.hp, "optimum": optimum})
    write_files(contents, force)
    if as_json:
        show_json(rows)
    else:
        show_table(["file", "start HP", "optimum"], ([row["file"], row["start_hp"], row["optimum"]] for row in rows))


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
    ending: Ending = None,
    max_states: MaxStates = PIPELINE_BUDGET,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Show how the optimum and the number of winning sets depend on the start HP."""
    floor = open_floor(path, None, rules, goal, engine, ending)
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
