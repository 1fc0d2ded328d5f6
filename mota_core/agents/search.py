"""The player that looks a fixed number of decisions ahead. docs/lab.md states its rules."""

from itertools import count
from typing import NamedTuple

import numpy as np

from mota_core.agents.random_play import habitual_player
from mota_core.agents.random_play_kernels import follow_habit
from mota_core.agents.search_kernels import DEAD_END, OUT_OF_BUDGET, OUT_OF_ROOM, WIN, look_ahead, worth
from mota_core.encoding.board import Board
from mota_core.game.errors import InputError
from mota_core.game.pieces import Action
from mota_core.search.forward import new_store
from mota_core.values.state import State

_FIRST_ROOM = 1 << 10  # states
_LARGEST = 1 << 60  # a depth or budget that is as good as endless, and still fits a kernel's integers

_MOST_PLANS, _MOVES_FOR_PLANS = 4, 300_000


class Plan(NamedTuple):
    steps: list[tuple[int, int]]  # each decision's node and cost
    end: State


class SearchGame(NamedTuple):
    turns: list[tuple[Action, bool, int]]  # each action, whether it was automatic, and the HP after it
    won: bool
    hopeless: bool  # every line from the start was followed to a dead end, so no greater depth can win


class LeastDepth(NamedTuple):
    wins: bool | None  # whether any depth wins; None if the budget ran out first
    depth: int | None
    losing_depth: int  # every depth up to this one was played, and lost


class _Searcher:
    """Plays games on one board. All of them together try at most `max_states` moves, and fewer on a large map."""

    def __init__(self, board: Board, max_states: int) -> None:
        self._board, self._player = board, habitual_player(board)
        self._budget = min(max_states, _LARGEST) // -(-len(board.start) // 10)

    def _choose(self, state: State, depth: int) -> tuple[int, int]:
        """The move, or OUT_OF_BUDGET, and its score. Most searches are small, so the room grows only on demand."""
        room, board = _FIRST_ROOM, self._board
        while True:
            seen, choices = (
                new_store(1, room, len(board.start), 0, hp_can_hurt=True),
                np.empty_like(self._player.choices),
            )
            move, score, tried = look_ahead(board.graph, self._player, seen, choices, state.row, depth, self._budget)
            if move != OUT_OF_ROOM:
                self._budget -= tried
                return move, score
            room *= 4

    def _decided(self, state: State, node: int) -> State:
        """The state after a move, and after the pickups and free fights that follow."""
        row = state.after(node).row
        follow_habit(self._board.graph, self._player, row[None])
        return State(self._board, row)

    def _best_line(self, state: State, node: int, depth: int) -> Plan | None:
        """The best line that begins with the node, or None if the budget runs out."""
        steps = []
        for decisions_left in range(depth - 1, -1, -1):
            steps.append((node, state.moves()[node]))
            state = self._decided(state, node)
            if not (decisions_left and state.survivable()):
                break
            if (node := self._choose(state, decisions_left)[0]) == OUT_OF_BUDGET:
                return None
        return Plan(steps, state)

    def plans(self, state: State, depth: int) -> list[Plan] | None:
        """The best few lines that begin differently and are no dead ends, in the order of their first moves."""
        scored = []
        for node in state.survivable():
            if not (plan := self._best_line(state, node, depth)):
                return None
            if plan.end.won or plan.end.survivable():
                scored.append((WIN + plan.end.hero.hp if plan.end.won else worth(plan.end.row), plan))
        best = sorted(scored, key=lambda entry: -entry[0])[:_MOST_PLANS]
        return sorted((plan for _, plan in best), key=lambda plan: plan.steps)

    def play(self, depth: int) -> SearchGame | None:
        """One game, or None if the budget runs out."""
        state, turns, scores = State(self._board, self._board.start), [], []
        while moves := state.survivable():
            node = next(iter(state.habitual_moves(moves)), None)
            automatic = node is not None
            if node is None:
                node, score = self._choose(state, min(depth, _LARGEST))
                if node == OUT_OF_BUDGET:
                    return None
                scores.append(score)
            state = state.after(node)
            turns.append((self._board.floor.nodes[node].action, automatic, state.hero.hp))
        return SearchGame(turns, state.won, not state.won and (not scores or scores[0] == DEAD_END))


def candidate_plans(state: State, depth: int) -> tuple[int, list[Plan]]:
    """The plans of the greatest depth, up to this one, that fits a fixed budget. A depth of 1 needs no search."""
    while (plans := _Searcher(state.board, _MOVES_FOR_PLANS).plans(state, depth)) is None:
        depth -= 1
    return depth, plans


def search_game(board: Board, depth: int, max_states: int) -> SearchGame:
    if game := _Searcher(board, max_states).play(depth):
        return game
    raise InputError(
        f"{board.floor.name}: a game at depth {depth} needs more than the budget of {max_states:,} states; "
        "lower the depth or raise --max-states",
        "too_large",
    )


def least_depth(board: Board, max_states: int) -> LeastDepth:
    """Try the depths in turn, since a greater one can lose where a smaller one wins."""
    searcher = _Searcher(board, max_states)
    for depth in count(1):
        game = searcher.play(depth)
        if game is None:
            break
        if game.won:
            return LeastDepth(True, depth, depth - 1)
        if game.hopeless:
            return LeastDepth(False, None, depth)
    return LeastDepth(None, None, depth - 1)
