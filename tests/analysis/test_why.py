"""Shortfalls, causes and lines on seeded floors and towers, against the naive games."""

import random

import mota_core
from mota_core.review import lines
from mota_core.values.value_table import restore_table, solve_floor
from tests import naive
from tests.judging import AMPLE, judge_plays
from tests.naive_review import FloorRules, Review, TowerRules
from tests.random_floors import as_floor, random_floor, random_play
from tests.random_towers import write_random_tower


def check(floor, rules, plays, seed):
    """With the table, with searches alone, and on a small budget. Returns the causes that were met."""
    solved = solve_floor(floor, AMPLE)
    for stored in {solved.stored, None}:
        judgement = judge_plays(restore_table(solved.board, solved.root, stored, AMPLE), plays)
        Review(rules, complete=True).check(judgement)

    def poor():
        return restore_table(solved.board, solved.root, solved.stored if seed % 4 else None, 2 + seed % 23)

    together = judge_plays(poor(), plays)
    Review(rules, complete=False).check(together)
    name = seed % len(plays)
    for alone, rows in zip(judge_plays(poor(), {name: plays[name]}), together, strict=True):
        assert alone.equals(rows.filter(episode=f"{name}"))
    return set(judgement.mistakes["cause"])


def check_floor(seed):
    drawn, rng = random_floor(seed, things=8), random.Random(seed)
    if seed % 5 == 0:
        drawn["hero"]["mdef"] = rng.choice([0, 20, 40])
        vampire = drawn["monsters"][rng.choice("1Z")]
        vampire |= {"abilities": ["vampire"], "vampire": 1.0, "fixed": 0}
        vampire.pop("strikes", None)
    if seed % 7 == 0:
        drawn["hero"] |= {"atk": rng.randint(2, 7), "def": rng.randint(1, 15)}
    game, rules = naive.Game(drawn), FloorRules(drawn)
    plays = {n: random_play(game, rng, takes_items=n == 0) for n in range(3)}
    return check(as_floor(drawn), rules, plays, seed)


def tower_play(floor, rng):
    state, actions = mota_core.ValueTable(floor, max_states=1).start, []
    while moves := list(state.moves()):
        node = rng.choice([node for node in moves if not floor.nodes[node].wins or rng.random() < 0.2] or moves)
        actions.append(floor.nodes[node].action[1:5])
        state = state.after(node)
    return actions


def check_tower(folder, seed):
    try:
        floor = mota_core.load_floor(write_random_tower(folder, seed, things=5))
    except mota_core.InputError:
        return set()
    if floor.caveats:
        return set()
    rng = random.Random(seed)
    floor = floor if seed % 2 else weakened(folder, floor)
    return check(floor, TowerRules(folder), {n: tower_play(floor, rng) for n in range(3)}, seed)


def weakened(folder, floor):
    """The same tower with little HP, so that more moves lose."""
    data, hp = folder / "data.js", floor.hero.hp
    data.write_text(data.read_text().replace(f'"hero": {{"hp": {hp}', f'"hero": {{"hp": {hp // 5}'))
    return floor.with_hp(hp // 5)


def test_floors():
    causes = set()
    # 109 has the goal `clear` and a target that the best route leaves. In the last three, a vampire drains all HP.
    for seed in [*range(14), 109, 375, 405, 520]:
        print("seed", seed)
        causes |= check_floor(seed)
    assert causes >= {"too_early", "needless", "lethal"}


def test_a_search_takes_over_where_optimal_lines_are_too_many(monkeypatch):
    monkeypatch.setattr(lines, "_WIDEST_LAYER", 0)
    assert set().union(*map(check_floor, range(14, 22))) >= {"needless"}


def test_towers(tmp_path):
    causes = set()
    for seed in range(14):
        print("seed", seed)
        causes |= check_tower(tmp_path / str(seed), seed)
    assert causes >= {"too_early", "needless"}
