"""A position in a game, for callers that play one action at a time."""

from enum import IntEnum

from mota_core.encoding.board import Board
from mota_core.encoding.packing import as_integer, hero_of, is_set, members
from mota_core.engine.layout import BITS, HP, IMPOSSIBLE
from mota_core.engine.replay import COST, NODE, step
from mota_core.formats.engine_file import EngineFile, with_engine
from mota_core.game.errors import IllegalActionError
from mota_core.game.floor import Floor, Node
from mota_core.game.pieces import Action, Kind, Position, Resources
from mota_core.jit.arrays import Ints


class Habit(IntEnum):
    """The moves that a player makes without thinking, in the order in which it makes them."""

    PICKUP = 1
    FREE_FIGHT = 2


def habit_of(node: Node, cost: int, *, greedy: bool = False) -> Habit | None:
    """Whether a move that costs this much HP is a pickup, a free fight, or neither.

    A move that ends the game is neither. A `greedy` player, such as the thesis's heuristic, makes that move too, and
    its pickups are all the items and gifts that have no price.
    """
    if node.wins and not greedy:
        return None
    if node.kind == Kind.FIGHT:
        return None if cost else Habit.FREE_FIGHT
    if greedy:
        return Habit.PICKUP if node.kind in (Kind.COLLECT, Kind.TALK) and not any(node.price) else None
    return Habit.PICKUP if node.kind == Kind.COLLECT else None


class State:
    """A position in a game: what the hero has, and what is left on the map. It is immutable and hashable.

    Get the first state from `start` or `ValueTable.start`, and the later ones from `play`. The public members are
    `hero`, `won`, `actions`, `cost` and `play`. The others serve this package, and name a move by its node's index in
    `Floor.nodes`.
    """

    def __init__(self, board: Board, row: Ints) -> None:
        self.board, self.row = board, row
        self._hero: Resources | None = None

    @property
    def hero(self) -> Resources:
        """The hero's HP, ATK, DEF, MDEF, gold, EXP and keys."""
        if self._hero is None:
            self._hero = hero_of(self.row)
        return self._hero

    @property
    def won(self) -> bool:
        """Whether the hero has reached the floor's goal alive."""
        return bool(self.board.has_won(self.row))

    def actions(self) -> list[Action]:
        """The legal actions, ordered by level, x and y. A lethal fight is legal. A finished game has none."""
        return [self.board.floor.nodes[node].action for node in self.moves()]

    def cost(self, action: Action | tuple[int, int]) -> int:
        """The HP that an action would cost.

        Args:
            action: One of `actions()`, or the (x, y) of a tile on level 0.

        Raises:
            IllegalActionError: The action is not legal in this state.
        """
        return self.moves()[self.node_of(action)]

    def play(self, action: Action | tuple[int, int]) -> "State":
        """Return the state after an action. This state does not change.

        Args:
            action: One of `actions()`, or the (x, y) of a tile on level 0.

        Raises:
            IllegalActionError: The action is not legal in this state.
        """
        return self.after(self.node_of(action))

    def moves(self) -> dict[int, int]:
        """The cost of each legal move, by its node."""
        options = self.board.options(self.row[None])
        return dict(zip(options[:, NODE].tolist(), options[:, COST].tolist(), strict=True))

    def survivable(self) -> dict[int, int]:
        """The cost of each legal move that leaves the hero alive, by its node."""
        hp = int(self.row[HP])
        return {node: cost for node, cost in self.moves().items() if cost < hp}

    def habitual_moves(self, moves: dict[int, int], *, greedy: bool = False) -> dict[int, Habit]:
        """The pickups among `moves`, and then the free fights. `moves` are some of this state's, with their costs."""
        nodes = self.board.floor.nodes
        found = [(habit, n) for n, cost in moves.items() if (habit := habit_of(nodes[n], cost, greedy=greedy))]
        return {node: habit for habit, node in sorted(found)}

    def cleared_nodes(self) -> frozenset[int]:
        """The nodes that have been cleared. A shop never is."""
        bits = self.board.cleared_bits
        is_cleared = (self.row[BITS + (bits >> 6)] >> (bits & 63)) & (bits != self.board.graph.won)
        return frozenset(is_cleared.nonzero()[0].tolist())

    def reached_nodes(self) -> frozenset[int]:
        """The nodes whose tiles the hero can walk up to, cleared or not."""
        return frozenset(members(as_integer(self.row[BITS:]) & ((1 << len(self.board.floor.nodes)) - 1)))

    def after(self, node: int) -> "State":
        """The state after the move on this node, or an equal state if that move is not legal."""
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
        if not isinstance(other, State) or self.row.tobytes() != other.row.tobytes():
            return False
        return self.board is other.board or self.board.floor == other.board.floor

    def __hash__(self) -> int:
        return hash(self.row.tobytes())

    def __repr__(self) -> str:
        return f"<State on {self.board.floor.name}: {self.hero.describe()}>"


def start(floor: Floor, *, engine: EngineFile = None) -> State:
    """Return the `State` of a floor before the first action, without solving the floor.

    Args:
        floor: A floor or tower, such as `load_floor` returns.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.
    """
    board = Board(with_engine(floor, engine))
    return State(board, board.start)
