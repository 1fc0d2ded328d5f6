"""Replays in and out: players' files become episodes, and routes become files that play as they do."""

import importlib.util
import json
import random
import shutil

import polars as pl
import pytest

import mota_core
from mota_core.analysis.single import Lookup, load_episode
from mota_core.formats.logs.h5route import compress, read_h5route
from mota_core.formats.mota_js.project import read_project
from mota_core.replays.writing import replay_file
from tests.commands import mota, mota_json
from tests.conftest import ROOT
from tests.projects import SAMPLE, edit
from tests.random_towers import write_random_tower

CASES = ROOT / "tests" / "cases"
CORRIDOR = CASES / "towers" / "corridor"  # the hero, an imp that costs 5 HP, a tonic of 40, and an ogre that costs 30


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(CORRIDOR, tmp_path / "floors" / "corridor")


def save(path, route, name="t", hard=""):
    path.write_text(compress(json.dumps({"name": name, "hard": hard, "seed": 1, "route": compress(route)})))
    return path


def follow(project, route, **fields):
    return load_episode(save(project.parent / "a.h5route", route, **fields), Lookup(project))


def hp_by_turn(loaded):
    return [turn.hero[0] for turn in loaded.episode.turns]


def test_a_replay_is_explained():
    printed = mota("explain", CASES / "replays" / "corridor.h5route", "--floors", CORRIDOR).stdout
    assert "corridor by player on corridor: won with 105 HP" in printed


def test_a_run_judges_replays_and_names_what_it_cannot_follow(project, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    for name, route in {"won": "R4", "saved": "R1", "bomb": "R2Ibomb:R2"}.items():
        save(logs / f"{name}.h5route", route)
    save(logs / "other.h5route", "R4", name="another game")
    mota("run", "--episodes", logs, "--floors", project.parent, "--outputs", tmp_path / "out")
    episodes, problems = (pl.read_parquet(tmp_path / "out" / f"{t}.parquet") for t in ("episodes", "problems"))
    rows = episodes.sort("episode")["episode", "outcome", "final_hp", "interrupted", "first_lost_turn"].rows()
    assert rows == [("saved", "unfinished", 95, True, None), ("won", "won", 105, False, None)]
    messages = dict(problems["source", "message"].rows())
    assert messages["bomb.h5route"].startswith("step 3 (item:bomb), with the hero at A (1,0): this kind of step is not")
    assert "is named another game in its data.js" in messages["other.h5route"]


@pytest.mark.parametrize("route", ["R4", "R5", "U2R2TtU:D1R2", "RM1:0RM2:0R"])
def test_a_hero_may_or_may_not_walk_onto_items(project, route):
    assert hp_by_turn(follow(project, route)) == [95, 135, 105]


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ("RC0", r"step 2 \(choices:0\), with the hero at A \(0,0\): no menu is open"),
        ("M2:0", "step 1 .* no way over empty tiles"),
        ("FA:", "step 1 .* cannot fly"),
        ("Sshop:", "step 1 .* has not been to this shop"),
        ("R9", "step 6 .* the game has ended"),
        ("U50R", "50 of 51 steps did nothing"),
    ],
)
def test_what_cannot_be_followed(project, route, message):
    with pytest.raises(mota_core.InputError, match=message):
        follow(project, route)


def test_a_fight_that_would_kill_does_not_happen(project):
    edit(project / "data.js", lambda data: data["firstData"]["hero"].update(hp=5))
    assert hp_by_turn(follow(project, "R3")) == []


def test_the_answers_at_the_start_are_followed(project):
    def gift(amount):
        return [{"type": "setValue", "name": "status:hp", "operator": "+=", "value": str(amount)}]

    menu = [{"action": gift(1)}, {"condition": "false", "action": gift(2)}, {"action": gift(4)}]
    start = [{"type": "confirm", "yes": gift(10), "no": []}, {"type": "choices", "choices": menu}]
    edit(project / "data.js", lambda data: data["firstData"].update(startText=start))
    difficulties = [{"name": "Easy", "action": gift(100)}, {"name": "Hard"}]
    edit(project / "data.js", lambda data: data["main"].update(levelChoose=difficulties))
    for answers, hard, hp in ("C0C0", "Easy", 216), ("C1C1", "Hard", 109), ("C0C-1", "Hard", 119):
        loaded = follow(project, answers + "R4", hard=hard)
        assert hp_by_turn(loaded)[-1] == mota_core.solve(loaded.floor).optimum == hp and not loaded.problems
    for route, hard, message in (
        ("C0C2", "Hard", "only 2 entries"),
        ("R4", "Hard", "a menu is open"),
        ("C0", "x", "'x'"),
    ):
        with pytest.raises(mota_core.InputError, match=message):
            follow(project, route, hard=hard)
    mota("solve", project, "--replay", out := project.parent / "out.h5route")
    assert hp_by_turn(load_episode(out, Lookup(project)))[-1] == 206


def test_an_offer_can_be_declined(project):
    trade = [{"type": "setValue", "name": "status:hp", "operator": "+=", "value": "7"}, {"type": "hide"}]
    edit(project / "maps.js", lambda tiles: tiles.update({"9": {"cls": "npcs", "id": "man"}}))
    man = {"0,1": [{"type": "confirm", "yes": [], "no": trade}]}
    edit(project / "floors" / "A.js", lambda level: level.update(map=[level["map"][0], [9, 1, 1, 1]], events=man))
    assert hp_by_turn(follow(project, "DC0R4")) == [95, 135, 105]
    mota("solve", project, "--replay", out := project.parent / "out.h5route")
    assert "choices:1" in read_h5route(out.read_bytes(), "out").tower.replay.steps
    assert hp_by_turn(load_episode(out, Lookup(project)))[-1] == 112


def test_the_command_writes_a_replay_of_the_optimum(tmp_path):
    optimum = mota_json("solve", SAMPLE, "--replay", out := tmp_path / "best.h5route")["optimum"]
    assert f"won with {optimum} HP" in mota("explain", out, "--floors", SAMPLE).stdout
    assert "--force" in mota("solve", SAMPLE, "--replay", out, status=2).stderr
    for others in ("--hp", 900), ("--rules", "thesis"):
        assert "--replay needs" in mota("solve", SAMPLE, "--replay", tmp_path / "b", *others, status=2).stderr


def random_play(floor, rng):
    state, route = mota_core.start(floor), []
    while (moves := list(state.survivable())) and len(route) < 40:
        route.append(rng.choice([node for node in moves if not floor.nodes[node].wins] or moves))
        state = state.after(route[-1])
    return route, state


@pytest.mark.parametrize("feature", [None, "gate", "excursion"])
def test_random_play_in_random_towers_comes_back(tmp_path, feature):
    checked = 0
    for seed in range(40):
        folder = write_random_tower(tmp_path / str(seed) / "tower", seed, feature=feature)
        edit(folder / "data.js", lambda data, seed=seed: data.update(flags={"enableMoveDirectly": bool(seed % 2)}))
        try:
            floor = mota_core.load_floor(folder)
        except mota_core.InputError:
            continue
        route, end = random_play(floor, random.Random(seed))
        (path := folder.parent / "a.h5route").write_bytes(replay_file(read_project(folder), floor, route))
        turns = [turn for turn in load_episode(path, Lookup(folder)).episode.turns if turn.kind != "stairs"]
        played = [floor.nodes[node].action[:5] for node in route if floor.nodes[node].kind != "stairs"]
        assert [(t.kind, t.level, t.x, t.y, t.choice) for t in turns] == played, seed
        checked += bool(turns) and turns[-1].hero == end.hero[:9]
    assert checked >= 15


@pytest.fixture(scope="module")
def tower(shared):
    return shared / "tower24-unabridged" / "project"


@pytest.fixture(scope="module")
def checker(shared):
    spec = importlib.util.spec_from_file_location("check_replay", shared / "tools" / "check_replay.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_a_real_replay_ends_as_in_the_engine_and_can_be_written_anew(shared, tower, checker, tmp_path):
    episode, floor, _ = load_episode(shared / "cases" / "replays" / "to-mt20.h5route", Lookup(tower))
    assert (episode.turns[-1].level, episode.turns[-1].hero) == (20, (2056, 2040, 1693, 0, 2232, 1973, 5, 8, 4))
    assert floor.hash == mota_core.load_floor(tower).hash

    state, route = mota_core.start(floor), []
    for turn in (turn for turn in episode.turns if turn.kind != "stairs"):
        route.append(state.node_of(mota_core.Action(turn.kind, turn.level, turn.x, turn.y, turn.choice, "")))
        state = state.after(route[-1])
    (path := tmp_path / "anew.h5route").write_bytes(replay_file(read_project(tower), floor, route))
    assert list(checker.play(path)["hero"].values())[:5] == [2056, 2040, 1693, 2232, 1973]


def test_skipping_the_introduction_gives_the_keys(tower, checker, tmp_path):
    path = save(tmp_path / "a.h5route", "C1C1U3", name="24")
    hero = load_episode(path, Lookup(tower)).episode.turns[-1].hero
    assert hero[6:] == tuple(checker.play(path)["hero"].values())[-3:] == (0, 1, 1)
