"""The thesis's own search and its node graph, with and without its fault. It is here to be studied, not to solve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import is_set, members
from mota_core.encoding.pruning import HABIT, NO_PRUNING
from mota_core.engine.layout import HP
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import SOLVE_BUDGET
from mota_core.game.pieces import Action, Kind
from mota_core.jit.arrays import Ints
from mota_core.search.forward import new_store, same_signature
from mota_core.search.store import add_states
from mota_core.thesis import algorithm_kernels
from mota_core.thesis.algorithm_kernels import EVENTS, EXPANDED, ORIGIN, QUEUED, WON
from mota_core.values.state import State
from mota_core.values.winning_sets import obstacle_sets

START = -1
MOST_DECISIONS = 45
_MOST_QUEUED = 10_000_000


class NodeGraph:
    """Each node of this graph is a group of the floor's nodes, or START, and is named after its first member."""

    def __init__(self, board: Board) -> None:
        blueprint, self._nodes = board.encoding(NO_PRUNING).blueprint, board.floor.nodes
        row_major = sorted(range(blueprint.won), key=lambda n: (self._nodes[n].at.level, *self._nodes[n].at[:0:-1]))
        reach = {START: blueprint.start, **{node: blueprint.opens[node] for node in row_major}}
        self.members = {node: [node] for node in reach}
        self.neighbours: dict[int, set[int]] = {node: set() for node in reach}
        for node, bits in reach.items():
            for other in members(bits & ((1 << blueprint.won) - 1)):
                if other != node:
                    self.neighbours[node].add(other)
                    self.neighbours[other].add(node)

    def edges(self) -> list[tuple[int, int]]:
        return [(node, other) for node, near in self.neighbours.items() for other in sorted(near) if node < other]

    def merged(self, chains: bool = True) -> "NodeGraph":
        self._merge(lambda one, other: self._is_item(one) and self._is_item(other))
        if chains:
            self._merge(self._form_a_chain)
        return self

    def obstacles(self) -> list[list[int]]:
        return [group for node, group in self.members.items() if node != START and not self._is_item(node)]

    def _is_item(self, node: int) -> bool:
        return node != START and self._nodes[node].kind == Kind.COLLECT

    def _form_a_chain(self, one: int, other: int) -> bool:
        if any(node == START or self._is_item(node) or self._nodes[node].wins for node in (one, other)):
            return False
        sides = self.neighbours[one] - {other}, self.neighbours[other] - {one}
        joined = all(b in self.neighbours[a] for side in sides for a, b in combinations(side, 2))
        return joined and not sides[0] & sides[1]

    def _merge(self, may_merge: Callable[[int, int], bool]) -> None:
        """Try pairs in row-major order, and start over after each merge."""
        rank = {node: place for place, node in enumerate(self.members)}
        while True:
            pairs = ((a, b) for a, near in self.neighbours.items() for b in sorted(near, key=rank.__getitem__))
            pair = next((pair for pair in pairs if may_merge(*pair)), None)
            if pair is None:
                return
            kept, gone = pair
            self.members[kept] += self.members.pop(gone)
            for node in self.neighbours.pop(gone):
                self.neighbours[node].remove(gone)
                if node != kept:
                    self.neighbours[node].add(kept)
                    self.neighbours[kept].add(node)


@dataclass(frozen=True)
class ThesisResult:
    """What `thesis_search` found."""

    optimum: int | None  # the best win that it found
    winning_sets: int
    states: int  # how many it expanded
    decisions: int  # on the best route
    finished: bool  # False if the budget ran out
    route: tuple[Action, ...]


class ThesisSearch:
    """One run of Algorithm 4.1, made when the object is.

    `recorded` are the steps whose events are kept. `start` is a row of another run's queue. The other
    keywords each change a rule, to find out what it costs.
    """

    def __init__(
        self,
        board: Board,
        published: bool,
        max_states: int,
        recorded: Sequence[int] = (),
        *,
        start: Ints | None = None,
        merge_chains: bool = True,
        most_decisions: int | None = MOST_DECISIONS,
    ) -> None:
        for node in board.floor.nodes:
            if node.kind in (Kind.SHOP, Kind.TALK, Kind.PASSAGE) or node.needs or node.barred_by or node.scale:
                cause = f"Algorithm 4.1 knows only monsters, doors and items, not {node.name} at {node.at}"
                raise InputError(f"{board.floor.name}: {cause}", "unsupported")
        self.board, self.node_graph, encoding = board, NodeGraph(board).merged(merge_chains), board.encoding(HABIT)
        self.groups = self.node_graph.obstacles()
        groups = np.zeros((len(self.groups), 1 + max(map(len, self.groups), default=0)), np.int64)
        for row, group in zip(groups, self.groups, strict=True):
            row[: len(group) + 1] = len(group), *map(encoding.blueprint.kept.index, group)
        room, width = min(max_states, _MOST_QUEUED) + len(groups) + 1, len(encoding.start)
        self.run = run = algorithm_kernels.Frontier(
            groups=groups,
            queue=np.empty((room, width), np.int64),
            fates=np.zeros(room, np.int64),
            counts=np.zeros(4, np.int64),
            events=np.zeros((len(recorded) * (len(groups) + 1), 4), np.int64),
            is_recorded=np.bincount(np.array(recorded, np.int64)),
            trial=np.zeros(width, np.int64),
            is_published=int(published),
        )
        run.queue[0], run.counts[QUEUED] = encoding.start if start is None else start, 1
        algorithm_kernels.fight_for_free(encoding.graph, groups, run.queue[0])
        best = new_store(1, room, width, encoding.layers)
        add_states(best, run.queue[:1], encoding.graph.words)

        self._levels: list[Ints] = []
        first, decisions, self.finished = 0, 0, True
        while self.finished and first < run.counts[QUEUED]:
            end = int(run.counts[QUEUED])
            rows = first + np.argsort(-run.queue[first:end, HP], kind="stable")
            self.finished = algorithm_kernels.take_level(encoding.graph, best, run, rows, decisions == most_decisions)
            self._levels.append(rows)
            first, decisions = end, decisions + 1
        wins = np.flatnonzero(run.fates[: run.counts[QUEUED]] == WON)
        self.best_row = int(wins[run.queue[wins, HP].argmax()]) if len(wins) else None
        self.best_hp = int(run.queue[wins, HP].max(initial=0))
        self.winning_sets = np.unique(obstacle_sets(board, run.queue[wins]), axis=0)

    @cached_property
    def order(self) -> Ints:
        """The rows in the order in which they leave the queue."""
        return np.concatenate(self._levels)

    def step_of(self, row: int) -> int:
        """The step at which a row left the queue, counted from 1."""
        return int((self.order == row).argmax()) + 1

    def rows_like(self, state: Ints) -> Ints:
        """The rows of the queue that differ from this state in HP at most."""
        return np.flatnonzero(same_signature(self.run.queue[: self.run.counts[QUEUED]], state))

    def events(self) -> Ints:
        return self.run.events[: self.run.counts[EVENTS]]

    def path(self, row: int) -> list[tuple[int, int]]:
        """The decisions that led to a row of the queue: each one's group, and the row that it led to."""
        path = []
        while row:
            parent, group = divmod(int(self.run.queue[row, ORIGIN]), len(self.groups))
            path.append((group, row))
            row = parent
        return path[::-1]

    def replay(self, row: int) -> tuple[State, list[int]]:
        """A row's state on the full graph, and every action that leads there."""
        blueprint, nodes = self.board.encoding(HABIT).blueprint, self.board.floor.nodes
        state, route = State(self.board, self.board.start), list[int]()
        for group, reached in [(None, 0), *self.path(row)]:
            chosen = [] if group is None else self.groups[group]
            while legal := state.survivable():
                cleared = [
                    n
                    for n in legal
                    if n in blueprint.room_bit or is_set(self.run.queue[reached], blueprint.cleared_bit[n])
                ]
                free = [node for node in cleared if not legal[node]]
                if not (moves := [node for node in cleared if node in chosen] or free):
                    break
                route.append(min(moves, key=lambda node: (nodes[node].wins, nodes[node].kind != Kind.COLLECT)))
                state = state.after(route[-1])
        return state, route

    def result(self) -> ThesisResult:
        about = len(self.winning_sets), int(self.run.counts[EXPANDED])
        if self.best_row is None:
            return ThesisResult(None, *about, 0, self.finished, ())
        end, route = self.replay(self.best_row)
        actions = tuple(self.board.floor.nodes[node].action for node in route)
        return ThesisResult(
            end.hero.hp if end.won else None, *about, len(self.path(self.best_row)), self.finished, actions
        )


def thesis_search(
    floor: Floor, *, published: bool = False, max_states: int = SOLVE_BUDGET, engine: EngineFile = None
) -> ThesisResult:
    """Run the thesis's search, Algorithm 4.1, for comparison. It can miss the optimum, which `solve` finds.

    Args:
        floor: A floor with nothing but monsters, doors and items.
        published: Keep the fault of the published version, which never expands a set of cleared nodes a second time,
            even with more HP.
        max_states: The most states to queue before giving up.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Returns:
        An object with `optimum` (the best win found, or None), `winning_sets`, `states`, `decisions`, `finished`
        (False if it gave up) and `route`.

    Raises:
        InputError: The floor has a shop or an event.
    """
    return ThesisSearch(Board(with_engine(floor, engine)), published, max_states).result()
