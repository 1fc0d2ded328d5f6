"""Any ending wins. Where the way to one cannot be modelled, nothing is claimed that it could disprove."""

import shutil

import pytest

import mota_core
from mota_core.agents.random_play import chance_of_winning
from mota_core.formats.mota_js.assemble import Setup, compile_tower
from mota_core.formats.mota_js.project import read_project
from mota_core.game.pieces import Position, Resources
from tests.conftest import ROOT, judge_plays
from tests.naive_tower import Tower
from tests.projects import SAMPLE, edit

CASE = ROOT / "tests" / "cases" / "towers" / "second_ending"
HERMIT, IMP, STAIR, TONIC, OGRE = (0, 0, 1), (0, 1, 0), (0, 2, 0), (1, 2, 0), (1, 3, 0)
VERDICT = "outcome", "final_hp", "ending", "first_lost_turn", "regret"


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(CASE, tmp_path / "tower")


def test_both_endings_win(project):
    """The imp costs 5 of 100 HP. Above, the tonic gives 40 and the ogre costs 30."""
    rows = judge_plays(mota_core.load_floor(CASE), [[HERMIT, IMP, TONIC, OGRE], [IMP]])
    assert rows.episodes[VERDICT].rows() == [("won", 105, "hidden", None, 0), ("won", 95, "normal", None, 10)]
    edit(project / "data.js", lambda data: data["firstData"].update(shops=[]))
    naive = Tower(project)
    assert naive.value(naive.start) == rows.decisions["value_before"][0]


def test_a_floor_above_the_only_ending_can_help(project):
    edit(project / "floors" / "B.js", lambda level: level.update(afterBattle={}))
    edit(project / "floors" / "A.js", lambda level: level.update(afterBattle={}, events={"0,1": [{"type": "win"}]}))
    assert mota_core.solve(mota_core.load_floor(project)).optimum == 100 - 5 + 40


@pytest.mark.parametrize(
    ("command", "bound"),
    [
        ({"type": "battle", "id": "imp"}, 10**12),
        (
            {"type": "if", "condition": "core.getBlock(3,0).event", "true": [{"type": "hide", "loc": [3, 0]}]},
            100 + 2 * 40,
        ),  # once a path
    ],
)
def test_an_ending_that_cannot_be_modelled(project, command, bound):
    edit(project / "floors" / "B.js", lambda level: level.update(afterGetItem={"2,0": [command]}))
    floor = mota_core.load_floor(project)
    rows = judge_plays(floor, [[HERMIT, IMP, TONIC, OGRE], [HERMIT, IMP, STAIR], [HERMIT, IMP], [IMP]])
    assert rows.episodes[VERDICT].rows() == [("unfinished", 95, None, None, None)] * 3 + [
        ("won", 95, "normal", None, None)
    ]
    assert rows.episodes["interrupted"].to_list() == [True, True, False, False]
    assert rows.decisions["value_after", "value_after_max"].rows() == [(None, bound)] * 6 + [(95, 95)]
    assert rows.mistakes.is_empty() and all("cannot be modelled" in text for text in rows.problems["message"])

    solution, table = mota_core.solve(floor), mota_core.ValueTable(floor)
    assert (solution.optimum, solution.upper_bound) == (95, bound)
    assert [(value.best, value.lost) for value in table.options(table.start).values()] == [(None, False), (95, False)]
    assert [(row.optimum, row.upper_bound) for row in mota_core.sweep(floor, [100])] == [(95, bound)]
    with pytest.raises(mota_core.InputError, match="cannot be modelled"):
        mota_core.sweep(floor)
    assert chance_of_winning(table.board, 10_000) is None


def test_a_game_that_cannot_get_to_the_exit_is_lost(project):
    edit(project / "floors" / "B.js", lambda level: level.update(afterGetItem={"2,0": [{"type": "battle"}]}))
    assert judge_plays(mota_core.load_floor(project).with_hp(5), [[HERMIT]]).episodes["first_lost_turn"].item() == 0


def test_one_ending_can_be_chosen():
    hidden, normal = (mota_core.load_floor(CASE, ending=name) for name in ("B", 0))
    assert (hidden.rules, normal.rules) == ("game,ENDING=B", "game,ENDING=A")
    assert [mota_core.solve(floor).optimum for floor in (hidden, normal)] == [105, 95]
    rows = judge_plays(hidden, [[HERMIT, IMP, TONIC, OGRE], [IMP]])
    assert rows.episodes["outcome", "ending", "first_lost_turn"].rows() == [
        ("won", "hidden", None),
        ("unfinished", None, 1),
    ]


def test_an_ending_that_is_not_there():
    with pytest.raises(mota_core.InputError, match="no ending is on T1; there is one on"):
        mota_core.load_floor(SAMPLE, ending="T1")
    with pytest.raises(mota_core.InputError, match="but not both"):
        mota_core.load_floor(CASE, goal="B", ending="B")


def test_a_gate_that_opens_after_two_guards():
    floor = mota_core.load_floor(CASE.with_name("gate_after_two_guards"))
    solution = mota_core.solve(floor)
    assert solution.exact and solution.optimum == 100
    assert {(action.x, action.y) for action in solution.route[:2]} == {(1, 0), (0, 1)}


def test_the_way_to_the_hidden_ending(shared):
    """A mighty hero gets there only by talking at MT16 (5,5) before it takes the Cross, which walls the man in."""
    hero = Resources(10**7, 9000, 9000, yellow=40, blue=20, red=13)
    floor = compile_tower(read_project(shared / "tower24-unabridged"), Setup(hero=hero))
    man, cross, boss = Position(16, 5, 5), Position(7, 6, 5), Position(21, 6, 2)
    staff = Position(floor.level_ids.index("MT23w"), 5, 6)
    stair = Position(floor.level_ids.index("MT23s"), 6, 7)

    def play_all(state, but):
        while moves := [n for n in state.moves() if floor.nodes[n].at not in but and floor.nodes[n].kind != "shop"]:
            state = state.after(min(moves, key=lambda node: floor.nodes[node].kind == "stairs"))
        return state

    def winner(state):
        (name,) = (floor.nodes[n].name for n in state.cleared_nodes() if floor.nodes[n].wins)
        return name

    def can_shop(state):
        return any(floor.nodes[node].kind == "shop" for node in state.moves())

    waiting = play_all(mota_core.start(floor), {man, cross})
    before_boss = play_all(play_all(waiting, {cross}), {boss})
    after_boss = play_all(before_boss, {staff, stair})
    assert not can_shop(before_boss) and can_shop(after_boss) and not after_boss.won
    assert winner(play_all(play_all(after_boss, {stair}), set())) == "Octopus"
    assert winner(play_all(after_boss, {staff})) == "Magic Dragon"
    assert winner(play_all(play_all(waiting, {man, boss}), set())) == "Vampire"
