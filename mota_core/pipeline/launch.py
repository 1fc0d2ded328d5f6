"""Starts Snakemake for `mota run`."""

import threading

from snakemake.cli import main

try:
    main()
finally:
    # Snakemake leaves a timer running each time that it schedules jobs, and Python would wait a second for the last.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
