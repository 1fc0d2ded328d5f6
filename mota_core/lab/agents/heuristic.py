"""The thesis's rule-based player. docs/lab.md states its rules."""

from functools import cache
from typing import NamedTuple

from mota_core.encoding.board import Board
from mota_core.game.floor import Node
from mota_core.game.pieces import Action, Kind
from mota_core.lab.agents.lookahead import Hero, Sight, key_colour
from mota_core.values.state import Habit, State

_MOST_TURNS, _DEPTH, _FUTURE_WEIGHT = 300, 2, 0.6
_KEY_COSTS, _LAST_KEY_COSTS = (70, 110, 150, 150), (110, 170, 220, 220)


class _Situation(NamedTuple):
    state: State
    seen: frozenset[int]  # the indices in `Sight.things` of all that has come into the player's view


class _Choice(NamedTuple):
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

    def _estimate(self, now: _Situation, level: int) -> list[_Choice]:
        """The cost of each fight and door, net of what lies behind it."""
        state, cleared = now.state, now.state.cleared_nodes()
        hero, choices = Hero(has=state.hero, costs=state.costs(), seen=now.seen, cleared=cleared), []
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
                choices.append(_Choice(cost - view.worth, not self._nodes[node].monster, node, cost, view.worth))
        return choices

    def _choose_anew(self, now: _Situation, level: int, depth: int) -> _Choice | None:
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
