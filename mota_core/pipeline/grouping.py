"""Divides work among jobs so that a small change to the inputs makes few new ones."""

import re
from collections.abc import Collection, Mapping

from mota_core.jit.fingerprint import digest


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
