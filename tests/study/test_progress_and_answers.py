"""The tables of calls and of levels entered, and grouping by a prompt study's keys."""

import json
import statistics

import polars as pl

import mota_core
from tests.commands import mota
from tests.conftest import ROOT
from tests.judging import judged
from tests.run_logs import closed, run_log, turns_of, write_json
from tests.yard import BOSS, FLOOR, GEM, SLIME


def log_with_calls(seconds):
    """The first answer is cut off and asked again, and the last is repaired."""
    log = closed(run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS]))
    first, pickup, last = turns_of(log)
    log["turns"][1:] = [
        {"type": "thinking", "_ts": 100},
        {"type": "parse_error", "reason": "truncated", "_ts": 130},
        {"type": "parse_error", "_ts": 131},
        {"type": "thinking", "_ts": 140},
        first | {"_ts": 140 + seconds},
        {"type": "plan_check", "entries": 3, "legal": 1, "break": {"x": 1, "y": 1, "reason": "wall"}},
        pickup | {"_ts": 200},
        {"type": "thinking", "_ts": 200},
        {"type": "parse_error", "reason": "repaired_by_structured_output", "repaired_id": 1, "_ts": 201},
        last | {"_ts": 205},
        {"type": "plan_check", "entries": 2, "legal": 2, "break": None},
    ]
    return log


def test_each_call_has_its_time_and_its_checks():
    assert judged(log_with_calls(2)).calls.drop("episode").rows() == [
        (1, 30, True, False, None, None, None, None),
        (1, 2, False, False, 3, 1, False, "wall"),
        (3, 1, False, True, 2, 2, True, None),
    ]


def test_answers_by_a_top_level_key_of_a_prompt_study(tmp_path):
    for mode, times in ("instruct", [2, 3, 4, 50]), ("thinking", [9]):
        runs = [{"run_log": write_json(tmp_path / "logs" / f"{t}.json", log_with_calls(t)).name} for t in times]
        study = {"label": mode, "task_mode": mode, "env": {"N": "1"}, "seed": "x" * 9000, "episodes": runs}
        write_json(tmp_path / "results" / f"{mode}.json", study | {"summary": {"n": 1}})
    flags = "--results", "results", "--group-by", "task_mode,env.N"
    mota("run", "--episodes", "logs", "--outputs", "out", *flags, cwd=tmp_path)
    row = pl.read_parquet(tmp_path / "out" / "tables" / "answers.parquet").row(0, named=True)
    times = sorted([30, 1] * 4 + [2, 3, 4, 50])
    assert (row["median_seconds"], row["p90_seconds"]) == (statistics.median(times), times[round(0.9 * 11)])
    counts = [row[name] for name in ("task_mode", "calls", "truncated", "repaired", "plans", "valid_plans")]
    assert (counts, row["commonest_break"]) == (["instruct", 12, 4, 4, 8, 4], "wall")
    settings = pl.read_parquet(tmp_path / "out" / "episodes.parquet")["settings"][0]
    assert json.loads(settings).keys() == {"label", "task_mode", "env", "seed"} and len(settings) < 200


def test_progress_follows_the_hero_up_a_tower(review_outputs):
    floor = mota_core.load_floor(ROOT / "floors" / "lighthouse")
    game = json.loads((ROOT / "episodes" / "lighthouse.optimal.jsonl").read_text())
    state, expected = mota_core.start(floor), {0: (0, floor.hero.hp, floor.hero.atk)}
    for turn, step in enumerate(game["actions"], 1):
        level = step.get("level", 0)
        expected.setdefault(level, (turn - 1, state.hero.hp, state.hero.atk))
        state = state.play(mota_core.Action(step["kind"], level, step["x"], step["y"], step.get("choice")))
        if step["kind"] == "stairs":
            expected.setdefault(level + 1, (turn, state.hero.hp, state.hero.atk))
    progress = pl.read_parquet(review_outputs / "tables" / "progress.parquet").filter(floor="lighthouse")
    rows = progress.filter(agent="optimal")["level", "median_turn", "median_hp", "median_atk"].rows()
    assert {level: tuple(rest) for level, *rest in rows} == expected and len(expected) == 4
    assert progress.filter(agent="random", level=0)["level_name", "entered", "episodes"].rows() == [("T0", 4, 4)]
