"""The thesis's run logs: one JSON object for each episode."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise, takewhile
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mota_core.formats.floors.builder import floor_name
from mota_core.formats.logs.labels import DETAIL_KINDS, Label, parse_label
from mota_core.formats.logs.log_events import LogEvent, Result, RunLog, read_calls, read_costs
from mota_core.formats.logs.log_map import Count, LoggedHero, Rebuilt, rebuild_floor
from mota_core.formats.logs.tower_log import TowerReader, is_tower_log
from mota_core.formats.text import decode_json
from mota_core.game.episode import MAX_TURNS, Actor, Cost, Episode, Stop, Turn, excerpt
from mota_core.game.errors import InputError
from mota_core.game.pieces import Kind, Position

MAX_EVENTS = 1_200_000
_DECODER = msgspec.json.Decoder(RunLog)
_OLD_FLOOR_IDS = {"单层-最简单": "simple", "单层-复杂": "complex"}
# The second group is the rest of an answer that is a position.
_FINAL_CHOICE = re.compile(r"(?:FINAL_CHOICE|ACTION)\W{1,4}([0-9]{1,6})(\s*,\s*[0-9]+\s*[)\]])?")
_SOLVER_MODES = ("bfs", "java_bfs")
_MODES_WITHOUT_A_MODEL = ("heuristic", "manual", "manual-multifloor", *_SOLVER_MODES)
_CLOSING_EVENTS = ("result", "bfs_result", "done")
_CUT_OFF_EVENTS = ("stopped", "error")


class _Detail(Struct):
    type: str | None = None
    x: Count | None = None
    y: Count | None = None


class _Chooser(NamedTuple):
    """Who chose, and after an override, what the agent had wanted. The fields are those of `Turn`."""

    actor: Actor
    overridden: Position | None = None
    overridden_id: tuple[int, int] | None = None
    answers: tuple[int, ...] = ()


def read_run_log(data: bytes, episode_id: str) -> Episode:
    if len(data) > 10 * MAX_EVENTS and data.count(b'"type"') > MAX_EVENTS:
        raise InputError(f"more than the limit of {MAX_EVENTS:,} events", "too_large")
    log = decode_json(data, _DECODER, "a run log")
    start = next((event for event in log.turns if event.type == "start"), LogEvent("start"))
    floor_id = floor_name(log.floor_id or start.read("floor_id", str) or "")
    floor_id = _OLD_FLOOR_IDS.get(floor_id, floor_id)
    mode = log.mode or start.read("mode", str)
    tower = TowerReader(floor_id, mode, start) if is_tower_log(floor_id, mode, start) else None
    result = log.result or next((e.read("result", Result) for e in log.turns if e.type == "done"), None) or Result()

    rebuilt = Rebuilt(None, "the log holds no map")
    if start.raw("map") != b"null" and not tower:
        rebuilt = rebuild_floor(start.raw("map"), start.raw("hero"), floor_id or "unnamed", result.goal)
    answers_by_number = not (start.read("eval_mode", str) or "").startswith("map-")
    costs, total = read_costs(log.turns, result.tracking)
    turns = _TurnReader(mode, rebuilt.knows_gold, answers_by_number, tower).read(log.turns, costs)
    last, started = turns[-1] if turns else None, _start_time(log, start, episode_id)
    ending = list(takewhile(lambda event: event.type != "turn", reversed(log.turns)))
    return Episode(
        episode_id,
        floor_id or "unnamed",
        agent_name(mode, log.task_model),
        turns,
        rebuilt.floor,
        rebuilt.why_not,
        rebuilt.logged_damage,
        skips_steps=mode == "java_bfs" and not tower,
        tower=tower.play(result.goal, result.goal_reached, last, started) if tower else None,
        stop=_stop(log, result, ending),
        last_reply=_last_reply(ending),
        cost=total,
        calls=read_calls(log.turns, [turn.number for turn in turns]),
        started_at=log.started_at if isinstance(log.started_at, str) else None,
        logged_win=_logged_win(result, last),
    )


def _start_time(log: RunLog, start: LogEvent, episode_id: str) -> datetime | None:
    """From the log's own field, or else its first event, or else its file's name. All three are in UTC."""
    with suppress(ValueError, TypeError, OverflowError):
        time = datetime.fromisoformat(log.started_at)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    if seconds := start.time():
        return datetime.fromtimestamp(seconds, UTC)
    with suppress(ValueError):
        return datetime.strptime(episode_id[:15], "%Y%m%d_%H%M%S").replace(tzinfo=UTC)
    return None


def _logged_win(result: Result, last: Turn | None) -> bool | None:
    """A hero who dies at the goal has reached it too, and only later logs have `success`."""
    if isinstance(result.success, bool):
        return result.success
    if not isinstance(result.goal_reached, bool):
        return None
    return result.goal_reached and (not last or last.hero[0] is None or last.hero[0] > 0)


def agent_name(mode: str | None, model: str | None) -> str | None:
    """Name the agent. The mode matters, because a model is recorded even for runs that never call one."""
    return mode if mode in _MODES_WITHOUT_A_MODEL else model or mode


def _stop(log: RunLog, result: Result, ending: list[LogEvent]) -> Stop | None:
    """`ending` has the events after the last turn, so an error that play survived does not count."""
    types = {event.type for event in ending}
    is_closed = log.result is not None or any(event.type in _CLOSING_EVENTS for event in log.turns)
    if not is_closed or result.type in _CUT_OFF_EVENTS or not types.isdisjoint(_CUT_OFF_EVENTS):
        return Stop.CUT_OFF
    reason = f"{result.failure_reason} {[event.tail('reason') for event in ending if event.type == 'stuck']}".lower()
    if "turn limit" in reason:
        return Stop.TURN_LIMIT
    if "parse failure" in reason:
        return Stop.ILLEGAL_ANSWER
    if "stuck" in types or result.failure_reason:
        return Stop.GAVE_UP
    # A model that was stopped from the dashboard gets an ordinary result, which is neither a win nor a failure.
    if result.failed is False and result.goal_reached is False and (log.mode or "").startswith("llm"):
        return Stop.CUT_OFF
    if "parse_error" in types:
        return Stop.ILLEGAL_ANSWER
    # On a single floor the engine gives no reason, and the limit is all that fails a living hero without an event.
    return Stop.TURN_LIMIT if result.failed is True else None


def _last_reply(ending: list[LogEvent]) -> str | None:
    """`ending` runs backwards from the log's last event."""
    fields = {"parse_error": "response", "thinking_result": "response_preview"}
    replies = (event.tail(fields[event.type]) for event in ending if event.type in fields)
    return excerpt(next(filter(None, replies), "")) or None


def _position(label: str) -> Position | None:
    parsed = parse_label(label)
    return None if parsed.x is None or parsed.y is None else Position(0, parsed.x, parsed.y)


class _TurnReader:
    """Reads events in order. Those before a turn describe how it was chosen."""

    def __init__(self, mode: str | None, knows_gold: bool, answers_by_number: bool, tower: TowerReader | None) -> None:
        self._answers_by_number = answers_by_number
        self._mode, self._knows_gold, self._tower = mode, knows_gold, tower
        self._before: dict[str, LogEvent] = {}
        self._removed: set[tuple[int, int]] = set()
        self._last_hero: LoggedHero | None = None

    def read(self, events: list[LogEvent], costs: list[Cost]) -> tuple[Turn, ...]:
        turns: list[Turn] = []
        for index, event in enumerate(events):
            if event.type in ("thinking_result", "override", "parse_error"):
                self._before[event.type] = event
            elif event.type == "floor_change" and self._tower:
                self._tower.see(event)
            elif event.type == "turn":
                if len(turns) == MAX_TURNS:
                    raise InputError(f"more than the limit of {MAX_TURNS:,} turns", "too_large")
                try:
                    turn = self._turn(event, len(turns) + 1, costs[len(turns)])
                    turns.append(self._tower.place(turn, event, self._own_label(event)) if self._tower else turn)
                except InputError as error:
                    raise InputError(f"turn {len(turns) + 1} (turns[{index}]): {error}", error.code) from None
                self._before.clear()
        numbers = [0, *(turn.number for turn in turns)]
        if not all(earlier < later for earlier, later in pairwise(numbers)):
            turns = [replace(turn, number=number) for number, turn in enumerate(turns, 1)]
        return tuple(turns)

    def _turn(self, event: LogEvent, ordinal: int, cost: Cost) -> Turn:
        label = self._action(event)
        actor, overridden, overridden_id, answers = self._actor(event)
        hero = event.read("hero", LoggedHero) or LoggedHero()
        if label.choice and self._went_unpaid(label, hero):
            label = label._replace(choice=None)
        self._last_hero = hero
        thinking = self._before.get("thinking_result", event)
        reasoning = event.tail("llm_thinking") or thinking.tail("thinking") or event.tail("llm_response")
        return Turn(
            number=event.read("turn", Count) or ordinal,
            kind=label.kind,
            level=0,
            x=label.x,
            y=label.y,
            choice=label.choice,
            actor=actor,
            hero=hero.fields(self._knows_gold),
            damage=label.damage,
            price=label.price,
            reasoning=excerpt(reasoning) or None,
            overridden=overridden,
            overridden_id=overridden_id,
            also_cleared=self._newly_removed(event) if self._mode == "java_bfs" else (),
            override_reason=self._override_reason(event) if actor == Actor.OVERRIDE else None,
            cost=cost,
            answers=answers,
        )

    def _went_unpaid(self, purchase: Label, hero: LoggedHero) -> bool:
        """Old engines let the hero choose an offer that it could not pay for. That took a turn, and did nothing."""
        if hero.hp is None or not self._last_hero or hero.fields() != self._last_hero.fields():
            return False
        return not purchase.price or purchase.price > min(hero.money or 0, hero.exp or 0)

    def _action(self, event: LogEvent) -> Label:
        text = event.read("action", str)
        if text is None:
            raise InputError("it has no `action`")
        label = parse_label(text)
        if label.x is None and label.choice is None and not text.startswith("Return"):
            detail = event.read("action_detail", _Detail) or _Detail()
            if detail.x is None or detail.y is None:
                raise InputError(f"the action {text[:80]!r} names no position")
            return Label(DETAIL_KINDS.get(detail.type or ""), detail.x, detail.y)
        return label._replace(kind=Kind.SHOP) if label.choice else label

    def _newly_removed(self, event: LogEvent) -> tuple[Position, ...]:
        fresh = set(event.read("removed", list[tuple[Count, Count]]) or ()) - self._removed
        self._removed |= fresh
        return tuple(Position(0, x, y) for x, y in sorted(fresh))

    def _own_label(self, event: LogEvent) -> str:
        override = self._before.get("override", event)
        return event.read("corrected_from_label", str) or override.read("llm_action", str) or ""

    def _override_reason(self, event: LogEvent) -> str | None:
        return excerpt(event.tail("corrected_reason") or self._before.get("override", event).tail("reason")) or None

    def _answered_numbers(self, event: LogEvent) -> tuple[int, ...]:
        """The places in the menu that the model's answers name. There are none if the last one is a position."""
        answers = _FINAL_CHOICE.findall(event.tail("llm_response")) if self._answers_by_number else []
        return tuple(int(number) for number, rest in answers if not rest) if answers and not answers[-1][1] else ()

    def _actor(self, event: LogEvent) -> _Chooser:
        if (event.read("forced_reason", str) or "").startswith("resumed from"):
            return _Chooser(Actor.RESUMED)
        if event.read("forced", bool):
            return _Chooser(Actor.ASSIST)
        if self._mode in _SOLVER_MODES:
            return _Chooser(Actor.AGENT if event.read("action_detail", _Detail) else Actor.ASSIST)
        executed, wanted = event.read("action_id", Count), event.read("corrected_from", Count)
        if wanted is not None or "override" in self._before:
            places = (wanted, executed) if wanted and executed else None
            return _Chooser(Actor.OVERRIDE, _position(self._own_label(event)), places)
        if event.read("fallback", bool):
            return _Chooser(Actor.FALLBACK)
        if event.read("planned", bool) or event.read("repeat", bool):
            return _Chooser(Actor.PLAN)
        # Early logs show an override only as an answer that differs from what was played.
        answers = self._answered_numbers(event)
        repaired = self._before.get("parse_error", event).read("repaired_id", Count)
        if answers and executed and answers[-1] != executed != repaired:
            return _Chooser(Actor.OVERRIDE, None, (answers[-1], executed), answers)
        return _Chooser(Actor.AGENT)
