"""A route that is repaired along a game is a real win, and usually the best."""

import random

import numpy as np

import mota_core
from mota_core.encoding.board import Board
from mota_core.routes.planner import follow
from mota_core.values.solve import solve_state
from mota_core.values.state import State
from tests import naive
from tests.random_floors import as_floor, random_floor


def test_repaired_routes_against_the_naive_game():
    pairs = []
    for seed in range(60):
        game, rng = naive.Game(random_floor(seed, things=9)), random.Random(seed)
        board = Board(as_floor(game.floor))
        if not (route := solve_state(board, board.start, 10**6).route):
            continue
        states, known, moves = [mota_core.start(board.floor)], [game.start], []
        while options := [move for move in states[-1].survivable() if not board.floor.nodes[move].wins]:
            moves.append(rng.choice(options))
            states.append(State(board, states[-1].after(moves[-1]).row))
            known.append(game.moves(known[-1])[board.floor.nodes[moves[-1]].action[1:5]])
        found = follow(board, np.array([state.row for state in states]), moves, route, 200_000)
        for low, state in zip(found, known, strict=True):
            assert low <= game.value(state), seed
            if not state.over and game.value(state):
                pairs.append((low, game.value(state)))
    assert sum(low == value for low, value in pairs) > 0.8 * len(pairs) > 50
