"""An outside agent's games, from `play` through the workflow to a comparison with the heuristic."""

import json
import sys

import pytest

import mota_core
from tests.commands import mota
from tests.conftest import read_tables
from tests.doc_examples import example
from tests.workflow_runs import run
from tests.yard import FLOOR


def erratic(state):
    """It wins, loses, gives an illegal answer, and is cut off, in that order."""
    if state.game == 4 and state.history:
        raise TimeoutError
    return {1: [0, 0, 1], 2: [1, 0, 0], 3: [0, 9], 4: [0]}[state.game][len(state.history)], "because"


def test_from_play_to_a_comparison(folder, monkeypatch):
    logs = folder / "logs"
    for log in logs.iterdir():
        log.unlink()
    with pytest.raises(TimeoutError):
        mota_core.play(FLOOR, erratic, 9, out=logs / "erratic.jsonl", first_rep=1)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (folder / "my_agent.py").write_text(example("agents.md", "python"))
    for name, agent in ("mine", "my_agent.py:cheapest"), ("heuristic", "heuristic"):
        flags = "--agent", agent, "--games", 4, "--first-rep", 1, "--out", f"logs/{name}.jsonl"
        mota("play", "floors/yard.toml", *flags, cwd=folder)
    # One id and the same moves: two agents are two episodes, and a copy that names none is not a third.
    lines = ({"episode": "twin", "floor": "yard", "agent": a, "actions": [[1, 0]]} for a in (None, "x", "y", "x"))
    (logs / "twins.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run(folder, "--compare", "agent")

    tables = read_tables(folder / "out", ["episodes", "decisions", "problems", "tables/comparisons"])
    episodes = tables["episodes"].sort("episode")
    assert episodes.filter(agent="erratic")["outcome", "interrupted", "llm_calls", "reasoning_chars"].rows() == [
        ("won", False, 3, 21),
        ("stuck", False, 3, 21),
        ("unfinished", False, 2, 14),
        ("unfinished", True, 1, 7),
    ]
    assert tables["decisions"]["reasoning_chars"].drop_nulls().to_list() == [7] * 8
    assert sorted(row["agent"] for row in episodes.to_dicts() if row["episode"].startswith("twin")) == ["x", "y"]
    assert tables["problems"]["code"].to_list() == ["duplicate_id"] * 2
    comparisons = tables["tables/comparisons"].filter(floor="yard")
    counts = "episodes_a", "wins_a", "episodes_b", "wins_b", "pairs"
    wins = 4 * mota_core.play(FLOOR).wins
    assert comparisons.filter(a="erratic", b="heuristic")[counts].rows() == [(3, 1, 4, wins, 3)]
    # The cheapest moves are the slime, the gem and the bat, after which the boss is too strong.
    assert comparisons.filter(a="heuristic", b="my_agent:cheapest")[counts].rows() == [(4, wins, 4, 0, 4)]
