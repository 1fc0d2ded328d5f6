"""The space of text observations."""

import string
from collections.abc import Sequence
from typing import Any

from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory

from mota_core.lab.state_text import state_text
from mota_core.values.state import State

_GENERATED_LENGTH = 10_000


class StateText(spaces.Text):
    """Holds the text of every state that can follow `start`, or without it, of every state of a generated floor."""

    def __init__(self, start: State | None) -> None:
        if start is None:
            super().__init__(_GENERATED_LENGTH, charset=string.printable)
            return
        floor, text = start.board.floor, state_text(start)
        names = [*floor.level_ids, *(node.name + (node.choice or "") for node in floor.nodes)]
        # Play adds at most two lines for a thing: an option, and a line of the legend that it no longer shares.
        longest = len(text) + 2 * len(floor.nodes) * (max(map(len, text.splitlines())) + 200)
        super().__init__(longest, charset=frozenset("".join([string.printable, text, *names])))


@read_from_shared_memory.register(StateText)
class _SharedTexts(Sequence[str]):
    """The texts that the workers of an `AsyncVectorEnv` wrote last.

    Gymnasium reads its shared memory once, expecting a view. For a plain `Text` it gets a copy of the blank memory, and
    returns that at every step.
    """

    def __init__(self, space: StateText, memory: Any, n: int = 1) -> None:
        self._arguments = space, memory, n

    def _read(self) -> Any:
        return read_from_shared_memory.dispatch(spaces.Text)(*self._arguments)

    def __len__(self) -> int:
        return self._arguments[2]

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __deepcopy__(self, memo: object) -> Any:
        return self._read()
