"""A position in a game, for callers that play one action at a time."""

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import is_set, unpack
from mota_core.engine.layout import HP, IMPOSSIBLE, Ints
from mota_core.engine.replay import COST, NODE, step
from mota_core.game.errors import IllegalActionError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Action, Position, Resources


class State:
    """Immutable. Get the first one from `start` or `ValueTable.start`, and the others from `play`."""

    def __init__(self, board: Board, row: Ints) -> None:
        self.board, self.row = board, row

    @property
    def hero(self) -> Resources:
        return Resources(*unpack(self.row).tolist())

    @property
    def won(self) -> bool:
        return bool(self.board.has_won(self.row))

    def actions(self) -> list[Action]:
        """The legal actions by level, x and y. Lethal fights are legal."""
        return [self.board.floor.nodes[node].action for node in self.moves()]

    def cost(self, action: Action | tuple[int, int]) -> int:
        """The HP that a legal action costs."""
        return self.moves()[self.node_of(action)]

    def play(self, action: Action | tuple[int, int]) -> "State":
        """The state after an action, or after acting on (x, y) of level 0. Raises `IllegalActionError`."""
        return self.after(self.node_of(action))

    def moves(self) -> dict[int, int]:
        """The cost of each legal move, by its node."""
        options = self.board.options(self.row[None])
        return dict(zip(options[:, NODE].tolist(), options[:, COST].tolist(), strict=True))

    def survivable(self) -> dict[int, int]:
        return {node: cost for node, cost in self.moves().items() if cost < self.row[HP]}

    def after(self, node: int) -> "State":
        row = self.row.copy()
        step(self.board.graph, row, node)
        return State(self.board, row)

    def costs(self) -> list[int | None]:
        """The HP that each node would cost if it were in reach; None if it cannot be hurt or paid for."""
        return [None if cost == IMPOSSIBLE else cost for cost in self.board.costs(self.row)]

    def has_reached(self, node: int) -> bool:
        """Whether the hero can walk up to the node's tile."""
        return bool(is_set(self.row, node))

    def is_cleared(self, node: int) -> bool:
        bit = self.board.cleared_bits[node]
        return bit != self.board.graph.won and bool(is_set(self.row, bit))

    def node_of(self, action: Action | tuple[int, int]) -> int:
        at, choice = (
            (Position(*action[1:4]), action.choice) if isinstance(action, Action) else (Position(0, *action), None)
        )
        for node in self.moves():
            if (self.board.floor.nodes[node].at, self.board.floor.nodes[node].choice) == (at, choice):
                return node
        raise IllegalActionError(f"no legal action at {at}" + (f" with the choice {choice!r}" if choice else ""))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, State) and self.board.floor == other.board.floor and np.array_equal(self.row, other.row)
        )

    def __hash__(self) -> int:
        return hash(self.row.tobytes())

    def __repr__(self) -> str:
        return f"<State on {self.board.floor.name}: {self.hero.describe()}>"


def start(floor: Floor) -> State:
    """The state before the first action."""
    board = Board(floor)
    return State(board, board.start)
