"""No pruning rule changes a value, and no number of threads changes a result."""

import dataclasses

import numba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mota_core
from mota_core.agents.random_play import random_games
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import NO_PRUNING, OPTIMUM, Pruning
from mota_core.jit.threads import ACCOUNT, CREDIT
from mota_core.search.backward import whole_table
from mota_core.values.solve import search_state
from mota_core.values.state import State
from tests.pruning_rules import PRUNINGS, RULES
from tests.random_floors import as_floor, maze_floor, random_floor


@settings(max_examples=100)
@given(seed=st.integers(0, 10**6), turns=st.integers(0, 4))
def test_on_and_off(seed, turns):
    board = Board(as_floor(random_floor(seed, things=14, side=5)))
    state = State(board, board.start)
    for turn in range(turns):
        if moves := list(state.survivable()):
            state = state.after(moves[(seed + turn) % len(moves)])
    plain = search_state(board, state.row, 10**7, pruning=NO_PRUNING)
    assert plain.exact
    for pruning in PRUNINGS[1:]:
        found = search_state(board, state.row, 10**7, pruning=pruning)
        assert (found.low, found.high) == (plain.low, plain.high), pruning


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_prunes(rule):
    boards = [Board(as_floor(random_floor(seed, things=14, side=5))) for seed in range(40)]
    boards.append(Board(as_floor(maze_floor(0, rooms=3) | {"map": [["q#q#q#q", "1#1#2#2", "@.....Z"]]})))
    with_rule = Pruning(pickups=True) if rule == "pickups" else OPTIMUM  # `rooms` leaves nothing for `pickups` to do
    prunings = with_rule, dataclasses.replace(with_rule, **{rule: False})
    on, off = (sum(search_state(b, b.start, 10**7, pruning=pruning).states for b in boards) for pruning in prunings)
    assert on < off


@pytest.mark.parametrize("seed", range(4))
def test_two_searches_agree_on_floors_too_large_for_the_naive_game(seed):
    board = Board(as_floor(maze_floor(seed, rooms=3)))
    table, state = whole_table(board, 10**7), State(board, board.start)
    for move in next(next(random_games(board, 1, seed)).listed()):
        assert table.values(state.row[None])[0] == search_state(board, state.row, 10**7).low
        state = state.after(move)


@pytest.mark.skipif(numba.config.NUMBA_NUM_THREADS < 2, reason="needs two threads")
@pytest.mark.parametrize("max_states", [9_000, 10**7])
def test_threads_change_nothing(max_states):
    floor, results = as_floor(maze_floor(1, rooms=5)), []
    for threads, credit in (1, 0), (2, -(10**5)), (2, 10**7):
        numba.set_num_threads(threads)
        ACCOUNT[CREDIT] = credit
        results.append(mota_core.solve(floor, max_states=max_states))
    numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)
    assert results[0] == results[1] == results[2] and results[0].states >= 9_000 and results[0].optimum
    assert results[0].exact == (max_states > 9_000)
