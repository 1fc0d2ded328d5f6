"""The integer programme that improves what a route buys."""

import random

from mota_core.encoding.board import Board, Route
from mota_core.routes.purchases import with_best_purchases
from tests.naive import Game
from tests.random_floors import as_floor, random_floor, random_play


def improved(floor, actions):
    """The final HP that is claimed for the better route, and its actions."""
    board = Board(as_floor(floor))
    keys = [(*node.at, node.choice) for node in board.floor.nodes]
    route = Route(Game(floor).play(actions).hero.hp, [keys.index(action) for action in actions])
    better = with_best_purchases(board, board.start, route)
    return better.final_hp, [keys[index] for index in better.nodes]


def test_stats_that_no_fight_needs_become_hp():
    floor = {
        "goal": "boss",
        "map": [["$@Z"]],
        "hero": {"hp": 100, "atk": 8, "def": 0, "gold": 27},
        "monsters": {"Z": {"hp": 10, "atk": 30, "def": 0, "boss": True}},
        "items": {},
        "shop": {"price": 5, "rise": 0, "hp": 20, "atk": 2, "def": 2, "mdef": 0},
    }
    wasteful = [(0, 0, 0, "atk")] * 3 + [(0, 0, 0, "def"), (0, 2, 0, None)]
    # One purchase of ATK kills the boss in one blow, and the gold pays for four of HP.
    assert improved(floor, wasteful)[0] == 100 + 4 * 20 == Game(floor).value(Game(floor).start)


def test_the_naive_game_replays_each_result():
    gains = []
    for seed in range(200):
        floor = random_floor(seed, things=5)
        floor["hero"]["gold"] += 9
        floor["shop"] |= {"rise": 0, "hp": 20}
        if "$" in str(floor["map"]) and (game := Game(floor)).value(game.start):
            actions = random_play(game, random.Random(seed), takes_items=True, skill=1)
            final_hp, better = improved(floor, actions)
            assert game.play(better).over and game.play(better).hero.hp == final_hp, seed
            gains.append(final_hp - game.play(actions).hero.hp)
    assert min(gains) == 0 and sum(gain > 0 for gain in gains) > len(gains) / 3 > 10
