"""Reading and judging a run log without a file."""

import json

from mota_core.formats.logs.run_log import read_run_log
from tests.conftest import judge_episodes


def read(log):
    return read_run_log(json.dumps(log).encode(), "episode")


def judged(log):
    episode = read(log)
    return judge_episodes(episode.floor, [episode])
