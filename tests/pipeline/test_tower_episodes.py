"""A run over episodes of the sample tower."""

import mota_core
from tests.commands import mota
from tests.conftest import read_tables
from tests.projects import SAMPLE
from tests.run_logs import tower_log, turns_of, write_json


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
    inputs = "--episodes", "logs", "--floors", SAMPLE, "--results", "results"
    printed = mota("run", *inputs, "--outputs", "out", cwd=tmp_path).stderr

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
    for episode, message in tables["problems"]["episode", "message"].rows():
        assert f"  {episode}.json, episode {episode}: {message}\n" in printed
