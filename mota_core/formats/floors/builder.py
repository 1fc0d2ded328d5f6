"""Collects a map tile by tile, for every floor reader."""

from collections.abc import Mapping

from mota_core.game.errors import InputError
from mota_core.game.floor import DOWN_STAIR, GROUND, UP_STAIR, WALL, Floor, Goal, Node
from mota_core.game.limits import check_floor, check_size
from mota_core.game.pieces import NOTHING, Kind, Monster, Position, Resources

SHOP_CHOICES = {"hp": "hp", "atk": "atk", "def": "defense", "mdef": "mdef"}


def amounts(**named: int) -> Resources:
    return Resources(**named)


def floor_name(file_name: str) -> str:
    """A floor's name from a file name or a log's floor id."""
    for suffix in (".txt", ".toml"):
        if file_name.lower().endswith(suffix):
            return file_name[: -len(suffix)]
    return file_name


class FloorBuilder:
    """Every tile starts as ground."""

    def __init__(self, levels: int, rows: int, columns: int) -> None:
        check_size(levels, rows, columns)
        self._terrain = [[[GROUND] * columns for _ in range(rows)] for _ in range(levels)]
        self._nodes: list[Node] = []

    def terrain(self, at: Position, symbol: str) -> None:
        self._terrain[at.level][at.y][at.x] = symbol

    def monster(self, at: Position, name: str, monster: Monster, boss: bool) -> None:
        self._nodes.append(Node(Kind.FIGHT, at, name, monster, wins=boss))

    def item(self, at: Position, name: str, gain: Resources) -> None:
        self._nodes.append(Node(Kind.COLLECT, at, name, gain=gain))

    def key(self, at: Position, colour: str) -> None:
        self.item(at, f"{colour.title()} Key", amounts(**{colour: 1}))

    def door(self, at: Position, colour: str | None) -> None:
        """Place a door. Without a colour it is an ice gate, which takes no key."""
        name, price = (f"{colour.title()} Door", amounts(**{colour: 1})) if colour else ("Ice Gate", NOTHING)
        self._nodes.append(Node(Kind.DOOR, at, name, price=price))

    def shop(self, at: Position, price: int, rise: int, offers: Mapping[str, int]) -> None:
        """Place a shop. It blocks its tile even if it sells nothing."""
        sold = {choice: amounts(**{SHOP_CHOICES[choice]: amount}) for choice, amount in offers.items() if amount}
        if not sold:
            self.terrain(at, WALL)
        for choice, gain in sold.items():
            cost = Resources(gold=price)
            self._nodes.append(Node(Kind.SHOP, at, "Shop", None, cost, gain, False, choice, rise, leaves=False))

    def build(self, name: str, hero: Resources, start: Position, goal: Goal | None = None) -> Floor:
        """Finish the floor. The default goal is to defeat the boss if there is one, and otherwise every monster."""
        self._check_start(start)
        has_boss = any(node.wins for node in self._nodes)
        goal = goal or (Goal.BOSS if has_boss else Goal.CLEAR)
        if has_boss != (goal == Goal.BOSS):
            raise InputError(f"the goal is '{goal}', but the map has {'a' if has_boss else 'no'} boss")
        if goal == Goal.STAIRS:
            exits = self._tiles(len(self._terrain) - 1, UP_STAIR)
            if not exits:
                raise InputError("the goal is 'stairs', but the last level has no up-stair")
            self._nodes += [Node(Kind.STAIRS, at, "Stairs", wins=True, blocks=False) for at in exits]
        terrain = tuple(tuple("".join(row) for row in level) for level in self._terrain)
        nodes = tuple(sorted(self._nodes, key=lambda node: node.at))
        return check_floor(Floor(name, terrain, nodes, hero, start, goal, self._links()))

    def _check_start(self, start: Position) -> None:
        sizes = len(self._terrain), len(self._terrain[0][0]), len(self._terrain[0])
        if not all(0 <= coordinate < size for coordinate, size in zip(start, sizes, strict=True)):
            raise InputError(f"the hero starts at {start}, outside the map")
        taken = [node.name for node in self._nodes if node.at == start]
        if taken or self._terrain[start.level][start.y][start.x] == WALL:
            raise InputError(f"the hero starts at {start}, which is not free: {taken[0] if taken else 'wall'}")

    def _tiles(self, level: int, symbol: str) -> list[Position]:
        rows = self._terrain[level]
        return [Position(level, x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == symbol]

    def _links(self) -> tuple[tuple[Position, Position], ...]:
        links = []
        for level in range(len(self._terrain) - 1):
            ups, downs = self._tiles(level, UP_STAIR), self._tiles(level + 1, DOWN_STAIR)
            if ups and len(downs) != 1:
                raise InputError(
                    f"the up-stair at {ups[0]} needs one down-stair on level {level + 1}, not {len(downs)}"
                )
            links += [link for up in ups for link in ((up, downs[0]), (downs[0], up))]
        return tuple(links)
