"""The thesis's result files, which say under which condition each log was played."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from mota_core.formats.floors.builder import floor_name
from mota_core.formats.logs.metadata import MAX_LABEL_LENGTH, encode_metadata
from mota_core.formats.logs.run_log import agent_name
from mota_core.formats.sources import Source, read_bytes
from mota_core.formats.text import decode_json

MAX_RESULT_BYTES = 30_000_000
_DECODER = msgspec.json.Decoder()
_RUN_LISTS = ("runs", "episodes", "rollouts")
_RESULTS = (*_RUN_LISTS, "iterations", "summary", "aggregate")
_PATH_SETTINGS = ("floor", "prompt_file", "checkpoint")


class ListedRun(Struct, frozen=True, array_like=True):
    """One entry of a result file."""

    source: str
    run: int
    condition: str
    episode: str | None
    floor: str | None
    agent: str | None
    arm: str | None
    error: str | None
    settings: str  # JSON
    scratch: bool
    metadata: str | None = None  # JSON


def read_result_file(source: Source) -> list[ListedRun]:
    """The runs that a file lists. Results folders also hold other JSON files, so a file without runs is no error."""
    document = decode_json(read_bytes(source, MAX_RESULT_BYTES), _DECODER, "a result file")
    if not isinstance(document, dict):
        return []
    config = document.get("config")
    settings = dict(config) if isinstance(config, dict) else _top_level_settings(document)
    settings |= {
        field_name: _file_name(settings[field_name])
        for field_name in _PATH_SETTINGS
        if isinstance(settings.get(field_name), str)
    }
    encoded = msgspec.json.encode(settings, order="sorted").decode()
    scratch = any(part.startswith("_") for part in source.name.split("/"))
    runs = []
    for number, entry in enumerate(_entries(document), 1):
        log, floor = _text(entry.get("run_log")), _text(entry.get("floor") or settings.get("floor"))
        run = ListedRun(
            source=source.name,
            run=number,
            condition=_text(document.get("label")) or source.stem,
            episode=re.sub(r"\.json(\.gz)?$", "", _file_name(log)) if log else None,
            floor=floor_name(_file_name(floor)) if floor else None,
            agent=agent_name(_text(settings.get("mode")), _text(settings.get("model") or settings.get("task_model"))),
            arm=_text(entry.get("prompt")),
            error=_text(entry.get("error")),
            settings=encoded,
            scratch=scratch,
            metadata=_metadata(entry),
        )
        runs.append(run)
    return runs


def _top_level_settings(document: dict[str, Any]) -> dict[str, Any]:
    """A prompt study has no `config`, and puts its settings beside its results. A long text is cut short."""
    settings = {}
    for key, value in document.items():
        if key in _RESULTS or any(_entries({key: value})):
            continue
        if len(text := msgspec.json.encode(value).decode()) > MAX_LABEL_LENGTH:
            value = f"{str(value)[:40]}… #{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        settings[key] = value
    return settings


def _entries(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Every object that names a log, or stands in a list of runs, in the file's order."""
    waiting: list[tuple[Any, bool]] = [(document, False)]
    while waiting:
        value, listed = waiting.pop()
        if isinstance(value, dict):
            if "run_log" in value or (listed and not value.keys().isdisjoint(("error", "success"))):
                yield value
            waiting += [(child, field_name in _RUN_LISTS) for field_name, child in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(child, listed) for child in reversed(value) if isinstance(child, dict | list)]


def _metadata(entry: dict[str, Any]) -> str | None:
    labels = {"rep": entry.get("run_idx") if entry.get("rep") is None else entry["rep"], "split": entry.get("split")}
    return encode_metadata({k: v if isinstance(v, int | float) else _text(v) for k, v in labels.items()})


def _text(value: object) -> str | None:
    return str(value)[:500] if value else None


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
