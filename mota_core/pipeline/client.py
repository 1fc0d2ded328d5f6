"""`python -IS client.py JOB ARGUMENT...` has the run's server do a job, or else does it in a new interpreter.

It starts in a few milliseconds, so it imports nothing of ours. `server.py` describes the exchange.
"""

import marshal
import os
import sys
from _socket import AF_UNIX, SCM_RIGHTS, SOL_SOCKET, socket  # the module `socket` would double the time


def main() -> None:
    connection = socket(AF_UNIX)
    try:
        connection.connect("\0" + os.environ["MOTA_JOB_SERVER"])
        request = marshal.dumps((sys.argv[1:], os.getcwd(), os.environ["OMP_NUM_THREADS"]))
        streams = b"".join(stream.to_bytes(4, sys.byteorder) for stream in (1, 2))
        connection.sendmsg([len(request).to_bytes(8)], [(SOL_SOCKET, SCM_RIGHTS, streams)])
        connection.sendall(request)
        has_begun = connection.recv(1)
    except (KeyError, OSError):
        has_begun = b""
    if not has_begun:
        connection.close()
        os.execv(sys.executable, [sys.executable, "-Pm", "mota_core.pipeline", *sys.argv[1:]])
    if not (status := connection.recv(1)):
        sys.exit(f"error in the job {sys.argv[1]}: it was killed, perhaps for lack of memory")
    sys.exit(status[0])


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
