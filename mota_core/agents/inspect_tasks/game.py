"""The task `mota_core/magic_tower`, in which a sample is a whole game."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from mota_core.agents.inspect_tasks.asking import PATIENCE, ask, check_count, check_retries, plain_refusals, thought_of
from mota_core.agents.own_agent import OwnGame, View
from mota_core.agents.prompts import instruction, read_reply
from mota_core.agents.shown import USUAL, read_shown
from mota_core.agents.state_text import state_text
from mota_core.encoding.board import Board
from mota_core.formats.floors.load import load_floors
from mota_core.formats.logs.episode_lines import EpisodeWriter
from mota_core.formats.logs.inspect_log import CALLS, EPISODE
from mota_core.formats.logs.metadata import check_length
from mota_core.game.episode import MAX_TURNS
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import MOST, PIPELINE_BUDGET, check_floor
from mota_core.values.solve import solve
from mota_core.values.state import State

_log = logging.getLogger(__name__)
_RESULT = "mota_core:result"


def _text(value: object) -> str:
    """The command line splits a value at its commas, and makes a number of what looks like one."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


@task
def magic_tower(
    floors: list[str] | str = "floors",
    show: str = USUAL,
    retries: int = 2,
    condition: str | None = None,
    auto_pickups: bool = True,
    max_turns: int = MAX_TURNS,
    hp: int | None = None,
    rules: str = "game",
    goal: str | None = None,
    ending: str | None = None,
    engine: str | None = None,
    max_states: int = PIPELINE_BUDGET,
) -> Task:
    """Play floors and towers: one game for each floor and epoch.

    Args:
        floors: Floor files, mota-js projects, or folders of them.
        show: The parts of a state's text, as in `state_text`.
        retries: How often an unusable reply is asked for again, before the game fails.
        condition: The episodes' condition. By default it is `show`.
        auto_pickups: Collect the items that cannot hurt, and make a sole legal move, without asking.
        max_turns: A game fails after this many actions.
        hp: Start with this HP instead.
        rules: For towers, the rule set.
        goal: For towers, the level whose reaching wins.
        ending: For towers, the level whose ending is the only one that wins.
        engine: A Python file whose function `damage` replaces the formula.
        max_states: The budget for finding each floor's optimum.
    """
    with plain_refusals():
        check_retries(retries)
        check_count("max_turns", max_turns, 1, MAX_TURNS)
        check_count("max_states", max_states, 1, MOST.hp)
        if hp is not None:
            check_count("hp", hp, 1, MOST.hp)
        show = str(read_shown(_text(show)))
        check_length(condition := show if condition is None else _text(condition), "`condition`")
        paths = map(str, floors if isinstance(floors, list | tuple) else [floors])
        loaded = (floor for path in paths for floor in load_floors(path, _text(rules), goal, ending, engine))
        boards = _boards(floor if hp is None else check_floor(floor.with_hp(hp)) for floor in loaded)
        samples = [_sample(name, board, show, max_states) for name, board in boards.items()]
    return Task(
        dataset=samples,
        solver=play_game(boards.__getitem__, show, condition, retries, auto_pickups, max_turns),
        scorer=[win(), share_of_optimum()],
        config=PATIENCE,
        continue_on_fail=True,
    )


def _boards(floors: Iterable[Floor]) -> dict[str, Board]:
    """Each distinct floor, by the id of its sample."""
    distinct: dict[str, Floor] = {}
    for floor in floors:
        distinct.setdefault(floor.hash, floor)
    if not distinct:
        raise InputError("there is no floor to play")
    names = Counter(floor.name for floor in distinct.values())
    return {floor.name + f"-{key[:8]}" * (names[floor.name] > 1): Board(floor) for key, floor in distinct.items()}


def _sample(name: str, board: Board, show: str, max_states: int) -> Sample:
    """The optimum is the target, which only the scorer sees. It is found before any call is paid for."""
    for caveat in board.floor.caveats:
        _log.warning("%s: %s", name, caveat)
    found = solve(board.floor, max_states=max_states)
    if not (found.exact and found.optimum):
        cause = "it cannot be won" if found.exact else f"its optimum is not proven within {max_states:,} states"
        _log.warning("%s: %s, so its games have no share of the optimum", name, cause)
    target = str(found.optimum) if found.exact and found.optimum else ""
    return Sample(state_text(State(board, board.start), show), target=target, id=name)


@solver
def play_game(
    board_of: Callable[[str], Board], show: str, condition: str, retries: int, auto_pickups: bool, max_turns: int
) -> Solver:
    async def play(state: TaskState, generate: Generate) -> TaskState:
        board, calls = board_of(str(state.sample_id)), list[dict[str, object]]()
        game = OwnGame(board, state.epoch, 0, max_turns, auto_pickups, show)

        async def take_turn(view: View) -> None:
            replies, read = [], partial(read_reply, view, show=show)
            async for reply in ask(state, generate, view.text, instruction(view, show), read, retries):
                replies.append(reply)
                game.think(thought_of(replies))
                calls.append({"turn": len(game.turns) + 1, "seconds": reply.seconds, "truncated": reply.is_truncated})
            game.act(replies[-1].option)

        try:
            with game.noting_errors():
                while view := game.next_question():
                    if auto_pickups and len(moves := list(view.moves())) == 1:
                        game.move(moves[0], is_automatic=True)
                    else:
                        await take_turn(view)
        finally:  # also after an error, at one of Inspect's limits, and at Ctrl-C
            writer, labels = EpisodeWriter(board.floor, str(state.model), condition), {"show": show, **game.stop}
            line = writer.line("", game.turns, labels, thoughts=game.thoughts, interrupted=game.is_cut_off)
            state.store.set(EPISODE, json.loads(line))
            state.store.set(CALLS, calls)
            state.store.set(_RESULT, None if game.is_cut_off else game.state.hero.hp * game.state.won)
        return state

    return play


@scorer(metrics=[mean(), stderr()])
def win() -> Scorer:
    """1 for a win and 0 for a failure. A game that was cut off has no score, since it was not lost."""

    async def score(state: TaskState, target: Target) -> Score:
        if (final_hp := state.store.get(_RESULT)) is None:
            return Score.unscored(explanation="The game was interrupted.")
        episode = state.store.get(EPISODE)
        counts = {name: episode.get(name, 0) for name in ("llm_calls", "parse_errors")}
        return Score(value=int(final_hp > 0), answer=str(final_hp), metadata=counts)

    return score


@scorer(metrics=[mean(), stderr()])
def share_of_optimum() -> Scorer:
    """The final HP of a win over the optimum, and 0 for a failure.

    Without a proven optimum a floor's failures have no score either, since they alone would drag the mean down.
    """

    async def score(state: TaskState, target: Target) -> Score:
        if (final_hp := state.store.get(_RESULT)) is None or not target.text:
            return Score.unscored(explanation="The game was interrupted, or the floor has no proven optimum.")
        return Score(value=final_hp / int(target.text), answer=str(final_hp))

    return score
