"""Episodes as JSON Lines, read and written: one line for each, which any agent can write."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.json import encode

from mota_core.formats.floors.builder import floor_name
from mota_core.formats.floors.drawn import read_drawn, write_drawn
from mota_core.formats.logs.log_map import Count
from mota_core.formats.logs.metadata import MAX_KEY_LENGTH, MAX_KEYS, check_length, encode_metadata
from mota_core.formats.text import check_one_of, decode_json
from mota_core.game.episode import LOGGED_FIELDS, MAX_TURNS, Actor, Call, Cost, Episode, Stop, TowerPlay, Turn, excerpt
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor, Goal
from mota_core.game.pieces import Action

MAX_LINE_BYTES = 20_000_000
MAX_LINES = 200_000
_MAX_BAD_LINES = 100
_MOST_CALLS = 100  # that are listed for one action
_KINDS = "fight", "door", "collect", "shop", "talk", "stairs"
_UNSAID = Cost()
_ACTORS = tuple(Actor)
_STOPS = {stop.value: stop for stop in Stop if stop != Stop.CUT_OFF}
_cached_drawing = lru_cache(maxsize=32)(read_drawn)
Tally = Annotated[int, Meta(ge=0, le=10**12)]
Seconds = Annotated[float, Meta(ge=0, le=10**12)]


class LineTurn(Struct, omit_defaults=True):
    x: Count
    y: Count
    level: Count | None = None
    kind: str | None = None
    choice: str | None = None
    hp: Count | None = None
    actor: str | None = None
    reasoning: str | None = None
    llm_calls: Tally | None = None
    parse_errors: Tally | None = None
    seconds: Seconds | None = None
    reasoning_chars: Tally | None = None
    input_tokens: Tally | None = None
    output_tokens: Tally | None = None


class EpisodeLine(Struct, omit_defaults=True, kw_only=True):
    episode: str | int | None = None
    floor: str
    agent: str | None = None
    actions: Annotated[list[LineTurn | tuple[Count, Count]], Meta(max_length=MAX_TURNS)]
    map: str | None = None
    interrupted: bool | None = None
    stopped_by: str | None = None
    last_reply: str | None = None
    condition: str | int | float | None = None
    metadata: dict[str, Any] | None = None
    rep: Any = None
    seed: Any = None
    llm_calls: Tally | None = None
    parse_errors: Tally | None = None
    seconds: Seconds | None = None
    reasoning_chars: Tally | None = None
    input_tokens: Tally | None = None
    output_tokens: Tally | None = None
    # Only for a tower.
    rules: str | None = None
    goal: str | None = None
    start_hp: Count | None = None


_DECODER = msgspec.json.Decoder(EpisodeLine, strict=False)
_KEYS_DECODER = msgspec.json.Decoder(dict[str, Raw])


def read_episode_lines(data: bytes, stem: str) -> Iterator[Episode | InputError]:
    """Yield an episode or an error for each line, so that a bad line does not stop the reading of the others."""
    if data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n") > MAX_LINES:
        raise InputError(f"more than the limit of {MAX_LINES:,} lines; split the file", "too_large")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("not UTF-8 text; save the file as UTF-8")
    lines = bad_lines = 0
    for number, text in enumerate(data.splitlines(), 1):
        if not text.removeprefix(codecs.BOM_UTF8).strip():
            continue
        lines += 1
        try:
            yield read_episode(text, f"{stem}-{number}")
        except InputError as error:
            bad_lines += 1
            if bad_lines == lines > _MAX_BAD_LINES:
                raise InputError(f"none of the first {lines} lines is an episode, so the rest was not read") from None
            yield InputError(f"line {number}: {error}", error.code)
    if not lines:
        raise InputError("the file is empty", "empty")


def read_episode(text: bytes, default_id: str) -> Episode:
    if len(text) > MAX_LINE_BYTES:
        raise InputError(f"longer than the limit of {MAX_LINE_BYTES:,} bytes", "too_large")
    line = decode_json(text, _DECODER, "an episode")
    turns = []
    for number, action in enumerate(line.actions, 1):
        step = action if isinstance(action, LineTurn) else LineTurn(*action)
        check_one_of(step.kind, _KINDS, f"action {number}: the kind")
        check_one_of(step.actor, _ACTORS, f"action {number}: the actor")
        hero = _only_hp(step.hp)
        reasoning = excerpt(step.reasoning) if step.reasoning else None
        turns.append(
            Turn(
                number,
                step.kind,
                step.level or 0,
                step.x,
                step.y,
                step.choice,
                Actor(step.actor) if step.actor else None,
                hero,
                None,
                reasoning,
                cost=_step_cost(step),
            )
        )
    floor_id = floor_name(line.floor)
    floor = _cached_drawing(line.map, floor_id) if line.map else None
    has_own_id, tower = line.episode not in (None, ""), None
    if line.rules or line.goal or line.start_hp is not None:
        tower = TowerPlay(hero=_only_hp(line.start_hp), reach=line.goal, rules=line.rules)
    condition = None if line.condition in (None, "") else str(line.condition)
    check_length(condition or "", "`condition`")
    check_one_of(line.stopped_by, tuple(_STOPS), "`stopped_by`")
    labels = _labels(line)
    illegal_answer = labels.get("stopped_with", "") if labels.get("stopped_by") == Stop.ILLEGAL_ANSWER else ""
    return Episode(
        str(line.episode) if has_own_id else default_id,
        floor_id,
        line.agent,
        tuple(turns),
        floor,
        tower=tower,
        stop=Stop.CUT_OFF if line.interrupted else _STOPS.get(str(labels.get("stopped_by"))),
        last_reply=excerpt(line.last_reply or str(illegal_answer)) or None,
        cost=_total_cost(line, turns),
        calls=tuple(call for turn in turns if turn.cost.seconds is not None for call in _calls(turn)),
        condition=condition,
        metadata=encode_metadata(labels),
        unknown_keys=_unknown_keys(text),
        has_own_id=has_own_id,
    )


def _step_cost(step: LineTurn) -> Cost:
    length = (
        len(step.reasoning) if step.reasoning_chars is None and step.reasoning is not None else step.reasoning_chars
    )
    return Cost(step.llm_calls, step.parse_errors, step.seconds, length, step.input_tokens, step.output_tokens)


def _calls(turn: Turn) -> list[Call]:
    """An action gives only the total time of its calls, so they get equal shares of it."""
    count = 1 if turn.cost.llm_calls is None else turn.cost.llm_calls
    return [Call(turn.number, (turn.cost.seconds or 0) / count)] * min(count, _MOST_CALLS) if count else []


def _total_cost(line: EpisodeLine, turns: list[Turn]) -> Cost:
    """The line's own figures, or else the sums over the actions that give them."""
    totals = {name: getattr(line, name) for name in Cost.__struct_fields__}
    costs = [turn.cost for turn in turns if turn.cost != _UNSAID]
    for name, total in totals.items():
        if total is None and (given := [n for cost in costs if (n := getattr(cost, name)) is not None]):
            totals[name] = sum(given)
    return Cost(**totals)


def _labels(line: EpisodeLine) -> dict[str, Any]:
    labels = dict(line.metadata or {})
    for key, value in ("rep", line.rep), ("seed", line.seed), ("stopped_by", line.stopped_by):
        if labels.get(key) is None:
            labels[key] = value
        elif value not in (None, labels[key]):
            raise InputError(f"`{key}` and `metadata.{key}` differ; give only one")
    return {key: value for key, value in labels.items() if value is not None}


def _unknown_keys(text: bytes) -> tuple[str, ...]:
    unknown = decode_json(text, _KEYS_DECODER, "an episode").keys() - set(EpisodeLine.__struct_fields__)
    return tuple(key[:MAX_KEY_LENGTH] for key in sorted(unknown)[:MAX_KEYS])


def _only_hp(hp: int | None) -> tuple[int | None, ...]:
    return hp, *[None] * (LOGGED_FIELDS - 1)


class Thought(NamedTuple):
    """Why an agent chose a turn, and what choosing took. None stands for what it did not say."""

    reasoning: str | None = None
    llm_calls: int | None = None
    parse_errors: int | None = None
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None

    def costs(self) -> dict[str, float]:
        costs = self._asdict() | {"reasoning_chars": None if self.reasoning is None else len(self.reasoning)}
        return {name: amount for name, amount in costs.items() if amount is not None and name != "reasoning"}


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

        `thoughts` go by the index of their turn. One that led to no turn is the last reply, and counts in the costs.
        """
        steps = [b'%b,"hp":%d}' % (_opened(action, automatic), hp) for action, automatic, hp in turns]
        head = {"episode": episode, **self._head} | ({"metadata": dict(metadata)} if metadata else {})
        head |= {"interrupted": True} if interrupted else {}
        if not thoughts:
            return self._joined(head, steps)
        head |= _totals(thoughts.values())
        if last_reply := thoughts.get(len(steps), Thought()).reasoning:
            head["last_reply"] = last_reply if len(last_reply) < MAX_LINE_BYTES // 20 else excerpt(last_reply)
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
