"""What the turns of a run log cost: calls of the model, their time, answers that were not understood, and reasoning."""

from collections.abc import Sequence
from typing import Any

from mota_core.formats.logs.log_events import Event
from mota_core.game.episode import Cost

_PRECISION = 6  # digits of a second; the difference of two epoch times has no more
_LARGEST = 10**12


def read_costs(events: Sequence[Event], tracking: object = None) -> tuple[list[Cost], Cost]:
    """The cost of each turn, and of the whole episode, which includes calls that led to no turn.

    Some runs log no calls, but time their turns, and count their calls in the result's `tracking`.
    """
    spans: list[list[Event]] = [[]]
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


def _elapsed(spans: list[list[Event]]) -> list[float | None] | None:
    """The logged time of each turn that holds a reply, and 0 for the others. None if no turn holds one."""
    asked = [span[-1] if span and span[-1].tail("llm_response") else None for span in spans]
    if not any(turn and _is_amount(turn.elapsed_ms) for turn in asked):
        return None
    return [0.0 if not turn else turn.elapsed_ms / 1000 if _is_amount(turn.elapsed_ms) else None for turn in asked]


def _seconds(span: list[Event]) -> float | None:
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


def _reasoning_chars(span: list[Event]) -> int | None:
    """Each try has its `thinking_result`. The turn repeats the last of them, so it counts only without any."""
    lengths = [event.length("thinking") for event in span if event.type == "thinking_result"]
    lengths = lengths or [event.length("llm_thinking") for event in span[-1:]]
    return None if None in lengths else sum(filter(None, lengths))
