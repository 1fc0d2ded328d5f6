"""Which logs and lines count as episodes of their own. The first two jobs run here without Snakemake."""

import gzip
import json

import mota_core
from mota_core.formats.floors.drawn import write_drawn
from mota_core.pipeline import files
from mota_core.pipeline.config import validated
from mota_core.pipeline.job import Job
from mota_core.pipeline.jobs import catalog, ingest
from mota_core.pipeline.plan import make_plan
from mota_core.pipeline.records import Catalog
from tests.run_logs import run_log, write_json
from tests.yard import BOSS, FLOOR, GEM, SLIME

WIN = {"floor": "yard", "map": write_drawn(FLOOR), "actions": [[1, 0], [0, 0], [3, 0]]}


def write_line(path, episode):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(episode))


def catalogued(folder):
    """Each episode's file by its id, the number of copies, and the problems' codes."""
    work = folder / "out" / files.WORK
    plan = make_plan(validated({"episodes": str(folder / "logs"), "floors": ""}, other_keys_allowed=False), work.parent)
    files.save(work / files.PLAN, plan)
    shards = [work / "ingested" / f"{name}.msgpack" for name in plan.shards]
    for shard in shards:
        ingest.run(Job([work / files.PLAN], [shard]))
    catalog.run(Job([work / files.PLAN, *shards], [work / files.CATALOG]))
    found = files.load(work / files.CATALOG, Catalog)
    sources = {placed.id: placed.source for batch in found.batches.values() for placed in batch.episodes.values()}
    return sources, found.copies, [problem.code for problem in found.problems]


def test_lines_without_an_id_are_all_distinct(tmp_path):
    logs = tmp_path / "logs"
    for folder in "abcde":
        write_line(logs / folder / "run.jsonl", WIN | ({"actions": [[3, 0]]} if folder == "e" else {}))
    (logs / "a" / "run.jsonl.gz").write_bytes(gzip.compress(json.dumps(WIN).encode()))
    write_line(logs / "a" / "alone.jsonl", WIN)
    for name in "named", "named_again":
        write_line(logs / f"{name}.jsonl", WIN | {"episode": "run-1"})
    sources, copies, problems = catalogued(tmp_path)
    assert (sources.pop("alone-1"), sources.pop("run-1"), copies, problems) == ("a/alone.jsonl", "named.jsonl", 1, [])
    assert sorted(sources.values()) == sorted(["a/run.jsonl.gz", *(f"{folder}/run.jsonl" for folder in "abcde")])


def test_run_logs_that_began_at_different_times_are_no_copies(tmp_path):
    log = run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS])
    for folder, day in zip("abcdef", [None, 1, 2, 3, 4, 4], strict=True):
        write_json(tmp_path / "logs" / folder / "run.json", log | {"started_at": day and f"2026-09-0{day}T10:00:00"})
    sources, copies, problems = catalogued(tmp_path)
    assert sorted(sources.values()) == [f"{folder}/run.json" for folder in "bcde"]
    assert (copies, problems) == (2, ["duplicate_id"] * 4)
