"""Reads the episodes of a file in any log format."""

from collections.abc import Iterator

from mota_core.formats.logs.episode_lines import read_episode_lines
from mota_core.formats.logs.run_log import read_run_log
from mota_core.formats.sources import Source, is_zip, read_bytes
from mota_core.game.episode import Episode, Problem
from mota_core.game.errors import InputError


def read_episodes(source: Source) -> Iterator[Episode | Problem]:
    is_lines = source.name.lower().endswith((".jsonl", ".jsonl.gz"))
    try:
        if not is_lines:
            yield read_run_log(read_bytes(source), source.stem)
            return
        for found in read_episode_lines(read_bytes(source), source.stem):
            yield Problem(source.name, found.code, str(found)) if isinstance(found, InputError) else found
    except InputError as error:
        yield Problem(source.name, error.code, str(error), None if is_lines or is_zip(source) else source.stem)
