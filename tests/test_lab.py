"""The reference agents, the sweep, the checks, the generator and Algorithm 4.1."""

import json
from collections import Counter
from functools import cache

import pytest

import mota_core
from mota_core.encoding.board import Board
from mota_core.formats.floors.write_drawn import write_drawn
from mota_core.lab.node_graph import NodeGraph
from mota_core.values.loss_proof import proof_of_loss
from mota_core.values.state import State
from tests import naive
from tests.conftest import ROOT, mota, mota_json
from tests.random_floors import as_floor, random_floor

MARKET = ROOT / "floors" / "market.toml"


@pytest.fixture
def published(shared):
    return lambda name: mota_core.load_floor(shared / "floors" / f"{name}.txt")


def test_the_heuristic_s_published_results(published):
    known = {
        "simple": 443,
        "hand01": 136,
        "hand03": 124,
        "gen01": 118,
        "gen02": 10,
        "gen03": 506,
        "gen04": 110,
        "gen05": 266,
    }
    results = {name: mota_core.play(published(name)) for name in [*known, "complex"]}
    assert {name: results[name].final_hp for name in known} == known
    assert [name for name, result in results.items() if result.wins] == ["gen01", "gen02", "gen04"]


def naive_chance(game):
    @cache
    def chance(state):
        state = game.habit(state)
        if state.over:
            return float(state.hero.hp > 0)
        afters = [after for after in game.moves(state).values() if after.hero.hp > 0]
        return sum(map(chance, afters)) / max(1, len(afters))

    return chance(game.start)


def test_random_play_and_its_exact_chance():
    for seed in range(60):
        game = naive.Game(random_floor(seed))
        result = mota_core.play(as_floor(game.floor), "random", 4000, seed)
        assert result.win_chance == pytest.approx(naive_chance(game)), seed
        assert result.wins / 4000 == pytest.approx(result.win_chance, abs=0.035), seed


def test_table_4_5(published):
    known = {
        "hand01": "395:9:1 400:14:1 405:19:1 410:24:3 420:34:5 460:74:15 700:314:64",
        "hand03": "641:1:1 645:5:1 649:9:1 655:15:2 670:30:10 700:60:55 800:160:711",
    }
    for name, text in known.items():
        rows = mota_core.sweep(published(name), [int(row.partition(":")[0]) for row in text.split()])
        assert " ".join(f"{row.start_hp}:{row.optimum}:{row.winning_sets}" for row in rows) == text
    assert [row.start_hp for row in mota_core.sweep(published("hand01"))[:3]] == [387, 407, 411]


def test_a_sweep_against_the_naive_game():
    for seed in range(40):
        drawing = random_floor(seed, things=8)
        rows = mota_core.sweep(as_floor(drawing))
        for row in [*rows[:3], *mota_core.sweep(as_floor(drawing), [7, 30])]:
            game = naive.Game(drawing | {"hero": drawing["hero"] | {"hp": row.start_hp}})
            optimum, wins = game.value(game.start), game.winning_sets()
            sets = len(wins) if max(wins.values(), default=0) == optimum else None
            assert (row.optimum or 0, row.winning_sets) == (optimum, sets), seed
        if rows and rows[0].start_hp > 1:
            assert not mota_core.solve(as_floor(drawing).with_hp(rows[0].start_hp - 1)).optimum, seed


def test_the_relaxation_never_calls_a_winnable_state_lost():
    proofs = 0
    for seed in range(200):
        game = naive.Game(random_floor(seed, things=8))
        state, known = mota_core.start(as_floor(game.floor)), game.start
        while actions := state.actions():
            proven = bool(proof_of_loss(state.board, state.row))
            assert not (proven and game.value(known)), seed
            action, proofs = actions[seed % len(actions)], proofs + proven
            state, known = state.play(action), game.moves(known)[action[1:5]]
    assert proofs > 50


def test_check(shared):
    found = mota_json("check", shared / "floors" / "simple.txt")
    assert all(found["targets"].values())
    figures = "heuristic_hp", "critical", "forced", "optimal_sets", "lowest_winnable_hp", "suggested_hp"
    assert [found[name] for name in figures] == [443, 17, 10, 1, 458, 472]
    assert found["lose_share"] == pytest.approx(0.87, abs=0.005)


def test_check_tells_winning_sets_apart_and_says_why_there_is_none(tmp_path):
    twins = random_floor(0) | {"goal": "boss", "map": [["@1.", "1#.", "..Z"]], "hero": {"hp": 30, "atk": 5}}
    twins["monsters"] = {"1": {"hp": 6, "atk": 15, "def": 0}, "Z": {"hp": 6, "atk": 7, "def": 0, "boss": True}}
    found = mota_core.check(as_floor(twins))
    assert (found.winning_sets, found.optimal_sets, found.suggested_hp) == (2, 2, None)
    assert {*found.other_sets[0].adds, *found.other_sets[0].omits} == {"Monster (1,0)", "Monster (0,1)"}
    twins["monsters"]["Z"]["def"] = 5
    (tmp_path / "a.toml").write_text(write_drawn(as_floor(twins)))
    for command in ("check", "sweep", "solve"):
        assert "Monster at (2,2) has 5 DEF, and ATK cannot pass 5" in mota(command, tmp_path / "a.toml").stdout


def test_generated_floors(tmp_path):
    rows = mota_json("generate", "--count", 150, "--seed", 3, "--out", tmp_path)
    floors = [mota_core.load_floor(tmp_path / row["file"]) for row in rows]
    assert floors == [floor for floor, _ in mota_core.generate(150, 3)] and len({floor.hash for floor in floors}) == 150
    for floor, row in zip(floors, rows, strict=True):
        counts = Counter(node.name for node in floor.nodes)
        assert 1 <= mota_core.solve(floor).optimum == row["optimum"] <= 250
        assert counts["Red Gem"] in (5, 6) and counts["Blue Gem"] in (3, 4, 5) and counts["Blue Potion"] in (1, 2)
        assert counts["Yellow Key"] in (max(1, counts["Yellow Door"] - 1), max(1, counts["Yellow Door"]))
        assert floor.start.y > 7 and [node.at.y < 3 for node in floor.nodes if node.wins] == [True]
        assert "".join(floor.terrain[0]).count("#") in (30, 31)


def test_tight_floors_meet_every_target():
    shipped = [mota_core.load_floor(path) for path in sorted((ROOT / "floors").glob("tight*.txt"))]
    for floor in [*shipped, next(mota_core.generate(1, 1, tight=True))[0]]:
        assert all(mota_core.check(floor).targets.values()), floor.name
    assert len(shipped) > 3


def test_convert(tmp_path):
    for seed, (floor, _) in enumerate(mota_core.generate(5)):
        for name in ("a.toml", "a.txt"):
            assert mota_core.save_floor(floor, tmp_path / name) == [], seed
            assert mota_core.load_floor(tmp_path / name).nodes == floor.nodes
    assert "Guildmaster" in mota_json("convert", MARKET, tmp_path / "b.txt")["names_lost"]
    assert mota_core.load_floor(tmp_path / "b.txt").hash == mota_core.load_floor(MARKET).hash
    assert (
        "cannot hold Vampire at" in mota("convert", ROOT / "floors" / "crypt.toml", tmp_path / "c.txt", status=2).stderr
    )
    assert not (tmp_path / "c.txt").exists()


@pytest.mark.parametrize("agent", ["heuristic", "random", "optimal"])
def test_any_turn_as_a_floor_keeps_its_value(tmp_path, agent):
    table = mota_core.ValueTable(mota_core.load_floor(MARKET))
    mota_core.play(mota_core.load_floor(MARKET), agent, out=tmp_path / "a.jsonl")
    state = table.start
    for turn, step in enumerate(json.loads((tmp_path / "a.jsonl").read_text())["actions"][:-1], 1):
        if step["kind"] != "stairs":
            state = state.play(
                mota_core.Action(step["kind"], step.get("level", 0), step["x"], step["y"], step.get("choice"))
            )
        mota_core.save_floor(mota_core.load_turn(tmp_path / "a.jsonl", turn), tmp_path / "a.txt")
        assert mota_core.solve(mota_core.load_floor(tmp_path / "a.txt")).optimum == table.probe(state).best
    assert turn > 5


def test_the_node_graph(published):
    graph = NodeGraph(Board(published("simple")))
    assert (len(graph.members), len(graph.edges()), len(graph.merged().members)) == (38, 55, 23)
    floor = published("complex")
    merged = [[floor.nodes[node].at[1:] for node in group] for group in NodeGraph(Board(floor)).merged().obstacles()]
    assert [group for group in merged if len(group) > 1] == [[(10, 5), (10, 6)], [(0, 9), (0, 10)]]


@pytest.mark.parametrize(
    ("name", "algorithm", "figures"),
    [
        ("simple", "published", {"optimum": 13, "states": 412, "decisions": 12, "exact": True}),
        ("complex", "published", {"optimum": 22, "states": 703_456, "upper_bound": 68, "exact": False}),
        ("complex", "corrected", {"optimum": 68, "winning_sets": 32}),
    ],
)
def test_algorithm_4_1(shared, published, name, algorithm, figures):
    answer = mota_json("solve", shared / "floors" / f"{name}.txt", "--algorithm", algorithm)
    assert {key: answer[key] for key in figures} == figures
    state = State(board := Board(published(name)), board.start)
    for step in answer["route"]:
        state = state.play((step["x"], step["y"]))
    assert (state.won, state.hero.hp) == (True, answer["optimum"])
