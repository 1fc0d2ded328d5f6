"""Reads one shard of logs into compact episodes."""

import gc
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from mota_core.fingerprint import digest
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import Source
from mota_core.game.episode import Problem
from mota_core.game.floor import Floor
from mota_core.pipeline import work
from mota_core.pipeline.plan import source_key
from mota_core.pipeline.work import Entry, Ingested, Plan, Shard


def ingest(plan: Plan, name: str) -> None:
    gc.disable()  # decoding makes millions of objects and no cycles
    known, floors = _earlier_work(name)
    sources, fresh = [], 0
    for source in plan.shards[name]:
        key = source_key(source, plan.reader)
        if key in known:
            sources.append(known[key])
        else:
            sources.append(_read(source, key, floors))
            fresh += 1
    used = {entry.map_key for source in sources for entry in source.entries}
    work.save(work.shard_path(name), Shard(sources, {key: floor for key, floor in floors.items() if key in used}))
    work.say(f"ingest: read {fresh} of {len(sources)} files; the others are unchanged")


def _earlier_work(name: str) -> tuple[dict[str, Ingested], dict[str, Raw]]:
    """What earlier shards that overlap this one hold, except files that could not be read: they get another try."""
    index, count = map(int, name.split("-")[:2])
    known: dict[str, Ingested] = {}
    floors: dict[str, Raw] = {}
    for path in Path("ingested").glob("*.msgpack"):
        its_index, its_count = map(int, path.name.split("-")[:2])
        if (its_index - index) % min(count, its_count) == 0:
            try:
                shard = work.load(path, Shard)
            except (msgspec.DecodeError, FileNotFoundError):  # from another version, or being made again
                continue
            known |= {s.key: s for s in shard.sources if not any(p.code == "unreadable" for p in s.problems)}
            floors |= shard.floors
    return known, floors


@lru_cache(maxsize=64)
def _packed(floor: Floor) -> tuple[str, str, Raw]:
    packed = msgspec.msgpack.encode(floor)
    return floor.hash, digest(packed), Raw(packed)


def _read(source: Source, key: str, floors: dict[str, Raw]) -> Ingested:
    ingested = Ingested(key, source.name, [], [])
    for found in read_episodes(source):
        if isinstance(found, Problem):
            ingested.problems.append(found)
            continue
        floor_hash = map_key = None
        if found.floor:
            floor_hash, map_key, packed = _packed(found.floor)
            floors[map_key] = packed
        body = Raw(msgspec.msgpack.encode(replace(found, floor=None)))
        about = found.id, found.floor_id, floor_hash, map_key, found.no_floor_because, found.play_hash
        ingested.entries.append(Entry(*about, len(found.turns), bool(found.tower), body))
    return ingested
