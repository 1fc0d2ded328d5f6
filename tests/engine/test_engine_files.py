"""A formula of the user's, and edits of the moves."""

import json
import pickle
import subprocess
import sys

import pytest

import mota_core
from tests.commands import mota, mota_json
from tests.conftest import ROOT
from tests.doc_examples import example
from tests.workflow_runs import copy_source
from tests.yard import FLOOR

ARMOUR, EXAMPLE = ROOT / "tests" / "cases" / "floors" / "armour.toml", ROOT / "tests" / "cases" / "heavy_armour.py"
HEAD = """import mota_core
def damage(monster, hp, atk, defense, mdef):
    cost = mota_core.damage(monster, hp, atk, defense, mdef)
"""
TUNED = """from tuning import extra
import mota_core
def damage(monster, hp, atk, defense, mdef):
    monster.fixed += extra()
    return mota_core.damage(monster, hp, atk, defense, mdef)
"""


def tuned_engine(folder, extra):
    folder.mkdir(exist_ok=True)
    (folder / "tuning.py").write_text(f"EXTRA = {extra}\ndef extra():\n    return EXTRA\n")
    (folder / "engine.py").write_text(TUNED)
    return folder / "engine.py"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (f"{HEAD}    return cost +", "line 4: invalid syntax"),
        (f"{HEAD}    return cost\nRATE = 1 / 0", "line 5: ZeroDivisionError"),
        (f"{HEAD}    return cost + monstr.atk", "line 4: Numba cannot compile this: NameError"),
        (f"{HEAD}    return cost + monster['gold']", "line 4: Numba cannot compile this: Field 'gold'"),
        (f"{HEAD}    return cost * 1.5", "line 2: damage can return float64"),
        (
            f"{HEAD}    return cost + 9 // (atk - {FLOOR.hero.atk + 1})",
            "line 4: ZeroDivisionError.* for a monster with",
        ),
        (f"{HEAD}    if atk > 999:\n        return cost", "line 2: damage returns None"),
        (f"import random\n{HEAD}    return cost + random.randint(0, 1)", "line 3: the game has no chance"),
        ("def damage(monster, hp):\n    return 0", "line 1: damage must take the five arguments"),
        ("def harm(): ...", "it must define the function damage"),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(mota_core.InputError, match=f"mine.py.*{message}"):
        mota_core.solve(FLOOR, engine=tmp_path / "mine.py")


def test_two_engines_side_by_side_and_an_edit_of_what_one_imports(tmp_path):
    """Each of the two fights costs `extra` more. Machine code from two processes must not be taken for the same."""
    usual, engines = mota_core.solve(FLOOR).optimum, [tuned_engine(tmp_path / f"{n}", n) for n in (1, 2)]
    program = "import mota_core, sys, tests.yard as y; print(mota_core.solve(y.FLOOR, engine=sys.argv[1]).optimum)"
    for extra, engine in enumerate(engines, 1):
        assert int(subprocess.check_output([sys.executable, "-c", program, engine], cwd=ROOT)) == usual - 2 * extra
    assert [mota_core.solve(FLOOR, engine=engine).optimum for engine in engines] == [usual - 2, usual - 4]
    tuned_engine(tmp_path / "1", 2)
    assert mota_core.solve(FLOOR, engine=engines[0]).optimum == usual - 4


def test_a_floor_keeps_its_engine():
    floor = pickle.loads(pickle.dumps(mota_core.load_floor(ARMOUR, engine=EXAMPLE)))
    assert floor.hash == mota_core.load_floor(ARMOUR).hash
    assert mota_core.solve(floor.with_hp(101)).optimum == 81
    assert "90%" not in mota_core.state_text(mota_core.start(floor).play((0, 0)))
    assert mota_core.start(floor).play((0, 0)).cost((2, 0)) == 20


def test_every_command_that_plays_takes_it(tmp_path):
    log, engine = tmp_path / "game.jsonl", ("--engine", EXAMPLE)
    assert mota_json("solve", ARMOUR)["optimum"] == 81
    assert mota_json("solve", ARMOUR, *engine)["optimum"] == mota_json("check", ARMOUR, *engine)["optimum"] == 80
    assert mota_json("sweep", ARMOUR, "--hp", 100, *engine)[0]["optimum"] == 80
    assert mota_json("play", ARMOUR, "--agent", "heuristic", "--out", log, *engine)["final_hp"] == 70
    explained = mota_json("explain", log, "--floors", ARMOUR.parent, *engine)
    assert (explained["optimum"], explained["episode"]["regret"], explained["episode"]["status"]) == (80, 10, "ok")
    mota("convert", log, tmp_path / "then.toml", "--turn", 2, "--floors", ARMOUR.parent, *engine)
    assert mota_core.load_floor(tmp_path / "then.toml").hero.hp == 80
    mota("explore", ARMOUR, "--out", tmp_path / "page.html", *engine)
    assert json.dumps({"low": 80, "high": 80}, separators=(",", ":"))[:-1] in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "assumption"),
    [
        ("state[HP] += gain[HP]", "state[HP] = min(state[HP] + gain[HP], max(state[HP], 100))", "nothing is capped"),
        ("state[HP] += gain[HP]", "state[HP] = min(state[HP] + gain[HP], max(state[HP], 10**9))", "nothing is capped"),
        ("return 0 if can_pay(", "return 0 if state[HP] >= 25 and can_pay(", "is legal"),
        ('cost <= graph.nodes[node]["least_cost"]', "cost < 30", "pruning never changes a value"),
    ],
)
def test_an_edit_of_the_moves_is_refused_with_an_example(tmp_path, old, new, assumption):
    moves = copy_source(tmp_path) / "mota_core" / "engine" / "moves.py"
    assert old in moves.read_text()
    moves.write_text(moves.read_text().replace(old, new))
    env = {"PYTHONPATH": str(tmp_path), "NUMBA_DISABLE_JIT": "1"}  # only to spare the test a compilation
    printed = mota("solve", ARMOUR.with_name("cap.toml"), env=env, cwd=tmp_path, status=2).stderr
    assert assumption in printed and "a hero with" in printed


def test_the_example_in_the_manual(tmp_path):
    (tmp_path / "weak_magic.py").write_text(example("engines.md", "python"))
    floor = mota_core.load_floor(ROOT / "floors" / "crypt.toml")
    assert mota_core.solve(floor, engine=tmp_path / "weak_magic.py").optimum > mota_core.solve(floor).optimum
