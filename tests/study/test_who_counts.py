"""Which episodes and which turns the rates count."""

import json
import shutil

import polars as pl
import pytest

import mota_core
from mota_core.formats.floors.drawn import read_drawn, write_drawn
from mota_core.formats.logs.episode_lines import read_episode_lines
from tests.commands import mota
from tests.conftest import ROOT, judge_episodes
from tests.judging import judged
from tests.run_logs import closed, run_log, turns_of, write_json
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME

WIN = [SLIME, GEM, BOSS]


def game(moves, model="scripted"):
    return run_log(mota_core.start(FLOOR), moves, model)


def line(moves, **keys):
    actions = [[FLOOR.nodes[move].at.x, FLOOR.nodes[move].at.y] for move in moves]
    return json.dumps({"floor": "yard", "actions": actions} | keys)


@pytest.mark.parametrize(
    ("result", "last_event", "interrupted"),
    [
        (None, None, True),
        ({"type": "stopped"}, None, True),
        ({"type": "error"}, None, True),
        ({"type": "result"}, {"type": "error", "message": "timeout"}, True),
        ({"type": "result", "failed": True}, {"type": "stuck"}, False),
        ({"type": "result", "failure_reason": "turn limit"}, None, False),
        ({"type": "result", "failed": False, "goal_reached": False}, None, True),
        ({"type": "bfs_result"}, None, False),
        (None, {"type": "done", "result": {"success": False}}, False),
    ],
)
def test_a_run_that_was_cut_off_before_its_end_is_interrupted_even_if_lost(result, last_event, interrupted):
    for moves, goes_on in ([SLIME], True), (WIN, False), ([BAT], True), ([BOSS], False):
        log = game(moves) | {"result": result}
        log["turns"] += [last_event] if last_event else []
        assert judged(log).episodes["interrupted"].item() == (interrupted and goes_on)


@pytest.mark.parametrize(
    ("result", "last_event", "ended_by", "reply"),
    [
        ({"failed": True}, {"type": "stuck", "reason": "No actions available"}, "gave_up", None),
        ({"failed": True}, None, "turn_limit", None),
        ({"failed": True, "failure_reason": "Total turn limit (3000) exceeded"}, None, "turn_limit", None),
        ({"failed": True}, {"type": "parse_error", "response": "I pick the moon"}, "illegal_answer", "I pick the moon"),
    ],
)
def test_how_a_logged_failure_ended(result, last_event, ended_by, reply):
    for moves, failure in ([SLIME], ended_by), ([BAT], "lost_by_move"):
        log = closed(game(moves), **result)
        log["turns"] += [last_event] if last_event else []
        assert judged(log).episodes["ended_by", "failure", "last_reply"].row(0) == (ended_by, failure, reply)


def test_an_agent_that_only_answers_illegally(tmp_path):
    def moon(state):
        return (99, "I pick the moon") if state.history else FLOOR.nodes[SLIME].action

    mota_core.play(FLOOR, moon, games=3, out=tmp_path / "moon.jsonl")
    mota_core.play(FLOOR, moon, out=tmp_path / "moon.jsonl", max_turns=1)
    printed = mota("run", "--episodes", "moon.jsonl", "--outputs", "out", cwd=tmp_path).stderr
    assert "failures: 3 by an illegal answer, 1 at the turn limit" in printed
    summary = pl.read_parquet(tmp_path / "out" / "tables" / "summary.parquet")
    assert summary["episodes", "illegal_answer", "turn_limit", "lost_by_move", "distinct"].row(0) == (4, 3, 1, 0, 1)
    failed = pl.read_parquet(tmp_path / "out" / "episodes.parquet").filter(failure="illegal_answer")["episode"][0]
    text = mota("explain", failed, "--outputs", "out", cwd=tmp_path).stdout
    assert "failed because the agent gave an illegal answer at turn 2.\nIts last reply: I pick the moon" in text
    assert "No turn cost anything" not in text


def test_outages_that_hit_winners_and_losers_alike_leave_the_rate(tmp_path):
    (tmp_path / "yard.toml").write_text(write_drawn(FLOOR))
    lines = [line(moves) for moves in (WIN, [BAT, SLIME, GEM]) for _ in range(20)]
    lines += [line(moves, interrupted=True) for moves in ([SLIME], [BAT]) for _ in range(20)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    mota("run", "--episodes", "a.jsonl", "--floors", ".", "--outputs", "out", cwd=tmp_path)
    summary = pl.read_parquet(tmp_path / "out" / "tables" / "summary.parquet")
    assert summary["episodes", "win_rate", "win_rate_min", "win_rate_max"].row(0) == (40, 0.5, 0.25, 0.5)
    assert summary["errors"].item() == 40


def test_an_error_that_play_survived_is_no_interruption():
    log = closed(game([SLIME]))
    log["turns"].insert(1, {"type": "error", "message": "retrying"})
    assert not judged(log).episodes["interrupted"].item()


def test_an_unknown_value_is_not_proven_lost():
    tower = mota_core.load_floor(ROOT / "floors" / "lighthouse")
    episodes = list(read_episode_lines(line([], interrupted=True).encode(), "a"))
    found = judge_episodes(tower, episodes, max_states=1).episodes
    assert found["interrupted", "first_lost_turn"].row(0) == (True, None)


def test_a_free_move_that_costs_value_is_the_agents_error():
    weak_boss = "{ hp = 1, atk = 0, def = 0, boss = true }"
    floor = read_drawn(f"map = 'p @ Z'\nhero = {{ hp = 5, atk = 1 }}\nitems.p.hp = 3\nmonsters.Z = {weak_boss}", "a")
    episodes = list(read_episode_lines(b'{"floor": "a", "actions": [[2, 0]]}', "a"))
    assert judge_episodes(floor, episodes).decisions["actor", "routine", "regret"].rows() == [("agent", False, 3)]


def build(folder):
    """Each agent is a group of its own."""
    (folder / "floors").mkdir()
    (folder / "floors" / "yard.toml").write_text(write_drawn(FLOOR))
    plays = [WIN, [SLIME, BOSS], [SLIME, GEM, BAT]]
    for number, moves in enumerate(plays):
        write_json(folder / "logs" / f"assisted{number}.json", closed(game(moves, "assisted")))
        by_hand = closed(game(moves)) | {"mode": "manual"}
        for turn in turns_of(by_hand):
            turn["forced"] = False
        write_json(folder / "logs" / f"manual{number}.json", by_hand)
    lines = [line(moves, agent="lines") for moves in plays]
    lines += [line(moves, agent="quitter") for moves in [WIN, *[[SLIME]] * 5, *[[SLIME, SLIME]] * 3, [BAT, GEM]]]
    lines += [line(moves, agent="quitter", interrupted=True) for moves in ([], [SLIME])]
    (folder / "logs" / "lines.jsonl").write_text("\n".join(lines))
    assert "2 were interrupted" in run(folder, "out")


@pytest.fixture(scope="module")
def folder(build_once):
    return build_once(build)


def run(folder, outputs, *flags, floors="floors"):
    return mota("run", "--episodes", "logs", "--floors", floors, "--outputs", outputs, *flags, cwd=folder).stderr


def table(outputs, name, **conditions):
    return pl.read_parquet(outputs / "tables" / f"{name}.parquet").filter(**conditions)


def test_giving_up_and_illegal_moves_are_failures(folder):
    row = table(folder / "out", "summary", agent="quitter")
    assert row["episodes", "wins", "win_rate", "diverged", "unfinished", "interrupted"].row(0) == (10, 1, 0.1, 4, 11, 2)
    assert row["lost_by_move", "illegal_answer", "gave_up", "other_failures"].row(0) == (1, 3, 5, 0)
    assert "1/10, without 2 interrupted" in (folder / "out" / "figures" / "win_rates.svg").read_text(encoding="utf-8")


def test_a_diverged_episode_counts_as_far_as_it_replays(folder):
    for name in ("loss_census", "departures"):
        assert table(folder / "out", name, agent="quitter")["turn", "target", "episodes"].rows() == [(1, "Bat", 1)]
    assert table(folder / "out", "blame", agent="quitter")["losses"].sum() == 1


def test_rates_do_not_depend_on_the_format(folder):
    for agent in ("assisted", "manual", "lines"):
        row = table(folder / "out", "summary", agent=agent)["episodes", "wins", "decisions", "errors"].row(0)
        assert row == (3, 1, 6, 2), agent
    assisted, lines = (table(folder / "out", "blame", agent=agent).drop("agent") for agent in ("assisted", "lines"))
    assert assisted.equals(lines)


def test_an_edited_floor_keeps_its_episodes(folder, tmp_path):
    edited, again = tmp_path / "edited", tmp_path / "again"
    edited.mkdir()
    (edited / "yard.toml").write_text(write_drawn(FLOOR.with_hp(65)))
    shutil.copytree(folder / "out", again)
    printed = run(folder, again, floors=edited)
    assert "The optimum of yard is now 19; it was 14." in printed and "added" not in printed
    assert "6 episodes were judged on the map in their logs, which differs from yard.toml; use_floor_files" in printed
    assert "use_floor_files" in mota("diff", folder / "out", again).stdout
    assert "use_floor_files" not in run(folder, again, "--use-floor-files", floors=edited)
    assert table(again, "summary", agent="assisted")["episodes", "wins", "diverged"].row(0) == (3, 1, 3)
