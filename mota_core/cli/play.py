"""`mota play`."""

import json
import math
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mota_core
from mota_core.agents.shown import USUAL
from mota_core.cli.console import show, show_json, show_table
from mota_core.cli.options import (
    AsJson,
    Ending,
    EnginePath,
    GoalFloor,
    MaxStates,
    Rules,
    Seed,
    Show,
    StartHp,
    open_floor,
)
from mota_core.game.errors import InputError
from mota_core.game.limits import PIPELINE_BUDGET

if TYPE_CHECKING:
    from mota_core.agents.own_agent import AgentFunction

_AGENT_HELP = "heuristic, random, optimal, search, or your own as module:function or file.py:function."
_REP_HELP = "Label each floor's games with rep, counting from this, so that comparisons can pair them."


def play(
    paths: Annotated[list[Path], typer.Argument(metavar="FLOOR...", help="Floor files, or mota-js project folders.")],
    agent: Annotated[str, typer.Option(help=_AGENT_HELP)] = "heuristic",
    depth: Annotated[int | None, typer.Option(min=1, help="How many decisions the search agent looks ahead.")] = None,
    games: Annotated[int, typer.Option(min=1, help="How many games on each floor.")] = 1,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Add the games to this .jsonl file, unless it holds them.")] = None,
    name: Annotated[str | None, typer.Option(help="The agent's name in the episodes.")] = None,
    condition: Annotated[str | None, typer.Option(help="A label for the episodes.")] = None,
    metadata: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A further label; repeatable.")
    ] = None,
    first_rep: Annotated[int | None, typer.Option(help=_REP_HELP)] = None,
    max_turns: Annotated[int | None, typer.Option(help="Your agent fails after this many actions.")] = None,
    auto_pickups: Annotated[
        bool, typer.Option("--auto-pickups", help="Collect harmless items for your agent.")
    ] = False,
    parts: Show = USUAL,
    hp: StartHp = None,
    rules: Rules = "game",
    goal: GoalFloor = None,
    ending: Ending = None,
    max_states: MaxStates = PIPELINE_BUDGET,
    engine: EnginePath = None,
    as_json: AsJson = False,
) -> None:
    """Play floors with a reference agent or your own."""
    floors, labels = [open_floor(path, hp, rules, goal, engine, ending) for path in paths], _labels(metadata or [])
    # What an agent prints must not spoil the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout), _showing_own_errors():
        player, own_name = _player(agent)
        played = mota_core.play(
            floors,
            player,
            games,
            seed,
            out,
            max_states=max_states,
            depth=depth,
            name=name or own_name,
            condition=condition,
            metadata=labels,
            first_rep=first_rep,
            max_turns=max_turns,
            auto_pickups=auto_pickups,
            show=parts,
        )
    results = [asdict(result) for result in played]
    if as_json:
        show_json(results if len(results) > 1 else results[0])
        return
    shown = [key for key in results[0] if any(result[key] is not None for result in results)]
    show_table([key.replace("_", " ") for key in shown], ([result[key] for key in shown] for result in results))
    if agent == "random" and any(result.win_chance is None for result in played):
        show("The exact chance of winning is unknown: it needs more states than --max-states.")


def _labels(pairs: list[str]) -> dict[str, str | float | bool]:
    labels: dict[str, str | float | bool] = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not key or not equals or key in labels:
            raise InputError(f"--metadata {pair}: write KEY=VALUE, and each key once")
        labels[key] = text
        with suppress(ValueError, OverflowError, RecursionError):
            # A number that would be written differently, such as the version 4.10, stays text.
            if (
                isinstance(value := json.loads(text), int | float)
                and math.isfinite(value)
                and json.dumps(value) == text
            ):
                labels[key] = value
    return labels


def _player(agent: str) -> "tuple[str | AgentFunction, str | None]":
    """What to pass to `mota_core.play`, and its name if it is the user's."""
    from mota_core.agents.own_agent import load_agent
    from mota_core.agents.play import AGENTS

    if agent in AGENTS:
        return agent, None
    if ":" not in agent:
        raise InputError(f"--agent {agent}: choose {_AGENT_HELP.removesuffix('.')}")
    return load_agent(agent)


@contextmanager
def _showing_own_errors() -> Iterator[None]:
    """Print an error of the user's code with its traceback, where `main` would shorten an OSError to one line."""
    from mota_core.agents.own_agent import own_call

    try:
        yield
    except BaseException as error:
        if isinstance(error, Exception) and (call := own_call(error)):
            traceback.print_exception(type(error), error, call.tb_next)
            raise typer.Exit(1) from None
        for note in getattr(error, "__notes__", ()):
            show(note, to_stderr=True)
        raise
