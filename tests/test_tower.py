"""The sample tower against the naive one, and projects as they come."""

import json
import random
import shutil
from contextlib import suppress

import pytest

import mota_core
from tests.conftest import ROOT, mota, mota_json, read_tables
from tests.naive_tower import Tower, read
from tests.run_logs import tower_log, turns_of, write_json
from tests.test_fuzz import spoiled

SAMPLE = ROOT / "floors" / "lighthouse"


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "lighthouse")


def edit(path, change):
    value = read(path)
    change(value)
    path.write_text(f"var x = {json.dumps(value)};\n")


def test_the_optimum_and_its_route():
    solution, naive = mota_core.solve(mota_core.load_floor(SAMPLE)), Tower(SAMPLE)
    state = naive.start
    for action in solution.route:
        state = naive.play(state, action)
    assert state.won and solution.exact
    assert solution.optimum == state.values["status:hp"] == naive.value(naive.start)


@pytest.mark.parametrize("seed", range(4))
def test_values_along_a_game(seed):
    table, naive, rng = mota_core.ValueTable(mota_core.load_floor(SAMPLE)), Tower(SAMPLE), random.Random(seed)
    state, known, turn = table.start, naive.start, 0
    while options := table.options(state):
        action = rng.choice(
            [action for action, value in options.items() if value.best or rng.random() < 0.05] or list(options)
        )
        state, known, turn = state.play(action), naive.play(known, action), turn + 1
        assert state.hero[:6] == tuple(
            known.values[f"status:{n}"] for n in ("hp", "atk", "def", "mdef", "money", "exp")
        )
        if turn > 12:
            assert (options[action].best or 0) == options[action].upper_bound == naive.value(known)
    assert turn > 12


def test_rules_and_goals_change_the_game():
    optima = [mota_core.solve(mota_core.load_floor(SAMPLE, rules)).optimum for rules in ("game", "thesis")]
    assert optima[0] < optima[1]  # with a way back, the elixir can wait until the last leech is dead
    answer = mota_json("solve", SAMPLE, "--goal", "T1")
    assert [(step["kind"], step["level"]) for step in answer["route"]][-1] == ("stairs", 0)
    assert answer["optimum"] == 200 + 120
    assert "use game, thesis" in mota("solve", SAMPLE, "--rules", "thesis,FLYING=1", status=2).stderr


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
    for _ in range(600):
        path = rng.choice(files)
        original = path.read_bytes()
        path.write_bytes(spoiled(read(path), rng))
        with suppress(mota_core.InputError):
            loaded += bool(mota_core.start(mota_core.load_floor(project)).hero.hp)
        path.write_bytes(original)
    assert 30 < loaded < 570


def log_of(rules, turns=None):
    floor = mota_core.load_floor(SAMPLE, rules)
    return tower_log(mota_core.start(floor), mota_core.solve(floor).route[:turns], "T0-T3")


def log_without_upgrades():
    """The captain first, so that the sailors are fought as he should have left them."""
    table, actions = mota_core.ValueTable(mota_core.load_floor(SAMPLE, "thesis,AFTER_BATTLE=0")), []
    state = table.start
    while options := table.options(state):
        actions.append(
            max(options, key=lambda a: (not options[a].lost, a.target != "Drowned Sailor", options[a].best or 0))
        )
        state = state.play(actions[-1])
    return tower_log(table.start, actions, "T0-T3")


def test_episodes_find_their_tower_and_their_rules(tmp_path):
    logs = {
        "final": log_of("thesis"),
        "early": log_without_upgrades(),
        "short": log_of("thesis", turns=5),
    }
    logs |= {"wrong": log_of("thesis"), "elsewhere": log_of("thesis")}
    turns_of(logs["wrong"])[3]["hero"]["hp"] += 1
    logs["elsewhere"]["turns"][0]["map"]["grid"][2] = ["E"] * 7
    for name, log in logs.items():
        write_json(tmp_path / "logs" / f"{name}.json", log)
    results = {"label": "old", "config": {"env": {"MOTA_REMOTE_ACTIONS": "1"}}, "runs": [{"run_log": "short.json"}]}
    write_json(tmp_path / "results" / "old.json", results)
    mota("play", SAMPLE, "--agent", "optimal", "--goal", "T2", "--out", tmp_path / "logs" / "climb.jsonl")
    mota("run", "--episodes", "logs", "--floors", SAMPLE, "--results", "results", "--outputs", "out", cwd=tmp_path)

    tables = read_tables(tmp_path / "out")
    episodes = tables["episodes"].rows_by_key("episode", named=True, unique=True)
    columns = "status", "outcome", "highest_floor", "ending", "regret"
    assert [episodes["final"][name] for name in ("rules", *columns)] == ["thesis", "ok", "won", "T3", "normal", 0]
    assert [episodes["lighthouse_200hp_optimal_0_1"][name] for name in columns] == ["ok", "won", "T2", None, 0]
    assert episodes["early"]["status"] == "ok" and "AFTER_BATTLE=0" in episodes["early"]["rules"]
    assert "TOWER_FIDELITY=0" in episodes["short"]["rules"]
    assert tables["problems"]["episode", "turn", "code"].rows() == [
        ("elsewhere", None, "no_floor"),
        ("wrong", 4, "diverged"),
    ]
