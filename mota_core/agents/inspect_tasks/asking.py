"""Asks a model to choose an option, and asks again while its reply is unusable."""

import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from inspect_ai._util.error import PrerequisiteError
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, ContentReasoning, GenerateConfig, ModelOutput
from inspect_ai.solver import Generate, TaskState
from rich.markup import escape

from mota_core.formats.logs.episode_lines import Thought
from mota_core.game.errors import InputError

# By itself Inspect waits and retries for ever. Its own flags override these.
PATIENCE = GenerateConfig(attempt_timeout=1800, max_retries=10)
_MOST_RETRIES = 20
_CUT_OFF = "Your reply was cut off at its limit of length. Answer briefly."
_UNUSABLE = "Your reply named no single move that can be made now."


class Reply(NamedTuple):
    option: int | None
    text: str  # with any reasoning that the provider shows
    is_truncated: bool
    seconds: float
    input_tokens: int | None
    output_tokens: int | None


@contextmanager
def plain_refusals() -> Iterator[None]:
    """Inspect prints this kind of error without a traceback."""
    try:
        yield
    except InputError as error:
        raise PrerequisiteError(escape(str(error))) from None


def check_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}")


def check_retries(retries: object) -> None:
    check_count("retries", retries, 0, _MOST_RETRIES)


def _reply(output: ModelOutput, seconds: float, read: Callable[[str], int | None]) -> Reply:
    if output.stop_reason == "model_length":
        raise InputError("the prompt does not fit the model's context; show less, or choose another model", "too_large")
    content, usage = output.message.content, output.usage
    reasoning = [part for part in content if isinstance(part, ContentReasoning)]
    texts = [*(part.summary if part.redacted else part.reasoning for part in reasoning), output.completion]
    cached = (usage.input_tokens_cache_read, usage.input_tokens_cache_write) if usage else ()
    # What a reply says before it is cut off may not be its last word.
    is_truncated = output.stop_reason == "max_tokens"
    return Reply(
        option=None if is_truncated else read(output.completion),
        text="\n\n".join(filter(None, texts)),
        is_truncated=is_truncated,
        seconds=round(seconds if output.time is None else output.time, 6),
        input_tokens=usage.input_tokens + sum(filter(None, cached)) if usage else None,
        output_tokens=usage.output_tokens if usage else None,
    )


async def ask(
    state: TaskState, generate: Generate, text: str, instruction: str, read: Callable[[str], int | None], retries: int
) -> AsyncIterator[Reply]:
    """Each reply, up to the first usable one. A question begins a new conversation, as in the thesis."""
    system = [message for message in state.messages if isinstance(message, ChatMessageSystem)]
    state.messages = [*system, ChatMessageUser(content=f"{text}\n\n{instruction}")]
    for retries_left in range(retries, -1, -1):
        began = time.perf_counter()
        await generate(state, tool_calls="none")
        yield (reply := _reply(state.output, time.perf_counter() - began, read))
        if reply.option is not None or not retries_left:
            return
        state.messages.append(ChatMessageUser(content=f"{_CUT_OFF if reply.is_truncated else _UNUSABLE} {instruction}"))


def thought_of(replies: Sequence[Reply]) -> Thought:
    def tokens(counts: list[int | None]) -> int | None:
        return None if None in counts else sum(filter(None, counts))

    return Thought(
        reasoning="\n\n".join(reply.text for reply in replies),
        llm_calls=len(replies),
        parse_errors=sum(reply.option is None for reply in replies),
        seconds=round(sum(reply.seconds for reply in replies), 6),
        input_tokens=tokens([reply.input_tokens for reply in replies]),
        output_tokens=tokens([reply.output_tokens for reply in replies]),
    )
