"""The commands that need no workflow."""

import mota_core
from tests.commands import mota, mota_json
from tests.conftest import ROOT


def test_the_version():
    assert mota("--version").stdout == f"mota-core {mota_core.__version__}\n"


def test_solve_prints_a_route_that_replays():
    path = ROOT / "floors" / "market.toml"
    answer, state = mota_json("solve", path, "--winning-sets"), mota_core.start(mota_core.load_floor(path))
    for step in answer["route"]:
        state = state.play(mota_core.Action(*(step[key] for key in ("kind", "level", "x", "y", "choice"))))
    assert (state.won, state.hero.hp, answer["upper_bound"], answer["exact"]) == (True, *[answer["optimum"]] * 2, True)
    assert f"market: optimum {answer['optimum']} HP" in mota("solve", path).stdout


def test_no_win_is_a_result_and_a_missing_file_is_not():
    answer = mota_json("solve", ROOT / "floors" / "courtyard.toml", "--hp", 1)
    assert (answer["optimum"], answer["upper_bound"], answer["exact"], answer["route"]) == (None, 0, True, [])
    assert "nowhere.txt: cannot be read" in mota("solve", "nowhere.txt", status=2).stderr
