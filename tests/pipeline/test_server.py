"""A job gives the same result through the server as without it, and neither outlives the other."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="there is no server elsewhere")
SERVING = """import os, sys
from mota_core.pipeline.server import start_server
start_server()
print(os.environ["MOTA_JOB_SERVER"], flush=True)
sys.stdin.read()"""


@pytest.fixture
def served():
    with subprocess.Popen([sys.executable, "-c", SERVING], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        address = owner.stdout.readline().decode().strip()
        yield owner, psutil.Process(owner.pid).children()[0], address


def client(address, plan):
    command = [sys.executable, "-IS", ROOT / "mota_core/pipeline/client.py", "ingest", plan, "--to", f"{plan}.out"]
    variables = os.environ | {"MOTA_JOB_SERVER": address, "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_job_fails_alike_with_and_without_the_server(served, tmp_path):
    jobs = [client(address, tmp_path / "missing") for address in (served[2], f"{served[2]}-gone")]
    served_error, own_error = (job.communicate()[1] for job in jobs)
    assert served_error == own_error and "error in the job ingest" in own_error
    assert [job.returncode for job in jobs] == [1, 1]


def test_nothing_outlives_what_started_it(served, tmp_path):
    owner, server, address = served
    os.mkfifo(plan := tmp_path / "plan")  # a job that reads this waits for ever
    first = client(address, plan)
    with plan.open("wb"):  # this waits until the job has begun; one that is killed earlier is left to its client
        for child in server.children():
            child.kill()
        assert "it was killed" in first.communicate()[1] and first.returncode == 1
    wait_for(lambda: not server.children())
    second = client(address, plan)
    with plan.open("wb"):
        jobs = server.children()
        second.kill()
        second.communicate()
        wait_for(lambda: jobs and all(map(has_ended, jobs)))
    owner.send_signal(signal.SIGKILL)
    wait_for(lambda: has_ended(server))
