"""Runs the forward search, and owns its memory."""

from collections.abc import Iterator

import numba
import numpy as np

from mota_core.encoding.encode import Encoding
from mota_core.encoding.packing import is_set
from mota_core.engine.intrinsics import worker_for
from mota_core.engine.layout import BITS, HP, SPARE, Graph, Ints, Scratch
from mota_core.search import forward_kernels, store
from mota_core.search.bounds import upper_bounds
from mota_core.search.store import BEST_HP, COUNT, CURSOR, PARENT_HASH, Store
from mota_core.search.successors import NO_TRAIL, list_children

_LETTERS_PER_ROUND = 8_192
_USUAL_WIDTH = 10  # a wider state counts for more against the budget, which thereby bounds memory
_FIRST_ROWS = 1 << 17
_ROWS_PER_SLICE = 1 << 20


def thread_count() -> int:
    return int(numba.get_num_threads())


def new_scratch(graph: Graph, *threads: int) -> Scratch:
    """Working memory; with `threads`, one for each along a first axis."""
    depth, width, children = len(graph.nodes) + 2, BITS + graph.words, 256 + 2 * len(graph.nodes)
    shapes = (depth, width), (depth, graph.words), (depth,), (depth,), (depth,), (children, width)
    # The padding keeps two threads off each other's cache lines.
    return Scratch(*(np.empty((*threads, rows + 16, *rest), np.int64) for rows, *rest in shapes))


def new_store(parts: int, rows: int, width: int, layers: int) -> Store:
    tally = np.zeros((parts, store.TALLY_WIDTH), np.int64)
    tally[:, CURSOR] = -1
    return Store(
        rows=np.empty((parts, rows, width), np.int64),
        slots=np.zeros((parts, 1 << (rows * 8 // 5).bit_length()), np.int64),
        links=np.empty((parts, rows), np.int32),
        heads=np.full((parts, layers), -1, np.int64),
        tally=tally,
    )


class Search:
    """The highest HP of every key that the roots lead to, or as many layers of them as the budget allows.

    With `to_beat`, only wins above it are sought, and each win found raises it.
    """

    def __init__(self, encoding: Encoding, roots: Ints, max_states: int, to_beat: int | None = None) -> None:
        parts, width = thread_count(), len(encoding.start)
        max_states = max_states * _USUAL_WIDTH // max(_USUAL_WIDTH, width)
        self.graph, self._max_states = encoding.graph, max_states
        self.scratches = new_scratch(self.graph, parts)
        letters = self.scratches.children.shape[1] + _LETTERS_PER_ROUND // parts
        progress = np.zeros(4, np.int64)
        progress[forward_kernels.LAYER], progress[forward_kernels.BUDGET] = -1, min(max_states, 1 << 31)
        progress[forward_kernels.TO_BEAT], progress[forward_kernels.RAISE_THE_BAR] = to_beat or 0, to_beat is not None
        mail = np.empty((parts, parts, letters, width + 1), np.int64)
        self._post = forward_kernels.Outboxes(mail, np.zeros((parts, parts + 16), np.int64), progress)
        self._headroom = parts * letters
        self.store = new_store(parts, 2 * self._headroom + len(roots), width, encoding.layers)
        self._roots = roots
        store.add_states(self.store, roots, self.graph.words)

        send = (
            forward_kernels.scatter_children_of_one_word if self.graph.words == 1 else forward_kernels.scatter_children
        )
        workers = [worker_for(worker, self._job) for worker in (send, forward_kernels.merge_outboxes)]
        while (status := forward_kernels.advance(self._job, *workers)) in (
            forward_kernels.PAUSED,
            forward_kernels.NEEDS_ROOM,
        ):
            if status == forward_kernels.NEEDS_ROOM:
                self._grow()
        self.finished = status == forward_kernels.FINISHED

    @property
    def _job(self) -> tuple[Graph, Store, forward_kernels.Outboxes, Scratch]:
        return self.graph, self.store, self._post, self.scratches

    @property
    def states(self) -> int:
        return int(self.store.tally[:, COUNT].sum()) if self.finished else self._max_states

    @property
    def best_hp(self) -> int:
        """The best win of a finished search, or 0."""
        return int(self.store.tally[:, BEST_HP].max())

    @property
    def layer(self) -> int:
        """How far it got."""
        return int(self._post.progress[forward_kernels.LAYER])

    def slices(self) -> Iterator[Ints]:
        for rows, count in zip(self.store.rows, self.store.tally[:, COUNT], strict=True):
            for first in range(0, count, _ROWS_PER_SLICE):
                yield rows[first : min(first + _ROWS_PER_SLICE, count)]

    def wins(self) -> Ints:
        return np.concatenate([self._roots[:0], *(rows[is_set(rows, self.graph.won)] for rows in self.slices())])

    def upper_bound(self) -> int:
        """Of an unfinished search: every better win passes through a state that it has not expanded.

        A child's bound never exceeds its parent's, so it does not matter how far the threads got in the last layer.
        """
        highest = int(self._post.progress[forward_kernels.TO_BEAT])
        for rows in self.slices():
            bounds = np.empty(len(rows), np.int64)
            upper_bounds(self.graph, rows, bounds)
            highest = max(highest, int(bounds[layers_of(rows) >= self.layer].max(initial=0)))
        return highest

    def best_moves(self) -> list[int]:
        """The moves from the only root to the best win."""
        state = np.array(max(self.wins().tolist()))
        moves: list[int] = []
        while not same_but_for_hp(state, self._roots[0]):
            parent = self.store.rows[store.find_by_hash(self.store, state[PARENT_HASH], self.graph.words)]
            moves[:0] = moves_between(self.graph, parent, state)
            state = parent
        return moves

    def _grow(self) -> None:
        old, counts = self.store, self.store.tally[:, COUNT]
        parts, capacity, width = old.rows.shape
        needed = int(counts.max()) + self._headroom
        if needed > capacity:
            # Rows cost no memory until they are written, so few large steps are best.
            enough = self._max_states * 21 // (20 * parts) + 2 * self._headroom
            capacity = max(2 * needed if enough < needed else min(enough, 64 * capacity), _FIRST_ROWS)
            rows, links = np.empty((parts, capacity, width), np.int64), np.empty((parts, capacity), np.int32)
            for part, count in enumerate(counts):
                rows[part, :count], links[part, :count] = old.rows[part, :count], old.links[part, :count]
            self.store = self.store._replace(rows=rows, links=links)
        if needed > old.slots.shape[1] * 5 // 8:
            slots = np.zeros((parts, old.slots.shape[1] * (4 if needed < _ROWS_PER_SLICE else 2)), np.int64)
            store.rehash(old.slots, slots)
            self.store = self.store._replace(slots=slots)


def layers_of(states: Ints) -> Ints:
    layers = np.empty(len(states), np.int64)
    store.list_layers(states, layers)
    return layers


def same_but_for_hp(states: Ints, state: Ints) -> np.ndarray:
    equal = states == state
    equal[..., HP] = equal[..., SPARE] = True
    return np.asarray(equal.all(axis=-1))


def moves_between(graph: Graph, parent: Ints, child: Ints) -> list[int]:
    """The chain of moves by which a search stepped from one state to the other."""
    scratch = new_scratch(graph)
    children = scratch.children[: list_children(graph, parent, scratch, NO_TRAIL)]
    list_children(graph, parent, scratch, (children[:, HP] * same_but_for_hp(children, child)).argmax())
    trail: list[int] = scratch.trail.tolist()
    return trail[: trail.index(-1)]
