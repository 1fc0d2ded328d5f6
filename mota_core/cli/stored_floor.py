"""Finds the floor on which a run judged an episode. Only a floor with the recorded hash will do."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from mota_core.analysis.single import Lookup
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from mota_core.game.episode import Episode
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.pipeline import files
from mota_core.pipeline.records import Catalog


def find_floor(about: dict[str, str], outputs: Path, floors: Path | None, episodes: Path | None) -> Floor:
    """`about` is the episode's row in the outputs."""
    for floor in candidate_floors(about["source"], outputs, floors, episodes):
        if floor.hash == about["floor_hash"]:
            return floor
    raise InputError(
        f"{outputs} does not hold the floor {about['floor']} on which {about['episode']} was judged; give --floors, "
        f"a folder with that floor's file as it was then, or --episodes, the folder that holds {about['source']}",
        "no_floor",
    )


def candidate_floors(log: str, outputs: Path, floors: Path | None, episodes: Path | None) -> Iterator[Floor]:
    if catalog := files.load_if_usable(outputs / files.WORK / files.CATALOG, Catalog):
        with suppress(msgspec.DecodeError):  # another release may have packed its floors otherwise
            yield from (msgspec.msgpack.decode(entry.encoded, type=Floor) for entry in catalog.floors.values())
    yield from (filed.floor for filed in Lookup(floors).library().floors.values())
    if episodes and not episodes.exists():
        raise InputError(f"episodes: {episodes} does not exist", "unreadable")
    for source in find_logs(episodes) if episodes else []:
        if source.name == log:
            yield from (found.floor for found in read_episodes(source) if isinstance(found, Episode) and found.floor)
