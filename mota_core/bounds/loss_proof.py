"""Proves a state lost by a relaxation, and says why.

In the relaxed game nothing is ever spent: each coin counts in full for ATK, for DEF, for HP and for keys alike, no
fight costs HP although each must be survivable, and a door needs only the keys of the cheapest way to it. Whatever a
real player can reach, this one can.
"""

from collections import deque

from mota_core.encoding.board import Board
from mota_core.encoding.fight_costs import HOPELESS
from mota_core.encoding.packing import as_integer, members, unpack
from mota_core.encoding.pruning import NO_PRUNING
from mota_core.engine.layout import BITS
from mota_core.game.floor import Goal
from mota_core.game.limits import MOST, ceiling
from mota_core.game.pieces import KEY_COLOURS, RESOURCE_LABELS, Resources
from mota_core.jit.arrays import Ints

_FAR = 10**9


class _SpendingNothing:
    """Plays the relaxed game to its end, taking everything that can be taken."""

    def __init__(self, board: Board, state: Ints) -> None:
        self._floor, self._nodes, blueprint = board.floor, board.floor.nodes, board.encoding(NO_PRUNING).blueprint
        bits, is_node = as_integer(state[BITS:]), (1 << blueprint.won) - 1
        self._opens = [list(members(opens & is_node)) for opens in blueprint.opens]
        self._near, self._hero = list(members(bits & is_node)), Resources(*unpack(state).tolist())
        self._cleared = {index for index, bit in blueprint.cleared_bit.items() if bits >> bit & 1}
        self._fights = board.hazards.fights
        self.taken: set[int] = set()
        self._costs: dict[object, int] = {}
        while True:
            most = ceiling(self._hero, [self._nodes[index] for index in self.taken], whole_purchases=True)
            self._best = Resources(*map(min, MOST, most))
            self._keys_needed = [self._doors_on_the_way(colour) for colour in range(len(KEY_COLOURS))]
            waiting = (i for i, doors in enumerate(self._keys_needed[0]) if doors < _FAR and not self._is_gone(i))
            self.obstacles = {index: self._obstacle(index) for index in waiting}
            if not (passable := [index for index, reason in self.obstacles.items() if not reason]):
                break
            self.taken.update(passable)

    def _is_gone(self, index: int) -> bool:
        return index in self.taken or index in self._cleared

    def _doors_on_the_way(self, colour: int) -> list[int]:
        """For each node, the fewest keys of this colour that a way to it through taken nodes spends."""
        doors, waiting = [_FAR] * len(self._nodes), deque(self._near)
        for index in self._near:
            doors[index] = 0
        while waiting:
            index = waiting.popleft()
            if index in self.taken:
                beyond = doors[index] + self._nodes[index].price.key_counts[colour]
                for other in self._opens[index]:
                    if beyond < doors[other]:
                        doors[other] = beyond
                        waiting.append(other)
        return doors

    def _obstacle(self, index: int) -> str | None:
        """Why not even the relaxed player can take this node."""
        node, best = self._nodes[index], self._best
        what = f"{node.name} at {self._floor.place(node.at)}"
        if barred := self._cleared.intersection(node.barred_by):
            return f"{what} was left behind at {self._floor.place(self._nodes[min(barred)].at)}"
        if missing := [self._nodes[other] for other in node.needs if not self._is_gone(other)]:
            return f"{what} needs {missing[0].name} at {self._floor.place(missing[0].at)}, which is out of reach"
        for colour, name in enumerate(KEY_COLOURS):
            if (
                node.price.key_counts[colour]
                and self._keys_needed[colour][index] + node.price.key_counts[colour] > best.key_counts[colour]
            ):
                return f"no {name} key is left for {self._floor.place(node.at)}"
        for price, held, label in zip(node.price, best, RESOURCE_LABELS, strict=True):
            if price > held:
                return f"{what} costs {price} {label}, and at most {held} can be had"
        return self._too_strong(index, what) if node.monster else None

    def _too_strong(self, index: int, what: str) -> str | None:
        node, best = self._nodes[index], self._best
        applied = [place for place, upgrade in enumerate(node.upgrades, 1) if upgrade.after in self._cleared]
        forms = node.monsters[max(applied, default=0) :]
        if (forms, best) not in self._costs:
            self._costs[forms, best] = min(self._fights.cheapest(form, best) for form in forms)
        if self._costs[forms, best] < best.hp:
            return None
        if self._costs[forms, best] == HOPELESS:
            return f"{what} has {min(form.defense for form in forms)} DEF, and ATK cannot pass {best.atk}"
        return f"{what} costs at least {self._costs[forms, best]} HP, and at most {best.hp} can be had"

    def can_win(self) -> bool:
        if self._floor.goal == Goal.CLEAR:
            return all(self._is_gone(index) for index, node in enumerate(self._nodes) if node.monster)
        return any(self._nodes[index].wins for index in self.taken)

    def _is_goal(self, index: int) -> bool:
        node = self._nodes[index]
        return node.wins or (self._floor.goal == Goal.CLEAR and bool(node.monster) and not self._is_gone(index))

    def _first_obstacle_towards(self, goals: set[int]) -> int | None:
        """The first obstacle on the shortest way to any of the goals."""
        waiting, seen = deque((index, index) for index in self.obstacles), set(self.obstacles)
        while waiting:
            index, first = waiting.popleft()
            if index in goals:
                return first
            fresh = [other for other in self._opens[index] if other not in seen and not self._is_gone(other)]
            seen.update(fresh)
            waiting += [(other, first) for other in fresh]
        return None

    def reason(self) -> str:
        """What stops the relaxed player. If the obstacle only waits for another node, what stops that one."""
        goals, reason = set(filter(self._is_goal, range(len(self._nodes)))), None
        goal, asked = self._nodes[min(goals)], set[int]()
        while (obstacle := self._first_obstacle_towards(goals)) is not None and obstacle not in asked:
            reason, goals = self.obstacles[obstacle], set(self._nodes[obstacle].needs) - self.taken - self._cleared
            asked.add(obstacle)
        return reason or f"no way leads to {goal.name} at {self._floor.place(goal.at)}"


def proof_of_loss(board: Board, state: Ints) -> str | None:
    """A reason in words, or None if the relaxed game can be won. The game must not be over."""
    relaxation = _SpendingNothing(board, state)
    return None if relaxation.can_win() else relaxation.reason()


def within_reach(board: Board, state: Ints) -> set[int]:
    """Every node that some play from this state might still take, and perhaps more."""
    return _SpendingNothing(board, state).taken
