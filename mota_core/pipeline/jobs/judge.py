"""Judges a batch of episodes."""

import gc
from collections import defaultdict

import msgspec
import polars as pl
from msgspec.structs import replace

from mota_core.analysis.judge import judge
from mota_core.analysis.rows import texts
from mota_core.analysis.schema import Judgement
from mota_core.analysis.self_check import check_judgement
from mota_core.game.episode import Episode
from mota_core.game.wording import counted
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.jobs.solve import table_of
from mota_core.pipeline.progress import say
from mota_core.pipeline.records import Assignment, Batch, Shard, Solved


def run(job: Job) -> None:
    batch, solved, judgements = job.catalog.batches[job.outputs[0].parent.name], dict[str, Solved](), []
    by_floor, upper_bounds = _episodes_by_floor(job, batch), {}
    needed = {key for placed in batch.episodes.values() for key in (placed.floor, *placed.rivals)}
    for path in job.inputs_from("solved").values():
        solved |= {key: found for key, found in files.load(path, dict[str, Solved]).items() if key in needed}
    # Searches leave cycles behind. Numba's own objects are many, and each collection would visit them all.
    gc.freeze()
    gc.enable()
    for key, pairs in by_floor.items():
        table = table_of(job, key, solved[key])
        upper_bounds[table.board.floor.hash] = table.root.high
        if not table.stored and table.root.high:
            say(f"judge: searching the states of {counted(len(pairs), 'episode')} on {table.board.floor.name}")
        placements, episodes = zip(*pairs, strict=True)
        rivals = (
            (table_of(job, rival, solved[rival]), [index for index, p in enumerate(placements) if rival in p.rivals])
            for rival in dict.fromkeys(rival for p in placements for rival in p.rivals)
        )
        judged = judge(table, episodes, [p.source for p in placements], [p.floor_name for p in placements], rivals)
        judgements.append(
            judged._replace(episodes=judged.episodes.with_columns(rules=texts(p.rules for p in placements)))
        )
    rows = Judgement(*(pl.concat(parts, rechunk=True) for parts in zip(*judgements, strict=True)))
    check_judgement(rows, upper_bounds)
    for output in job.outputs:
        with files.atomically(output) as file:
            getattr(rows, output.stem).write_parquet(file, compression="lz4", row_group_size=20_000)
    say(f"judge: {counted(len(batch.episodes), 'episode')} on {counted(len(by_floor), 'floor')}")


def _episodes_by_floor(job: Job, batch: Batch) -> dict[str, list[tuple[Assignment, Episode]]]:
    by_floor = defaultdict(list)
    for name, path in job.inputs_from("ingested").items():
        sources = files.load(path, Shard).sources
        for placed in (placed for placed in batch.episodes.values() if placed.shard == name):
            body = sources[placed.source_key].entries[placed.entry_index].body
            episode = placed.followed or msgspec.msgpack.decode(body, type=Episode)
            damage = episode.logged_damage if placed.own_map else ()
            by_floor[placed.floor].append((placed, replace(episode, id=placed.id, logged_damage=damage)))
    return by_floor
