"""The thesis's run logs: one JSON object for each episode."""

import re
from itertools import pairwise

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mota_core.formats.builder import floor_name
from mota_core.formats.labels import DETAIL_KINDS, Label, parse_label
from mota_core.formats.log_events import Event, Result, RunLog
from mota_core.formats.log_map import Count, LoggedHero, Rebuilt, rebuild_floor
from mota_core.formats.text import decode_json
from mota_core.formats.tower_log import TowerReader, is_tower_log
from mota_core.game.episode import MAX_TURNS, Actor, Episode, Turn, excerpt
from mota_core.game.errors import InputError
from mota_core.game.pieces import Kind, Position

MAX_EVENTS = 1_200_000
_DECODER = msgspec.json.Decoder(RunLog)
_OLD_FLOOR_IDS = {"单层-最简单": "simple", "单层-复杂": "complex"}
_FINAL_CHOICE = re.compile(r"(?:FINAL_CHOICE|ACTION)\W{1,4}([0-9]{1,6})")
_SOLVER_MODES = ("bfs", "java_bfs")


class _Detail(Struct):
    type: str | None = None
    x: Count | None = None
    y: Count | None = None


def read_run_log(data: bytes, episode_id: str) -> Episode:
    if len(data) > 10 * MAX_EVENTS and data.count(b'"type"') > MAX_EVENTS:
        raise InputError(f"more than the limit of {MAX_EVENTS:,} events", "too_large")
    log = decode_json(data, _DECODER, "a run log")
    start = next((event for event in log.turns if event.type == "start"), Event("start"))
    floor_id = floor_name(log.floor_id or start.read("floor_id", str) or "")
    floor_id = _OLD_FLOOR_IDS.get(floor_id, floor_id)
    tower = TowerReader(floor_id, start) if is_tower_log(floor_id, log.mode, start) else None
    result = log.result or next((e.read("result", Result) for e in log.turns if e.type == "done"), None) or Result()

    rebuilt = Rebuilt(None, "the log holds no map")
    if start.raw("map") != b"null" and not tower:
        rebuilt = rebuild_floor(start.raw("map"), start.raw("hero"), floor_id or "unnamed", result.goal)
    turns = _TurnReader(log.mode, rebuilt.knows_gold, tower).read(log.turns)
    return Episode(
        episode_id,
        floor_id or "unnamed",
        log.task_model or log.mode,
        turns,
        rebuilt.floor,
        rebuilt.why_not,
        rebuilt.logged_damage,
        skips_steps=log.mode == "java_bfs" and not tower,
        tower=tower.play(result.goal, result.goal_reached, turns[-1] if turns else None) if tower else None,
    )


def _position(label: str | None) -> Position | None:
    parsed = parse_label(label or "")
    return None if parsed.x is None or parsed.y is None else Position(0, parsed.x, parsed.y)


class _TurnReader:
    """Reads events in order. Those before a turn describe how it was chosen."""

    def __init__(self, mode: str | None, knows_gold: bool, tower: TowerReader | None) -> None:
        self._mode, self._knows_gold, self._tower = mode, knows_gold, tower
        self._before: dict[str, Event] = {}
        self._removed: set[tuple[int, int]] = set()

    def read(self, events: list[Event]) -> tuple[Turn, ...]:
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
                    turn = self._turn(event, len(turns) + 1)
                    turns.append(self._tower.place(turn, event) if self._tower else turn)
                except InputError as error:
                    raise InputError(f"turn {len(turns) + 1} (turns[{index}]): {error}", error.code) from None
                self._before.clear()
        numbers = [0, *(turn.number for turn in turns)]
        if not all(earlier < later for earlier, later in pairwise(numbers)):
            turns = [replace(turn, number=number) for number, turn in enumerate(turns, 1)]
        return tuple(turns)

    def _turn(self, event: Event, ordinal: int) -> Turn:
        label = self._action(event)
        actor, overridden, overridden_id = self._actor(event)
        hero = event.read("hero", LoggedHero) or LoggedHero()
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
        )

    def _action(self, event: Event) -> Label:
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

    def _newly_removed(self, event: Event) -> tuple[Position, ...]:
        fresh = set(event.read("removed", list[tuple[Count, Count]]) or ()) - self._removed
        self._removed |= fresh
        return tuple(Position(0, x, y) for x, y in sorted(fresh))

    def _actor(self, event: Event) -> tuple[Actor, Position | None, tuple[int, int] | None]:
        """Who chose, and after an override, what the agent had wanted."""
        if (event.read("forced_reason", str) or "").startswith("resumed from"):
            return Actor.RESUMED, None, None
        if event.read("forced", bool):
            return Actor.ASSIST, None, None
        if self._mode in _SOLVER_MODES:
            return Actor.AGENT if event.read("action_detail", _Detail) else Actor.ASSIST, None, None
        executed, wanted = event.read("action_id", Count), event.read("corrected_from", Count)
        if wanted is not None or "override" in self._before:
            label = event.read("corrected_from_label", str) or self._before.get("override", event).read(
                "llm_action", str
            )
            return Actor.OVERRIDE, _position(label), (wanted, executed) if wanted and executed else None
        if event.read("fallback", bool):
            return Actor.FALLBACK, None, None
        if event.read("planned", bool) or event.read("repeat", bool):
            return Actor.PLAN, None, None
        # Early logs show an override only as an answer that differs from what was played.
        answers = _FINAL_CHOICE.findall(event.tail("llm_response"))
        repaired = self._before.get("parse_error", event).read("repaired_id", Count)
        if answers and executed and int(answers[-1]) != executed != repaired:
            return Actor.OVERRIDE, None, (int(answers[-1]), executed)
        return Actor.AGENT, None, None
