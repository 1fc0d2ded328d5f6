"""A mota-js project is read rightly or refused. Unless a test says otherwise, the one fight costs 50 of 1,000 HP."""

import json

import pytest

import mota_core
from mota_core.formats.mota_js import own_code
from mota_core.formats.mota_js.javascript import assigned_node
from tests.conftest import ROOT
from tests.projects import edit

CASES = ROOT / "tests" / "cases" / "towers"
WIN, HIDE, UNKNOWN = {"type": "win"}, {"type": "hide"}, {"type": "battle", "id": "slime"}


def add(name, value, operator="+="):
    return {"type": "setValue", "name": name, "operator": operator, "value": str(value)}


def when(condition, *commands):
    return {"type": "if", "condition": condition, "true": list(commands)}


def optimum(folder, rules="game"):
    return mota_core.solve(mota_core.load_floor(folder, rules)).optimum


@pytest.fixture
def tower(tmp_path):
    """A corridor: a man, the hero, a potion, a slime, the ending and, behind a wall, a bat."""

    def write(effect="", talk=(), slime=(), level=(), first=(), hero=(), item=(), main=(), name="L0"):
        start = {"hp": 1000, "atk": 10, "def": 10, "loc": {"x": 1, "y": 0}} | dict(hero)
        tiles = {1: ("animates", "wall"), 2: ("npcs", "man"), 3: ("items", "potion")}
        tiles |= {4: ("enemys", "slime"), 5: ("enemys", "bat")}
        files = {
            "data": {
                "main": {"floorIds": [name], **dict(main)},
                "firstData": {"floorId": name, "hero": start, **dict(first)},
            },
            "maps": {number: {"cls": kind, "id": tile} for number, (kind, tile) in tiles.items()},
            "enemys": {"slime": {"hp": 45, "atk": 20, "def": 2} | dict(slime), "bat": {"hp": "many", "special": 13}},
            "items": {"potion": {"cls": "items", "itemEffect": effect} | dict(item)},
            f"floors/{name}": {"map": [[2, 0, 3, 4, 0, 1, 5]], "events": {"0,0": list(talk), "4,0": [WIN]}}
            | dict(level),
        }
        (tmp_path / "floors").mkdir(exist_ok=True)
        for file, value in files.items():
            (tmp_path / f"{file}.js").write_text(f"var x = {json.dumps(value)}")
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("background_under_wall", 105),
        ("items_of_version_2_6", 105),
        ("window_opacity", 105),
        ("comments_and_commas", 950),
        ("door_refund", 90),
        ("script_with_if", 950),
        ("start_script", 1000),
        ("unused_monster_with_null", 950),
        ("vampire_share_in_value", 450),
    ],
)
def test_cases_that_are_read(name, right):
    assert optimum(CASES / name) == right


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("arrow_tile", "every direction"),
        ("own_armour_ratio", "breakArmor ratio"),
        ("script_on_monster", "a loss"),
        ("shown_wall", "closes a way"),
        ("weaken", "weakens the hero"),
    ],
)
def test_cases_that_are_refused(name, cause):
    with pytest.raises(mota_core.InputError, match=rf"floors/L0\.js, tile \(\d,0\): .*{cause}"):
        mota_core.load_floor(CASES / name)


@pytest.mark.parametrize(
    ("parts", "right"),
    [
        ({"effect": "core.status.hero.hp += 2\n  * 3 // + 100\n/* core.status.hero.hp += 9 */"}, 956),
        ({"effect": "core.status.hero.hp = core.status.hero.hp - 2 + 5 * 2"}, 958),
        ({"effect": "if (flags.a) hero.hp += 1; else hero.hp += 2", "talk": [add("flag:a", 1, "="), HIDE]}, 952),
        ({"effect": "if (flags.a) hero.hp += 9; else hero.hp += 2", "talk": [add("flag:a", 1, "="), HIDE]}, 959),
        ({"effect": "if (core.hasFlag('hiddenMode')) core.anything()"}, 950),
        ({"item": {"useItemEvent": [add("status:hp", 7)]}}, 957),
        ({"slime": {"afterBattle": [add("status:hp", 0), add("status:money", 7)]}}, 950),
        (
            {
                "talk": [{"type": "function", "function": "function () { core.addItem('potion') }"}, HIDE],
                "effect": "hero.hp++",
            },
            951,
        ),
        (
            {
                "level": {
                    "events": {
                        "4,0": [when("!flag:a", {"type": "exit"}), WIN],
                        "0,0": [when("flag:b", add("flag:a", 1, "="))],
                        "5,0": [WIN],
                    }
                }
            },
            950,
        ),
        ({"first": {"startText": [{"type": "confirm", "yes": [UNKNOWN], "no": [add("status:hp", 2, "*=")]}]}}, 1950),
        ({"first": {"startText": [add("flag:a", 1, "="), when("flag:a", add("status:hp", 5))]}}, 955),
    ],
)
def test_what_is_modelled(tower, parts, right):
    assert optimum(tower(**parts)) == right


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"effect": "for (var i = 0; i < 3; i++) core.status.hero.hp += 1"}, "statement 'for"),
        ({"effect": "core.drawTip(core.status.hero.hp += 5)"}, "drawTip"),
        ({"effect": "core.insertAction([{type: 'lose'}])"}, "insertAction"),
        ({"effect": "core.status.hero.hp *= 1.15"}, "rounded unevenly"),
        ({"effect": "core.setFlag('poison', true)"}, "flag:poison"),
        ({"effect": "core.status.hero.hp += ("}, "not valid JavaScript"),
        ({"effect": "hero.hp += " + "(" * 200 + "1" + ")" * 200}, "limit of 100 levels"),
        ({"effect": "if (core.getFlag('n', 0) >= 2) hero.hp += 9", "talk": [add("flag:n", 1)]}, "flag:n is counted"),
        ({"effect": "if (core.getFlag('n', 0) == 5) hero.hp += 9", "hero": {"flags": {"n": 5}}}, "flag:n is counted"),
        ({"talk": [add("status:hp", 5000, "-="), add("status:hp", 5001), HIDE]}, "a loss"),
        ({"talk": [{"type": "confirm", "yes": [add("status:atk", 1)]}, HIDE]}, "several offers"),
        ({"talk": [UNKNOWN, WIN]}, "'battle'"),
        ({"item": {"cls": "tools", "useItemEffect": "core.boom()"}}, "can be used"),
        ({"slime": {"special": 12}}, "poisons"),
        ({"slime": {"crit": 2}}, "the key 'crit'"),
        ({"slime": {"beforeBattle": [add("status:atk", 1)]}}, "before a fight"),
        ({"level": {"cannotMove": {"1,0": ["right"]}}}, "every direction"),
        ({"level": {"bgmap": [[0, 0, 0, 17]]}}, "every direction"),
        ({"level": {"bgmap": [[0, 0, 0, 0, 0, 17]]}, "talk": [HIDE | {"loc": [5, 0]}]}, "every direction"),
        ({"hero": {"flags": {"__atk_buff__": 2}}}, "changes the engine's rules"),
        ({"level": {"parallelDo": "core.status.hero.hp++"}}, "all the time"),
        ({"hero": {"items": {"constants": {"fly": 1}}}, "level": {"flyPoint": [4, 0]}}, "flyPoint"),
        ({"hero": {"equipment": ["sword1"]}}, "equipment"),
        ({"first": {"startText": [{"type": "hide", "loc": [3, 0]}]}}, "start script"),
    ],
)
def test_what_is_refused(tower, parts, cause):
    with pytest.raises(mota_core.InputError, match=cause):
        mota_core.load_floor(tower(**parts))


def test_a_project_of_version_2_6(tower):
    """The potion gives 2 * 20 HP and the key for the door."""
    level = {"map": [[0, 0, 3, 6, 4, 0]], "item_ratio": 2, "events": {"5,0": [WIN]}}
    folder = tower(level=level, slime={"experience": 7}, hero={"experience": 1})
    edit(folder / "maps.js", lambda tiles: tiles.update({6: {"id": "redDoor", "trigger": "openDoor"}}))
    effect = "/* 血瓶 */ core.status.hero.hp += 20 * ratio;\r\ncore.status.hero.items.keys.redKey++"
    items = {"items": {"potion": {"cls": "items"}}, "itemEffect": {"potion": effect}, "equipCondition": {}}
    (folder / "items.js").write_text(f"var x = {json.dumps(items)}")
    state = mota_core.start(floor := mota_core.load_floor(folder))
    for action in mota_core.solve(floor).route:
        state = state.play(action)
    assert (state.won, state.hero.hp, state.hero.exp, state.hero.red) == (True, 990, 8, 0)


def test_one_message_lists_every_obstacle(tower):
    with pytest.raises(mota_core.InputError) as refusal:
        mota_core.load_floor(tower("core.boom()", [add("status:hp", 1)], {"special": [12, 19]}))
    causes = "4 obstacles", "core.boom", "repeated for a gain", "poisons", "ability 19"
    assert [cause for cause in causes if cause not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("plugins.js", "// none yet"),
        ("plugins.js", "var p = {init: function () { console.log('hi') }}"),
        ("plugins.js", "var p = {crit: function () {\n// off\nvar __enable = false\nif (!__enable) return;\nx() }}"),
        ("functions.js", "var f = {ui: {drawAbout: function () { core.fillText('ui', 'By me', 1, 2) }}, events: {}}"),
    ],
)
def test_code_that_is_harmless(tower, file, code):
    plain = mota_core.load_floor(tower())
    (tower() / file).write_text(code)
    for rules in "game", "game,ASSUME_HARMLESS=1":
        floor = mota_core.load_floor(tower(), rules)
        assert (floor, floor.rules, floor.caveats) == (plain, "game", ())


@pytest.mark.parametrize(
    ("file", "code", "cause"),
    [
        ("plugins.js", "var p = {init: function () { core.enemys.getDamage = x }}", "init could change play"),
        ("plugins.js", "var p = {crit: function () { var __enable = true; if (!__enable) return; x() }}", "crit could"),
        ("plugins.js", "var p = {init: function (a = hero.hp++) {}}", "init could"),
        ("plugins.js", "var p = {init() { hero.hp++ }}", "its value could"),
        ("plugins.js", "var p = {}; core.getDamage = x", "one assignment"),
        ("plugins.js", "var p = {", "line 1: not valid JavaScript"),
        ("functions.js", "var f = {events: {afterBattle: function () {}}}", "events.afterBattle could"),
    ],
)
def test_other_code_is_refused_unless_assumed_harmless(tower, file, code, cause):
    (tower() / file).write_text(code)
    with pytest.raises(mota_core.InputError, match=f"{file}: .*{cause}.* thesis,ASSUME_HARMLESS=1"):
        mota_core.load_floor(tower(), "thesis")
    floor = mota_core.load_floor(tower(), "thesis assume_harmless")
    assert floor.rules == "thesis,ASSUME_HARMLESS=1" and f"{file} is assumed harmless" in floor.caveats[0]


def test_stock_code_is_known_whatever_its_layout(monkeypatch):
    stock = "var f = {enemys: {hit: function (a) { return a - 1; }}}"
    monkeypatch.setattr(
        own_code, "_stock", lambda: {own_code.fingerprint(*next(own_code.entries(assigned_node(stock))))}
    )
    assert not own_code.unrecognised("functions.js", 'f = {"enemys": {"hit": function(a){\r\n// less\nreturn a-1\n}}}')
    for old, new in ("1", "2"), ("hit", "miss"), ("return", "return\n"):
        assert own_code.unrecognised("functions.js", stock.replace(old, new))


def test_a_damage_function_of_its_own_is_refused():
    with pytest.raises(mota_core.InputError, match=r"functions\.js: enemys\.getDamageInfo could change play"):
        mota_core.load_floor(CASES / "own_damage_function")


def test_the_first_difficulty_is_played(tower):
    easy_first = [{"hard": 1, "action": [add("status:hp", 30)]}, {"hard": 2}]
    floor = mota_core.load_floor(tower(main={"levelChoose": easy_first}))
    assert floor.hero.hp == 1030 and "default answers" in floor.caveats[0]


def test_departures_stay_with_their_tower(tower):
    folder = tower(
        name="MT16",
        level={"map": [[2, 0, 3, 4, 0]]},
        talk=[add("flag:16", 1, "="), HIDE],
        effect="if (core.hasFlag('16')) hero.hp += 5",
    )
    assert optimum(folder, "thesis") == optimum(folder) == 955


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_data_file_as_typed(tower, line_end):
    lines = "\ufeff// a { in a comment", "var enemys = {", "slime: {hp: 45, 'atk': 20, def: 2,}, // weak", "};", ""
    folder = tower()
    (folder / "enemys.js").write_text(line_end.join(lines), encoding="utf-8", newline="")
    assert mota_core.load_floor(folder).nodes[-2].monster.hp == 45
