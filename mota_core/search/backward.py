"""Value tables: the value of every state that can be reached from some roots.

Only the few states that can still win are stored, so a reachable state that is missing from a table is lost.
"""

from typing import BinaryIO

import numpy as np

from mota_core.bounds.weighted import weighted_graph
from mota_core.encoding.board import Board
from mota_core.encoding.pruning import TABLE, Pruning
from mota_core.engine.layout import HP
from mota_core.jit.arrays import Ints
from mota_core.jit.intrinsics import worker_for
from mota_core.jit.threads import borrowed_threads
from mota_core.search import backward_kernels
from mota_core.search.backward_kernels import FIRST, LAST, Fronts
from mota_core.search.forward import Search, layers_of, new_scratch, new_store, thread_count
from mota_core.search.forward_kernels import WORTH_THREADS
from mota_core.search.store import COUNT, CURSOR, PAIRS, add_states

_PAIRS_PER_STATE = 4


class StoredValues:
    def __init__(self, board: Board, pruning: Pruning, states: Ints, lengths: Ints, pairs: Ints) -> None:
        """`states` are sorted by layer. `pairs` holds their fronts in the same order, and `lengths` the sizes."""
        self._board, self._pruning, self._lengths = board, pruning, lengths
        encoding = board.encoding(pruning)
        self._graph, self.states, self.pairs = weighted_graph(encoding), states, pairs
        self._store = new_store(1, len(states) + 1, len(encoding.start), encoding.layers, board.hazards.hp_can_hurt)
        add_states(self._store, states, self._graph.words)
        ends = np.cumsum(lengths)
        self._fronts = Fronts(np.stack([ends - lengths, ends], axis=1).astype(np.int32)[None], pairs[None])

    def save(self, file: BinaryIO) -> None:
        np.savez(file, states=self.states, lengths=self._lengths, pairs=self.pairs)

    @classmethod
    def load(cls, board: Board, file: BinaryIO) -> "StoredValues":
        """Read a table that `whole_table` built and `save` wrote."""
        with np.load(file) as arrays:
            return cls(board, TABLE, arrays["states"], arrays["lengths"], arrays["pairs"])

    def values(self, states: Ints) -> Ints:
        """The value of each state of the full graph, or 0 if it is lost. Each must be reachable from the roots."""
        return self.own_values(self._board.project(self._pruning, states))

    def own_values(self, states: Ints) -> Ints:
        """Like `values`, for states of the table's own search graph. They are settled in place."""
        rows, found = np.empty((2, len(states)), np.int64)
        backward_kernels.look_up(self._graph, self._store, self._fronts, states, rows, found)
        if not self._board.hazards.fronts_serve and (in_table := rows >= 0).any():
            queries, which = np.unique(
                np.stack([rows[in_table], states[in_table, HP]], axis=1), axis=0, return_inverse=True
            )
            best_hp = np.zeros((thread_count(), len(self.states)), np.int64)
            answers, scratches = np.empty(len(queries), np.int64), new_scratch(self._graph, thread_count())
            job = self._graph, self._store, scratches, best_hp, np.ascontiguousarray(queries), answers
            with borrowed_threads() as account:
                backward_kernels.search_table(job, worker_for(backward_kernels.search_table_part, job), account)
            found[in_table] = answers[which.ravel()]
        return np.asarray(found)


def whole_table(board: Board, max_states: int) -> StoredValues | None:
    """The table for every state that play can reach, or None if the floor has none within the budget."""
    return build_table(board, TABLE, board.start[None], max_states) if board.hazards.one_table_serves else None


def build_table(board: Board, pruning: Pruning, roots: Ints, max_states: int) -> StoredValues | None:
    """The table for `roots`, which are states of the full graph, and all that follows. None if over the budget."""
    encoding = board.encoding(pruning)
    search = Search(encoding, board.project(pruning, roots[roots[:, HP] > 0]), max_states)
    fronts = (
        _back_up(search, int(board.hazards.fronts_serve), _PAIRS_PER_STATE * max_states) if search.finished else None
    )
    if fronts is None:
        return None
    states, lengths, firsts, pairs = [], [], [], list[Ints]()
    for part, (count, pair_count) in enumerate(search.store.counters[:, [COUNT, PAIRS]]):
        spans = fronts.spans[part, :count]
        live = np.flatnonzero(spans[:, LAST] > spans[:, FIRST])
        states.append(search.store.rows[part, live])
        lengths.append(spans[live, LAST] - spans[live, FIRST])
        firsts.append(spans[live, FIRST] + sum(map(len, pairs)))
        pairs.append(fronts.pairs[part, :pair_count])
    order = np.argsort(layers_of(np.concatenate(states)), kind="stable")
    sizes = np.concatenate(lengths)[order].astype(np.int64)
    picked = np.repeat(np.concatenate(firsts)[order] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    return StoredValues(board, pruning, np.concatenate(states)[order], sizes, np.concatenate(pairs)[picked])


def _back_up(search: Search, additive: int, max_pairs: int) -> Fronts | None:
    """Run the backward pass from the last layer to the first. Returns None if it takes more than `max_pairs`."""
    store = search.store
    parts = len(store.rows)
    fronts = Fronts(
        np.zeros((parts, store.counters[:, COUNT].max(), 2), np.int32), np.empty((parts, 4096, 2), np.int64)
    )
    worker = worker_for(backward_kernels.back_up_part, (search.graph, store, fronts, search.scratches, additive))
    for layer in np.flatnonzero((store.heads >= 0).any(axis=0) if search.best_hp else [])[::-1]:
        store.counters[:, CURSOR] = store.heads[:, layer]
        while True:
            job = search.graph, store, fronts, search.scratches, additive
            with borrowed_threads() as account:
                backward_kernels.back_up_layer(job, worker, search.states > WORTH_THREADS, account)
            if store.counters[:, PAIRS].sum() > max_pairs:
                return None
            if (store.counters[:, CURSOR] < 0).all():
                break
            fronts = fronts._replace(pairs=np.concatenate([fronts.pairs, fronts.pairs], axis=1))
    return fronts
