"""Imports the libraries and loads the kernels once for a run, and forks a process for each job.

Most jobs would otherwise spend longer on starting than on their work; `benchmarks/machinery.py` measures that. A job
that the server cannot take, as on a cluster, starts an interpreter of its own, with the same result.

A client sends its output streams and its arguments. It gets one byte when the job begins, and another with its status.
"""

import atexit
import fcntl
import gc
import marshal
import os
import re
import select
import signal
import socket
import struct
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_SEARCHING = "solve", "describe", "judge"
_POLARS_WORKER = re.compile(r"polars-(?!ooc)|rayon|async|tokio")
_ADDRESS = "MOTA_JOB_SERVER"


def forget_old_bytecode() -> None:
    """Python trusts its bytecode after an edit that keeps a file's size and time. No edit can keep the change time."""
    for source in _PACKAGE.rglob("*.py"):
        with suppress(OSError):
            bytecode = Path(cache_from_source(str(source)))
            if bytecode.stat().st_mtime_ns < source.stat().st_ctime_ns:
                bytecode.unlink()


@cache
def start_server() -> None:
    """For the jobs of this process. The server ends when this process does, however that happens."""
    forget_old_bytecode()
    os.environ.pop(_ADDRESS, None)
    if sys.platform != "linux":  # elsewhere the libraries may not survive a fork
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        address = f"mota-{os.urandom(12).hex()}"
        listener.bind(f"\0{address}")
        listener.listen(socket.SOMAXCONN)
        path = os.pathsep.join(filter(None, [str(_PACKAGE.parent), os.environ.get("PYTHONPATH")]))
        server = subprocess.Popen(
            [sys.executable, "-Pm", "mota_core.pipeline.server", str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,  # whatever fails there fails again in a job, which reports it
            env=os.environ | {"PYTHONPATH": path, "NUMBA_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            pass_fds=[listener.fileno()],
        )
        atexit.register(server.wait)
        atexit.register(server.kill)
        os.environ[_ADDRESS] = address


@cache
def _load_kernels() -> None:
    from mota_core.pipeline.kernel_list import compile_steps

    for steps in compile_steps():
        for step in steps:
            step()


def _load_kernels_if_compiled() -> None:
    from mota_core.pipeline.jobs.compile import kernels_mark

    if kernels_mark().exists():
        _load_kernels()


def _sources_changed_at() -> int:
    from mota_core.pipeline.job import sources_in_use

    return max(path.stat().st_ctime_ns for path in sources_in_use())


def _polars_has_threads() -> bool:
    """Its workers start with its first query, and a forked child would wait for them for ever."""
    return any(_POLARS_WORKER.match(name.read_text()) for name in Path("/proc/self/task").glob("*/comm"))


def _take(connection: socket.socket, listener: socket.socket, began: int) -> None:
    """Closing the connection without a word leaves the job to the client."""
    pid, uid, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    if uid != os.getuid() or os.getsid(pid) != os.getsid(0):  # a cluster's job on this very machine keeps to its limits
        return
    length, streams, _, _ = socket.recv_fds(connection, 8, 2)
    try:
        arguments, folder, threads = marshal.loads(connection.recv(int.from_bytes(length), socket.MSG_WAITALL))
        # Numba's threads do not survive a fork.
        if arguments[0] == "compile" or (arguments[0] in _SEARCHING and threads != "1"):
            return
        if arguments[0] in _SEARCHING:
            _load_kernels_if_compiled()
        if _sources_changed_at() >= began or _polars_has_threads() or os.fork():
            return
        try:
            listener.close()
            _run(connection, streams, arguments, folder, threads)
        finally:
            os._exit(0)
    finally:
        for stream in streams:
            os.close(stream)


def _run(connection: socket.socket, streams: list[int], arguments: list[str], folder: str, threads: str) -> None:
    from mota_core.pipeline.__main__ import run_job

    for stream, number in zip(streams, (1, 2), strict=True):
        os.dup2(stream, number)
    os.chdir(folder)
    os.environ.update(dict.fromkeys(["POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"], threads))
    # The job ends with its client: when that closes the connection, the system sends this signal.
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETSIG, signal.SIGTERM)
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    connection.send(b"\0")
    connection.send(bytes([run_job(*arguments)]))


def _serve(listener: socket.socket) -> None:
    """Jobs are taken between the steps of warming up, which come in the order in which jobs need them."""
    began = time.time_ns()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)  # the only other threads are the allocators'
    gc.disable()
    from mota_core.pipeline.job import JOBS, job_fingerprint

    steps: list[Callable[[], object]] = [partial(import_module, "mota_core.pipeline.__main__")]
    for job in JOBS:
        steps += partial(job_fingerprint, job), partial(import_module, f"mota_core.pipeline.jobs.{job}")
        steps += [_load_kernels_if_compiled] * (job == "solve")
    steps.append(partial(import_module, "scipy.special"))
    while sys.stdin not in (ready := select.select([listener, sys.stdin], [], [], 0 if steps else 0.05)[0]):
        with suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
        if not ready and steps:
            steps.pop(0)()
        elif ready:
            with suppress(OSError, EOFError), listener.accept()[0] as connection:
                _take(connection, listener, began)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
