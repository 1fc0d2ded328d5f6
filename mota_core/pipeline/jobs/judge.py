"""Judges a batch of episodes."""

import gc
from collections import defaultdict
from itertools import groupby

import msgspec
import polars as pl
from msgspec.structs import replace

from mota_core.analysis.judge import judge
from mota_core.analysis.judgement import Judgement
from mota_core.analysis.schema import conform
from mota_core.game.episode import Episode
from mota_core.pipeline import work
from mota_core.pipeline.jobs.solve import load_table
from mota_core.pipeline.work import Assignment, Catalog, Plan, Shard


def judge_batch(plan: Plan, name: str) -> None:
    gc.freeze()  # Numba's own objects are many, and each collection would visit them all
    batch = work.load(work.catalog_path(plan.run), Catalog).batches[name]
    by_floor: dict[str, list[tuple[Assignment, Episode]]] = defaultdict(list)
    for shard_name, members in groupby(sorted(batch.episodes, key=lambda a: a.shard), lambda a: a.shard):
        sources = work.load(work.shard_path(shard_name), Shard).sources
        for placed in members:
            episode = msgspec.msgpack.decode(
                sources[placed.source_index].entries[placed.entry_index].body, type=Episode
            )
            damage = episode.logged_damage if placed.own_map else ()
            by_floor[placed.floor].append((placed, replace(episode, id=placed.id, logged_damage=damage)))

    judgements = []
    for key, pairs in by_floor.items():
        table = load_table(key, plan.settings.max_states)
        if not table.stored and table.root.high:
            work.say(f"judge: searching the states of {len(pairs)} episodes on {table.board.floor.name}")
        placements, episodes = zip(*pairs, strict=True)
        judged = judge(table, episodes, [p.source for p in placements], [p.floor_name for p in placements])
        rules = pl.Series(values=[p.rules for p in sorted(placements, key=lambda p: p.id)], dtype=pl.String)
        judgements.append(judged._replace(episodes=judged.episodes.with_columns(rules=rules)))
    for part, frames in zip(Judgement._fields, zip(*judgements, strict=True), strict=True):
        with work.atomically(work.judged_path(name, part)) as file:
            conform(part, pl.concat(frames)).write_parquet(file, compression="lz4", row_group_size=20_000)
    work.say(f"judge: {len(batch.episodes)} episodes on {len(by_floor)} floors")
