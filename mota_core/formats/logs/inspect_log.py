"""Inspect's `.eval` logs: zips with a header, and a member for each sample. Reading them does not need Inspect."""

import io
import sys
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from mota_core.formats.logs.episode_lines import Seconds, Tally, read_episode
from mota_core.formats.sources import READ_ERRORS
from mota_core.formats.text import decode_json
from mota_core.game.episode import MAX_TURNS, Call, Episode
from mota_core.game.errors import InputError

_T = TypeVar("_T")
# The keys under which our tasks store what they did with a sample.
EPISODE, CALLS, ANSWER = "mota_core:episode", "mota_core:calls", "mota_core:answer"
MAX_SAMPLE_BYTES, _MAX_UNPACKED = 200_000_000, 20_000_000_000
_PIECE = 4096  # packed bytes. The zip module unpacks a whole piece, whatever size the member claims.
_HEADERS = "header.json", "_journal/start.json"  # a run that was killed has only the second
_SETTINGS = "temperature", "top_p", "max_tokens", "reasoning_effort", "reasoning_tokens"

_ARGUMENTS = "retries", "auto_pickups", "max_turns"


class _Dataset(Struct):
    sample_ids: list[str | int] | None = None


class _Config(Struct):
    epochs: int | None = None


class _Run(Struct):
    task: str
    task_id: str  # a retry keeps it
    model: str
    task_args: dict[str, Any] = {}
    dataset: _Dataset = field(default_factory=_Dataset)
    config: _Config = field(default_factory=_Config)
    metadata: dict[str, Any] | None = None


class _Plan(Struct):
    config: dict[str, Any] = {}


class _Header(Struct):
    eval: _Run
    plan: _Plan = field(default_factory=_Plan)


class _Call(Struct):
    turn: Tally
    seconds: Seconds
    truncated: bool


class _Store(Struct):
    episode: dict[str, Any] | None = field(default=None, name=EPISODE)
    calls: Annotated[list[_Call], Meta(max_length=100 * MAX_TURNS)] = field(default=[], name=CALLS)
    answer: int | str | None = field(default=None, name=ANSWER)


class Sample(Struct):
    id: str | int
    epoch: int
    store: _Store = field(default_factory=_Store)
    started_at: str | None = None
    error: dict[str, Any] | None = None
    invalidation: dict[str, Any] | None = None


class InspectLog:
    """Raises `InputError` if the data is no log."""

    def __init__(self, data: bytes) -> None:
        if sys.version_info >= (3, 14):
            import zipfile

            from compression.zstd import ZstdError
        else:
            from backports.zstd import ZstdError, zipfile

        self._errors = ZstdError, zipfile.BadZipFile, *READ_ERRORS
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except self._errors as error:
            raise InputError(f"not a whole log of Inspect, which is a zip: {error}", "unreadable") from None
        if sum(member.file_size for member in self._zip.infolist()) > _MAX_UNPACKED:
            raise InputError(f"unpacks to more than the limit of {_MAX_UNPACKED:,} bytes", "too_large")
        names = dict.fromkeys(self._zip.namelist())  # a sample that was logged twice counts in its later form
        if not (header := next((name for name in _HEADERS if name in names), None)):
            raise InputError("not a log of Inspect: it has no header.json")
        self.header = self._decode(header, _Header)
        self.sample_names = [name for name in names if name.startswith("samples/") and name.endswith(".json")]

    def _decode(self, name: str, kind: type[_T]) -> _T:
        if self._zip.getinfo(name).file_size > MAX_SAMPLE_BYTES:
            raise InputError(f"{name}: larger than the limit of {MAX_SAMPLE_BYTES:,} bytes, unpacked", "too_large")
        try:
            with self._zip.open(name) as member:
                data = b"".join(iter(lambda: member.read(_PIECE), b""))
            return decode_json(data, msgspec.json.Decoder(kind), "what Inspect writes")
        except InputError as error:
            raise InputError(f"{name}: {error}", error.code) from None
        except self._errors as error:
            raise InputError(f"{name}: cannot be read: {error}", "unreadable") from None

    def samples(self) -> Iterator[Sample | InputError]:
        for name in self.sample_names:
            try:
                yield self._decode(name, Sample)
            except InputError as error:
                yield error


def _episode(header: _Header, sample: Sample) -> Episode:
    if sample.store.episode is None:
        raise InputError("it holds no game")
    if sample.invalidation:
        raise InputError("it was marked as invalid in Inspect, and is not counted", "invalidated")
    run, line = header.eval, sample.store.episode
    settings = {key: header.plan.config.get(key) for key in _SETTINGS}
    settings |= {key: run.task_args.get(key) for key in _ARGUMENTS} | (run.metadata or {})
    labels = {key: value for key, value in settings.items() if isinstance(value, str | int | float)}
    own = line["metadata"] if isinstance(line.get("metadata"), dict) else {}
    head = {"episode": f"{sample.id}_{run.task_id}_{sample.epoch}", "agent": run.model}
    episode = read_episode(msgspec.json.encode(line | head | {"metadata": labels | own | {"rep": sample.epoch}}), "")
    calls = tuple(Call(call.turn, call.seconds, call.truncated) for call in sample.store.calls)
    return replace(episode, calls=calls, started_at=sample.started_at, may_be_retried=True)


def read_inspect_log(data: bytes) -> Iterator[Episode | InputError]:
    """Yield an episode or an error for each sample."""
    log = InspectLog(data)
    run = log.header.eval
    for number, sample in enumerate(log.samples()):
        if isinstance(sample, InputError):
            yield sample
        elif not number and sample.store.episode is None and not run.task.endswith("magic_tower"):
            raise InputError(f"a log of the task {run.task[:100]} holds no games", "unsupported")
        else:
            try:
                yield _episode(log.header, sample)
            except InputError as error:
                yield InputError(f"sample {sample.id}, epoch {sample.epoch}: {error}", error.code)
    planned = len(run.dataset.sample_ids or ()) * (run.config.epochs or 1)
    if len(log.sample_names) < planned:
        message = f"it holds {len(log.sample_names)} of its {planned} games; the others count only if a retry has them"
        yield InputError(message, "unfinished")
