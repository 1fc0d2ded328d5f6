"""Running the `mota` command."""

import io
import json
import logging
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import mota_core
from mota_core.cli import main, run
from tests.in_process import instead_of_snakemake


def mota(*arguments, status=0, cwd=None, env=None, traceback=False, snakemake=False):
    """Run the command, and return what it printed.

    It gets a new process only with `env`, or with `snakemake`. Otherwise `run` does its jobs without Snakemake.
    """
    words = list(map(str, arguments))
    done = _in_new_process(words, cwd, env or {}) if snakemake or env else _in_this_process(words, cwd)
    assert done.returncode == status, done.stdout + done.stderr
    assert ("Traceback" in done.stdout + done.stderr) == traceback
    return done


def mota_json(*arguments, **options):
    return json.loads(mota(*arguments, "--json", **options).stdout)


def _in_new_process(words, cwd, env):
    variables = os.environ | {"PYTHONPATH": str(Path(mota_core.__file__).parent.parent)} | env
    command = [sys.executable, "-m", "mota_core", *words]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=variables)


def _in_this_process(words, cwd):
    status = 0
    with (
        chdir(cwd or "."),
        patch.object(run, "_wait", instead_of_snakemake),
        patch.object(sys, "argv", ["mota", *words]),
        patch.object(logging.getLogger("mota_core"), "handlers", []),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return subprocess.CompletedProcess(words, status, stdout.getvalue(), stderr.getvalue())
