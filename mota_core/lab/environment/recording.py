"""A wrapper that writes an environment's episodes as the pipeline reads them."""

import os
import secrets
from pathlib import Path
from typing import Any, SupportsFloat

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from mota_core.agents.episode_file import Metadata, SharedLabels, check_episodes_name, packed_for, with_shown
from mota_core.agents.own_agent import ILLEGAL_ANSWER, STOP_LABELS, TURN_LIMIT
from mota_core.formats.logs.episode_lines import EpisodeWriter
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Action
from mota_core.lab.environment.arrays import Status
from mota_core.lab.environment.magic_tower import MagicTower

_RESET, _CLOSE = "reset", "close"


class RecordEpisodes(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds each episode to a file as soon as it ends. Several environments and processes may share the file.

    Put it outside a time limit, so that it sees truncation, and inside any wrapper that changes actions.

    Args:
        env: An environment from `gymnasium.make("mota_core:MagicTower-v0", ...)`.
        out: A `.jsonl` or `.jsonl.gz` file. What it already holds is kept.
        agent: The name of the player.
        condition: The episodes' condition. By default it is the environment's `show`, unless that is the usual one.
        metadata: Labels of the episodes: strings, numbers and booleans.

    Raises:
        InputError: The environment is another one, `out` has another ending, or a run would refuse the labels.
        OSError: The file cannot be written.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        out: str | os.PathLike[str],
        agent: str = "agent",
        condition: str | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        RecordConstructorArgs.__init__(self, out=out, agent=agent, condition=condition, metadata=metadata)
        if not isinstance(tower := env.unwrapped, MagicTower):
            raise InputError("RecordEpisodes wraps one MagicTower-v0; in make_vec, give it among the `wrappers`")
        check_episodes_name(out)
        super().__init__(env)
        self._tower, self._labels = tower, SharedLabels(agent, *with_shown(condition, metadata, tower.show), None)
        self._path, self._turns = Path(out).absolute(), list[tuple[Action, bool, int]]()
        self._floor: Floor | None = None
        self._is_written = False
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.open("ab").close()  # so that it fails now, and not after the first episode

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._break_off(_RESET)
        self._is_written = False
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._is_written:
            raise gymnasium.error.ResetNeeded("the episode has ended and is written; call reset() first")
        meant, floor = self._tower.meaning(action), self._tower.floor
        _, _, terminated, truncated, info = result = self.env.step(action)
        if floor is not self._floor:
            self._floor, self._writer = floor, EpisodeWriter(floor, self._labels.agent, self._labels.condition)
        # An illegal action is no turn. Replay could take it for a legal one on the same tile, or find no tile at all.
        if meant:
            self._turns.append((meant, False, self._tower.state.hero.hp))
        if info["outcome"] == Status.ILLEGAL:
            self._write(ILLEGAL_ANSWER, str(int(action)))
        elif terminated:
            self._write()
        elif truncated:
            self._write(TURN_LIMIT, str(len(self._turns)))
        return result

    def close(self) -> None:
        self._break_off(_CLOSE)
        super().close()

    def _break_off(self, cause: str) -> None:
        """A game without a step is no episode: vector environments begin one as soon as the last has ended."""
        if self._turns:
            self._write(cause)

    def _write(self, *stop: str) -> None:
        assert self._floor
        turns, self._turns, self._is_written = self._turns, [], True
        metadata = {**self._labels.metadata, **dict(zip(STOP_LABELS, stop, strict=False))}
        # Copies of this wrapper in other processes share no counter, and a run counts equal games of one id only once.
        id_ = f"{self._floor.name}_{self._labels.agent}_{secrets.token_hex(6)}"
        line = self._writer.line(id_, turns, metadata, interrupted=stop in ((_RESET,), (_CLOSE,)))
        # One write to the end of the file, so that the lines of several processes cannot mix.
        with self._path.open("a+b", buffering=0) as file:
            is_plain = self._path.suffix.lower() != ".gz"
            if is_plain and file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":
                line = b"\n" + line  # the last line was cut off, and must not spoil this one
            line = packed_for(self._path, line)
            if file.write(line) != len(line):
                raise OSError(f"{self._path}: an episode was written only in part; is the disk full?")
