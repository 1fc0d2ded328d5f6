"""The thesis's own search, with and without its fault. It is here to be compared and watched, not to be relied on."""

from dataclasses import dataclass

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import is_set
from mota_core.encoding.pruning import HABIT
from mota_core.engine.layout import HP
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import SOLVE_BUDGET
from mota_core.game.pieces import Action, Kind
from mota_core.jit.arrays import Ints
from mota_core.lab import thesis_kernels
from mota_core.lab.node_graph import NodeGraph
from mota_core.lab.thesis_kernels import EVENTS, EXPANDED, ORIGIN, QUEUED, WON
from mota_core.search.forward import new_store, same_signature
from mota_core.search.store import add_states
from mota_core.values.state import State
from mota_core.values.winning_sets import obstacle_sets

MOST_DECISIONS = 45
_MOST_QUEUED = 10_000_000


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

    `start` is a row of another run's queue. The other keywords each change a rule, to find out what it costs.
    """

    def __init__(
        self,
        board: Board,
        published: bool,
        max_states: int,
        events: int = 0,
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
        self.run = run = thesis_kernels.Run(
            groups=groups,
            queue=np.empty((room, width), np.int64),
            fates=np.zeros(room, np.int64),
            counts=np.zeros(4, np.int64),
            events=np.zeros((events, 4), np.int64),
            trial=np.zeros(width, np.int64),
            is_published=int(published),
        )
        run.queue[0], run.counts[QUEUED] = encoding.start if start is None else start, 1
        thesis_kernels.fight_for_free(encoding.graph, groups, run.queue[0])
        best = new_store(1, room, width, encoding.layers)
        add_states(best, run.queue[:1], encoding.graph.words)

        self._levels: list[Ints] = []
        first, decisions, self.finished = 0, 0, True
        while self.finished and first < run.counts[QUEUED]:
            end = int(run.counts[QUEUED])
            rows = first + np.argsort(-run.queue[first:end, HP], kind="stable")
            self.finished = thesis_kernels.take_level(encoding.graph, best, run, rows, decisions == most_decisions)
            self._levels.append(rows)
            first, decisions = end, decisions + 1
        wins = np.flatnonzero(run.fates[: run.counts[QUEUED]] == WON)
        self.best_row = int(wins[run.queue[wins, HP].argmax()]) if len(wins) else None
        self.best_hp = int(run.queue[wins, HP].max(initial=0))
        self.winning_sets = np.unique(obstacle_sets(board, run.queue[wins]), axis=0)

    def step_of(self, row: int) -> int:
        """The step at which a row left the queue, counted from 1."""
        return int((np.concatenate(self._levels) == row).argmax()) + 1

    def rows_like(self, state: Ints) -> Ints:
        """The rows of the queue that differ from this state in HP at most."""
        return np.flatnonzero(same_signature(self.run.queue[: self.run.counts[QUEUED]], state))

    def events(self) -> Ints:
        return self.run.events[: self.run.counts[EVENTS]]

    def count(self, fate: int) -> int:
        """How many of the states that left the queue met this fate."""
        return int((self.run.fates[: self.run.counts[QUEUED]] == fate).sum())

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
