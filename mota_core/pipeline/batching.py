"""Divides logs, floors and episodes among jobs, so that a small change to the inputs makes few new ones."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from mota_core.game.floor import Floor
from mota_core.game.pieces import Kind
from mota_core.game.wording import counted
from mota_core.jit.fingerprint import digest
from mota_core.pipeline.records import Assignment, Batch, Catalog, Group

# Past this many obstacles a floor may take whole budgets, so it and its episodes get small jobs of their own.
_LARGE_FLOOR = 64
_LARGE_EPISODES_PER_JOB = 4
# A job should get at least the first amount, to be worth its start. The second bounds its time and memory.
_FLOOR_WORK_PER_JOB = 10, 400
_MOST_FLOOR_WORK = 75
_TURNS_PER_JOB = 2_500, 60_000
_TURNS_PER_FLOOR = 200  # setting up a tiny floor takes as long as judging this many turns


def split_off_unchanged(
    earlier: Mapping[str, Collection[str]], members: Collection[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """The earlier jobs whose members are all still there, and the members that none of them holds."""
    kept = {name: list(some) for name, some in earlier.items() if all(member in members for member in some)}
    taken = {member for some in kept.values() for member in some}
    return kept, [member for member in members if member not in taken]


def balanced(weights: Mapping[str, float], jobs: int) -> list[list[str]]:
    """At most `jobs` runs of neighbouring members, of about equal weight."""
    share, so_far, runs = sum(weights.values()) / max(jobs, 1), 0.0, dict[int, list[str]]()
    for member, weight in weights.items():
        runs.setdefault(int((so_far + weight / 2) / share), []).append(member)
        so_far += weight
    return list(runs.values())


def job_name(label: str, members: list[str]) -> str:
    """Readable, and different for any other members. Snakemake then reruns a job exactly when its name is new."""
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', label)[:60].strip('-') or 'floor'}.{digest(members)}"


class Workload:
    def __init__(self, cpus: int) -> None:
        self._cpus = cpus
        self._names: dict[str, str] = {}
        self._obstacles: dict[str, int] = {}
        self._episodes: dict[str, Assignment] = {}
        self._turns: dict[str, int] = {}

    def add_floor(self, key: str, floor: Floor) -> None:
        self._names[key], self._obstacles[key] = floor.name, sum(node.kind != Kind.COLLECT for node in floor.nodes)

    def add_episode(self, key: str, assignment: Assignment, turns: int) -> None:
        self._episodes[key], self._turns[key] = assignment, turns

    def divide(self, last: Catalog | None) -> tuple[dict[str, Group], dict[str, Batch]]:
        """Jobs of the last run stay as they are unless they lost a member, so that their results still serve."""
        groups = self._groups({name: group.floors for name, group in last.groups.items()} if last else {})
        group_of = {key: name for name, group in groups.items() for key in group.floors}
        batches = {}
        for name, keys in self._batches(
            {name: list(b.episodes) for name, b in last.batches.items()} if last else {}
        ).items():
            episodes = {key: self._episodes[key] for key in keys}
            needed = sorted({group_of[key] for placed in episodes.values() for key in (placed.floor, *placed.rivals)})
            batches[name] = Batch(episodes, needed, sorted({placed.shard for placed in episodes.values()}))
        return groups, batches

    def _is_large(self, floor: str) -> bool:
        return self._obstacles[floor] > _LARGE_FLOOR

    def _floor_work(self, floor: str) -> float:
        """A rough guess at how long the floor's searches take, as a multiple of a tiny floor's."""
        return min(1 + (self._obstacles[floor] / 15) ** 5, _MOST_FLOOR_WORK)

    def _job_count(self, work: float, per_job: tuple[int, int]) -> int:
        least, most = per_job
        return max(math.ceil(work / most), min(self._cpus, int(work // least)))

    def _label(self, floors: list[str]) -> str:
        return self._names[floors[0]] + (f" and {len(floors) - 1} more" if floors[1:] else "")

    def _groups(self, earlier: dict[str, list[str]]) -> dict[str, Group]:
        kept, rest = split_off_unchanged(earlier, self._names)
        held_by = {key: name for name, keys in earlier.items() for key in keys}
        small = sorted((key for key in rest if not self._is_large(key)), key=self._names.__getitem__)
        work = {key: self._floor_work(key) for key in small}
        new = balanced(work, self._job_count(sum(work.values()), _FLOOR_WORK_PER_JOB))
        new += [[key] for key in rest if self._is_large(key)]
        groups = {name: Group(keys, self._is_large(keys[0]), []) for name, keys in kept.items()}
        for keys in new:
            reusable = sorted({held_by[key] for key in keys if key in held_by})
            groups[job_name(self._label(keys), keys)] = Group(keys, self._is_large(keys[0]), reusable)
        return groups

    def _batches(self, earlier: dict[str, list[str]]) -> dict[str, list[str]]:
        kept, rest = split_off_unchanged(earlier, self._episodes)
        by_floor = defaultdict[str, list[str]](list)
        for key in rest:
            by_floor[self._episodes[key].floor].append(key)
        new, work = [], dict[str, float]()
        for floor, keys in by_floor.items():
            if self._is_large(floor):
                new += [keys[i : i + _LARGE_EPISODES_PER_JOB] for i in range(0, len(keys), _LARGE_EPISODES_PER_JOB)]
            else:
                setup = _TURNS_PER_FLOOR * self._floor_work(floor)
                work |= {key: self._turns[key] + 1 + setup / len(keys) for key in keys}
        for keys in new + balanced(work, self._job_count(sum(work.values()), _TURNS_PER_JOB)):
            floors = [floor for floor, _ in Counter(self._episodes[key].floor for key in keys).most_common()]
            kept[job_name(f"{counted(len(keys), 'episode')} on {self._label(floors)}", keys)] = keys
        return kept
