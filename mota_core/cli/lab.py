"""`mota play`, `sweep`, `check`, `generate`, `convert` and `explore`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import mota_core
from mota_core.budgets import PIPELINE_BUDGET, SOLVE_BUDGET
from mota_core.cli.console import show, show_json, show_table, worth
from mota_core.cli.options import (
    AsJson,
    EpisodeId,
    FloorPath,
    Floors,
    GoalFloor,
    MaxStates,
    Rules,
    Seed,
    StartHp,
    UseFloorFiles,
    check_replaceable,
    floors_folder,
    open_floor,
    show_problem,
)
from mota_core.formats.sources import LOG_SUFFIXES
from mota_core.game.errors import InputError


class Agent(StrEnum):
    HEURISTIC = "heuristic"
    RANDOM = "random"
    OPTIMAL = "optimal"


def play(
    path: FloorPath,
    agent: Annotated[Agent, typer.Option(help="Who plays.")] = Agent.HEURISTIC,
    games: Annotated[int, typer.Option(min=1, help="How many.")] = 1,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Write the episodes to this .jsonl file.")] = None,
    hp: StartHp = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    max_states: MaxStates = PIPELINE_BUDGET,
    as_json: AsJson = False,
) -> None:
    """Play a floor with a reference agent."""
    result = asdict(
        mota_core.play(open_floor(path, hp, rules, goal), agent.value, games, seed, out, max_states=max_states)
    )
    if as_json:
        show_json(result)
        return
    shown = {key.replace("_", " "): value for key, value in result.items() if value is not None}
    show_table(list(shown), [list(shown.values())])
    if agent == Agent.RANDOM and result["win_chance"] is None:
        show("The exact chance of winning is unknown: it needs more states than --max-states.")


def _why_never(floor: mota_core.Floor) -> str:
    from mota_core.values.loss_proof import why_no_win
    from mota_core.values.sweep import highest_start_hp

    state = mota_core.start(floor.with_hp(highest_start_hp(floor)))
    return f"{floor.name} has no win at any start HP: {why_no_win(state)}"


def sweep(
    path: FloorPath,
    hp: Annotated[str | None, typer.Option(help="Start HPs, separated by commas.")] = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    max_states: MaxStates = PIPELINE_BUDGET,
    as_json: AsJson = False,
) -> None:
    """The optimum and the number of winning sets against the start HP."""
    floor = open_floor(path, None, rules, goal)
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
        cells = ([r.start_hp, worth(r.optimum, r.upper_bound, "no win"), n] for r, n in zip(rows, sets, strict=True))
        show_table(["start HP", "optimum", "winning sets"], cells)
    if not rows and hps is None:
        show(_why_never(floor), to_stderr=as_json)


def check(
    path: FloorPath,
    hp: StartHp = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    max_slack: Annotated[int, typer.Option(min=1, help="The most HP that the optimum may leave.")] = 15,
    max_states: MaxStates = PIPELINE_BUDGET,
    as_json: AsJson = False,
) -> None:
    """Measure a floor against the four design targets."""
    found = mota_core.check(open_floor(path, hp, rules, goal), max_slack=max_slack, max_states=max_states)
    if as_json:
        show_json(asdict(found))
        return
    chance = "unknown" if found.random_win_chance is None else f"{found.random_win_chance:.3g}"
    evidence = (
        "unknown" if found.winning_sets is None else f"{found.winning_sets}, of which {found.optimal_sets} optimal",
        f"optimum {worth(found.optimum, found.upper_bound, 'none')}",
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
    count: Annotated[int, typer.Option(min=0, help="How many.")] = 1,
    seed: Seed = 0,
    tight: Annotated[
        bool, typer.Option("--tight", help="Change each floor until it meets the design targets.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write nine-room floors in the numeric format."""
    out.mkdir(parents=True, exist_ok=True)
    rows = []
    for floor, optimum in mota_core.generate(count, seed, tight=tight):
        mota_core.save_floor(floor, out / f"{floor.name}.txt")
        rows.append({"floor": floor.name, "file": f"{floor.name}.txt", "start_hp": floor.hero.hp, "optimum": optimum})
    if as_json:
        show_json(rows)
    else:
        show_table(["file", "start HP", "optimum"], ([row["file"], row["start_hp"], row["optimum"]] for row in rows))


def convert(
    source: Annotated[Path, typer.Argument(help="A floor, or with --turn a log.")],
    target: Annotated[Path, typer.Argument(help="A .toml (drawn) or .txt (numeric) file.")],
    turn: Annotated[int | None, typer.Option(min=0, help="Write the state after this turn; 0 is the start.")] = None,
    episode_id: EpisodeId = None,
    floors: Floors = None,
    use_floor_files: UseFloorFiles = False,
    as_json: AsJson = False,
) -> None:
    """Translate a floor to the other format, or write a turn of an episode out as a floor."""
    if turn is not None or source.name.lower().endswith((*LOG_SUFFIXES, ".zip")):
        from mota_core.analysis.single import Lookup, load_episode
        from mota_core.lab.convert import floor_at_turn

        lookup = Lookup(floors_folder(floors), use_floor_files=use_floor_files)
        episode, floor, problems = load_episode(source, lookup, episode_id)
        for problem in problems:
            show_problem(problem.source, problem.code, problem.message, to_stderr=True)
        floor = floor_at_turn(episode, floor, turn or 0)
    else:
        floor = open_floor(source)
    lost = mota_core.save_floor(floor, target)
    if as_json:
        show_json({"file": str(target), "floor_hash": floor.hash, "names_lost": lost})
    else:
        show(f"Wrote {target}." + (f" The numeric format cannot hold these names: {', '.join(lost)}." if lost else ""))


def explore(
    path: FloorPath,
    out: Annotated[Path, typer.Option(help="The HTML page to write.")],
    hp: StartHp = None,
    max_steps: Annotated[int, typer.Option(min=1, max=20_000, help="How many steps the page holds.")] = 1_000,
    max_states: MaxStates = SOLVE_BUDGET,
    as_json: AsJson = False,
) -> None:
    """Write a page that steps through the thesis's search, with and without its fault."""
    check_replaceable(out, ".html", b"<!doctype html>")
    page = mota_core.explore(open_floor(path, hp), max_steps=max_steps, max_states=max_states)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, encoding="utf-8")
    if as_json:
        show_json({"file": str(out)})
    else:
        show(f"Wrote {out}.")
