"""`mota play`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import mota_core
from mota_core.budgets import PIPELINE_BUDGET
from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import (
    AsJson,
    FloorPath,
    GoalFloor,
    MaxStates,
    Rules,
    Seed,
    StartHp,
    open_floor,
)


class Agent(StrEnum):
    HEURISTIC = "heuristic"
    RANDOM = "random"
    OPTIMAL = "optimal"


def play(
    path: FloorPath,
    agent: Annotated[Agent, typer.Option(help="The agent that plays.")] = Agent.HEURISTIC,
    games: Annotated[int, typer.Option(min=1, help="How many games.")] = 1,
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
