"""Starts Snakemake for `mota run`, and ends it sooner. `benchmarks/machinery.py` measures what that saves."""

import gc
import threading

gc.set_threshold(200_000)  # Snakemake's imports make objects by the million, and nearly all of them stay
try:
    from snakemake.cli import main

    main()
finally:
    gc.freeze()  # so that Python does not search them for cycles as it exits
    # Snakemake leaves a timer running each time that it schedules jobs, and Python would wait a second for the last.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
