"""Running the workflow on a folder that holds `logs` and `floors`."""

import subprocess
import sys
import time

import mota_core
from tests.conftest import mota
from tests.run_logs import run_log, write_json
from tests.yard import FLOOR

ARGUMENTS = "run", "--episodes", "logs", "--floors", "floors"


def add_log(folder, name, moves):
    return write_json(folder / "logs" / f"{name}.json", run_log(mota_core.start(FLOOR), moves))


def run(folder, *flags, outputs="out", env=None):
    return mota(*ARGUMENTS, "--outputs", outputs, *flags, cwd=folder, env=env).stderr


def start_run(folder, **options):
    command = [sys.executable, "-m", "mota_core", *ARGUMENTS, "--outputs", "out"]
    return subprocess.Popen(command, cwd=folder, start_new_session=True, stderr=subprocess.PIPE, text=True, **options)


def wait_for(process, folder, pattern):
    known = set((folder / "out" / ".work").glob(pattern))
    while process.poll() is None and set((folder / "out" / ".work").glob(pattern)) <= known:
        time.sleep(0.005)
