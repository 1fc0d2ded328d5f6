"""A state as text, against the naive game."""

import random
import re

import mota_core
from mota_core.agents import state_text
from mota_core.game.abilities import Ability
from tests import naive
from tests.conftest import ROOT
from tests.random_floors import as_floor, random_floor, random_play
from tests.yard import FLOOR

FIELDS = {"HP": "hp", "ATK": "atk", "DEF": "def", "MDEF": "mdef"}


def test_the_text_of_a_small_floor():
    text = mota_core.state_text(mota_core.start(FLOOR).play((1, 0)))
    assert text.startswith("Goal: defeat the boss")
    assert text.endswith(
        """
a . @ Z
# # 2 #

Left on the map:
2 Bat at (2,1): 18 HP, 13 ATK, 2 DEF; would cost 20 HP now
Z Boss at (3,0): 30 HP, 12 ATK, 4 DEF; wins the game; would cost 63 HP now
a Red Gem at (0,0): gives 2 ATK

Hero: 50 HP, 8 ATK, 3 DEF, 3 gold

Options:
0: collect Red Gem at (0,0): gives 2 ATK
1: fight Bat at (2,1): costs 20 HP
2: fight Boss at (3,0): costs 63 HP, which kills the hero"""
    )


def hero_after(hero, option):
    for verb, amounts in re.findall(r"(costs|gives) ([^;]*)", option):
        for amount, label in re.findall(r"(\d+) (\w+)", amounts):
            hero = hero.add({FIELDS.get(label, label.lower()): int(amount) * (1 if verb == "gives" else -1)})
    return hero


def test_the_options_and_the_map_follow_the_naive_game():
    for seed in range(60):
        game = naive.Game(random_floor(seed))
        state, known = mota_core.start(as_floor(game.floor)), game.start
        for move in random_play(game, random.Random(seed), takes_items=False):
            text, afters = mota_core.state_text(state), game.moves(known)
            options = re.findall(r"^(\d+): (.*)", text, re.MULTILINE)
            assert [int(number) for number, _ in options] == list(range(len(afters)))
            for (_, option), action in zip(options, state.actions(), strict=True):
                after = afters[action[1:5]]
                assert ("kills" in option) == (after.hero.hp <= 0) and f"({action.x},{action.y})" in option
                assert ("wins" in option) == (after.over and after.hero.hp > 0)
                assert "kills" in option or hero_after(known.hero, option) == after.hero, (seed, option)
            drawn = "".join(re.findall(r"^\S(?: \S)+$", text, re.MULTILINE)).replace(" ", "")
            assert [tile == "." for tile in drawn] == [s == "." or at in known.cleared for at, s in game.tiles.items()]
            state, known = state.play(next(a for a in state.actions() if a[1:5] == move)), afters[move]
        assert "Options:" not in mota_core.state_text(state)


def test_a_tower_s_events_are_described_until_they_happen():
    tower = mota_core.load_floor(ROOT / "floors" / "lighthouse")
    state = mota_core.start(tower)
    first = mota_core.state_text(state)
    assert (
        "only after Keeper at T0 (0,4) and Lamp at T1 (5,4)" in first
        and "after Captain at T2 (5,1) it has [70 HP, 40 ATK" in first
    )
    for action in mota_core.solve(tower).route:
        state = state.play(action)
    last = mota_core.state_text(state)
    assert "Chandlery" not in last and last.endswith("The game is won.")


def test_every_ability_has_its_rule():
    assert set(state_text._ABILITY_RULES) == set(Ability)


def test_a_text_does_not_depend_on_the_texts_before_it():
    floors = [mota_core.load_floor(ROOT / "floors" / "lighthouse"), *(as_floor(random_floor(n)) for n in range(20))]
    for floor, rng in zip(floors, map(random.Random, range(len(floors))), strict=True):
        start, texts = mota_core.start(floor), {}
        for _ in range(8):
            state = start
            while moves := state.survivable():
                texts[state], state = mota_core.state_text(state), state.after(rng.choice(list(moves)))
        for state, text in texts.items():
            state_text._parts.cache_clear()
            assert mota_core.state_text(state) == text
