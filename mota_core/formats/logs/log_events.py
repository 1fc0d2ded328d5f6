"""The JSON shape of a run log, and what its turns cost in calls, time and text.

Events of unknown types may use any field for anything, so fields stay raw until the event's type says what they mean.
That also keeps the reasoning, which is most of a log, from being decoded.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from mota_core.formats.logs.log_map import Count
from mota_core.game.episode import EXCERPT_LENGTH, Call, Cost
from mota_core.game.errors import InputError

NULL = Raw(b"null")
_MAX_FIELD_BYTES = 8_000_000
_LONGEST_CHARACTER = 12  # bytes: an escaped surrogate pair
_WORTH_COUNTING = 8_000  # bytes; a shorter text is decoded as quickly
_LATEST = 1e11  # a larger time is not in seconds
_PRECISION = 6  # digits of a second; the difference of two epoch times has no more
_LARGEST = 10**12


class LogEvent(Struct, gc=False):
    type: str
    turn: Raw = NULL
    action: Raw = NULL
    action_id: Raw = NULL
    action_detail: Raw = NULL
    hero: Raw = NULL
    map: Raw = NULL
    floor_id: Raw = NULL
    result_floor_id: Raw = NULL
    floor_range: Raw = NULL
    multi_floor: Raw = NULL
    mode: Raw = NULL
    eval_mode: Raw = NULL
    removed: Raw = NULL
    forced: Raw = NULL
    forced_reason: Raw = NULL
    fallback: Raw = NULL
    planned: Raw = NULL
    repeat: Raw = NULL
    corrected_from: Raw = NULL
    corrected_from_label: Raw = NULL
    llm_action: Raw = NULL
    llm_response: Raw = NULL
    llm_thinking: Raw = NULL
    thinking: Raw = NULL
    repaired_id: Raw = NULL
    response: Raw = NULL
    response_preview: Raw = NULL
    result: Raw = NULL
    reason: Raw = NULL
    corrected_reason: Raw = NULL
    entries: Raw = NULL
    legal: Raw = NULL
    plan_break: Raw = msgspec.field(default=NULL, name="break")
    elapsed_ms: Any = None
    timestamp: Any = msgspec.field(default=None, name="_ts")

    def read(self, name: str, kind: Any) -> Any:
        """A field as `kind`, or None if it is absent."""
        if getattr(self, name) is NULL:
            return None
        try:
            return _decoder(kind).decode(self.raw(name))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"`{name}`: {error}") from None

    def raw(self, name: str) -> bytes:
        """A field as JSON."""
        raw = getattr(self, name)
        if len(raw) > _MAX_FIELD_BYTES:
            raise InputError(f"`{name}` is past the limit of {_MAX_FIELD_BYTES:,} bytes", "too_large")
        return bytes(raw)

    def time(self) -> float | None:
        """Seconds since the epoch."""
        return self.timestamp if type(self.timestamp) in (int, float) and 0 <= self.timestamp < _LATEST else None

    def length(self, name: str) -> int | None:
        """The characters of a text field: 0 if it is absent, and None if it is not text."""
        raw = getattr(self, name)
        if raw is NULL:
            return 0
        if len(raw) > _WORTH_COUNTING and (counted := _count_characters(memoryview(raw))) is not None:
            return counted
        try:
            return len(_decoder(str).decode(raw) or "")
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None

    def tail(self, name: str) -> str:
        """The end of a long text field, found without decoding the rest."""
        if (field := getattr(self, name)) is NULL or (raw := memoryview(field))[0] != ord('"'):
            return ""
        cut = max(1, len(raw) - 3 * EXCERPT_LENGTH)
        # The cut may fall inside a character or an escape.
        for start in range(cut, min(cut + _LONGEST_CHARACTER, len(raw))):
            try:
                text: str = _decoder(str).decode(b'"' + raw[start:])
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
            return text if start == 1 else "…" + text[_LONGEST_CHARACTER:]
        return ""


class Result(Struct):
    type: Any = None
    goal: str | None = None
    goal_reached: Any = None
    success: Any = None
    failed: Any = None
    failure_reason: Any = None
    tracking: Any = None


class RunLog(Struct):
    turns: list[LogEvent]
    floor_id: str | None = None
    mode: str | None = None
    task_model: str | None = None
    started_at: Any = None
    result: Result | None = None


def _count_characters(text: memoryview) -> int | None:
    """The length of a JSON string, from counts of its bytes. None if only decoding can tell."""
    import numpy as np

    if text[0] != ord('"'):
        return None
    codes = np.frombuffer(text, np.int8)
    is_backslash = codes == ord("\\")
    # Without these two escapes, each backslash starts an escape of two bytes.
    if (is_backslash[:-1] & (is_backslash[1:] | (codes[1:] == ord("u")))).any():
        return None
    # In UTF-8, the bytes that continue a character are those below -64 when read with a sign.
    return len(codes) - len('""') - int(np.count_nonzero(is_backslash | (codes < -64)))


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind | None, strict=False)


def read_costs(events: Sequence[LogEvent], tracking: object = None) -> tuple[list[Cost], Cost]:
    """The cost of each turn, and of the whole episode, which includes calls that led to no turn.

    Some runs log no calls, but time their turns, and count their calls in the result's `tracking`.
    """
    spans: list[list[LogEvent]] = [[]]
    for event in events:
        if event.type in ("thinking", "thinking_result", "parse_error", "turn"):
            spans[-1].append(event)
            if event.type == "turn":
                spans.append([])
    types = [[event.type for event in span] for span in spans]
    calls, errors = ([found.count(name) for found in types] for name in ("thinking", "parse_error"))
    lengths, unsaid = list(map(_reasoning_chars, spans)), [None] * len(spans)
    # A log that records none of something may come from an engine that never does, so its zeros would be guesses.
    columns: list[Sequence[Any]] = [
        calls if any(calls) else unsaid,
        errors if any(calls) or any(errors) else unsaid,
        list(map(_seconds, spans)) if any(calls) else _elapsed(spans) or unsaid,
        lengths if any(lengths) else unsaid,
    ]
    totals: list[Any] = [None if None in column else round(sum(column), _PRECISION) for column in columns]
    for place, name in enumerate(("llm_calls", "parse_errors")):
        if totals[place] is None and isinstance(tracking, dict) and _is_amount(count := tracking.get(name)):
            totals[place] = int(count or 0)
    return list(map(Cost, *columns))[:-1], Cost(*totals)


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < _LARGEST


def _elapsed(spans: list[list[LogEvent]]) -> list[float | None] | None:
    """The logged time of each turn that holds a reply, and 0 for the others. None if no turn holds one."""
    asked = [span[-1] if span and span[-1].tail("llm_response") else None for span in spans]
    if not any(turn and _is_amount(turn.elapsed_ms) for turn in asked):
        return None
    return [0.0 if not turn else turn.elapsed_ms / 1000 if _is_amount(turn.elapsed_ms) else None for turn in asked]


def _seconds(span: list[LogEvent]) -> float | None:
    """A call lasts from its `thinking` event to the next turn or parse error. One that has neither is not timed."""
    seconds, call = 0.0, None
    for event in span:
        if event.type == "thinking":
            call = call or event
        elif call and event.type != "thinking_result":
            start, end = call.time(), event.time()
            if start is None or end is None or end < start:
                return None
            seconds, call = seconds + (end - start), None
    return round(seconds, _PRECISION)


def _reasoning_chars(span: list[LogEvent]) -> int | None:
    """Each try has its `thinking_result`. The turn repeats the last of them, so it counts only without any."""
    lengths = [event.length("thinking") for event in span if event.type == "thinking_result"]
    lengths = lengths or [event.length("llm_thinking") for event in span[-1:]]
    return None if None in lengths else sum(filter(None, lengths))


def read_calls(events: Sequence[LogEvent], numbers: Sequence[int]) -> tuple[Call, ...]:
    """Each call of the model, timed as in `_seconds`. `numbers` are those of the log's turns."""
    numbers = [*numbers, numbers[-1] + 1 if numbers else 1]
    logs_calls = any(event.type == "thinking" for event in events)
    calls, turns, began = list[Call](), 0, None
    for event in events:
        if event.type == "thinking":
            calls.append(Call(numbers[turns], None, False, False))
            began = event.time()
        elif event.type == "turn" and not logs_calls and _is_amount(event.elapsed_ms) and event.tail("llm_response"):
            calls.append(Call(numbers[turns], event.elapsed_ms / 1000))
        elif event.type in ("turn", "parse_error") and began is not None:
            if (ended := event.time()) is not None and ended >= began:
                calls[-1] = replace(calls[-1], seconds=round(ended - began, _PRECISION))
            began = None
        turns += event.type == "turn"
        if event.type == "parse_error" and not (calls and calls[-1].turn == numbers[turns]):
            calls.append(Call(numbers[turns]))
        if calls and event.type in ("parse_error", "plan_check"):
            calls[-1] = _with_check(calls[-1], event)
    return tuple(calls)


def _with_check(call: Call, event: LogEvent) -> Call:
    """Add what the engine found of the call's answer. A check that cannot be read leaves that unknown."""
    with suppress(InputError):
        if event.type == "parse_error":
            truncated = bool(call.truncated) or event.tail("reason") == "truncated"
            repaired = bool(call.repaired) or event.read("repaired_id", Count) is not None
            return replace(call, truncated=truncated, repaired=repaired)
        steps, legal = event.read("entries", Count), event.read("legal", Count)
        broken = event.read("plan_break", dict[str, Any])
        why = str(broken.get("reason", "unknown"))[:EXCERPT_LENGTH] if broken else None
        valid = None if event.plan_break is NULL else not broken
        return replace(call, plan_steps=steps, plan_legal=legal, plan_valid=valid, plan_break=why)
    return call
