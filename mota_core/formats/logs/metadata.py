"""The user's own labels of an episode: names with a string, a number or a boolean."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec

from mota_core.game.episode import Problem
from mota_core.game.errors import InputError

MAX_KEYS = 100
MAX_KEY_LENGTH = 100
MAX_LABEL_LENGTH = 2_000
_KEYS_REPORTED = 20


def encode_metadata(labels: Mapping[str, object]) -> str | None:
    """The labels as JSON with sorted keys, or None without any. A null is a label that is not given."""
    given = {key: value for key, value in labels.items() if value is not None}
    if len(given) > MAX_KEYS:
        raise InputError(f"`metadata` has more than the limit of {MAX_KEYS} keys", "too_large")
    for key, value in given.items():
        if len(key) > MAX_KEY_LENGTH:
            raise InputError(f"the key {key[:40]!r} is past the limit of {MAX_KEY_LENGTH} characters", "too_large")
        if not isinstance(value, str | int | float):
            raise InputError(f"`metadata`: {key!r} must be a string, a number or a boolean")
        check_length(str(value), f"`metadata`: {key!r}")
    return msgspec.json.encode(given, order="sorted").decode() if given else None


def unknown_key_problems(episodes: Iterable[tuple[str, Iterable[str]]]) -> list[Problem]:
    """One problem for each key that was not read, given each episode's file and its unknown keys."""
    sources = defaultdict(list)
    for source, keys in episodes:
        for key in keys:
            sources[key].append(source)
    keys, problems = sorted(sources), []
    for key in keys[:_KEYS_REPORTED]:
        where = "1 episode" if len(sources[key]) == 1 else f"{len(sources[key])} episodes"
        message = f"the key {key!r} of {where} is not known and was not read; to keep it, put it in `metadata`"
        problems.append(Problem(min(sources[key]), "unknown_key", message))
    if others := keys[_KEYS_REPORTED:]:
        problems.append(Problem(min(sources[others[0]]), "unknown_key", f"other keys not read: {len(others)}"))
    return problems


def check_length(label: str, what: str) -> None:
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(f"{what} is past the limit of {MAX_LABEL_LENGTH:,} characters", "too_large")
