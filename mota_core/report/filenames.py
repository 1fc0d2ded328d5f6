"""Turns floors' names, which can be any text, into file names."""

import re
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def safe_name(name: str) -> str:
    """The name, shortened and with only characters that every file system accepts."""
    return re.sub(r"[^\w-]", "_", name)[:50]


def floor_file_names(floors: "pl.DataFrame") -> dict[str, str]:
    """A distinct file name for each floor, by its hash. Where names would clash, part of the hash is appended."""
    safe = {key: safe_name(name) for key, name in floors["floor_hash", "floor"].rows()}
    counts = Counter(name.casefold() for name in safe.values())
    return {key: name if name and counts[name.casefold()] == 1 else f"{name}-{key[:8]}" for key, name in safe.items()}
