"""Reading and judging a run log or a list of actions without a file."""

import json

from mota_core.analysis.judge import judge
from mota_core.formats.logs.run_log import read_run_log
from mota_core.game.episode import Episode, Turn
from mota_core.study.build import build_tables
from mota_core.study.corpus import Corpus
from mota_core.study.registry import StudySettings
from tests.conftest import judge_episodes

AMPLE = 10**6


def read(log):
    return read_run_log(json.dumps(log).encode(), "episode")


def judged(log):
    episode = read(log)
    return judge_episodes(episode.floor, [episode])


def judge_plays(table, plays):
    episodes = [
        Episode(f"{name}", "random", None, tuple(Turn(n, None, *action) for n, action in enumerate(play, 1)))
        for name, play in plays.items()
    ]
    return judge(table, episodes, ["test"] * len(plays), ["random"] * len(plays))


def corpus_of(outputs, *settings, **others):
    return Corpus(outputs, StudySettings(*settings, **others))


def tables_of(outputs, *settings):
    return build_tables(corpus_of(outputs, *settings))
