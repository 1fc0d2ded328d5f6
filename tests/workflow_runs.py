"""Running the workflow on a folder that holds `logs` and `floors`."""

import subprocess
import sys
import time

import mota_core
from mota_core.formats.floors.write_drawn import write_drawn
from tests.commands import mota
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


def run(folder, *flags, outputs="out", env=None):
    return mota(*ARGUMENTS, "--outputs", outputs, *flags, cwd=folder, env=env).stderr


def start_run(folder, **options):
    command = [sys.executable, "-m", "mota_core", *ARGUMENTS, "--outputs", "out"]
    return subprocess.Popen(command, cwd=folder, start_new_session=True, stderr=subprocess.PIPE, text=True, **options)


def wait_for(process, folder, pattern):
    known = set((folder / "out" / ".work").glob(pattern))
    while process.poll() is None and set((folder / "out" / ".work").glob(pattern)) <= known:
        time.sleep(0.005)
