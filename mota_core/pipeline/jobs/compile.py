"""Compiles the kernels on all of its cores, before jobs that would otherwise wait for each in turn."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

from mota_core.cache_folder import kernel_cache_root
from mota_core.pipeline import files
from mota_core.pipeline.job import Job


def run(job: Job) -> None:
    (output,) = job.outputs
    done = kernel_cache_root() / f"complete.{output.name}"
    if not done.exists():
        began = time.monotonic()
        files.say("compile: building the kernels that are not in the cache")
        compile_kernels(int(os.environ["NUMBA_NUM_THREADS"]))
        files.say(f"compile: done in {time.monotonic() - began:.1f} s")
        done.touch()
    files.save(output, None)


def compile_kernels(processes: int) -> None:
    from mota_core.values.kernel_list import compile_steps  # Numba is slow to import, and seldom needed here

    # A forked process inherits the imports, and the compiler's library of operations if that had to be loaded.
    count = len(compile_steps())
    with ProcessPoolExecutor(min(processes, count), multiprocessing.get_context("fork")) as pool:
        list(pool.map(_compile_step, range(count)))


def _compile_step(index: int) -> None:
    from mota_core.values.kernel_list import compile_steps

    for step in compile_steps()[index]:
        step()
