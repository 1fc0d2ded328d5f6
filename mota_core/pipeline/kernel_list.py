"""The kernels that an ordinary run needs, each with the types of its arguments, so that they can compile side by side.

This only saves time: a kernel that is missing here is compiled by the first job that calls it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from msgspec.structs import replace

from mota_core.bounds import weighted_kernels
from mota_core.bounds.priced import NO_PRICES
from mota_core.encoding import formula
from mota_core.encoding.board import Board
from mota_core.encoding.projection_kernels import Projection, project
from mota_core.engine import moves, replay
from mota_core.formats.floors.drawn import read_drawn
from mota_core.game.floor import Engine
from mota_core.jit.compiler import compile_worker
from mota_core.review import line_kernels
from mota_core.search import backward_kernels, forward_kernels, needs_kernels, store, successors
from mota_core.search.forward import new_scratch, new_store
from mota_core.values.rules_check import check_rules

_ANY_FLOOR = 'map = "@ Z"\nhero = { hp = 1, atk = 1 }\nmonsters.Z = { hp = 1, atk = 0, def = 0, boss = true }'


def _kernel(kernel: Any, *arguments: object) -> None:
    kernel.compile(tuple(map(numba.typeof, arguments)))


def compile_formula(engine: Engine | None) -> None:
    """Raises `InputError` if the formula does not compile, or the moves do not fit the solver."""
    Board(replace(read_drawn(_ANY_FLOOR, "example"), engine=engine))
    check_rules()


def compile_steps() -> list[list[Callable[[], object]]]:
    """Each inner list is for one process, since its kernels share their helpers. The slowest come first."""
    graph = Board(read_drawn(_ANY_FLOOR, "example")).graph
    row, rows = np.zeros(1, np.int64), np.zeros((1, 1), np.int64)
    table, scratch, scratches = new_store(1, 1, 1, 1), new_scratch(graph), new_scratch(graph, 1)
    fronts = backward_kernels.Fronts(np.zeros((1, 1, 1), np.int32), rows[None])
    stack = needs_kernels.Stack(rows, rows, row)
    forward = graph, table, forward_kernels.Outboxes(rows[None, None], rows, row, rows[None]), scratches, NO_PRICES
    backward, drained = (graph, table, fronts, scratches, 0), (graph, table, scratches, rows, rows, row)
    return [
        [
            partial(_kernel, replay.open_passages, graph, row),
            partial(_kernel, replay.step, graph, row, 0),
            partial(_kernel, replay.complete_route, graph, row, row, row, row),
            partial(_kernel, replay.replay, graph, row, row, rows, row, rows, rows),
            partial(_kernel, replay.play_options, graph, rows, rows, rows),
            partial(_kernel, replay.list_options, graph, rows, rows),
            partial(_kernel, moves.list_costs, graph, row, row),
            partial(_kernel, line_kernels.make_safe_moves, graph, graph, rows, rows, rows, row),
            partial(_kernel, line_kernels.trim, graph, row, row, rows, row),
        ],
        [
            partial(_kernel, successors.list_children, graph, row, scratch, 0),
            partial(compile_worker, backward_kernels.back_up_part, backward),
            partial(compile_worker, backward_kernels.search_table_part, drained),
            partial(_kernel, needs_kernels.find_needs, graph, table, stack, scratch, 0, rows, row),
        ],
        [partial(compile_worker, forward_kernels.scatter_children_of_one_word, forward)],
        [
            partial(_kernel, forward_kernels.advance, forward, 0, 0, row),
            partial(_kernel, backward_kernels.back_up_layer, backward, 0, True, row),
            partial(_kernel, backward_kernels.search_table, drained, 0, row),
        ],
        [
            partial(_kernel, store.add_states, table, rows, 0),
            partial(compile_worker, forward_kernels.merge_outboxes, forward),
            partial(_kernel, store.find_by_hash, table, 0, 0),
            partial(_kernel, store.list_layers, rows, row),
            partial(_kernel, store.rehash, rows, rows),
        ],
        [partial(_kernel, backward_kernels.look_up, graph, table, fronts, rows, row, row)],
        [partial(_kernel, project, graph, graph, Projection(row, row, rows, 0), rows, rows)],
        [partial(_kernel, weighted_kernels.upper_bounds, graph, rows, row)],
        [partial(_kernel, formula.fill_costs, graph.damage, graph.monsters, 0, row, row, row, rows[None])],
    ]
