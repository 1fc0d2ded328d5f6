"""A tower log is judged under every version of the engine that can have written it."""

import json
import shutil
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

import mota_core
from mota_core.analysis.judge import judge
from mota_core.analysis.replaying import replay_episodes
from mota_core.analysis.single import as_replayed
from mota_core.analysis.towers import Towers
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.encoding.board import Board
from mota_core.formats.logs.run_log import read_run_log
from mota_core.formats.mota_js.project import read_project
from mota_core.game.episode import Episode, Turn
from mota_core.values.value_table import solve_floor
from tests.conftest import ROOT, judge_episodes
from tests.judging import read
from tests.projects import SAMPLE, edit
from tests.run_logs import tower_log, turns_of

OLD_STAIRS = "thesis,HIDDEN_STAIRS=0"


@pytest.fixture(scope="module")
def towers(shared):
    return Towers([read_project(shared / "tower24-unabridged")])


@pytest.fixture
def case(shared):
    return lambda name: json.loads((shared / "cases" / "old-towers" / f"{name}.json").read_text())


def show_map(log, level, x, y, cell):
    arrival = next(event for event in log["turns"] if event["type"] == "floor_change" and event["floor_id"] == level)
    arrival["map"] = {"grid": [[cell if (i, j) == (x, y) else "#" for i in range(13)] for j in range(13)]}


def fitting(towers, log, settings=None):
    return [floor.rules for floor in towers.floors_for(read(log), settings)]


@pytest.mark.parametrize(
    ("started", "rules"),
    [
        (None, ["thesis", OLD_STAIRS]),
        ("2026-10-04T05:29:39.498308+00:00", [OLD_STAIRS]),
        ("2026-10-04T12:00:00Z", ["thesis", OLD_STAIRS]),
        ("2026-10-05T00:00:01", ["thesis"]),
    ],
)
def test_the_date_tells_the_stages_apart(towers, case, started, rules):
    log = case("logs/stopped_on_mt17") | {"started_at": started}
    assert fitting(towers, log, case("results/final9")["config"]) == rules


def test_the_date_may_come_from_the_name():
    episode = read_run_log(b'{"floor_id": "MT3", "turns": []}', "20261004_052939_498308_MT3_llm")
    assert episode.tower.started == datetime(2026, 10, 4, 5, 29, 39, tzinfo=UTC)


@pytest.mark.parametrize(("cell", "rules"), [("S", OLD_STAIRS), (".", "thesis")])
def test_a_map_counts_for_more_than_the_date(towers, case, cell, rules):
    log = case("logs/same_game_played_to_its_win") | {"started_at": "2026-10-06" if cell == "S" else "2026-10-01"}
    show_map(log, "MT18", 11, 11, cell)
    arrival = next(place for place, event in enumerate(log["turns"]) if "map" in event)
    del log["turns"][arrival + 1 :]
    assert fitting(towers, log, case("results/final9")["config"]) == [rules]


def test_an_items_name_tells_its_value(towers, case):
    log = case("logs/level_up_before_the_switch")
    del log["turns"][60:]
    number = {tile.id: number for number, tile in towers._projects[0].tiles.items()}
    rows = towers._projects[0].levels[9].map
    ((x, y),) = [(x, y) for y, row in enumerate(rows) for x, tile in enumerate(row) if tile == number["sword3"]]
    log["turns"].append({"type": "floor_change", "floor_id": "MT9"})
    show_map(log, "MT9", x, y, {"t": "I", "name": "Sword (+40 ATK)"})
    assert {"TOWER_FIDELITY=0" in rules for rules in fitting(towers, log)} == {True}


def test_the_game_that_goes_on_to_win_had_no_hidden_stairs(towers, case):
    assert fitting(towers, case("logs/same_game_played_to_its_win"), case("results/final9")["config"]) == [OLD_STAIRS]


def test_stopped_on_mt17_is_lost_only_under_the_newest_rules(towers, case):
    episode = read(case("logs/stopped_on_mt17"))
    boards = map(Board, towers.floors_for(episode, case("results/final9")["config"]))
    proofs = [proof_of_loss(board, replay_episodes(board, [episode]).plays.states[-1]) for board in boards]
    assert list(map(bool, proofs)) == [True, False]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("level_up_before_the_switch", {"env": {"THINKING_MAX_TOKENS": "8192"}}),
        ("level_up_before_the_switch", {}),
        ("level_up_before_the_switch", None),
        ("cross_without_mt0", None),
    ],
)
def test_old_logs_replay(towers, case, name, settings):
    episode = read(case(f"logs/{name}"))
    floors = towers.floors_for(episode, settings)
    assert settings is None or ["TOWER_FIDELITY=0" in floor.rules for floor in floors] == [True]
    assert not replay_episodes(Board(floors[0]), [episode]).divergences


def test_a_move_after_the_stairs_is_reported(towers, case):
    episode = read(case("logs/mt4_move_after_stairs"))
    rows = judge_episodes(towers.floors_for(episode)[0], [episode])
    assert rows.episodes["outcome", "final_hp"].row(0) == ("won", 264)
    assert rows.problems["code"].to_list() == ["outcome_mismatch"]


@pytest.fixture
def short_log():
    floor = mota_core.load_floor(SAMPLE, "thesis")
    return floor, tower_log(mota_core.start(floor), mota_core.solve(floor).route[:3], "T0-T3")


def test_a_purchase_that_could_not_be_paid_does_nothing(short_log):
    floor, log = short_log
    log["turns"].insert(2, turns_of(log)[0] | {"action": "Shop buy atk for 2500g"})
    rows = judge_episodes(floor, [read(log)])
    assert rows.decisions["kind", "choice", "regret"].row(1) == ("shop", None, 0) and rows.problems.is_empty()
    assert len(replay_episodes(Board(floor), [as_replayed(rows)]).turns) == 1 + 4


def test_the_replay_decides_between_projects_with_the_same_maps(short_log, tmp_path):
    edited = shutil.copytree(SAMPLE, tmp_path / "edited")
    edit(edited / "enemys.js", lambda enemies: [one.update(money=one["money"] + 1) for one in enemies.values()])
    floor, _ = short_log
    log = tower_log(mota_core.start(floor), mota_core.solve(floor).route, "T0-T3")
    both = Towers([read_project(edited), read_project(SAMPLE)])
    assert {tower.name for tower in both.floors_for(read(log))} == {"lighthouse"}
    assert {tower.name for tower in both.floors_for(read(log | {"turns": log["turns"][:1]}))} == {
        "edited",
        "lighthouse",
    }


def test_logs_need_and_record_the_assumption_about_own_code(short_log, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "tower")
    (folder / "plugins.js").write_text("var p = {init: function () { core.anything() }}")
    projects, episode = [read_project(folder)], read(short_log[1])
    with pytest.raises(mota_core.InputError, match=r"plugins\.js: init could change play"):
        Towers(projects).floors_for(episode)
    floors = Towers(projects, "thesis,ASSUME_HARMLESS=1").floors_for(episode)
    assert {floor.rules.endswith(",ASSUME_HARMLESS=1") for floor in floors} == {True}


def test_a_hopeless_fight_in_a_tower_leaves_other_games_alone(towers, case):
    log = case("logs/mt4_move_after_stairs")
    del log["turns"][-2]
    fatal, short = read(log), replace(read(log | {"turns": log["turns"][:3]}), id="short", logged_win=None)
    rows = judge_episodes(towers.floors_for(fatal)[0], [fatal, short, replace(fatal, id="twin")])
    died = "ok", "died", 24, 25
    assert rows.episodes["status", "outcome", "turns", "loss_turn"].rows() == [
        died,
        ("ok", "unfinished", 2, None),
        died,
    ]


def test_rows_keep_what_holds_under_all_rules():
    """The imp costs 5 HP, and its ending wins. The hermit leads on to 10 HP more, unless the ogre is too strong."""
    floor = mota_core.load_floor(ROOT / "tests" / "cases" / "towers" / "second_ending")
    nodes = (replace(n, monster=replace(n.monster, atk=999)) if n.name == "Ogre" else n for n in floor.nodes)
    harder = replace(floor, nodes=tuple(nodes), rules="harder")
    plays = {"imp": (1, 0), "hermit": (0, 1), "sure": (0, 1)}
    episodes = [Episode(name, "", None, (Turn(1, None, 0, *at),)) for name, at in plays.items()]
    for first, second in (floor, harder), (harder, floor):
        rows = judge(solve_floor(first, 999), episodes, [""] * 3, [""] * 3, [(solve_floor(second, 999), [0, 1])])
        hermit, imp, sure = rows.decisions["value_before", "value_after", "value_after_max", "exact", "regret"].rows()
        assert (hermit, imp) == ((95, None, 105, False, None), (95, 95, 95, True, None))
        assert sure == ((105, 105, 105, True, 0) if first is floor else (95, None, 0, True, 95))
        assert rows.episodes["loss_turn"].to_list() == [None, None, None if first is floor else 1]
        assert rows.episodes["other_rules"].to_list() == [second.rules, second.rules, None]
        assert set(rows.mistakes["episode"]) == set(rows.lines["episode"]) == (set() if first is floor else {"sure"})
