"""Where `play` puts its episodes, and the ids and labels that it gives them."""

import gzip
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from mota_core.formats.logs.metadata import check_length, encode_metadata
from mota_core.formats.logs.write_episodes import EpisodeWriter, Thought
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.lab.agents.match import Turns
from mota_core.lab.agents.own_agent import ERROR, STOP_LABELS

Metadata = Mapping[str, str | float | bool]


@dataclass(frozen=True)
class Labels:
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


def check_episodes_name(out: str | os.PathLike[str]) -> None:
    if not os.fspath(out).lower().endswith((".jsonl", ".jsonl.gz")):
        raise InputError(f"{os.fspath(out)}: the name must end in .jsonl or .jsonl.gz, or a run will not read it")


@contextmanager
def open_episodes(out: str | os.PathLike[str] | None) -> Iterator[BufferedIOBase | None]:
    if not out:
        yield None
        return
    Path(out).parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(out, "wb") if Path(out).suffix.lower() == ".gz" else open(out, "wb") as file:
        yield file


class FloorEpisodes:
    """Numbers and writes the games on one floor. `tag` sets their ids apart from those of other calls and floors."""

    def __init__(self, file: BufferedIOBase, floor: Floor, labels: Labels, seed: int, tag: str) -> None:
        self._file, self._labels, self._written = file, labels, 0
        self._writer = EpisodeWriter(floor, labels.agent, labels.condition)
        self._stem = f"{floor.name}_{floor.hero.hp}hp_{labels.agent}_{seed}" + (tag and f"_{tag}")

    def write(
        self, turns: Turns, thoughts: Mapping[int, Thought] | None = None, stop: Mapping[str, str] | None = None
    ) -> None:
        metadata, first_rep = {**self._labels.metadata, **(stop or {})}, self._labels.first_rep
        if first_rep is not None:
            metadata["rep"] = first_rep + self._written
        self._written += 1
        id_, cut_off = f"{self._stem}_{self._written}", metadata.get("stopped_by") == ERROR
        self._file.write(self._writer.line(id_, turns, metadata, thoughts=thoughts, interrupted=cut_off))

    @property
    def path(self) -> str:
        return str(getattr(self._file, "name", ""))

    def flush(self) -> None:
        self._file.flush()
