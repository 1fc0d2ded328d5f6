"""Reads one shard of logs into compact episodes."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import Source
from mota_core.game.episode import Problem
from mota_core.game.floor import Floor
from mota_core.game.wording import counted
from mota_core.jit.fingerprint import digest
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.progress import say
from mota_core.pipeline.records import Entry, Ingested, Shard


def run(job: Job) -> None:
    (output,) = job.outputs
    shard = job.plan.shards[output.stem]
    known, floors = _already_read(output.with_stem(name) for name in shard.earlier)
    sources = {key: known.get(key) or _read(source, floors) for key, source in shard.sources.items()}
    used = {entry.map_key for source in sources.values() for entry in source.entries}
    files.save(output, Shard(sources, {key: floor for key, floor in floors.items() if key in used}))
    fresh = len(sources.keys() - known.keys())
    say(f"ingest: read {counted(fresh, 'file')}" + (f"; {len(sources) - fresh} more are unchanged" if known else ""))


def _already_read(paths: Iterable[Path]) -> tuple[dict[str, Ingested], dict[str, Raw]]:
    """What earlier shards hold. A file that could not be read is left out, so that it gets another try."""
    known: dict[str, Ingested] = {}
    floors: dict[str, Raw] = {}
    for path in paths:
        if shard := files.load_if_usable(path, Shard):
            known |= {key: s for key, s in shard.sources.items() if all(p.code != "unreadable" for p in s.problems)}
            floors |= shard.floors
    return known, floors


@lru_cache(maxsize=64)
def _packed(floor: Floor) -> tuple[str, str, Raw]:
    packed = msgspec.msgpack.encode(floor)
    return floor.hash, digest(packed), Raw(packed)


def _read(source: Source, floors: dict[str, Raw]) -> Ingested:
    ingested = Ingested(source.name, [], [])
    for found in read_episodes(source):
        if isinstance(found, Problem):
            ingested.problems.append(found)
            continue
        floor_hash = map_key = None
        if found.floor:
            floor_hash, map_key, packed = _packed(found.floor)
            floors[map_key] = packed
        body = Raw(msgspec.msgpack.encode(replace(found, floor=None)))
        ingested.entries.append(
            Entry(
                id=found.id,
                floor_id=found.floor_id,
                floor_hash=floor_hash,
                map_key=map_key,
                no_floor_because=found.no_floor_because,
                play_hash=found.play_hash,
                turns=len(found.turns),
                in_tower=bool(found.tower),
                body=body,
                unknown_keys=found.unknown_keys,
                agent=found.agent,
                has_own_id=found.has_own_id,
                started_at=found.started_at,
                condition=found.condition,
                metadata=found.metadata,
                cut_off=found.cut_off,
                may_be_retried=found.may_be_retried,
            )
        )
    return ingested
