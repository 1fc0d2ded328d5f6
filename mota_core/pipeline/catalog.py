"""Decides which episodes and floors there are, and divides them among the jobs that solve and judge."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from mota_core.fingerprint import digest
from mota_core.formats.builder import floor_name
from mota_core.formats.floors import read_floor
from mota_core.formats.result_files import Run, read_result_file
from mota_core.game.episode import Problem
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Kind
from mota_core.pipeline import work
from mota_core.pipeline.tower_catalog import TowerCatalog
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
        self._files: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by name: each file and its floor's hash
        self._maps: dict[str, Raw] = {}
        self._towers = TowerCatalog(plan)

    def catalog(self) -> Catalog:
        self._read_floor_files()
        self._towers.read_projects(self._add_floor, self._problems)
        runs = self._read_results()
        self._towers.learn_rules(runs)
        assigned = [(found, placed) for found, id_ in self._distinct() if (placed := self._assign(found, id_))]
        groups = self._groups()
        return Catalog(list(self._floors.values()), groups, self._batches(assigned, groups), runs, self._problems)

    def _add_floor(self, floor: Floor, source: str | None) -> str:
        floor_hash = floor.hash
        if floor_hash not in self._floors:
            key = digest(
                self._plan.engine, self._plan.reader, self._plan.settings.max_states, msgspec.msgpack.encode(floor)
            )
            self._floors[floor_hash] = FloorEntry(key, floor.name, source)
            if sum(node.kind != Kind.COLLECT for node in floor.nodes) > _LARGE_FLOOR:
                self._large.add(key)
            if not work.floor_path(key).exists():
                work.save(work.floor_path(key), floor)
        return floor_hash

    def _read_floor_files(self) -> None:
        for file in self._plan.floor_files:
            try:
                if file.unusable:
                    raise InputError(file.unusable, "unreadable")
                floor = read_floor(Path(os.fsdecode(file.path)))
                self._files[floor.name].append((file.name, self._add_floor(floor, file.name)))
            except InputError as error:
                self._problems.append(Problem(file.name, error.code, str(error)))
                self._files.setdefault(floor_name(file.stem), [])

    def _read_results(self) -> list[Run]:
        runs = []
        for file in self._plan.result_files:
            try:
                runs += read_result_file(file)
            except InputError as error:
                self._problems.append(Problem(file.name, error.code, str(error)))
        return runs

    def _distinct(self) -> Iterator[tuple[_Found, str]]:
        """Each episode once, in the order of ids, with the id under which it is published."""
        by_id: dict[str, list[_Found]] = defaultdict(list)
        for name in self._plan.shards:
            shard = work.load(work.shard_path(name), Shard)
            self._maps |= {key: floor.copy() for key, floor in shard.floors.items()}
            for index, source in enumerate(shard.sources):
                self._problems += source.problems
                for place, entry in enumerate(source.entries):
                    light = replace(entry, body=entry.body.copy() if self._towers.claims(entry) else Raw())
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

    def _assign(self, found: _Found, id_: str) -> Assignment | None:
        if self._towers.claims(found.entry):
            try:
                tower = self._towers.floor_for(found.entry)
            except InputError as error:
                self._problems.append(Problem(found.source, error.code, str(error), id_))
                return None
            return self._place(
                found, id_, self._add_floor(replace(tower, name=found.entry.floor_id), None), False, tower.rules
            )
        entry, files = found.entry, self._files.get(found.entry.floor_id, [])
        floor_hash, own_map = entry.floor_hash, True
        if (floor_hash is None or self._plan.settings.use_floor_files) and len({h for _, h in files}) == 1:
            floor_hash, own_map = files[0][1], files[0][1] == floor_hash
        elif floor_hash is None or self._plan.settings.use_floor_files:
            lack = f"no floor file is named {entry.floor_id}"
            if entry.floor_id in self._files:
                names = " and ".join(name for name, _ in files)
                lack = f"the floor files {names} differ" if files else f"the floor file {entry.floor_id} was rejected"
            if floor_hash is None:
                self._problems.append(Problem(found.source, "no_floor", f"{entry.no_floor_because}, and {lack}", id_))
                return None
            self._problems.append(Problem(found.source, "no_floor_file", f"{lack}; judged on its own map", id_))
        if floor_hash not in self._floors:
            self._add_floor(msgspec.msgpack.decode(self._maps[entry.map_key or ""], type=Floor), None)
        return self._place(found, id_, floor_hash, own_map, None)

    def _place(self, found: _Found, id_: str, floor_hash: str, own_map: bool, rules: str | None) -> Assignment:
        floor, place = self._floors[floor_hash], (found.shard, found.source_index, found.entry_index)
        name = floor.name if floor.source else found.entry.floor_id
        return Assignment(*place, id_, found.entry.id, found.source, name, floor.key, own_map, rules)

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
