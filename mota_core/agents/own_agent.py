"""Loads a user's function, and plays a game with it. docs/agents.md describes what it gets and returns."""

import importlib
import importlib.util
import json
import os
import random
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from numbers import Integral
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, TypeVar

import numpy as np

from mota_core.agents.shown import read_shown
from mota_core.agents.state_text import option_texts, state_text
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import Pruning
from mota_core.engine.layout import UNASKED
from mota_core.formats.logs.episode_lines import Thought
from mota_core.game.episode import Episode, Stop
from mota_core.game.errors import IllegalActionError, InputError
from mota_core.game.pieces import Action
from mota_core.review.line_kernels import make_safe_moves
from mota_core.values.state import State

_In = TypeVar("_In")
_Out = TypeVar("_Out")
ILLEGAL_ANSWER, TURN_LIMIT, ERROR = Stop.ILLEGAL_ANSWER.value, Stop.TURN_LIMIT.value, "error"
STOP_LABELS = "stopped_by", "stopped_with"
_COUNTS = "llm_calls", "parse_errors", "input_tokens", "output_tokens"
_QUOTED_LENGTH, _MOST_DIGITS, _LARGEST_COUNT = 200, 9, 10**9


def call_own(function: Callable[[_In], _Out], argument: _In) -> _Out:
    """Every call of a user's code goes through here, so that a traceback shows where that code begins."""
    return function(argument)


def own_call(error: BaseException) -> TracebackType | None:
    """The traceback's entry for `call_own`, or None if the error did not come from a user's code."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code is not call_own.__code__:
        entry = entry.tb_next
    return entry


def load_agent(spec: str) -> tuple[Callable[[Any], object], str]:
    """The function that `module:function` names, and a name for it. The module's own errors pass through."""
    source, _, name = spec.rpartition(":")
    is_file = source.endswith(".py")
    if not name.isidentifier() or not (is_file or (all(source.split(".")) and "/" not in source)):
        raise InputError(f"--agent {spec}: write module:function or path/to/file.py:function")
    module = _run_file(Path(source).expanduser()) if is_file else _import(source)
    function = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"--agent {spec}: {getattr(module, '__file__', None) or source} has no function {name}")
    return function, f"{Path(source).stem if is_file else source}:{name}"


def _import(name: str) -> ModuleType:
    sys.path.insert(0, os.getcwd())
    try:
        return call_own(importlib.import_module, name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"--agent: no module {name} in the current folder or among those installed") from None
        raise


def _run_file(path: Path) -> ModuleType:
    # Under a name of its own, a file such as `random.py` does not replace the module that is already loaded.
    spec = importlib.util.spec_from_file_location(f"_agent_{path.stem}", path)
    if not path.is_file() or not spec or not spec.loader:
        raise InputError(f"--agent: {path} is no file")
    sys.path.insert(0, str(path.resolve().parent))  # as Python does for a script, so that it can import its neighbours
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    call_own(spec.loader.exec_module, module)
    return module


class View(State):
    """What an agent is shown: a `State`, with a few more members.

    Attributes:
        floor_name: The name of the floor.
        game: The game's number on this floor: its `rep` if it has one, and else counted from 1.
        history: The game's actions so far.
        random: A generator that depends only on the seed, the floor and the game's number.
        show: The parts of its text.
    """

    def __init__(
        self, state: State, game: int, history: tuple[Action, ...], generator: random.Random, show: str
    ) -> None:
        super().__init__(state.board, state.row)
        self.show = show
        self.floor_name, self.game, self.history, self.random = state.board.floor.name, game, history, generator

    @cached_property
    def text(self) -> str:
        """The state as `state_text` describes it."""
        return state_text(self, self.show)

    @cached_property
    def options(self) -> list[str]:
        """One line of text for each of `actions()`."""
        return option_texts(self, read_shown(self.show).costs)


AgentFunction = Callable[[View], object]


def _read_answer(given: object) -> tuple[object, Thought]:
    """A bad action is the agent's failure. A bad wrapping is a fault in its code, and so raises."""
    if isinstance(given, tuple | list) and len(given) == 2 and isinstance(given[1], str | None):
        return given[0], Thought(given[1], llm_calls=1)
    if not isinstance(given, Mapping):
        return given, Thought()
    if "action" not in given or given.keys() - {"action", "reasoning", *_COUNTS}:
        raise InputError(
            f"the agent answered with the keys {_quoted(list(given))}; "
            f"a dict needs `action`, and may have reasoning, {', '.join(_COUNTS)}"
        )
    if not isinstance(given.get("reasoning"), str | None):
        raise InputError(f"the agent's `reasoning` must be text, and is {_quoted(given['reasoning'])}")
    counts = {name: given[name] for name in _COUNTS if given.get(name) is not None}
    for name, count in counts.items():
        if not _is_whole(count) or not 0 <= count <= _LARGEST_COUNT:
            raise InputError(f"the agent's `{name}` must be a whole number from 0 to {_LARGEST_COUNT:,}")
    return given["action"], Thought(given.get("reasoning"), **{name: int(count) for name, count in counts.items()})


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _node_meant(state: State, action: Any) -> int | None:
    """None if the answer names no legal action."""
    if isinstance(action, str) and action.strip().isdecimal() and len(action.strip()) <= _MOST_DIGITS:
        action = int(action)
    if _is_whole(action):
        nodes = list(state.moves())
        return nodes[action] if 0 <= action < len(nodes) else None
    is_tile = isinstance(action, tuple | list) and len(action) == 2 and all(map(_is_whole, action))
    if isinstance(action, Action) or is_tile:
        with suppress(IllegalActionError):
            return state.node_of(action)
    return None


def _quoted(value: object) -> str:
    return _storable(repr(value)[:_QUOTED_LENGTH])


def _storable(text: str) -> str:
    """A model's reply can end in half a character, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def _safe_pickups(state: State) -> list[int]:
    """The items, in the order of play, that the solver too takes at once because that is proven to lose nothing."""
    board = state.board
    moves, count = np.empty((1, len(board.floor.nodes)), np.int64), np.zeros(1, np.int64)
    eager = board.encoding(Pruning(pickups=True)).graph
    make_safe_moves(board.graph, eager, eager.masks[[UNASKED]], state.row[None].copy(), moves, count)
    return list(moves[0, : count[0]].tolist())


class OwnGame:
    """One game. Its record is complete at every moment, so it can be written whenever the agent raises."""

    def __init__(self, board: Board, number: int, seed: int, max_turns: int, auto_pickups: bool, show: str) -> None:
        self._max_turns, self._auto_pickups, self._show = max_turns, auto_pickups, show
        self.state, self.number = State(board, board.start), number
        self._generator = random.Random(f"{seed} {board.floor.hash} {number}")
        self.turns: list[tuple[Action, bool, int]] = []
        self.thoughts: dict[int, Thought] = {}  # by the index of the turn; the last may have led to none
        self.stop: dict[str, str] = {}  # the labels that say why it ended early

    def play(self, agent: AgentFunction) -> None:
        """Go on while the hero can survive a move. Whatever the agent raises passes through."""
        with self.noting_errors():
            while view := self.next_question():
                began = time.perf_counter()
                action, thought = _read_answer(call_own(agent, view))
                self.think(thought._replace(seconds=round(time.perf_counter() - began, 6)))
                self.act(action)

    def next_question(self) -> View | None:
        """Make the automatic moves, and return what the agent is to be asked about, or None if the game has ended."""
        while self.state.survivable() and not self.stop:
            if len(self.turns) >= self._max_turns:
                self._note_stop(TURN_LIMIT, self._max_turns)
            elif self._auto_pickups and (pickups := _safe_pickups(self.state)):
                self.move(pickups[0], is_automatic=True)
            else:
                return View(self.state, self.number, tuple(turn[0] for turn in self.turns), self._generator, self._show)
        return None

    def think(self, thought: Thought) -> None:
        """Record all that the coming turn has taken so far."""
        self.thoughts[len(self.turns)] = thought._replace(reasoning=thought.reasoning and _storable(thought.reasoning))

    def act(self, action: object) -> None:
        """An answer that names no legal action ends the game."""
        if (node := _node_meant(self.state, action)) is None:
            self._note_stop(ILLEGAL_ANSWER, action)
        else:
            self.move(node, is_automatic=False)

    def move(self, node: int, is_automatic: bool) -> None:
        self.state = self.state.after(node)
        self.turns.append((self.state.board.floor.nodes[node].action, is_automatic, self.state.hero.hp))

    @property
    def is_cut_off(self) -> bool:
        return self.stop.get("stopped_by") == ERROR

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Only the type is kept, since the message of a model's client may hold a key or an address.
            self.stop = dict(zip(STOP_LABELS, (ERROR, type(error).__name__), strict=True))
            raise

    def recall(self, episode: Episode) -> None:
        """End as this game did when an earlier call played it."""
        for turn in episode.turns:
            self.state = self.state.play(Action(turn.kind or "", turn.level, turn.x or 0, turn.y or 0, turn.choice))
        self.stop = {key: value for key, value in json.loads(episode.metadata or "{}").items() if key in STOP_LABELS}

    def _note_stop(self, cause: str, detail: object) -> None:
        self.stop = dict(zip(STOP_LABELS, (cause, _quoted(detail)), strict=True))
