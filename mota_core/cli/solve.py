"""`mota solve`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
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
from mota_core.cli.overwriting import Force, check_replaceable, write_files
from mota_core.formats.floors.drawn import draw_levels
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, SOLVE_BUDGET
from mota_core.game.wording import describe_bracket

if TYPE_CHECKING:
    from mota_core.values.optimal_route import RouteStep


class Algorithm(StrEnum):
    EXACT = "exact"
    CORRECTED = "corrected"
    PUBLISHED = "published"


def solve(
    path: FloorPath,
    hp: StartHp = None,
    winning_sets: Annotated[bool, typer.Option("--winning-sets", help="Count the winning sets too.")] = False,
    max_states: MaxStates = SOLVE_BUDGET,
    rules: Rules = "game",
    goal: GoalFloor = None,
    ending: Ending = None,
    algorithm: Annotated[
        Algorithm, typer.Option(help="The exact solver, or a version of the thesis's Algorithm 4.1.")
    ] = Algorithm.EXACT,
    engine: EnginePath = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="OUT.h5route", help="For a tower: write the route for mota-js to replay.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Print a floor's map, its optimum and its annotated optimal route."""
    floor = open_floor(path, hp, rules, goal, engine, ending)
    if replay:
        if not (floor.rules or "").startswith("game") or hp is not None or engine or algorithm != Algorithm.EXACT:
            raise InputError(
                "--replay needs a mota-js project as the game itself plays it: under the rules game, "
                "and without --hp, --engine or --algorithm"
            )
        check_replaceable(replay, force, lambda _: False)  # before the search, which may take minutes
    if algorithm != Algorithm.EXACT:
        _run_algorithm_4_1(floor, algorithm, max_states, as_json)
        return
    from mota_core.formats.mota_js.project import read_project
    from mota_core.replays.writing import replay_file
    from mota_core.review.explanations import why_no_win
    from mota_core.values.optimal_route import annotate_route
    from mota_core.values.value_table import solve_floor
    from mota_core.values.winning_sets import count_winning_sets

    table = solve_floor(floor, max_states, min(max_states, PIPELINE_BUDGET))
    root, steps = table.root, annotate_route(table)
    exact = root.exact
    sets = count_winning_sets(table.board, root.low or None, max_states) if winning_sets and exact else None
    if replay and steps:
        write_files({replay: replay_file(read_project(path), floor, [step.node for step in steps])}, force)
    if replay:
        show(f"Wrote {replay}." if steps else f"No win is known, so {replay} was not written.", to_stderr=True)
    if as_json:
        route = [floor.nodes[s.node].action._asdict() | {"cost": s.cost, "hp_after": s.hp_after} for s in steps]
        result = {"floor": floor.name, "optimum": root.low or None, "upper_bound": root.high, "exact": exact}
        show_json(
            result | {"states": root.states} | ({"winning_sets": sets} if winning_sets else {}) | {"route": route}
        )
        return
    show("\n".join(draw_levels(floor)))
    optimum = f"optimum {describe_bracket(root.low, root.high)} HP" if root.high else "no win exists"
    show(f"\n{floor.name}: {optimum} ({root.states:,} state{'s' * (root.states != 1)})")
    if not root.high:
        show(why_no_win(table.start))
    if winning_sets:
        show(f"winning sets: {'unknown' if sets is None else sets}")
    if steps:
        _show_route(floor, steps)


def _run_algorithm_4_1(floor: Floor, algorithm: Algorithm, max_states: int, as_json: bool) -> None:
    """Also run the exact solver, whose upper bound shows whether the algorithm found the optimum."""
    found = mota_core.thesis_search(floor, published=algorithm == Algorithm.PUBLISHED, max_states=max_states)
    upper_bound = mota_core.solve(floor, max_states=max_states).upper_bound
    if as_json:
        result = {
            "floor": floor.name,
            "algorithm": algorithm,
            "upper_bound": upper_bound,
            "exact": (found.optimum or 0) == upper_bound,
        }
        show_json(result | asdict(found) | {"route": [action._asdict() for action in found.route]})
        return
    show("\n".join(draw_levels(floor)))
    best = f"{found.optimum} HP in {found.decisions} decisions" if found.optimum else "no win"
    show(f"\n{floor.name}, {algorithm} search: {best}; {found.winning_sets} winning sets, {found.states:,} states")
    show(
        f"The exact solver's bound is {upper_bound} HP." + ("" if found.finished else " The search ran out of budget.")
    )
    show_table(["step", "action"], enumerate(found.route, 1))


def _show_route(floor: Floor, steps: "list[RouteStep]") -> None:
    """One row for each decision, with the pickups and free fights that follow it in the last column."""
    rows: list[list[object]] = []
    pickups: list[list[str]] = [[]]
    for step in steps:
        node = floor.nodes[step.node]
        if step.automatic:
            pickups[-1].append(node.name)
            continue
        losing = f"{'?' if step.n_losing is None else step.n_losing}/{step.n_options - 1}"
        stakes = "forced" if step.forced else "critical" if step.critical else ""
        name = f"{node.name} ({node.choice})" if node.choice else node.name
        rows.append([len(rows) + 1, node.kind, name, floor.place(node.at), step.cost, step.hp_after, losing, stakes])
        pickups.append([])
    show(f"first: {', '.join(pickups[0])}\n" if pickups[0] else "")
    header = ["step", "action", "target", "at", "cost", "HP", "losing", "stakes", "then, for free"]
    show_table(header, ([*row, ", ".join(names)] for row, names in zip(rows, pickups[1:], strict=True)))
