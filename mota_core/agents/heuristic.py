"""The thesis's rule-based player, with its estimate of what lies behind an obstacle. docs/lab.md states its rules."""

from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from mota_core.agents.lookahead import DISCOUNTS, STAIRS_VALUE, door_value, gain_value, key_colour
from mota_core.encoding.board import Board
from mota_core.encoding.packing import members
from mota_core.encoding.rooms import find_reach
from mota_core.game.floor import SOLID, Floor, Node
from mota_core.game.pieces import Action, Kind, Resources
from mota_core.values.state import Habit, State

_MOST_RECORDED = 12
_MOST_TURNS, _DEPTH, _FUTURE_WEIGHT = 300, 2, 0.6
_KEY_COSTS, _LAST_KEY_COSTS = (70, 110, 150, 150), (110, 170, 220, 220)


class _Scout(NamedTuple):
    """The hero as the lookahead sees it. Its HP and stats stay as they are, whatever it passes on the way."""

    has: Resources
    costs: list[int | None]  # of each node, as `State.costs` gives them
    seen: frozenset[int]  # indices into `Sight.things`
    cleared: frozenset[int]

    def survives(self, node: int) -> bool:
        cost = self.costs[node]
        return cost is not None and cost < self.has.hp


class _Prospect(NamedTuple):
    """What lies behind one obstacle."""

    worth: int
    is_dead_end: bool  # a locked door with nothing of use behind it


def _stat_value(gain: Resources) -> int:
    return gain.hp + 70 * gain.atk + 90 * gain.defense


class Sight:
    """What comes into view on a floor as it is cleared. Items do not block the view.

    `things` are the floor's nodes and then its up-stairs. `start` holds the indices of those that are in view at
    first, and `opens[index]` of those that come into view when that thing is cleared.
    """

    def __init__(self, floor: Floor) -> None:
        ups = [
            Node(Kind.STAIRS, a, "Stairs", blocks=floor.terrain[a.level][a.y][a.x] in SOLID, leaves=False, leads_to=b)
            for a, b in floor.links
            if b.level > a.level
        ]
        self.things = things = [*floor.nodes, *ups]
        walkable = [replace(node, blocks=False) if node.kind == Kind.COLLECT else node for node in things]
        start, opens, _ = find_reach(replace(floor, links=()), walkable, (), len(things))
        self.start, self.opens = frozenset(members(start)), [frozenset(members(opened)) for opened in opens]
        self._keys = [key_colour(node) if node.kind == Kind.DOOR else None for node in things]
        self._values = [self._value(index) for index in range(len(things))]

    def _value(self, index: int) -> int:
        node = self.things[index]
        if node.kind == Kind.SHOP:
            offers = [other for other, its in enumerate(self.things) if its.at == node.at]
            return sum(_stat_value(self.things[offer].gain) for offer in offers) if index == offers[0] else 0
        if node.kind in (Kind.COLLECT, Kind.TALK):
            return node.gain.hp + gain_value(node.gain) + node.gain.gold // 5
        return STAIRS_VALUE if node.kind == Kind.STAIRS else 0

    def _can_pass(self, hero: _Scout, keys: list[int], index: int) -> bool:
        colour, node = self._keys[index], self.things[index]
        if node.monster:
            return hero.survives(index)
        return node.kind == Kind.DOOR and (colour is None or keys[colour] > 0)

    def _explore(
        self,
        hero: _Scout,
        chain: list[int],
        seen_on_the_way: frozenset[int],
        keys: list[int],
        found: dict[int, tuple[int, list[int]]],
    ) -> None:
        """Look behind a chain of obstacles. `found` keeps each thing's highest value, and the chain that gives it."""
        if (colour := self._keys[chain[-1]]) is not None:
            keys = [count - (other == colour) for other, count in enumerate(keys)]
        exposed = sorted(self.opens[chain[-1]] - hero.seen - hero.cleared - seen_on_the_way)
        for index in exposed:
            value, colour = self._values[index], self._keys[index]
            if colour is not None and keys[colour]:
                value = door_value(colour, keys[colour])
            value = round(value * DISCOUNTS[len(chain) - 1])
            if value > found.get(index, (0,))[0]:
                found[index] = value, chain
        for index in exposed if len(chain) < len(DISCOUNTS) else ():
            if self._can_pass(hero, keys, index):
                self._explore(hero, [*chain, index], seen_on_the_way | self.opens[chain[-1]], keys, found)

    def behind(self, hero: _Scout, target: int) -> _Prospect:
        """The worth of the best things behind `target`, each kind counted once, less the fights on the way."""
        found: dict[int, tuple[int, list[int]]] = {}
        self._explore(hero, [target], frozenset(), list(hero.has.key_counts), found)
        highest = sorted(found, key=lambda index: (-found[index][0], self.things[index].name, index))[:_MOST_RECORDED]
        kinds = {(self.things[index].name, self.things[index].gain): found[index] for index in reversed(highest)}
        fights = {index for _, chain in kinds.values() for index in chain[1:] if self.things[index].monster}
        worth = sum(value for value, _ in kinds.values()) - sum(hero.costs[index] or 0 for index in fights)
        exposed = self.opens[target] - hero.seen - hero.cleared
        leads_on = found or any(self.things[i].monster and hero.survives(i) for i in exposed)
        return _Prospect(max(0, worth), self._keys[target] is not None and not leads_on)


class _Situation(NamedTuple):
    state: State
    seen: frozenset[int]  # the indices in `Sight.things` of all that has come into the player's view


class _Candidate(NamedTuple):
    """A fight or a door. The one with the lowest score is the best, and the later fields break ties."""

    score: float
    is_door: bool
    node: int
    cost: int
    worth: int


def _pickup_rank(node: Node) -> int:
    gain = node.gain
    if gain.atk or gain.defense or gain.mdef:
        return 0 if "sword" in node.name.lower() or "shield" in node.name.lower() else 1
    return 2 if any(gain.key_counts) else 3 if gain.hp else 4


class _Heuristic:
    def __init__(self, board: Board) -> None:
        self._nodes, self.sight = board.floor.nodes, Sight(board.floor)
        self._passages = [index for index, node in enumerate(self._nodes) if node.kind == Kind.PASSAGE]
        self._choose, self._legal, self._estimates = (
            cache(self._choose_anew),
            cache(self._list_legal),
            cache(self._estimate),
        )
        self._tidied = cache(self._play_and_tidy)

    def after(self, now: _Situation, thing: int) -> _Situation:
        state, seen = now.state.after(thing) if thing < len(self._nodes) else now.state, now.seen
        opened_passages = state.cleared_nodes().intersection(self._passages) if self._passages else ()
        for index in (thing, *opened_passages):
            if not self.sight.opens[index] <= seen:
                seen |= self.sight.opens[index]
        return _Situation(state, seen)

    def _list_legal(self, now: _Situation, level: int) -> dict[int, int]:
        """The cost of each survivable move in view on this level. A shop that was seen on any level counts too."""
        moves, nodes = now.state.survivable().items(), self._nodes
        return {n: cost for n, cost in moves if n in now.seen and (nodes[n].at.level == level or nodes[n].choice)}

    def _habitual_move(self, now: _Situation, level: int, *, or_free_fight: bool) -> int | None:
        """The most valuable pickup. If there is none and `or_free_fight` is set, the first free fight."""
        habits = now.state.habitual_moves(self._legal(now, level), greedy=True)
        if pickups := [node for node, habit in habits.items() if habit == Habit.PICKUP]:
            return min(pickups, key=lambda node: _pickup_rank(self._nodes[node]))
        return next(iter(habits), None) if or_free_fight else None

    def _offer(self, legal: dict[int, int], choice: str) -> int | None:
        return next((node for node in legal if self._nodes[node].choice == choice), None)

    def _purchase(self, now: _Situation, level: int) -> int | None:
        legal, state = self._legal(now, level), now.state
        defense, atk = self._offer(legal, "def"), self._offer(legal, "atk")
        if defense is None or atk is None:
            return atk if defense is None else defense
        near = (self._nodes[n] for n in now.seen - state.cleared_nodes() if n < len(self._nodes))
        hero_atk = state.hero.atk
        too_hard = any(n.monster and n.at.level == level and n.monster.defense >= hero_atk for n in near)
        return atk if too_hard else defense

    def _play_and_tidy(self, now: _Situation, level: int, node: int | None) -> _Situation:
        """Play a move, and then all pickups, free fights and DEF purchases."""
        while node is not None:
            now = self.after(now, node)
            node = self._habitual_move(now, level, or_free_fight=True)
            if node is None:
                node = self._offer(self._legal(now, level), "def")
        return now

    def _estimate(self, now: _Situation, level: int) -> list[_Candidate]:
        """The cost of each fight and door, net of what lies behind it."""
        state, cleared = now.state, now.state.cleared_nodes()
        hero, choices = _Scout(has=state.hero, costs=state.costs(), seen=now.seen, cleared=cleared), []
        for node, cost in self._legal(now, level).items():
            if self._nodes[node].kind not in (Kind.FIGHT, Kind.DOOR):
                continue
            view, colour = self.sight.behind(hero, node), key_colour(self._nodes[node])
            if colour is not None:
                lying = (n for index, n in enumerate(self._nodes) if n.at.level == level and index not in cleared)
                spare = hero.has.key_counts[colour] > 1 or any(
                    n.gain.key_counts[colour] and not n.choice for n in lying
                )
                cost = (_KEY_COSTS if spare else _LAST_KEY_COSTS)[colour]
            if not view.is_dead_end:
                choices.append(_Candidate(cost - view.worth, not self._nodes[node].monster, node, cost, view.worth))
        return choices

    def _choose_anew(self, now: _Situation, level: int, depth: int) -> _Candidate | None:
        """The best fight or door, counting `depth` later decisions. Of nearly equal fights, the cheapest is best."""
        choices = []
        for choice in self._estimates(now, level):
            later = self._choose(self._tidied(now, level, choice.node), level, depth - 1) if depth else None
            choices.append(choice._replace(score=choice.score + _FUTURE_WEIGHT * later.score) if later else choice)
        best = min(choices, default=None)
        if best is None or best.is_door:
            return best
        limit = best.score + max(60, now.state.hero.hp * 15 // 100)
        return min((c for c in choices if not c.is_door and c.score <= limit), key=lambda c: (c.cost, -c.worth, c.node))

    def _stairs(self, now: _Situation, level: int, visited: list[int]) -> int | None:
        legal = self._legal(now, level)
        for index in sorted(now.seen):
            thing = self.sight.things[index]
            is_new = index >= len(self._nodes) and thing.leads_to and thing.leads_to.level not in visited
            if thing.kind == Kind.STAIRS and thing.at.level == level and (index in legal or is_new):
                return index
        return None

    def decide(self, now: _Situation, level: int, visited: list[int]) -> int | None:
        for move in self._habitual_move(now, level, or_free_fight=False), self._purchase(now, level):
            if move is not None:
                return move
        choice = self._choose(now, level, _DEPTH)
        return choice.node if choice else self._stairs(now, level, visited)


def heuristic_game(board: Board) -> list[tuple[Action, State]]:
    """Play one game, and list each action with the state after it.

    The player looks for a move on its own level first, and then on the other levels that it has seen.
    """
    player, game = _Heuristic(board), list[tuple[Action, State]]()
    now, level = _Situation(State(board, board.start), player.sight.start), board.floor.start.level
    visited = [level]
    while len(game) < _MOST_TURNS and not now.state.won:
        known = sorted({player.sight.things[index].at.level for index in now.seen})
        move = next((m for m in (player.decide(now, n, visited) for n in (level, *known)) if m is not None), None)
        if move is None:
            break
        now, thing = player.after(now, move), player.sight.things[move]
        game.append((thing.action, now.state))
        if thing.leads_to:
            visited.append(level := thing.leads_to.level)
    return game
