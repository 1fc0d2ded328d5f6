"""Seeded scripted towers against the naive game: each is refused, or right in every state along random play."""

import random

import numpy as np
import pytest

import mota_core
from mota_core.bounds.easier_game import easier_game
from mota_core.bounds.loss_proof import proof_of_loss
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import OPTIMUM
from mota_core.values.plays import replay_nodes, value_plays
from mota_core.values.solve import search_state
from mota_core.values.state import State
from mota_core.values.value_table import solve_floor
from tests.naive_tower import Tower
from tests.pruning_rules import PRUNINGS
from tests.random_towers import write_random_tower

AMOUNTS = [f"status:{name}" for name in ("hp", "atk", "def", "mdef", "money", "exp")] + ["item:yellowKey"]


def random_line(board, naive, rng):
    """The moves, and the product's states, each with its true value."""
    state, known, played, line = State(board, board.start), naive.start, [], []
    while True:
        assert state.hero[:7] == tuple(known.values.get(name, 0) for name in AMOUNTS) or state.hero.hp <= 0
        line.append((state, naive.value(known)))
        if not (moves := list(state.survivable())):
            return played, line
        # A game that ends at the first chance would test little.
        node = rng.choice([node for node in moves if not board.floor.nodes[node].wins] or moves)
        played.append(node)
        state, known = state.after(node), naive.play(known, board.floor.nodes[node].action)


def check_tower(folder, seed, feature=None):
    """Returns the optimum, or None if the tower is refused or is said to be modelled in part."""
    try:
        floor = mota_core.load_floor(write_random_tower(folder, seed, 4 if feature == "gate" else 6, feature))
    except mota_core.InputError as error:
        assert error.code == "unsupported" and "tile (" in str(error), error
        return None
    if floor.caveats:
        return None
    board, rng = Board(floor), random.Random(seed)
    played, line = random_line(board, Tower(folder), rng)
    for turn, (state, value) in enumerate(line):
        for pruning in PRUNINGS if turn in (0, len(line) // 2) else [OPTIMUM]:
            found = search_state(board, state.row, 10**6, pruning=pruning)
            assert found.low == found.high == value, (turn, pruning)
        assert search_state(easier_game(board) or board, state.row, 10**6).high >= value, turn
        assert state.won or not (value and proof_of_loss(board, state.row)), turn

    plays, truth = replay_nodes(board, [played]), np.array([value for _, value in line])
    for budget in 10**6, 4:
        low, high = value_plays(solve_floor(floor, budget), plays).values
        assert (low <= truth).all() and (truth <= high).all() and (budget == 4 or (low == high).all()), budget
    return line[0][1]


@pytest.mark.parametrize("first", range(0, 160, 40))
def test_right_or_refused(tmp_path, first):
    optima = []
    for seed in range(first, first + 40):
        print("seed", seed)
        optima.append(check_tower(tmp_path / str(seed), seed))
    assert sum(map(bool, optima)) >= 10


@pytest.mark.parametrize("feature", ["gate", "excursion"])
def test_gates_and_excursions(tmp_path, feature):
    wins = 0
    for seed in range(40):
        print("seed", seed)
        if check_tower(tmp_path / str(seed), seed, feature):
            wins += feature == "gate" or bool(mota_core.load_floor(tmp_path / str(seed)).excursion)
    assert wins >= 5
