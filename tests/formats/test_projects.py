"""Whole mota-js projects, as they come and spoiled."""

import random
import shutil
from contextlib import suppress

import pytest

import mota_core
from tests.naive_tower import read
from tests.projects import SAMPLE, edit
from tests.spoiling import spoiled


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "lighthouse")


def test_an_original_folder_has_much_to_pass_over(project):
    def decorate(level):
        popup = {"type": "function", "function": "function(){\n// thanks\ncore.drawTip('a; b');\n}"}
        mood = {"type": "if", "condition": "core.platform.isPC", "true": [{"type": "playSound", "name": "a.mp3"}]}
        level["events"]["3,3"][:0] = [popup, mood, {"type": "sleep", "time": 5}, {"type": "showImage", "loc": [0, 0]}]
        level |= {
            "firstArrive": ["Welcome.", {"type": "setCurtain"}],
            "bgm": "sea.mp3",
            "autoEvent": {"1,1": {"0": None}},
        }

    def offer_leaderboards(level):
        boards = [
            {"action": [{"type": "setValue", "name": "status:hp", "value": f"status:{s}"}]} for s in ("atk", "def")
        ]
        level["afterBattle"]["3,0"].insert(0, {"type": "choices", "choices": boards})

    edit(project / "floors" / "T0.js", decorate)
    edit(project / "floors" / "T3.js", offer_leaderboards)
    (project / "items.js").write_bytes(b"\xef\xbb\xbf" + (project / "items.js").read_bytes().replace(b"\n", b"\r\n"))
    assert mota_core.load_floor(project) == mota_core.load_floor(SAMPLE)


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ([{"type": "battle", "id": "leech"}], "the command 'battle' would change play"),
        ([{"type": "function", "function": "function(){ core.removeBlock(1,1) }"}], "core.removeBlock"),
        ([{"type": "setValue", "name": "status:hp", "operator": "+=", "value": "9"}], "can be repeated for a gain"),
        ([{"type": "setValue", "name": "status:hp", "operator": "-=", "value": "9"}, {"type": "hide"}], "a loss"),
        ([{"type": "if", "condition": "Math.random()<0.5", "true": [{"type": "hide"}]}], "Math.random"),
    ],
)
def test_what_is_not_understood_names_its_floor_and_tile(project, commands, message):
    edit(project / "floors" / "T2.js", lambda level: level["events"].update({"3,0": commands}))
    with pytest.raises(mota_core.InputError, match=rf"floors/T2\.js, tile \(3,0\): .*{message}"):
        mota_core.load_floor(project)


def test_fuzz(project):
    rng, files, loaded = random.Random(0), sorted(project.rglob("*.js")), 0
    for _ in range(300):
        path = rng.choice(files)
        original = path.read_bytes()
        path.write_bytes(spoiled(read(path), rng))
        with suppress(mota_core.InputError):
            loaded += bool(mota_core.start(mota_core.load_floor(project)).hero.hp)
        path.write_bytes(original)
    assert 15 < loaded < 285
