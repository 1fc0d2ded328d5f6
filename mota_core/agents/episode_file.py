"""Where `play` puts its episodes, and the ids and labels that it gives them."""

import fcntl
import gzip
import logging
import math
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mota_core.agents.match import Turns
from mota_core.agents.own_agent import STOP_LABELS, OwnGame
from mota_core.agents.shown import condition_of
from mota_core.formats.logs.episode_lines import EpisodeWriter, read_episode_lines
from mota_core.formats.logs.metadata import check_length, encode_metadata
from mota_core.formats.sources import find_files, read_lines
from mota_core.formats.text import decode_json
from mota_core.game.episode import Episode
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.wording import counted
from mota_core.jit.fingerprint import digest

_LINE_START = b'{"episode":"'
_log = logging.getLogger(__name__)
Metadata = Mapping[str, str | float | bool]


@dataclass(frozen=True)
class SharedLabels:
    """What all episodes of one call share. It is checked at once, so that no game is played that a run would refuse."""

    agent: str
    condition: str | None
    metadata: Metadata
    first_rep: int | None

    def __post_init__(self) -> None:
        texts = [self.agent, self.condition or "", *self.metadata]
        if not all(isinstance(text, str) for text in texts):
            raise InputError("the agent's name, `condition` and the keys of `metadata` must be text")
        check_length(self.condition or "", "`condition`")
        own = [*STOP_LABELS, *["rep"] * (self.first_rep is not None)]
        if taken := [key for key in own if key in self.metadata]:
            raise InputError(f"`metadata`: {taken[0]!r} is filled in by play; choose another key")
        for key, value in self.metadata.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"`metadata`: {key!r} is {value}, which JSON cannot hold")
        try:
            "".join(texts).encode()
            encode_metadata({**self.metadata, **dict.fromkeys(own, "")})
        except UnicodeEncodeError:
            raise InputError("the agent's name, `condition` and `metadata` must be valid Unicode text") from None
        except TypeError as error:  # such as a NumPy number
            raise InputError(f"`metadata`: {error}") from None


def with_shown(condition: str | None, metadata: Metadata | None, show: str) -> tuple[str | None, Metadata]:
    """The condition and the labels of games played with this text. It stays a label under any condition."""
    shown = condition_of(show)
    return condition or shown, {**(metadata or {}), **({"show": shown} if shown else {})}


def check_episodes_name(out: str | os.PathLike[str]) -> None:
    if not os.fspath(out).lower().endswith((".jsonl", ".jsonl.gz")):
        raise InputError(f"{os.fspath(out)}: the name must end in .jsonl or .jsonl.gz, or a run will not read it")


def packed_for(path: Path, line: bytes) -> bytes:
    """Each game is a gzip member of its own, so that the file is whole after every game."""
    return gzip.compress(line, mtime=0) if path.suffix.lower() == ".gz" else line


class _Head(msgspec.Struct):
    floor: str
    episode: str | int | None = None
    interrupted: bool | None = None


_HEAD_DECODER = msgspec.json.Decoder(_Head, strict=False)


class EpisodeFile(ExitStack):
    """A file to which games are added. It is locked until it is closed, so that no two calls play the same games.

    Attributes:
        earlier: The lines that it held at first, by their ids.
        attempts: The same, by their ids without the last part. A finished game goes before an interrupted one.
    """

    def __init__(self, out: str | os.PathLike[str]) -> None:
        super().__init__()
        self.path, self.earlier, self.attempts = Path(out), dict[str, bytes](), dict[str, bytes]()

    def __enter__(self) -> "EpisodeFile":
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._open(self.path)
            self._take_stock()
        except InputError as error:
            self.close()
            raise InputError(f"{self.path}: {error}", error.code) from None
        return self

    def _open(self, path: Path) -> None:
        self._file = self.enter_context(path.open("ab"))
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another play is writing to it; wait for that, or choose another file", "locked") from None

    def _take_stock(self) -> None:
        held = read_lines(find_files(self.path, ())[0])
        if held.damaged:
            raise InputError(f"the gzip is damaged after line {held.damaged[0]}; choose another file", "unreadable")
        lines, heads = held.data.splitlines(), dict[int, _Head]()
        for index, line in enumerate(lines):
            with suppress(InputError):
                heads[index] = decode_json(line, _HEAD_DECODER, "an episode")
        is_open_ended = bool(lines) and not held.data.endswith(b"\n")
        if is_open_ended and len(lines) - 1 not in heads and _LINE_START.startswith(lines[-1][: len(_LINE_START)]):
            lines.pop()  # we were killed while writing this game, so it is played again
        if not heads and any(map(bytes.strip, lines)):
            raise InputError("it holds something other than episodes; choose another file")
        if is_open_ended or held.cut_off:
            self._rewrite(lines)
        for index, head in heads.items():
            game = str(head.episode).rpartition("_")[0]
            self.earlier[str(head.episode)] = lines[index]
            if not head.interrupted or game not in self.attempts:
                self.attempts[game] = lines[index]
        if heads:
            _log.info("%s holds %s already; new games are added", self.path, counted(len(heads), "episode"))

    def add(self, line: bytes, instead_of: bytes | None = None) -> None:
        if instead_of:
            held = read_lines(find_files(self.path, ())[0]).data.splitlines()
            self._rewrite([*(other for other in held if other != instead_of), line.rstrip()])
        else:
            self._file.write(packed_for(self.path, line))
            self._file.flush()  # a game can be dear, so it should outlive a killed process

    def _rewrite(self, lines: Iterable[bytes]) -> None:
        """The old file stays until the new one is whole, and both stay locked."""
        target = self.path.resolve()
        partial = target.with_name(f".{target.name}.partial")
        self._open(partial)
        self._file.truncate(0)
        self._file.writelines(packed_for(self.path, line + b"\n") for line in lines)
        self._file.flush()
        os.fsync(self._file)
        shutil.copymode(target, partial)
        partial.replace(target)


class FloorEpisodes:
    """Names and writes the games on one floor. `tag` sets their ids apart from those of other settings and floors."""

    def __init__(self, file: EpisodeFile, floor: Floor, labels: SharedLabels, seed: int, tag: str) -> None:
        self.file, self._labels = file, labels
        self._writer = EpisodeWriter(floor, labels.agent, labels.condition)
        self._stem = f"{floor.name}_{floor.hero.hp}hp_{labels.agent}_{seed}" + (tag and f"_{tag}")

    def _metadata(self, number: int, stop: Mapping[str, str]) -> Metadata:
        return {**self._labels.metadata, **stop, **({} if self._labels.first_rep is None else {"rep": number})}

    def write_reference(self, number: int, turns: Turns) -> None:
        """A reference agent always plays the same, so a game that the file holds gives the very same line."""
        id_, metadata = f"{self._stem}_{number}", self._metadata(number, {})
        line = self._writer.line(id_, turns, metadata)
        if self.file.earlier.get(id_) not in (None, line.rstrip()):  # as after an edit of the floor
            id_ += f"_{digest(line)[:10]}"
            line = self._writer.line(id_, turns, metadata)
        if id_ not in self.file.earlier:
            self.file.add(line)

    def earlier_own(self, number: int) -> Episode | None:
        """A function's game of this number, if the file held it."""
        if (line := self.file.attempts.get(f"{self._stem}_{number}")) is None:
            return None
        if isinstance(found := next(read_episode_lines(line, "")), InputError):
            cause = str(found).removeprefix("line 1: ")
            raise InputError(f"{self.file.path}: the episode {self._stem}_{number}_…: {cause}", found.code)
        return found

    def write_own(self, game: OwnGame) -> None:
        """It replaces an interrupted attempt at the same game, unless it was interrupted sooner."""
        cut_off, attempt = game.is_cut_off, self.earlier_own(game.number)
        if cut_off and attempt and len(attempt.turns) > len(game.turns):
            return
        # A function may play differently each time, so games in two files are never taken for copies.
        stem, metadata = f"{self._stem}_{game.number}", self._metadata(game.number, game.stop)
        id_ = f"{stem}_{secrets.token_hex(5)}"
        line = self._writer.line(id_, game.turns, metadata, thoughts=game.thoughts, interrupted=cut_off)
        self.file.add(line, instead_of=self.file.attempts.get(stem))
