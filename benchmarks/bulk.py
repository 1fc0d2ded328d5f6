"""The whole workflow on a generated corpus, against a single-threaded `json.load` loop over the same files."""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import sync_playwright

import mota_core
from benchmarks.measure import SHARED, Usage, report, run_command, seconds
from benchmarks.workflow import ROOT
from tests.run_logs import random_logs, write_json

_ON_16_CORES = "import os; os.sched_getaffinity = lambda _: range(16); import mota_core.pipeline.launch"
_WORDS = ["fight", "the", "slime", "at", "(4,7)", "costs", "55", "HP,", "so", "door", "first.\n", '"key"', "→", "gem"]


def write_corpus(folder: Path, floors: Path, count: int) -> None:
    rng = random.Random(0)
    prose = " ".join(rng.choices(_WORDS, k=60_000))
    smaller = [floor for floor, _ in mota_core.generate(20)]
    shares = [
        (mota_core.load_floor(floors / f"{name}.txt"), count // n) for name, n in (("simple", 4), ("complex", 10))
    ]
    shares += [(floor, (count - count // 4 - count // 10) // len(smaller)) for floor in smaller]
    for number, (floor, games) in enumerate(shares):
        logs = random_logs(floor, games, reasoning=lambda turn: prose[turn * 999 :][:100_000])
        for game, log in enumerate(logs):
            write_json(folder / f"{game:04}_{number}_{floor.name}.json", log | {"task_model": f"player-{game % 4}"})


def write_huge_log(path: Path, log: Path) -> None:
    """250 MB, most of it streamed pieces of reasoning."""
    events = json.loads(log.read_bytes())
    chunk = json.dumps({"type": "thinking_chunk", "turn": 1, "chunk": "x" * 320}) + ",\n"
    head, _, tail = json.dumps(events).partition('"turns": [')
    with path.open("w") as file:
        file.writelines([head, '"turns": [', *[chunk] * 670_000, tail])


def load_all(logs: list[Path]) -> None:
    for path in logs:
        with path.open(encoding="utf-8") as file:
            json.load(file)


def overview_seconds(outputs: Path) -> str:
    if not (chromium := shutil.which("chromium")):
        return "Chromium is not installed"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        address = (outputs / "report" / "index.html").as_uri()
        return f"{seconds(lambda: (page.goto(address), page.locator('#episodes td').first.wait_for())):6.2f} s"


def longest_chain(corpus: Path, folder: Path) -> float:
    """Plan for 16 cores, and run the jobs one at a time on one thread each. Of each stage, only its longest job counts.

    The time before the first job and after the last counts too, and so does the usual pause between two jobs.
    """
    folder.mkdir()
    flags = "--snakefile", ROOT / "Snakefile", "--directory", folder, "--cores", 1, "--config", f"episodes={corpus}"
    began = time.time()
    run_command([sys.executable, "-c", _ON_16_CORES, *flags])
    ended = time.time()
    records = (json.loads(path.read_text()) for path in (folder / ".snakemake/metadata").rglob("*") if path.is_file())
    jobs = sorted(
        {
            job["job_hash"]: (job["starttime"], job["endtime"], job["rule"])
            for job in records
            if job["rule"] != "targets"
        }.values()
    )
    pause = statistics.median(later[0] - earlier[1] for earlier, later in pairwise(jobs))
    longest = {rule: pause + end - start for start, end, rule in sorted(jobs, key=lambda job: job[1] - job[0])}
    judged = longest["ingest"] + longest["catalog"] + longest["solve"] + max(longest["judge"], longest["describe"])
    drawn = max(longest["report"], longest["pages"], longest["figures"])
    work = max(judged, longest["provenance"]) + longest["tables"] + drawn + longest["publish"]
    print("  ", ", ".join(f"{rule} {taken:.2f} s" for rule, taken in longest.items()))
    return jobs[0][0] - began + work + ended - jobs[-1][1]


def main(folder: Path, floors: Path, count: int, cores: int) -> None:
    corpus, outputs = folder / "logs", folder / "outputs"
    write_corpus(corpus, floors, count)
    logs = sorted(corpus.iterdir())

    def run(*flags: str) -> Usage:
        command = [sys.executable, "-m", "mota_core", "run", "--episodes", corpus, "--outputs", outputs]
        return run_command([*command, "--cores", cores, *flags])

    def show(what: str, usage: Usage) -> None:
        report(what, f"{usage.seconds:6.1f} s {usage.seconds / baseline:6.2f} x {usage.megabytes:6.0f} MB")

    run()  # compiles, if need be
    shutil.rmtree(outputs)
    baseline = seconds(lambda: load_all(logs))
    report(f"json.load of {len(logs)} logs, {sum(p.stat().st_size for p in logs) / 1e9:.1f} GB", f"{baseline:6.1f} s")
    # A table as a target would wait for the pages and the figures, since all are published together.
    show("the tables alone, before pages and figures", run("--", "--until", "tables"))
    shutil.rmtree(outputs)
    show("whole run", run())
    chain = longest_chain(corpus, folder / "chain")
    report("its longest chain, planned for 16 cores", f"{chain:6.1f} s {chain / baseline:6.2f} x")
    report("opening the overview in Chromium", overview_seconds(outputs))
    show("nothing to do", run())
    for number, log in enumerate(logs[:: len(logs) // 10][:10]):
        shutil.copy(log, corpus / f"new_{number}.json")
    show("ten new logs", run())
    show("forced re-judging", run("--", "--forcerun", "judge"))
    write_huge_log(corpus / "huge.json", logs[0])
    show("a new log of 250 MB", run())
    (corpus / "huge.json").unlink()
    for copy in range(9):
        for log in logs:
            os.link(log, corpus / f"{copy}_{log.name}")
    shutil.rmtree(outputs)
    show("whole run on ten times the logs", run())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--floors", type=Path, default=SHARED / "floors", help="the thesis's floors")
    parser.add_argument("--logs", type=int, default=2000)
    parser.add_argument("--cores", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.floors, arguments.logs, arguments.cores)
