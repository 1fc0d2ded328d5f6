"""Runs the forward search, and allocates the memory that its kernels use."""

from collections.abc import Iterator

import numba
import numpy as np

from mota_core.bounds.priced import NO_PRICES, bounds_at
from mota_core.bounds.priced_kernels import Prices
from mota_core.bounds.weighted import weighted_graph
from mota_core.bounds.weighted_kernels import upper_bounds, weights_by_byte
from mota_core.encoding.encode import Encoding
from mota_core.encoding.packing import is_set
from mota_core.engine.layout import BITS, HP, SPARE, Graph, Scratch
from mota_core.jit.arrays import Ints
from mota_core.jit.intrinsics import worker_for
from mota_core.jit.threads import borrowed_threads, machine_is_busy
from mota_core.search import forward_kernels, store
from mota_core.search.store import BEST_HP, COUNT, CURSOR, PARENT_HASH, Store
from mota_core.search.successors import NO_TRAIL, list_children

_CHILDREN_PER_ROUND = 8_192
_USUAL_WIDTH = 10  # columns; a wider state counts as more than one against the budget, so that it limits memory
_PADDING = 16  # unused entries, so that two threads never share a cache line
_CACHED_COSTS = 1 << 16
_SHORT_SEARCH = 2_000_000  # states
_FIRST_ROWS = 1 << 17
_ROWS_PER_SLICE = 1 << 20


def thread_count() -> int:
    return int(numba.get_num_threads())


def budget_in_rows(max_states: int, width: int) -> int:
    return max_states * _USUAL_WIDTH // max(_USUAL_WIDTH, width)


def new_scratch(graph: Graph, *threads: int) -> Scratch:
    """Working memory for listing children. If a number of threads is given, each array gets a first axis for them."""
    depth, width, children = len(graph.nodes) + 2, BITS + graph.words, 256 + 2 * len(graph.nodes)
    slots = min(1024, 1 << (_CACHED_COSTS // depth).bit_length() - 1)

    def array(rows: int, *columns: int) -> Ints:
        return np.empty((*threads, rows + _PADDING, *columns), np.int64)

    return Scratch(
        path=array(depth, width),
        todo=array(depth, graph.words),
        chain=array(depth),
        trail=array(depth),
        lowest=array(depth),
        children=array(children, width),
        cached_stats=np.full((*threads, slots), -1),
        cached_costs=np.empty((*threads, slots, len(graph.nodes)), np.int64),
    )


def new_store(parts: int, rows: int, width: int, layers: int, hp_can_hurt: bool = False) -> Store:
    counters = np.zeros((parts, store.COUNTERS_WIDTH), np.int64)
    counters[:, CURSOR] = -1
    return Store(
        rows=np.empty((parts, rows, width), np.int64),
        slots=np.zeros((parts, 1 << (rows * 8 // 5).bit_length()), np.int64),
        links=np.empty((parts, rows), np.int32),
        heads=np.full((parts, layers), -1, np.int64),
        counters=counters,
        hp_mask=-int(hp_can_hurt),
    )


class Search:
    """Finds the highest HP of every signature that can be reached from the states in `roots`.

    The search runs when the object is made. It stops early, with `finished` false, if it stores more than `max_states`
    states. With `to_beat`, it looks only for wins with more HP than that, and each win that it finds raises the mark.
    `prices` for a single root let it drop more states.
    """

    def __init__(
        self, encoding: Encoding, roots: Ints, max_states: int, to_beat: int | None = None, prices: Prices | None = None
    ) -> None:
        # Parts cost a little even on one thread. A long search keeps them, since the machine may turn quiet meanwhile.
        parts = 1 if machine_is_busy() and max_states <= _SHORT_SEARCH else thread_count()
        width = len(encoding.start)
        max_states = budget_in_rows(max_states, width)
        self.graph, self._max_states, self._prices = weighted_graph(encoding), max_states, prices
        self.scratches = new_scratch(self.graph, parts)
        outbox_size = self.scratches.children.shape[1] + _CHILDREN_PER_ROUND // parts
        progress = np.zeros(4, np.int64)
        progress[forward_kernels.LAYER], progress[forward_kernels.BUDGET] = -1, min(max_states, 1 << 31)
        progress[forward_kernels.TO_BEAT], progress[forward_kernels.WINS_RAISE_TO_BEAT] = (
            to_beat or 0,
            to_beat is not None,
        )
        self._outboxes = forward_kernels.Outboxes(
            entries=np.empty((parts, parts, outbox_size, width + 1), np.int64),
            counts=np.zeros((parts, parts + _PADDING), np.int64),
            progress=progress,
            byte_weights=weights_by_byte(self.graph),
        )
        self._headroom = parts * outbox_size  # the most rows that one round can add to a part
        hp_can_hurt = encoding.blueprint.hazards.hp_can_hurt
        self.store = new_store(parts, 2 * self._headroom + len(roots), width, encoding.layers, hp_can_hurt)
        self._roots = roots
        store.add_states(self.store, roots, self.graph.words)

        scatter = (
            forward_kernels.scatter_children_of_one_word if self.graph.words == 1 else forward_kernels.scatter_children
        )
        merge = forward_kernels.merge_at_prices if prices else forward_kernels.merge_outboxes
        workers = worker_for(scatter, self._job), worker_for(merge, self._job)
        status = forward_kernels.PAUSED
        with borrowed_threads() as account:
            while status in (forward_kernels.PAUSED, forward_kernels.NEEDS_ROOM):
                if status == forward_kernels.NEEDS_ROOM:
                    self._grow()
                status = forward_kernels.advance(self._job, *workers, account)
        self.finished = status == forward_kernels.FINISHED

    @property
    def _job(self) -> forward_kernels.Job:
        return self.graph, self.store, self._outboxes, self.scratches, self._prices or NO_PRICES

    @property
    def states(self) -> int:
        return int(self.store.counters[:, COUNT].sum()) if self.finished else self._max_states

    @property
    def best_hp(self) -> int:
        """The best win of a finished search, or 0."""
        return int(self.store.counters[:, BEST_HP].max())

    @property
    def layer(self) -> int:
        """The layer that the search had reached when it stopped."""
        return int(self._outboxes.progress[forward_kernels.LAYER])

    def slices(self) -> Iterator[Ints]:
        """All stored states, in blocks of limited size."""
        for rows, count in zip(self.store.rows, self.store.counters[:, COUNT], strict=True):
            for first in range(0, count, _ROWS_PER_SLICE):
                yield rows[first : min(first + _ROWS_PER_SLICE, count)]

    def wins(self) -> Ints:
        return np.concatenate([self._roots[:0], *(rows[is_set(rows, self.graph.won)] for rows in self.slices())])

    def upper_bound(self) -> int:
        """An upper bound on the best win, for a search that did not finish.

        Every win above TO_BEAT passes through a state that is not expanded yet, so the highest bound among those holds.
        A child's bound never exceeds its parent's, so it does not matter how far the threads got in the last layer.
        """
        highest = int(self._outboxes.progress[forward_kernels.TO_BEAT])
        for rows in self.slices():
            bounds = np.empty(len(rows), np.int64)
            upper_bounds(self.graph, rows, bounds)
            counts = np.flatnonzero((bounds > highest) & (layers_of(rows) >= self.layer))
            bounds = bounds[counts]
            if self._prices:
                bounds = np.minimum(bounds, bounds_at(self.graph, self._prices, rows[counts]))
            highest = max(highest, int(bounds.max(initial=0)))
        return highest

    def best_moves(self) -> list[int]:
        """The moves that lead to the best win. The search must have had a single root."""
        state = np.array(max(self.wins().tolist()))
        moves, scratch = list[int](), new_scratch(self.graph)
        while not same_signature(state, self._roots[0]):
            parent = self.store.rows[store.find_by_hash(self.store, state[PARENT_HASH], self.graph.words)]
            moves[:0] = moves_between(self.graph, scratch, parent, state)
            state = parent
        return moves

    def _grow(self) -> None:
        old, counts = self.store, self.store.counters[:, COUNT]
        parts, capacity, width = old.rows.shape
        needed = int(counts.max()) + self._headroom
        if needed > capacity:
            # Rows take no memory until they are written, so it is cheapest to grow in a few large steps.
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


def same_signature(states: Ints, state: Ints) -> np.ndarray:
    """For each of `states`, whether it has the same signature as `state`."""
    equal = states == state
    equal[..., HP] = equal[..., SPARE] = True
    return np.asarray(equal.all(axis=-1))


def moves_between(graph: Graph, scratch: Scratch, parent: Ints, child: Ints) -> list[int]:
    """The chain of moves by which a search stepped from one state to the other."""
    children = scratch.children[: list_children(graph, parent, scratch, NO_TRAIL)]
    list_children(graph, parent, scratch, (same_signature(children, child) & (children[:, HP] == child[HP])).argmax())
    trail: list[int] = scratch.trail.tolist()
    return trail[: trail.index(-1)]
