"""Starts Snakemake for `mota run`, and the job server before it, so that the two load side by side."""

import gc

from mota_core.pipeline.server import start_server

start_server()
gc.disable()  # Snakemake's imports make objects by the million, and nearly all of them stay. The Snakefile undoes this.

from snakemake.cli import main  # noqa: E402

main()
