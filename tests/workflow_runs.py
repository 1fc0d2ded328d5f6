"""Running the workflow on a folder that holds `logs` and `floors`."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress

import mota_core
from mota_core.formats.floors.drawn import write_drawn
from tests.commands import mota
from tests.conftest import ROOT
from tests.run_logs import run_log, write_json
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME

ARGUMENTS = "run", "--episodes", "logs", "--floors", "floors"


def add_log(folder, name, moves):
    return write_json(folder / "logs" / f"{name}.json", run_log(mota_core.start(FLOOR), moves))


def write_inputs(folder):
    add_log(folder, "won", [SLIME, GEM, BOSS])
    add_log(folder, "lost", [BAT])
    add_log(folder, "short", [SLIME])
    (folder / "floors").mkdir()
    (folder / "floors" / "yard.toml").write_text(write_drawn(FLOOR))


def copy_source(folder):
    """Another clone, which a test may edit."""
    for name in ("mota_core", "workflow", "config"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def run(folder, *flags, outputs="out", **options):
    return mota(*ARGUMENTS, "--outputs", outputs, *flags, cwd=folder, **options).stderr


def start_run(folder, **options):
    command = [sys.executable, "-m", "mota_core", *ARGUMENTS, "--outputs", "out"]
    return subprocess.Popen(command, cwd=folder, start_new_session=True, stderr=subprocess.PIPE, text=True, **options)


def wait_for(process, folder, pattern):
    """Until the run writes a file that matches. A job's log may have the name that it had in the last run."""

    def written():
        found = set()
        for path in (folder / "out" / ".work").glob(pattern):
            with suppress(FileNotFoundError):  # Snakemake removes the old log first
                found.add((path, path.stat().st_mtime_ns))
        return found

    known = written()
    while written() <= known:
        assert process.poll() is None, f"the run ended without writing {pattern}"
        time.sleep(0.005)
