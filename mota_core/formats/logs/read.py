"""Reads the episodes of a file in any log format."""

from collections.abc import Iterator

from mota_core.formats.logs import h5route
from mota_core.formats.logs.episode_lines import read_episode_lines
from mota_core.formats.logs.inspect_log import read_inspect_log
from mota_core.formats.logs.run_log import read_run_log
from mota_core.formats.sources import Source, is_zip, read_bytes, read_lines
from mota_core.game.episode import Episode, Problem
from mota_core.game.errors import InputError


def _with_problems(source: Source, entries: Iterator[Episode | InputError]) -> Iterator[Episode | Problem]:
    return (Problem(source.name, one.code, str(one)) if isinstance(one, InputError) else one for one in entries)


def read_episodes(source: Source) -> Iterator[Episode | Problem]:
    is_lines = source.name.lower().endswith((".jsonl", ".jsonl.gz"))
    is_inspect = source.name.lower().endswith(".eval")
    try:
        if source.name.lower().endswith(".h5route"):
            yield h5route.read_h5route(read_bytes(source, h5route.MAX_BYTES), source.stem)
            return
        if is_inspect:
            yield from _with_problems(source, read_inspect_log(read_bytes(source)))
            return
        if not is_lines:
            yield read_run_log(read_bytes(source), source.stem)
            return
        lines = read_lines(source)
        for fault, places in ("cut off", lines.cut_off), ("damaged", lines.damaged):
            for line in places:
                where = f"after line {line}" if line else "at its start"
                yield Problem(source.name, "unreadable", f"the gzip is {fault} {where}; that part was not read")
        if lines.data or not (lines.cut_off or lines.damaged):
            yield from _with_problems(source, read_episode_lines(lines.data, source.stem))
    except InputError as error:
        yield Problem(
            source.name, error.code, str(error), None if is_lines or is_inspect or is_zip(source) else source.stem
        )
