"""The edit loop: a run on an empty cache, after an engine change and from a second clone, against a warm run.

Also a corpus of many small floors, in CPU seconds.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.measure import Usage, report, run_command

ROOT = Path(__file__).resolve().parents[1]
_CLONED = "mota_core", "workflow", "config", "floors", "episodes"
_SMALL_FLOOR = """map = "@ m k Z"
hero = {{ hp = {hp}, atk = 5 }}
items.k = {{ atk = 2 }}
monsters.m = {{ hp = 20, atk = 4, def = 1 }}
monsters.Z = {{ hp = 30, atk = 6, def = 2, boss = true }}
"""
_runs = count()


def clone(folder: Path) -> Path:
    for name in _CLONED:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    (folder / "profiles").symlink_to("workflow/profiles")
    return folder


def run(folder: Path, outputs: str | None = None) -> Usage:
    """Without `outputs`, into a new folder."""
    os.chdir(folder)
    config = f"outputs={outputs or f'outputs-{next(_runs)}'}"
    return run_command([sys.executable, "-m", "snakemake", "--cores", 16, "--config", config])


def small_floors(folder: Path, floors: int) -> None:
    for name in ("floors", "episodes"):
        shutil.rmtree(folder / name)
        (folder / name).mkdir()
    actions = [{"x": x, "y": 0} for x in (1, 2, 3)]
    for number in range(floors):
        (folder / "floors" / f"f{number}.toml").write_text(_SMALL_FLOOR.format(hp=100 + number))
        (folder / "episodes" / f"e{number}.jsonl").write_text(json.dumps({"floor": f"f{number}", "actions": actions}))


def checked_out(commit: str, folder: Path) -> Path:
    folder.mkdir()
    subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(["git", "-C", ROOT, "archive", commit]))
    return folder


def main(scratch: Path, baseline: str) -> None:
    cache = scratch / "kernels"
    os.environ["NUMBA_CACHE_DIR"] = str(cache)
    first = clone(scratch / "first")
    cold = run(first, "outputs").seconds
    warm = statistics.median(run(first).seconds for _ in range(3))

    def show(what: str, seconds: float) -> None:
        report(what, f"{seconds:6.1f} s {seconds / warm:6.2f} x")

    show("a warm run", warm)
    show("a first run on an empty cache", cold)
    earlier = checked_out(baseline, scratch / "baseline")
    run(earlier)
    show(f"a warm run of {baseline}", statistics.median(run(earlier).seconds for _ in range(3)))
    compiled, second = set(cache.rglob("*.nbc")), clone(scratch / "second")
    show("a first run in a second clone", run(second).seconds)
    report("  kernels that it compiled", f"{len(set(cache.rglob('*.nbc')) - compiled):6}")
    formula = first / "mota_core" / "engine" / "damage.py"
    before, term, after = formula.read_text().partition("9 * defense // 10")
    if not term:
        raise SystemExit(f"{formula.name} no longer has the term that this benchmark edits")
    formula.write_text(f"{before}8 * defense // 10{after}")
    show("after an edit of the damage formula", run(first, "outputs").seconds)
    small_floors(second, 500)
    report("500 small floors with an episode each", f"{run(second).cpu_seconds:6.1f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", default="972d399", help="a commit to compare a warm run with")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().baseline)
