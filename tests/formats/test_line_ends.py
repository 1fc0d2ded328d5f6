"""Every reader takes every kind of line end."""

import json
import shutil

import pytest

import mota_core
from mota_core.formats.floors.drawn import write_drawn
from mota_core.formats.logs.episode_lines import read_episode_lines
from mota_core.formats.logs.run_log import read_run_log
from mota_core.formats.text import decode_text
from tests.conftest import ROOT
from tests.judging import read
from tests.run_logs import run_log
from tests.yard import FLOOR, SLIME

pytestmark = pytest.mark.parametrize("end", [b"\r", b"\r\n"])


@pytest.mark.parametrize("name", ["courtyard.toml", "tight1_01.txt", "lighthouse"])
def test_floors(name, end, tmp_path):
    clean, copy = ROOT / "floors" / name, tmp_path / name
    (shutil.copytree if clean.is_dir() else shutil.copy)(clean, copy)
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", end))
    assert mota_core.load_floor(copy) == mota_core.load_floor(clean)


def test_episode_lines_and_the_maps_in_them(end):
    line = json.dumps({"floor": "yard", "actions": [], "map": write_drawn(FLOOR).replace("\n", end.decode())}).encode()
    episodes = read_episode_lines(end.join([line, b"", line, b""]), "a")
    assert [(episode.id, episode.floor) for episode in episodes] == [("a-1", FLOOR), ("a-3", FLOOR)]


def test_run_logs(end):
    log = run_log(mota_core.start(FLOOR), [SLIME])
    assert read_run_log(json.dumps(log, indent=1).encode().replace(b"\n", end), "episode") == read(log)


def test_messages_count_lines(end):
    with pytest.raises(mota_core.InputError, match="line 3: not UTF-8"):
        decode_text(end.join([b"\xef\xbb\xbfa", b"b", b"\xff"]))
