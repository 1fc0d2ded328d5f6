"""A beam search, which looks quickly for a win that need not be the best."""

from collections.abc import Callable

import numpy as np

from mota_core.bounds.weighted import weighted_graph
from mota_core.encoding.board import Board, Route
from mota_core.encoding.packing import is_set
from mota_core.encoding.pruning import BEAM, Pruning
from mota_core.engine.layout import HP, SPARE, Graph, Scratch
from mota_core.engine.replay import COST
from mota_core.jit.arrays import Ints
from mota_core.routes import beam_kernels
from mota_core.search.forward import moves_between, new_scratch

_PARENT_ROW = SPARE  # in a state of the beam: the row of its parent among the states of the depth before


def typical_cost(board: Board) -> int:
    """An amount of HP to scale weights by: the median potion or, without potions, the median cost of a first move."""
    amounts = [node.gain.hp for node in board.floor.nodes if node.gain.hp]
    return max(1, int(np.median(amounts or board.options(board.start[None])[:, COST].tolist() or [1])))


def children_of(graph: Graph, scratch: Scratch, states: Ints) -> tuple[Ints, Ints]:
    """The children of all states, with LOWEST_HP filled in, and each child's origin (see `beam_kernels.SOURCE`)."""
    count, room = 32 * len(states), -1
    while count > room:
        room, children, origins = count, np.empty((count, states.shape[1]), np.int64), np.empty((count, 2), np.int64)
        count = beam_kernels.branch(graph, states, scratch, children, origins)
    return children[:count], origins[:count]


def beam_route(board: Board, state: Ints, width: int, fights_in_percent: int) -> Route:
    """A beam that scores states by what they hold, and by what the remaining monsters would cost."""
    graph, unit = board.encoding(BEAM).graph, typical_cost(board)
    weights = beam_kernels.BeamWeights(key=unit // 2, worst_fight=50 * unit, fights_in_percent=fights_in_percent)

    def score(states: Ints) -> Ints:
        scores = np.empty(len(states), np.int64)
        beam_kernels.score_states(graph, weights, states, scores)
        return scores

    return scored_beam_route(board, BEAM, state, width, score)


def scored_beam_route(board: Board, pruning: Pruning, state: Ints, width: int, score: Callable[[Ints], Ints]) -> Route:
    """Keep the `width` best-scoring states at each depth. Returns the best win, or else the longest route."""
    graph = weighted_graph(board.encoding(pruning))
    scratch, depths = new_scratch(graph), [board.project(pruning, state[None])]
    best_depth, best = 0, depths[0][0] * 0
    while len(depths[-1]):
        children, origins = children_of(graph, scratch, depths[-1])
        children[:, _PARENT_ROW], by_hp = origins[:, beam_kernels.SOURCE], np.argsort(-children[:, HP], kind="stable")
        distinct = children[
            by_hp[np.sort(np.unique(origins[by_hp, beam_kernels.SIGNATURE_HASH], return_index=True)[1])]
        ]
        won = is_set(distinct, graph.won)
        if won.any() and distinct[won][0, HP] > best[HP]:
            best_depth, best = len(depths), distinct[won][0]
        distinct = distinct[~won]
        depths.append(distinct[np.argsort(-score(distinct), kind="stable")[:width]])
    moves, child = list[int](), best if best_depth else depths[-2][0]
    for states in depths[: best_depth or len(depths) - 2][::-1]:
        moves[:0] = moves_between(graph, scratch, states[child[_PARENT_ROW]], child)
        child = states[child[_PARENT_ROW]]
    return board.replay_route(pruning, state, moves, int(best[HP]))
