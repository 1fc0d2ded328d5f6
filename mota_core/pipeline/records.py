"""What the files in the work folder hold."""

from typing import Any

from msgspec import Raw, Struct

from mota_core.formats.logs.result_files import ListedRun
from mota_core.formats.sources import Source
from mota_core.game.episode import Episode, Problem
from mota_core.game.floor import Engine
from mota_core.study.registry import StudySettings


class Settings(Struct, frozen=True):
    """The config keys that values depend on."""

    max_states: int
    use_floor_files: bool
    rules: str | None
    goal: str | None
    ending: str | None


class ShardPlan(Struct):
    """Logs that one job reads."""

    sources: dict[str, Source]  # by a fingerprint of the file and of the code that reads it
    earlier: list[str]  # shards of the last run that hold some of them, already read


class Plan(Struct):
    """What a run found before any job started."""

    run: str  # a fingerprint of all that the outputs depend on
    catalog: str  # a fingerprint of all that the catalog depends on
    sources: dict[str, str]  # a fingerprint of each job's source
    code: dict[str, str]  # the same, with the formula for the jobs that play
    engine: Engine | None
    version: str
    roots: dict[str, bytes | None]  # the paths that the config gives for the episodes, floors, results and engine
    inputs: dict[str, dict[str, bytes]]  # under each of them, the path of each file by its name
    settings: Settings
    study: StudySettings
    shards: dict[str, ShardPlan]
    floor_files: list[Source]
    result_files: list[Source]
    projects: list[Source]
    cpus: int
    made_at: float  # Snakemake ignores a newer input file if its content is the same
    passed_over: dict[str, int] = {}  # the files in the episodes folder that are no logs, by their ending


class Entry(Struct, array_like=True):
    """An encoded episode, with what the catalog needs to know without decoding it."""

    id: str
    floor_id: str
    floor_hash: str | None
    map_key: str | None  # into `Shard.floors`; unlike the hash it covers names
    no_floor_because: str
    play_hash: str
    turns: int
    in_tower: bool
    body: Raw
    unknown_keys: tuple[str, ...] = ()
    agent: str | None = None
    has_own_id: bool = True
    started_at: str | None = None
    condition: str | None = None
    metadata: str | None = None
    cut_off: bool = False
    may_be_retried: bool = False


class Ingested(Struct, array_like=True):
    """What one log file held."""

    source: str
    entries: list[Entry]
    problems: list[Problem]


class Shard(Struct):
    sources: dict[str, Ingested]  # as in `ShardPlan.sources`
    floors: dict[str, Raw]


class Assignment(Struct, array_like=True):
    """An episode to judge, and where to find it."""

    shard: str
    source_key: str
    entry_index: int
    id: str
    logged_id: str
    source: str
    floor_name: str
    floor: str  # into `Catalog.floors`
    own_map: bool
    rules: str | None  # two rule sets can give one floor
    rivals: tuple[str, ...] = ()  # into `Catalog.floors`: the same tower under the other rule sets that fit
    followed: Episode | None = None  # a replay, whose turns are known only with its tower


class FloorEntry(Struct):
    name: str
    source: str | None
    encoded: Raw


class Group(Struct):
    """Floors that one job solves."""

    floors: list[str]
    large: bool
    earlier: list[str]  # groups of the last run that hold some of them, already solved


class Batch(Struct):
    """Episodes that one job judges, and the files that it needs."""

    episodes: dict[str, Assignment]  # by a fingerprint of all that its rows depend on
    groups: list[str]
    shards: list[str]


class Catalog(Struct):
    fingerprint: str
    floors: dict[str, FloorEntry]  # by a fingerprint of the floor, the budget and the code that solves it
    groups: dict[str, Group]
    batches: dict[str, Batch]
    runs: list[ListedRun]
    problems: list[Problem]
    copies: int = 0  # logs and lines that repeat an episode or were retried, and do not count


class Solved(Struct):
    root: Raw
    stored: bytes | None  # the values of all winnable states


class Described(Struct):
    row: dict[str, Any]
    moves: list[dict[str, Any]]  # of the optimal route
    traps: list[dict[str, Any]]


class Summary(Struct):
    results: list[str]
    changes: list[str]
    problems: int
    keep_last_tables: bool  # whether they are to move into `previous/`


class Findings(Struct):
    """Lines for the terminal."""

    moved: list[str]
    comparisons: list[str]


class Published(Struct):
    run: str
    files: dict[str, str]  # a checksum for each
    summary: Summary
    findings: Findings
