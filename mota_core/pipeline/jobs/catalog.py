"""Decides which distinct episodes and floors there are, and on which floor each episode is judged."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from mota_core.analysis.floor_library import FloorLibrary
from mota_core.formats.logs.metadata import unknown_key_problems
from mota_core.game.episode import Episode, Problem, attempt_rank
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.jit.fingerprint import digest
from mota_core.pipeline import files
from mota_core.pipeline.batching import Workload
from mota_core.pipeline.job import Job
from mota_core.pipeline.records import Assignment, Catalog, Entry, FloorEntry, Shard
from mota_core.study.registry import GROUP_KEYS


class _Occurrence(NamedTuple):
    source: str
    shard: str
    source_key: str
    entry_index: int
    entry: Entry


def run(job: Job) -> None:
    (output,) = job.outputs
    files.save(output, _Cataloguer(job).catalog(files.load_if_usable(output.with_name(files.LAST_CATALOG), Catalog)))


def _fullest_first(copy: _Occurrence) -> tuple[object, ...]:
    entry = copy.entry
    return entry.floor_hash is None, entry.agent is None, not entry.started_at, copy.source, copy.entry_index


def _versions(copies: list[_Occurrence]) -> dict[str, _Occurrence]:
    """The distinct episodes among those of one id, each under the hash that its suffix is made from."""
    copies = sorted(copies, key=_fullest_first)
    if copies and all(copy.entry.may_be_retried for copy in copies):
        copies = [max(copies, key=lambda copy: attempt_rank(copy.entry.cut_off, copy.entry.started_at))]
    by_play = defaultdict[str, list[Entry]](list)
    versions: dict[str, _Occurrence] = {}
    for copy in copies:
        entry, kept = copy.entry, by_play[copy.entry.play_hash]
        if not any(_is_copy(entry, other) for other in kept):
            version = digest(entry.play_hash, entry.floor_hash)
            for detail in entry.agent, entry.started_at:
                version = digest(version, detail) if version in versions else version
            versions[version] = copy
            kept.append(entry)
    return versions


def _without_own_id(id_: str, namesakes: list[_Occurrence]) -> Iterator[tuple[_Occurrence, str]]:
    """Such lines are all distinct. Where files are named alike, a suffix made from the path tells them apart."""
    seen = Counter[str]()  # a zip can hold one path twice
    for found in sorted(namesakes, key=lambda found: (found.source, found.entry.play_hash)):
        if not found.entry.has_own_id:
            seen[found.source] += 1
            yield found, id_ if len(namesakes) == 1 else f"{id_}-{digest(found.source, seen[found.source])[:12]}"


def _is_copy(entry: Entry, other: Entry) -> bool:
    """Of two with one id and the same play. A copy may lack the map, the agent or the time that the other has."""
    same_time = not (entry.started_at and other.started_at) or entry.started_at == other.started_at
    return same_time and entry.floor_hash in (None, other.floor_hash) and entry.agent in (None, other.agent)


class _Cataloguer:
    def __init__(self, job: Job) -> None:
        plan = self._plan = job.plan
        self._shards = job.inputs_from("ingested")
        self._problems: list[Problem] = []
        self._copies = 0
        self._labelled: list[dict[str, object]] = []
        self._keys: dict[str, str] = {}  # by hash
        self._floors: dict[str, FloorEntry] = {}
        self._workload = Workload(plan.cpus)
        self._maps: dict[str, Raw] = {}
        self._map = lru_cache(maxsize=1024)(lambda key: msgspec.msgpack.decode(self._maps[key], type=Floor))
        self._library = FloorLibrary(
            plan.floor_files,
            plan.projects,
            plan.result_files,
            use_floor_files=plan.settings.use_floor_files,
            rules=plan.settings.rules,
            goal=plan.settings.goal,
            ending=plan.settings.ending,
        )

    def catalog(self, last: Catalog | None) -> Catalog:
        for filed in self._library.floors.values():
            self._add_floor(filed.floor, filed.floor_hash, filed.source)
        for found, id_ in self._distinct():
            self._assign(found, id_)
        study = self._plan.study
        if study.compare or not set(study.group_by) <= GROUP_KEYS.keys():
            from mota_core.study.derived import check_keys  # a run with the usual keys does not wait for polars

            check_keys(self._labelled, self._library.runs, study)
        groups, batches = self._workload.divide(last)
        problems = self._library.problems + self._problems
        return Catalog(self._plan.catalog, self._floors, groups, batches, self._library.runs, problems, self._copies)

    def _add_floor(self, floor: Floor, floor_hash: str, source: str | None) -> str:
        if floor_hash not in self._keys:
            encoded = msgspec.msgpack.encode(floor)
            key = self._keys[floor_hash] = digest(self._plan.code["solve"], self._plan.settings.max_states, encoded)
            self._floors[key] = FloorEntry(floor.name, source, Raw(encoded))
            self._workload.add_floor(key, floor)
        return self._keys[floor_hash]

    def _needs_body(self, entry: Entry) -> bool:
        return self._library.needs_turns(entry.floor_id, bool(entry.floor_hash), entry.in_tower)

    def _distinct(self) -> Iterator[tuple[_Occurrence, str]]:
        """Each episode once, in the order of ids, with the id under which it is published."""
        by_id: dict[str, list[_Occurrence]] = defaultdict(list)
        for name, path in self._shards.items():
            shard = files.load(path, Shard)
            self._maps |= {key: floor.copy() for key, floor in shard.floors.items()}
            for source_key, source in shard.sources.items():
                self._problems += source.problems
                for place, entry in enumerate(source.entries):
                    light = replace(entry, body=entry.body.copy() if self._needs_body(entry) else Raw())
                    by_id[entry.id].append(_Occurrence(source.source, name, source_key, place, light))
        self._problems += unknown_key_problems((c.source, c.entry.unknown_keys) for cs in by_id.values() for c in cs)
        for id_, namesakes in sorted(by_id.items()):
            yield from _without_own_id(id_, namesakes)
            copies = [found for found in namesakes if found.entry.has_own_id]
            versions = _versions(copies)
            self._copies += len(copies) - len(versions)
            for version, copy in versions.items():
                if len(versions) == 1:
                    yield copy, id_
                    continue
                message = (
                    f"{len(versions)} logs of the id {id_} differ in play, agent, labels or starting time; "
                    "each is kept, with a suffix"
                )
                self._problems.append(Problem(copy.source, "duplicate_id", message, f"{id_}-{version[:8]}"))
                yield copy, f"{id_}-{version[:8]}"

    def _episode(self, entry: Entry) -> Episode:
        """Without its turns where they are not needed, since decoding a whole corpus takes long."""
        if self._needs_body(entry):
            return msgspec.msgpack.decode(entry.body, type=Episode)
        own_map = self._map(entry.map_key) if entry.map_key else None
        return Episode(entry.id, entry.floor_id, None, (), own_map, entry.no_floor_because)

    def _assign(self, found: _Occurrence, id_: str) -> None:
        try:
            floor, floor_hash, own_map, warning, rivals, followed = self._library.place(self._episode(found.entry))
        except InputError as error:
            self._problems.append(Problem(found.source, error.code, str(error), id_))
            return
        if warning:
            self._problems.append(Problem(found.source, "no_floor_file", warning, id_))
        assignment = Assignment(
            shard=found.shard,
            source_key=found.source_key,
            entry_index=found.entry_index,
            id=id_,
            logged_id=found.entry.id,
            source=found.source,
            floor_name=floor.name,
            floor=self._add_floor(floor, floor_hash, None),
            own_map=own_map,
            rules=floor.rules,
            rivals=tuple(self._add_floor(rival, rival.hash, None) for rival in rivals),
            followed=followed,
        )
        labels = {name: getattr(found.entry, name) for name in ("agent", "condition", "metadata")}
        names = {"episode": id_, "logged": found.entry.id, "floor": floor.name, "floor_hash": floor_hash}
        self._labelled.append(names | labels | {"interrupted": (followed or found.entry).cut_off})
        # An episode's rows do not depend on which shard happens to hold it.
        key = digest(self._plan.code["judge"], replace(assignment, shard=""))
        self._workload.add_episode(key, assignment, len(followed.turns) if followed else found.entry.turns)
