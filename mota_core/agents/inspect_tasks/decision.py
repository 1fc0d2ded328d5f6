"""The task `mota_core/positions`, in which a sample is one decision."""

import logging
from functools import partial

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from mota_core.agents.inspect_tasks.asking import PATIENCE, ask, check_retries, plain_refusals
from mota_core.agents.positions.baselines import accuracy, baseline_hits, is_trivial, winning_options
from mota_core.agents.positions.table import read_positions
from mota_core.agents.prompts import BY_NUMBER
from mota_core.formats.logs.inspect_log import ANSWER
from mota_core.formats.replies import option_meant
from mota_core.game.errors import InputError

_log = logging.getLogger(__name__)


@task
def positions(
    positions: str = "positions.parquet", split: str | None = None, keep_trivial: bool = False, retries: int = 2
) -> Task:
    """Choose the best option in each critical state.

    Args:
        positions: A file from `mota positions`.
        split: Ask only about this split: train, validation or test.
        keep_trivial: Also ask about the file's positions in which a move that wins at once is optimal.
        retries: How often an unusable reply is asked for again, before it counts as wrong.
    """
    with plain_refusals():
        check_retries(retries)
        table = read_positions(str(positions), split)
        rows = (table.filter(split=split) if split else table).to_dicts()
        asked = [row for row in rows if keep_trivial or not is_trivial(row["values"], winning_options(row["options"]))]
        if not asked or table["text"].has_nulls():
            raise InputError(f"{positions}: it has no texts, or only trivial positions")
    if len(asked) < len(rows):
        _log.warning("%d of %d positions are left out, as winning at once is best", len(rows) - len(asked), len(rows))
    samples = [
        Sample(
            row.pop("text"),
            target=[str(number) for number, value in enumerate(row["values"]) if value == max(row["values"])],
            id=row.pop("position"),
            metadata=row,
        )
        for row in asked
    ]
    return Task(
        dataset=samples, solver=choose_option(retries), scorer=optimal(), config=PATIENCE, continue_on_fail=True
    )


@solver
def choose_option(retries: int) -> Solver:
    async def choose(state: TaskState, generate: Generate) -> TaskState:
        read = partial(option_meant, options=state.metadata["options"])
        replies = [reply async for reply in ask(state, generate, state.input_text, BY_NUMBER, read, retries)]
        state.store.set(ANSWER, "" if replies[-1].option is None else replies[-1].option)
        state.store.set("parse_errors", sum(reply.option is None for reply in replies))
        return state

    return choose


@metric
def against_baselines() -> Metric:
    """The accuracy, its interval by floor, and what rules of thumb score on the positions that were answered."""

    def compute(scores: list[SampleScore]) -> Value:
        if not scores:
            return {}
        rows = [score.sample_metadata or {} for score in scores]
        found = accuracy([score.score.as_float() for score in scores], [row["floor_hash"] for row in rows])
        rules = [baseline_hits(row["options"], row["values"], row["costs"]) for row in rows]
        baselines = {rule: sum(hits[rule] for hits in rules) / len(rules) for rule in min(rules, key=len)}
        return {name: value for name, value in found.items() if value is not None} | baselines

    return compute


@scorer(metrics=[against_baselines()])
def optimal() -> Scorer:
    """1 if the answer keeps the state's value. A sample that was cut off before its answer has no score."""

    async def score(state: TaskState, target: Target) -> Score:
        if (answer := state.store.get(ANSWER)) is None:
            return Score.unscored(explanation="The sample was interrupted.")
        values = state.metadata["values"]
        regret = max(values) - (0 if answer == "" else values[answer])
        details = {"regret": regret, "parse_errors": state.store.get("parse_errors")}
        return Score(value=int(not regret), answer=str(answer), metadata=details)

    return score
