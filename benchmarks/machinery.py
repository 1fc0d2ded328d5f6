"""What each piece of machinery buys: the same work in a clone that has it, and in one that does without."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import SHARED, report, run_command
from benchmarks.workflow import clone

_SOLVING = f"""import statistics, timeit, mota_core
floor = mota_core.load_floor({str(SHARED / "floors" / "complex.txt")!r})
print(statistics.mean(timeit.repeat(lambda: mota_core.solve(floor), number=1, repeat=101)[1:]))"""
_COMPILING = "from mota_core.pipeline.jobs.compile import compile_kernels; compile_kernels(2)"
_RUN = sys.executable, "-m", "mota_core", "run", "--episodes", "episodes", "--floors", "floors", "--outputs"


def compiling() -> float:
    with tempfile.TemporaryDirectory() as cache:
        return run_command(["env", f"NUMBA_CACHE_DIR={cache}", sys.executable, "-c", _COMPILING]).seconds


def whole_run() -> float:
    with tempfile.TemporaryDirectory() as outputs:
        return run_command([*_RUN, outputs]).seconds


def solving_on_a_busy_machine() -> float:
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 2)]
    try:
        return float(subprocess.check_output([sys.executable, "-c", _SOLVING]))
    finally:
        for other in others:
            other.kill()
            other.wait()


# The work that it serves, its file, and the edits that take it out.
MACHINERY: dict[str, tuple[Callable[[], float], str, dict[str, str]]] = {
    "compiler": (
        compiling,
        "jit/compiler.py",
        {"= _compiler_with(_KernelLibrary), _compiler_with(_HelperLibrary)": "= Compiler, Compiler"},
    ),
    "launch": (whole_run, "cli/run.py", {'"mota_core.pipeline.launch"': '"snakemake"'}),
    "server": (whole_run, "pipeline/server.py", {'sys.platform != "linux"': "True"}),
    "credit": (
        solving_on_a_busy_machine,
        "jit/threads.py",
        {"if account[CREDIT] > 0:": "if True:", " or bool(ACCOUNT[CREDIT] < -_FIRST_DEBT)": ""},
    ),
}


def compare(name: str, scratch: Path) -> None:
    work, file, edits = MACHINERY[name]
    times: dict[Path, list[float]] = {clone(scratch / side): [] for side in ("with", "without")}
    path = scratch / "without" / "mota_core" / file
    for old, new in edits.items():
        if old not in path.read_text():
            raise SystemExit(f"{file} no longer has the text that this benchmark edits")
        path.write_text(path.read_text().replace(old, new))
    for folder in list(times) * (1 if work is compiling else 3):
        os.chdir(folder)
        times[folder].append(work())
    having, lacking = map(statistics.median, times.values())
    report(f"{name}: {work.__name__.replace('_', ' ')}", f"{having:.3g} s, and {lacking / having:.2f} x without it")


if __name__ == "__main__":
    for name in sys.argv[1:] or MACHINERY:
        with tempfile.TemporaryDirectory() as temporary:
            compare(name, Path(temporary))
