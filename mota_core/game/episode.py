"""A logged game, reduced to what judging needs."""

import hashlib
from datetime import datetime
from enum import StrEnum

import msgspec
from msgspec import Struct

from mota_core.game.floor import Floor
from mota_core.game.pieces import Position, Resources

MAX_TURNS = 20_000
EXCERPT_LENGTH = 700
LOGGED_AS_HOPELESS = 999_999_999  # the damage that logs give for a monster that cannot be hurt
# Logs hold this many of the fields of `Resources`: all but the green keys.
LOGGED_FIELDS = 9


class Actor(StrEnum):
    AGENT = "agent"
    ASSIST = "assist"
    OVERRIDE = "override"
    FALLBACK = "fallback"
    PLAN = "plan"
    RESUMED = "resumed"


class Stop(StrEnum):
    """Why play stopped, as far as the log says."""

    CUT_OFF = "cut_off"  # from outside, as by a crash
    ILLEGAL_ANSWER = "illegal_answer"
    TURN_LIMIT = "turn_limit"
    GAVE_UP = "gave_up"


class Cost(Struct, frozen=True, array_like=True, gc=False):
    """What it took to choose a turn, or all turns of an episode. None stands for what the log does not say."""

    llm_calls: int | None = None
    parse_errors: int | None = None
    seconds: float | None = None
    reasoning_chars: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class Call(Struct, frozen=True, array_like=True, gc=False):
    """One answer of the model. The fields are columns of the table `calls`."""

    turn: int
    seconds: float | None = None
    truncated: bool | None = None
    repaired: bool | None = None
    plan_steps: int | None = None
    plan_legal: int | None = None
    plan_valid: bool | None = None
    plan_break: str | None = None


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """One logged action. None stands for what the log does not say."""

    number: int
    kind: str | None
    level: int
    x: int | None
    y: int | None
    choice: str | None = None
    actor: Actor | None = Actor.AGENT
    hero: tuple[int | None, ...] = (None,) * LOGGED_FIELDS  # after the action
    damage: int | None = None
    reasoning: str | None = None
    overridden: Position | None = None  # the agent's own choice, where the engine replaced it
    overridden_id: tuple[int, int] | None = None  # the menu numbers of the agent's choice and of the move played
    also_cleared: tuple[Position, ...] = ()
    price: int | None = None  # of a purchase; it identifies the shop if the log gives no position
    override_reason: str | None = None
    cost: Cost = Cost()
    answers: tuple[int, ...] = ()  # every menu number in the reply, where only those suggest an override


class Replay(Struct, frozen=True):
    """What a player did in mota-js itself."""

    game: str
    difficulty: str
    steps: tuple[str, ...]


class TowerPlay(Struct, frozen=True):
    """What an episode says about its tower."""

    level_ids: tuple[str, ...] = ()  # a turn's level is an index into these, or into the project's if this is empty
    start: tuple[int, int] | None = None  # the hero's x and y on the first of those levels
    hero: tuple[int | None, ...] = (None,) * LOGGED_FIELDS
    last_level: str | None = None
    reach: str | None = None  # the hero wins by reaching the level with this id
    clear: bool = False  # the hero wins by defeating every monster
    obstacles: tuple[Position, ...] = ()  # the monsters and doors in its maps
    rules: str | None = None
    # These tell the versions of an engine apart. The maps are those of the hero's first arrival on each level.
    started: datetime | None = None
    maps: dict[str, tuple[str, ...]] = {}  # by level id: rows with the log's letter for each tile
    items: tuple[tuple[Position, Resources], ...] = ()  # what their names in those maps say that they give
    replay: Replay | None = None


class Episode(Struct, frozen=True):
    id: str
    floor_id: str
    agent: str | None
    turns: tuple[Turn, ...]
    floor: Floor | None = None  # rebuilt from the log's own map
    no_floor_because: str = "the log holds no map"
    logged_damage: tuple[tuple[Position, int], ...] = ()  # of each monster, against the starting hero
    skips_steps: bool = False  # a solver's log, in which one turn may stand for several actions
    tower: TowerPlay | None = None
    stop: Stop | None = None
    last_reply: str | None = None  # the answer that led to no turn
    cost: Cost = Cost()
    calls: tuple[Call, ...] = ()
    condition: str | None = None
    metadata: str | None = None  # JSON
    unknown_keys: tuple[str, ...] = ()  # of its line, which were not read
    has_own_id: bool = True  # if not, `id` is only its place in its file, and no other episode is a copy of it
    started_at: str | None = None  # as its log has it; logs that differ in this are no copies of each other
    logged_win: bool | None = None  # whether the log says that it was won
    may_be_retried: bool = False  # all that have its id are attempts at one game, of which only one counts

    @property
    def cut_off(self) -> bool:
        return self.stop == Stop.CUT_OFF

    @property
    def play_hash(self) -> str:
        """Equal for two logs of the same actions under the same floor id, condition and metadata."""
        actions = [(turn.level, turn.x, turn.y, turn.choice) for turn in self.turns]
        # Without labels the hash is that of release 1, because the suffixes of shared ids are made from it.
        labels = (self.condition, self.metadata) if self.condition or self.metadata else ()
        steps = (self.tower.replay,) if self.tower and self.tower.replay else ()
        return hashlib.sha256(msgspec.msgpack.encode((self.floor_id, actions, *labels, *steps))).hexdigest()[:16]


class Problem(Struct, frozen=True, array_like=True):
    """An input that was rejected or is suspect."""

    source: str
    code: str
    message: str
    episode: str | None = None
    turn: int | None = None


def attempt_rank(cut_off: bool, started_at: str | None) -> tuple[bool, str]:
    """Of the attempts at one game the highest counts: the last that was finished, or else the last."""
    return not cut_off, started_at or ""


def excerpt(text: str) -> str:
    """The end of a piece of reasoning, where its conclusion is."""
    return text if len(text) <= EXCERPT_LENGTH else "…" + text[-EXCERPT_LENGTH:]
