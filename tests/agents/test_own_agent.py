"""Playing with a function of one's own."""

import gzip
import json
import sys

import numpy as np
import pytest

import mota_core
from mota_core.formats.floors.drawn import write_drawn
from mota_core.formats.logs import episode_lines
from mota_core.formats.logs.episode_lines import read_episode_lines
from tests import naive
from tests.commands import mota
from tests.conftest import ROOT, judge_episodes
from tests.doc_examples import example
from tests.random_floors import as_floor, random_floor
from tests.yard import FLOOR

WIN = (1, 0), (0, 0), (3, 0)


def answering(*answers):
    return lambda state: answers[len(state.history)]


def at_random(state):
    return state.random.randrange(len(state.options))


def read(path):
    return list(
        read_episode_lines(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes(), "")
    )


@pytest.fixture
def out(tmp_path):
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize("auto_pickups", [False, True])
def test_the_games_replay_in_the_naive_game(out, auto_pickups):
    for seed in range(30):
        game = naive.Game(random_floor(seed))
        out.unlink(missing_ok=True)
        result = mota_core.play(as_floor(game.floor), at_random, 3, out=out, auto_pickups=auto_pickups)
        ends = [game.play([(t.level, t.x, t.y, t.choice) for t in episode.turns]) for episode in read(out)]
        won = [end.hero.hp for end in ends if end.over and end.hero.hp > 0]
        assert (result.wins, result.mean_final_hp) == (len(won), sum(won) / len(won) if won else None)
        assert not any(after.hero.hp > 0 for end in ends for after in game.moves(end).values())
        assert result == mota_core.play(as_floor(game.floor), at_random, 3, auto_pickups=auto_pickups)


def test_an_automatic_pickup_never_lowers_the_naive_value(out):
    taken = left = 0
    for seed in range(60):
        game = naive.Game(random_floor(seed, things=8))
        out.unlink(missing_ok=True)
        mota_core.play(as_floor(game.floor), at_random, 2, out=out, auto_pickups=True)
        for episode in read(out):
            state = game.start
            for turn in episode.turns:
                moves = game.moves(state)
                items = [after for action, after in moves.items() if game.is_item(action)]
                value, state = game.value(state), moves[turn.level, turn.x, turn.y, turn.choice]
                if turn.actor == "assist":
                    assert state in items and game.value(state) == value, seed
                    taken += 1
                else:
                    left += any(game.value(after) < value for after in items)
    assert taken > 100 and left > 0


@pytest.mark.parametrize(
    ("path", "optimum"), [("floors/crypt.toml", 51), ("tests/cases/floors/potion_before_vampire.toml", 5)]
)
def test_automatic_pickups_leave_a_perfect_player_its_optimum(path, optimum):
    result = mota_core.play(ROOT / path, lambda state: mota_core.solve(state).route[0], auto_pickups=True)
    assert (result.wins, result.final_hp) == (1, optimum)


def test_automatic_pickups_take_what_can_no_longer_hurt():
    vampire, boss = (2, 0), (3, 0)
    floor = ROOT / "tests/cases/floors/potion_before_vampire.toml"
    assert mota_core.play(floor, lambda state: boss if state.history else vampire, auto_pickups=True).final_hp == 5


@pytest.mark.parametrize(
    "first",
    [
        0,
        " 0\n",
        np.int64(0),
        (1, 0),
        [1, 0],
        mota_core.start(FLOOR).actions()[0],
        (0, "why"),
        ((1, 0), None),
        {"action": 0},
    ],
)
def test_each_form_of_answer(first):
    assert mota_core.play(FLOOR, answering(first, *WIN[1:])).final_hp == 14


@pytest.mark.parametrize("answer", [3, -1, None, True, 0.0, "left", "9" * 5000, (1, 0), (1, 2, 3), ("a", "b"), []])
def test_an_illegal_answer_is_a_failure_that_counts(out, answer):
    result = mota_core.play(FLOOR, answering(0, answer), 2, out=out)
    assert (result.games, result.wins, result.illegal_answers) == (2, 0, 2)
    for episode in read(out):
        assert (len(episode.turns), episode.cut_off) == (1, False)
        assert json.loads(episode.metadata)["stopped_by"] == "illegal_answer"


def test_the_turn_limit(out):
    assert mota_core.play(FLOOR, answering(*WIN), max_turns=3).wins == 1
    assert mota_core.play(FLOOR, answering(*WIN), max_turns=2, out=out).turn_limits == 1
    assert [(len(episode.turns), episode.cut_off) for episode in read(out)] == [(2, False)]


@pytest.mark.parametrize("most_bytes", [10**6, 1000])
def test_reasoning_and_costs_are_kept_even_those_of_an_illegal_answer(out, monkeypatch, most_bytes):
    monkeypatch.setattr(episode_lines, "MAX_LINE_BYTES", most_bytes)
    retried = {"action": 0, "reasoning": "é\ud83d", "llm_calls": np.int64(3), "parse_errors": 2}
    mota_core.play(FLOOR, answering((0, "x" * 5000), retried, (None, "hm")), out=out)
    monkeypatch.undo()
    (episode,) = read(out)
    assert [(t.cost.llm_calls, t.cost.reasoning_chars) for t in episode.turns] == [(1, 5000), (3, 2)]
    assert (episode.cost.llm_calls, episode.cost.parse_errors, episode.cost.reasoning_chars) == (5, 2, 5004)
    assert episode.turns[1].reasoning == "é?" and episode.cost.seconds is not None
    assert ("x" * 5000 in out.read_text()) == (most_bytes > 5000)


@pytest.mark.parametrize("error", [ConnectionError("down"), KeyboardInterrupt(), StopIteration(), SystemExit(3)])
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_an_error_passes_through_and_the_games_so_far_are_kept(tmp_path, name, error):
    def agent(state):
        if state.game == 2 and state.history:
            raise error
        return WIN[len(state.history)]

    with pytest.raises(type(error)) as raised:
        mota_core.play(FLOOR, agent, 5, out=tmp_path / name)
    assert raised.value is error and name in error.__notes__[-1]
    assert [(len(episode.turns), episode.cut_off) for episode in read(tmp_path / name)] == [(3, False), (1, True)]


def test_ids_differ_between_floors_labels_and_runs(out):
    namesake = as_floor(random_floor(1)).with_hp(60), as_floor(random_floor(2)).with_hp(60)
    calls = [
        {"floor": namesake},
        *({"floor": FLOOR, **more} for more in ({}, {"condition": "a"}, {"condition": "b"}, {"metadata": {"t": 1}})),
        *({"floor": FLOOR, "agent": "search", "depth": depth} for depth in (1, 2)),
        *[{"floor": FLOOR, "agent": answering(*WIN)}] * 2,
    ]
    ids = []
    for call in calls:
        out.unlink(missing_ok=True)
        mota_core.play(**call, games=2, out=out)
        ids += [episode.id for episode in read(out)]
    assert len(set(ids)) == len(ids) == 20 and "yard_60hp_heuristic_0_2" in ids


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metadata": {"a": [1]}}, "must be a string"),
        ({"metadata": {"a": float("nan")}}, "JSON cannot hold"),
        ({"metadata": {"stopped_by": "me"}}, "filled in by play"),
        ({"metadata": {"rep": 1}, "first_rep": 1}, "filled in by play"),
        ({"condition": "x" * 3000}, "limit"),
        ({"max_turns": 0}, "turn limit"),
        ({"agent": "random", "auto_pickups": True}, "only for a function"),
        ({"floor": [FLOOR, FLOOR]}, "given twice"),
        ({"floor": []}, "no floor"),
        ({"floor": [FLOOR, "missing.toml"]}, "missing.toml"),
        ({"floor": mota_core.start(FLOOR)}, "not a State"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(out, arguments, message):
    with pytest.raises(mota_core.InputError, match=message):
        mota_core.play(**{"floor": FLOOR, "agent": answering(*WIN), "out": out} | arguments)
    assert not out.exists()


def test_a_misspelt_key_is_the_code_s_fault():
    with pytest.raises(mota_core.InputError, match="reason'"):
        mota_core.play(FLOOR, answering({"action": 0, "reason": "x"}))


def test_an_agent_that_solves_each_state_plays_a_tower_perfectly(out):
    path = ROOT / "floors" / "lighthouse"
    result = mota_core.play(str(path), lambda state: mota_core.solve(state).route[0], out=out)
    tower = mota_core.load_floor(path)
    assert (result.agent, result.final_hp) == ("lambda", mota_core.solve(tower).optimum)
    assert judge_episodes(tower, read(out)).episodes["status", "outcome", "regret"].rows() == [("ok", "won", 0)]


def test_solve_takes_any_state():
    start = mota_core.start(FLOOR)
    states = start.play((1, 0)), start.play((2, 1)), start.play((3, 0)), start.play((1, 0)).play((0, 0)).play((3, 0))
    assert [mota_core.solve(state).optimum for state in states] == [14, None, None, 14]


def test_the_documented_language_model_agent(tmp_path, monkeypatch):
    (tmp_path / "floors").symlink_to(ROOT / "floors")
    monkeypatch.chdir(tmp_path)
    exec(example("agents.md", "python", 1), {"ask_model": lambda prompt: f"{prompt[-80:]} ANSWER: 0"})
    episodes = read(tmp_path / "games" / "llm.jsonl")
    assert [(e.agent, e.condition) for e in episodes] == [("llm_agent", "plain")] * 6
    assert all(e.cost.llm_calls == sum(turn.actor is None for turn in e.turns) > 0 for e in episodes)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `mota play` beside an agent's module."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "yard.toml").write_text(write_drawn(FLOOR))
    (tmp_path / "broken.py").write_text("import no_such_client")
    source = (
        "def first(state):\n    print('hello')\n    return 0\ndef offline(state):\n    raise ConnectionError('down')"
    )
    (tmp_path / "mine.py").write_text(source)
    yield lambda agent, *more, **how: mota("play", "yard.toml", "--agent", agent, *more, cwd=tmp_path, **how)
    sys.modules.pop("mine", None)


def test_the_command(command, out):
    labels = "--condition", "c", "--first-rep", 4, "--metadata", "t=0.7", "--metadata", "v=4.10", "--metadata", "e=a=b"
    for agent in ("mine:first", f"{out.parent}/mine.py:first"):
        done = command(agent, ROOT / "floors" / "crypt.toml", "--json", "--out", out, "--games", 2, *labels)
        assert [(r["floor"], r["agent"]) for r in json.loads(done.stdout)] == [
            (f, "mine:first") for f in ("yard", "crypt")
        ]
        metadata = [json.loads(episode.metadata) for episode in read(out)]
        assert metadata == [{"t": 0.7, "v": "4.10", "e": "a=b", "rep": rep} for rep in (4, 5, 4, 5)]


def test_the_command_says_what_it_cannot_find(command):
    cases = {
        "mine": "choose",
        "yours:first": "no module",
        "mine:last": "no function",
        "x.py:f": "no file",
        ":": "write",
    }
    for agent, message in cases.items():
        assert message in command(agent, status=2).stderr
    assert "KEY=VALUE" in command("random", "--metadata", "t", status=2).stderr


def test_the_command_shows_the_user_s_own_error(command, out):
    printed = command("mine:offline", "--out", out, status=1, traceback=True).stderr
    assert 'mine.py", line 5' in printed and "ConnectionError: down" in printed and "own_agent.py" not in printed
    assert "a.jsonl" in printed and read(out)[0].cut_off
    assert "No module named 'no_such_client'" in command("broken:f", status=1, traceback=True).stderr
