"""Compiles the kernels on all of its cores, before jobs that would otherwise wait for each in turn."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from mota_core.game.floor import Engine
from mota_core.jit.cache_folder import kernel_cache_root
from mota_core.jit.fingerprint import code_fingerprint
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.pipeline.progress import say

# All other kernels that a run needs are reached from these, and none of them changes with the formula.
_KERNELS = "search.backward_kernels", "search.needs_kernels", "review.line_kernels", "encoding.projection_kernels"


def kernels_mark() -> Path:
    """This file exists once the cache has all the kernels that a run needs."""
    return kernel_cache_root() / f"complete.{code_fingerprint(*_KERNELS)}"


def run(job: Job) -> None:
    (output,) = job.outputs
    done, kernels_done = kernel_cache_root() / f"complete.{output.name}", kernels_mark()
    if not done.exists():
        began = time.monotonic()
        say("compile: building the kernels that are not in the cache")
        if not kernels_done.exists():
            compile_kernels(int(os.environ["NUMBA_NUM_THREADS"]))
            kernels_done.touch()
        _prepare_rules(job.plan.engine)
        say(f"compile: done in {time.monotonic() - began:.1f} s")
        done.touch()
    files.save(output, None)


def _prepare_rules(engine: Engine | None) -> None:
    from mota_core.pipeline.kernel_list import compile_formula  # Numba is slow to import, and seldom needed here

    compile_formula(engine)


def compile_kernels(processes: int) -> None:
    from mota_core.pipeline.kernel_list import compile_steps

    # A forked process inherits the imports, and the compiler's library of operations if that had to be loaded.
    count = len(compile_steps())
    with ProcessPoolExecutor(min(processes, count), multiprocessing.get_context("fork")) as pool:
        list(pool.map(_compile_step, range(count)))


def _compile_step(index: int) -> None:
    from mota_core.pipeline.kernel_list import compile_steps

    for step in compile_steps()[index]:
        step()
