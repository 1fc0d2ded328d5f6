"""Writes episodes as JSON Lines."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec.json import encode

from mota_core.formats.floors.write_drawn import write_drawn
from mota_core.formats.logs.episode_lines import MAX_LINE_BYTES
from mota_core.game.episode import excerpt
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor, Goal
from mota_core.game.pieces import Action


class Thought(NamedTuple):
    """Why an agent chose a turn, and what choosing took. None stands for what it did not say."""

    reasoning: str | None = None
    llm_calls: int | None = None
    parse_errors: int | None = None
    seconds: float | None = None

    def costs(self) -> dict[str, float]:
        length = None if self.reasoning is None else len(self.reasoning)
        costs = {"llm_calls": self.llm_calls, "parse_errors": self.parse_errors, "seconds": self.seconds}
        return {name: amount for name, amount in (costs | {"reasoning_chars": length}).items() if amount is not None}


class EpisodeWriter:
    """Writes one line for each episode. The line includes the floor if the drawn format can hold it."""

    def __init__(self, floor: Floor, agent: str, condition: str | None = None) -> None:
        self._head: dict[str, object] = {"floor": floor.name, "agent": agent}
        self._head |= {"condition": condition} if condition else {}
        if floor.rules:
            self._head |= {"rules": floor.rules, "start_hp": floor.hero.hp}
            self._head |= {"goal": floor.level_ids[-1]} if floor.goal == Goal.STAIRS else {}
        self._map = b""
        with suppress(InputError):
            self._map = b',"map":' + encode(write_drawn(floor))

    def line(
        self,
        episode: str,
        turns: Iterable[tuple[Action, bool, int]],
        metadata: Mapping[str, str | float | bool] | None = None,
        *,
        thoughts: Mapping[int, Thought] | None = None,
        interrupted: bool = False,
    ) -> bytes:
        """Each turn is an action, whether it was automatic, and the HP after it.

        `thoughts` go by the index of their turn. One that led to no turn still counts in the episode's costs.
        """
        steps = [b'%b,"hp":%d}' % (_opened(action, automatic), hp) for action, automatic, hp in turns]
        head = {"episode": episode, **self._head} | ({"metadata": dict(metadata)} if metadata else {})
        head |= {"interrupted": True} if interrupted else {}
        if not thoughts:
            return self._joined(head, steps)
        head |= _totals(thoughts.values())
        line = self._joined(head, _with_thoughts(steps, thoughts, shorten=False))
        # A reader would refuse a longer line, and keeps no more than the end of each reasoning anyway.
        return (
            line if len(line) <= MAX_LINE_BYTES else self._joined(head, _with_thoughts(steps, thoughts, shorten=True))
        )

    def _joined(self, head: dict[str, object], steps: list[bytes]) -> bytes:
        return b'%b,"actions":[%b]%b}\n' % (encode(head)[:-1], b",".join(steps), self._map)


def _totals(thoughts: Iterable[Thought]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for thought in thoughts:
        for name, amount in thought.costs().items():
            totals[name] = round(totals.get(name, 0) + amount, 6)
    return totals


def _with_thoughts(steps: list[bytes], thoughts: Mapping[int, Thought], shorten: bool) -> list[bytes]:
    steps = steps.copy()
    for index, thought in thoughts.items():
        fields: dict[str, object] = {**thought.costs()}
        if thought.reasoning:
            fields["reasoning"] = excerpt(thought.reasoning) if shorten else thought.reasoning
        if fields and index < len(steps):
            steps[index] = b"%b,%b" % (steps[index][:-1], encode(fields)[1:])
    return steps


@cache
def _opened(action: Action, automatic: bool) -> bytes:
    """The action as a JSON object that is not yet closed."""
    unusual = {"level": action.level, "choice": action.choice, "actor": automatic and "assist"}
    return encode({"kind": action.kind, "x": action.x, "y": action.y} | {k: v for k, v in unusual.items() if v})[:-1]
