"""Playing again into the same file goes on where it stopped, and loses no finished game."""

import gzip
import json
import shutil
from functools import partial

import pytest
from msgspec.structs import replace

import mota_core
from mota_core.formats.floors.drawn import read_drawn
from tests.commands import mota
from tests.conftest import ROOT
from tests.yard import FLOOR

MARKET = mota_core.load_floor(ROOT / "floors" / "market.toml")


class Player:
    """Moves at random, and fails at the call after its last."""

    def __init__(self, calls=10**9):
        self.calls, self.games = calls, []

    def __call__(self, state):
        if not self.calls:
            raise ConnectionError
        self.calls -= 1
        self.games += [] if state.history else [(state.floor_name, state.game)]
        return state.random.randrange(len(state.options) + 1)  # now and then an illegal answer


def lines(path):
    data = path.read_bytes()
    return [json.loads(line) for line in (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines()]


def games(path):
    return [
        (line["floor"], line.get("metadata"), line.get("interrupted"), [(a["x"], a["y"]) for a in line["actions"]])
        for line in lines(path)
    ]


@pytest.fixture(params=["a.jsonl", "a.jsonl.gz"])
def out(request, tmp_path):
    return tmp_path / request.param


def test_after_a_failure_at_any_call_the_games_are_those_of_an_unbroken_run(out, tmp_path):
    call = {"floor": [FLOOR, MARKET], "games": 3, "first_rep": 1}
    expected = mota_core.play(agent=(whole := Player()), out=tmp_path / "whole.jsonl", **call)
    for calls in range(10**9 - whole.calls):
        out.unlink(missing_ok=True)
        with pytest.raises(ConnectionError):
            mota_core.play(agent=Player(calls), out=out, **call)
        *finished, interrupted = lines(out)
        with pytest.raises(ConnectionError):
            mota_core.play(agent=Player(0), out=out, **call)
        assert lines(out)[:-1] == finished and lines(out)[-1]["actions"] == interrupted["actions"]
        assert mota_core.play(agent=(player := Player()), out=out, **call) == expected
        assert player.games == whole.games[len(finished) :] and lines(out)[: len(finished)] == finished
        assert games(out) == games(tmp_path / "whole.jsonl")
    assert mota_core.play(agent=Player(0), out=out, **call) == expected and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("agent", [Player(), "random"])
def test_a_file_that_was_cut_off_is_completed(out, agent):
    mota_core.play(FLOOR, agent, 3, out=out)
    data, expected = out.read_bytes(), games(out)
    for size in [*range(12), *range(12, len(data), 41), *range(len(data) - 12, len(data))]:
        out.write_bytes(data[:size])
        mota_core.play(FLOOR, agent, 3, out=out)
        assert games(out) == expected


def test_each_finished_game_is_on_disk_before_the_next_begins(out):
    def agent(state):
        assert len(lines(out)) == state.game - 1
        return 0

    assert mota_core.play(FLOOR, agent, 3, out=out).games == len(lines(out)) == 3


@pytest.mark.parametrize("agent", [Player(), "random"])
def test_games_under_other_settings_are_kept_and_not_taken_for_its_own(out, agent):
    stronger = replace(FLOOR, hero=FLOOR.hero._replace(atk=9))
    changes = [{}, {"seed": 1}, {"name": "other"}, {"condition": "c"}, {"metadata": {"t": 1}}, {"first_rep": 1}]
    changes += [{"floor": floor} for floor in (stronger, FLOOR.with_hp(70), replace(FLOOR, name="court"))]
    if callable(agent):
        others = lambda _: 0, lambda _: 1, *(partial(lambda _, option: option, option=option) for option in (0, 1))
        changes += [{"max_turns": 2}, {"auto_pickups": True}, *({"agent": other} for other in others)]
    for _ in range(2):
        for change in changes:
            mota_core.play(**{"floor": FLOOR, "agent": agent, "games": 2, "out": out} | change)
        assert len({line["episode"] for line in lines(out)}) == len(lines(out)) == 2 * len(changes)


@pytest.mark.parametrize("agent", [Player(), "random"])
def test_games_under_another_engine_are_not_taken_for_its_own(out, agent, tmp_path):
    mota_core.play(FLOOR, agent, out=out)
    for cost in 1, 1, 2:
        (tmp_path / "engine.py").write_text(f"def damage(monster, hp, atk, defense, mdef):\n    return {cost}\n")
        mota_core.play(FLOOR, agent, out=out, engine=tmp_path / "engine.py")
    assert len(lines(out)) == 3


@pytest.mark.parametrize("first", [1, -1, 998, 20260101])
@pytest.mark.parametrize("agent", [Player(), "random"])
def test_later_reps_are_new_games(tmp_path, agent, first):
    mota_core.play(MARKET, agent, 6, out=tmp_path / "whole.jsonl", first_rep=first, max_states=1)
    for rep, count in (first, 3), (first + 3, 3), (first + 1, 4):
        mota_core.play(MARKET, agent, count, out=tmp_path / "parts.jsonl", first_rep=rep, max_states=1)
    played = games(tmp_path / "parts.jsonl")
    assert played == games(tmp_path / "whole.jsonl") and [game[1]["rep"] - first for game in played] == [*range(6)]
    assert [game[3] for game in played[:3]] != [game[3] for game in played[3:]]


def test_later_reps_of_the_optimal_agent_break_ties_anew(tmp_path):
    text = 'map = "#1#\\n1@1\\n#1#"\nhero = { hp = 99, atk = 5, def = 0 }\nmonsters.1 = { hp = 9, atk = 1, def = 0 }'
    any_order = read_drawn(text, "cross")
    mota_core.play(any_order, "optimal", 4, out=tmp_path / "whole.jsonl", first_rep=1)
    mota_core.play(any_order, "optimal", 2, out=tmp_path / "later.jsonl", first_rep=3)
    whole = games(tmp_path / "whole.jsonl")
    assert games(tmp_path / "later.jsonl") == whole[2:] and whole[0][3] != whole[2][3]


def test_stored_games_of_a_reference_agent_are_recognised(tmp_path):
    stored = ROOT / "episodes" / "crypt.random.jsonl"
    out = shutil.copy(stored, tmp_path / "a.jsonl")
    mota("play", ROOT / "floors" / "crypt.toml", "--agent", "random", "--games", 5, "--seed", 1, "--out", out)
    assert lines(out)[:-1] == lines(stored)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", b'{"position": "p1", "answer": 2}', "other than episodes"),
        ("a.jsonl.gz", b"notes\n", "damaged"),
    ],
)
def test_a_file_of_another_kind_is_left_alone(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(mota_core.InputError, match=f"{name}.*{cause}"):
        mota_core.play(FLOOR, out=tmp_path / name)
    assert (tmp_path / name).read_bytes() == data


def test_two_calls_do_not_write_one_file_at_once(out):
    with pytest.raises(mota_core.InputError, match="another play"):
        mota_core.play(FLOOR, lambda state: mota_core.play(FLOOR, out=out), out=out)
