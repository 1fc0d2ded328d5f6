"""Decides which episodes and floors there are, and divides them among the jobs that solve and judge."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from mota_core.analysis.floor_library import FloorLibrary
from mota_core.fingerprint import digest
from mota_core.game.episode import Episode, Problem
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Kind
from mota_core.pipeline import work
from mota_core.pipeline.work import Assignment, Batch, Catalog, Entry, FloorEntry, Group, Plan, Shard

_FLOORS_PER_JOB = 16
_TURNS_PER_JOB = 60_000
_SHARDS_PER_JOB = 4
# Past this many obstacles a floor may take whole budgets, so it and its episodes get small jobs of their own.
_LARGE_FLOOR = 64
_LARGE_EPISODES_PER_JOB = 4


class _Found(NamedTuple):
    source: str
    shard: str
    source_index: int
    entry_index: int
    source_key: str
    entry: Entry


def make_catalog(plan: Plan) -> None:
    work.save(work.catalog_path(plan.run), _Cataloguer(plan).catalog())


class _Cataloguer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._problems: list[Problem] = []
        self._floors: dict[str, FloorEntry] = {}  # by hash
        self._large: set[str] = set()  # keys
        self._maps: dict[str, Raw] = {}
        self._map = lru_cache(maxsize=256)(lambda key: msgspec.msgpack.decode(self._maps[key], type=Floor))
        self._library = FloorLibrary(
            plan.floor_files,
            plan.projects,
            plan.result_files,
            use_floor_files=plan.settings.use_floor_files,
            rules=plan.settings.rules,
            goal=plan.settings.goal,
        )

    def catalog(self) -> Catalog:
        for filed in self._library.floors.values():
            self._add_floor(filed.floor, filed.floor_hash, filed.source)
        assigned = [(found, placed) for found, id_ in self._distinct() if (placed := self._assign(found, id_))]
        groups, problems = self._groups(), self._library.problems + self._problems
        batches = self._batches(assigned, groups)
        return Catalog(list(self._floors.values()), groups, batches, self._library.runs, problems)

    def _add_floor(self, floor: Floor, floor_hash: str, source: str | None) -> FloorEntry:
        if floor_hash not in self._floors:
            key = digest(
                self._plan.engine, self._plan.reader, self._plan.settings.max_states, msgspec.msgpack.encode(floor)
            )
            self._floors[floor_hash] = FloorEntry(key, floor.name, source)
            if sum(node.kind != Kind.COLLECT for node in floor.nodes) > _LARGE_FLOOR:
                self._large.add(key)
            if not work.floor_path(key).exists():
                work.save(work.floor_path(key), floor)
        return self._floors[floor_hash]

    def _needs_body(self, entry: Entry) -> bool:
        return self._library.needs_turns(entry.floor_id, bool(entry.floor_hash), entry.in_tower)

    def _distinct(self) -> Iterator[tuple[_Found, str]]:
        """Each episode once, in the order of ids, with the id under which it is published."""
        by_id: dict[str, list[_Found]] = defaultdict(list)
        for name in self._plan.shards:
            shard = work.load(work.shard_path(name), Shard)
            self._maps |= {key: floor.copy() for key, floor in shard.floors.items()}
            for index, source in enumerate(shard.sources):
                self._problems += source.problems
                for place, entry in enumerate(source.entries):
                    light = replace(entry, body=entry.body.copy() if self._needs_body(entry) else Raw())
                    by_id[entry.id].append(_Found(source.source, name, index, place, source.key, light))
        for id_, copies in sorted(by_id.items()):
            copies.sort(key=lambda copy: (copy.entry.floor_hash is None, copy.source, copy.entry_index))
            versions: dict[str, _Found] = {}
            for copy in copies:
                # A copy without a map is the same episode as one with the same actions that has it.
                if copy.entry.floor_hash or all(v.entry.play_hash != copy.entry.play_hash for v in versions.values()):
                    versions.setdefault(digest(copy.entry.play_hash, copy.entry.floor_hash), copy)
            for version, copy in versions.items():
                if len(versions) == 1:
                    yield copy, id_
                    continue
                message = f"{len(versions)} logs with different play have the id {id_}; each is kept, with a suffix"
                self._problems.append(Problem(copy.source, "duplicate_id", message, f"{id_}-{version[:8]}"))
                yield copy, f"{id_}-{version[:8]}"

    def _episode(self, entry: Entry) -> Episode:
        """Without its turns where they are not needed, since decoding a whole corpus takes long."""
        if self._needs_body(entry):
            return msgspec.msgpack.decode(entry.body, type=Episode)
        own_map = self._map(entry.map_key) if entry.map_key else None
        return Episode(entry.id, entry.floor_id, None, (), own_map, entry.no_floor_because)

    def _assign(self, found: _Found, id_: str) -> Assignment | None:
        try:
            floor, floor_hash, own_map, warning = self._library.place(self._episode(found.entry))
        except InputError as error:
            self._problems.append(Problem(found.source, error.code, str(error), id_))
            return None
        if warning:
            self._problems.append(Problem(found.source, "no_floor_file", warning, id_))
        key, place = self._add_floor(floor, floor_hash, None).key, (found.shard, found.source_index, found.entry_index)
        return Assignment(*place, id_, found.entry.id, found.source, floor.name, key, own_map, floor.rules)

    def _groups(self) -> dict[str, Group]:
        small = sorted(floor.key for floor in self._floors.values() if floor.key not in self._large)
        count = -(-len(small) // _FLOORS_PER_JOB)
        groups = [Group(small[index::count], False) for index in range(count)]
        groups += [Group([key], True) for key in sorted(self._large)]
        return {digest(group.floors): group for group in groups}

    def _batches(self, assigned: list[tuple[_Found, Assignment]], groups: dict[str, Group]) -> dict[str, Batch]:
        group_of = {key: name for name, group in groups.items() for key in group.floors}
        lots: dict[object, list[list[tuple[_Found, Assignment]]]] = defaultdict(lambda: [[]])
        turns: dict[object, int] = defaultdict(int)
        for found, placed in assigned:
            large = placed.floor in self._large
            lot = placed.floor if large else int(found.shard.split("-")[0]) // _SHARDS_PER_JOB
            if turns[lot] > _TURNS_PER_JOB or (large and len(lots[lot][-1]) == _LARGE_EPISODES_PER_JOB):
                lots[lot].append([])
                turns[lot] = 0
            lots[lot][-1].append((found, placed))
            turns[lot] += found.entry.turns + 1
        batches = {}
        for members in (members for lot in lots.values() for members in lot):
            name = digest(
                [(f.source_key, f.entry_index, p.id, p.floor_name, p.floor, p.own_map, p.rules) for f, p in members]
            )
            batches[name] = Batch([placed for _, placed in members], sorted({group_of[p.floor] for _, p in members}))
        return batches
