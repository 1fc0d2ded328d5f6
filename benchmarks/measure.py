"""Timing and printing, for every benchmark."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    cpu_seconds: float  # of all processes


def median_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    """After one run that loads the kernels."""
    work()
    return statistics.median(seconds(work) for _ in range(repeats))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run_command(command: Sequence[object]) -> Usage:
    began = time.perf_counter()
    # Python keeps its bytecode, as it does for a user.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    process = subprocess.Popen(
        list(map(str, command)), env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Usage(time.perf_counter() - began, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def report(what: str, result: str) -> None:
    print(f"{what:<58}{result}", flush=True)
