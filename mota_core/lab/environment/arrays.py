"""A game that is played in place, and seen as arrays of a fixed shape."""

from enum import StrEnum
from typing import Any

import numpy as np
from gymnasium import spaces

from mota_core.encoding.board import Board
from mota_core.encoding.packing import hero_of
from mota_core.engine.layout import HP
from mota_core.game.abilities import Ability
from mota_core.game.floor import STAIRS, WALL, Floor, Node, Scale
from mota_core.game.limits import MOST
from mota_core.game.pieces import Kind, Monster, Resources
from mota_core.lab.array_kernels import LEGAL, NO_MOVE, Scene, advance
from mota_core.values.state import State

TILES = "ground", "wall", "up", "down", *(kind.value for kind in Kind)
_MONSTER_FIELDS = "hp", "atk", "defense", "gold", "exp", "strikes", "vampire", "fixed"
_OTHER_PRICES = tuple(name for name in Resources._fields if name not in ("hp", "gold"))
THING_COLUMNS = (
    *("present", "in_reach", "legal", "cost", "price_gold"),
    *(f"price_{name}" for name in _OTHER_PRICES),
    *(f"gain_{name}" for name in Resources._fields),
    *("price_rise", "hp_factor", "stat_factor", "kind", "level", "x", "y", "wins"),
    *(f"monster_{name}" for name in _MONSTER_FIELDS),
    *(ability.name.lower() for ability in Ability),
)
_ABILITIES = tuple(Ability)
_NO_MONSTER, _NO_SCALE = Monster(0, 0, 0), Scale(1, 1)
_TERRAIN = {WALL: TILES.index("wall")} | {cell: TILES.index(way) for cell, way in STAIRS.items()}


class Status(StrEnum):
    """The first four are in the order of the kernel's numbers."""

    PLAYING = "playing"
    WON = "won"
    DIED = "died"
    STUCK = "stuck"
    ILLEGAL = "illegal"


_OUTCOMES = tuple(Status)


def map_shape(floor: Floor) -> tuple[int, int, int]:
    return len(floor.terrain), max(map(len, floor.terrain)), max(len(row) for rows in floor.terrain for row in rows)


def array_space(floor: Floor, rows: int) -> spaces.Dict:
    """The bounds are those of the game, so floors of one size have one space."""
    return spaces.Dict(
        hero=spaces.Box(0, np.array(MOST), dtype=np.int64),
        map=spaces.Box(0, len(TILES) - 1, map_shape(floor), np.int8),
        things=spaces.Box(-1, 2.0**62, (rows, len(THING_COLUMNS)), np.float32),
    )


def _form(node: Node, monster: Monster) -> list[float]:
    scale = node.scale or _NO_SCALE
    factor = scale.numerator / scale.denominator
    return [
        *(1, 0, 0, 0, node.price.gold),
        *[getattr(node.price, name) for name in _OTHER_PRICES],
        *node.gain,
        *(node.price_rise, factor, factor if scale.stats else 1, TILES.index(node.kind), *node.at, node.wins),
        *[getattr(monster, name) for name in _MONSTER_FIELDS],
        *[ability in monster.abilities for ability in _ABILITIES],
    ]


def _scene(board: Board) -> Scene:
    (_, height, width), places, forms = map_shape(board.floor), list[tuple[int, ...]](), list[list[float]]()
    for node, bit in zip(board.floor.nodes, board.cleared_bits.tolist(), strict=True):
        cell = (node.at.level * height + node.at.y) * width + node.at.x
        is_unseen = node.kind == Kind.PASSAGE and not node.blocks
        # A thing that stays on its tile once it is cleared, such as a person, is then no more than a wall.
        after = _TERRAIN[WALL] * (node.blocks and not node.leaves)
        places.append((len(forms), bit, cell, 0 if is_unseen else TILES.index(node.kind), after))
        forms += [_form(node, monster) for monster in node.monsters or [_NO_MONSTER]]
    return Scene(np.array(places, np.int64).reshape(-1, 5), np.array(forms, np.float32).reshape(-1, len(THING_COLUMNS)))


def _terrain(floor: Floor) -> np.ndarray:
    tiles = np.full(map_shape(floor), _TERRAIN[WALL], np.int8)
    for level, rows in enumerate(floor.terrain):
        for y, row in enumerate(rows):
            tiles[level, y, : len(row)] = [_TERRAIN.get(cell, 0) for cell in row]
    return tiles


class ArrayGame:
    """Plays one floor again and again. Every move makes new arrays, so a caller may keep or change the earlier ones.

    Attributes:
        outcome: How the game stands.
        hp: The hero's HP, and 0 for a dead one.
        mask: For each of the `rows`, 1 if the move on that node is legal. All are 0 once the game is over.
    """

    def __init__(self, floor: Floor, rows: int, board: Board | None = None) -> None:
        self.board, self._rows = board or Board(floor), rows
        self._scene, self._terrain = _scene(self.board), _terrain(floor)
        self.restart()

    def __reduce__(self) -> tuple[object, ...]:
        """A board holds the address of compiled code, so another process has to build its own."""
        progress = {name: vars(self)[name] for name in ("_row", "mask", "outcome", "hp")}
        return ArrayGame, (self.board.floor, self._rows), progress

    def __deepcopy__(self, memo: object) -> "ArrayGame":
        """Agents that plan copy their environment often, and only the state needs it."""
        twin = object.__new__(ArrayGame)
        vars(twin).update(vars(self), _row=self._row.copy())
        return twin

    def restart(self) -> None:
        self._row = self.board.start.copy()
        self.play(NO_MOVE)

    def play(self, node: int) -> None:
        self.mask, self._tiles = np.zeros(self._rows, np.int8), self._terrain.copy()
        self._things = np.zeros((self._rows, len(THING_COLUMNS)), np.float32)
        status = advance(self.board.graph, self._scene, self._row, node, self.mask, self._things, self._tiles.ravel())
        self.outcome, self.hp = _OUTCOMES[status], max(0, int(self._row[HP]))
        if self.outcome is Status.STUCK:
            self._close()

    def forfeit(self) -> None:
        """End the game as it stands, after an illegal action. A game that was over from its start keeps its outcome."""
        self.play(NO_MOVE)
        if self.outcome is Status.PLAYING:
            self.outcome = Status.ILLEGAL
            self._close()

    def _close(self) -> None:
        self.mask[:] = self._things[:, LEGAL] = 0

    @property
    def state(self) -> State:
        return State(self.board, self._row.copy())

    def arrays(self) -> dict[str, Any]:
        return {"hero": np.array((self.hp, *hero_of(self._row)[1:])), "map": self._tiles, "things": self._things}
