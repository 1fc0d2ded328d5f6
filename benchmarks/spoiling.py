"""Seeded episodes that follow a good route, go wrong in one way, and then keep to the route as well as they can."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mota_core.bounds.remainder import Remainder
from mota_core.game.floor import Node
from mota_core.game.pieces import Kind
from mota_core.routes.planner import annealed_route
from mota_core.values.state import State

_EFFORT = 250_000


class Spoiled(NamedTuple):
    name: str
    moves: list[int]
    planted: int | None  # the turn at which a multiplier was taken early


class _Player:
    def __init__(self, start: State, route: list[int], seed: int) -> None:
        self.state, self.nodes, self.rng = start, start.board.floor.nodes, random.Random(seed)
        self.moves: list[int] = []
        self.route, self.left = route, list(route)

    def play(self, move: int) -> None:
        self.state = self.state.after(move)
        self.moves.append(move)
        if move in self.left:
            self.left.remove(move)

    def options(self, wanted: Callable[[Node], object] = lambda node: True) -> list[int]:
        return [move for move in self.state.survivable() if wanted(self.nodes[move])]

    def next_of_the_route(self) -> int:
        """The route's earliest move that can be made, or else the cheapest other."""
        survivable = self.state.survivable()
        return next((move for move in self.left if move in survivable), min(survivable, key=survivable.get))

    def keep_to_the_route(self, until: Callable[[], object] = lambda: False) -> None:
        while self.state.survivable() and not until():
            self.play(self.next_of_the_route())


def _waste_keys(player: _Player) -> None:
    def doors() -> list[int]:
        return [
            move for move in player.options(lambda node: any(node.price.key_counts)) if move not in player.left[:60]
        ]

    for _ in range(3):
        player.keep_to_the_route(until=doors)
        if doors():
            player.play(player.rng.choice(doors()))


def _buy_wrongly(player: _Player) -> None:
    """Pay ten times for another offer than the route's."""

    def wrong() -> list[int]:
        planned = player.nodes[player.left[0]] if player.left else None
        is_due = planned and planned.kind == Kind.SHOP and player.left[0] in player.options()
        return player.options(lambda node: node.at == planned.at and node != planned) if is_due else []

    for _ in range(10):
        player.keep_to_the_route(until=wrong)
        if offers := wrong():
            player.left.pop(0)
            player.left.insert(0, player.rng.choice(offers))
            player.play(player.left[0])


def _play_at_random(player: _Player) -> None:
    while options := player.options():
        player.play(player.rng.choice(options))


def _multiply_early(player: _Player, stats: bool) -> int | None:
    """Head for the multiplier as soon as the hero can, take it, and then play well."""
    board = player.state.board
    target = next(index for index, node in enumerate(player.nodes) if node.scale and node.scale.stats == stats)
    way = Remainder(board, player.state.row).with_predecessors([target])
    while target not in player.moves and (survivable := player.state.survivable()):
        affordable = (move for move, cost in survivable.items() if way >> move & 1 and 2 * cost < player.state.hero.hp)
        player.play(next(affordable, player.next_of_the_route()))
    if rest := annealed_route(board, player.state.row, _EFFORT).nodes:
        player.left = rest
    return player.moves.index(target) + 1 if target in player.moves else None


def spoiled_episodes(start: State, route: list[int]) -> list[Spoiled]:
    ways = {"wasted keys": _waste_keys, "wrong purchases": _buy_wrongly, "random play": _play_at_random}
    plans = [(name, way, share) for name, way in ways.items() for share in (0.04, 0.15, 0.3, 0.5, 0.7)]
    plans.append(("random play", _play_at_random, 0.85))
    for name, stats, shares in ("an early Cross", True, (0.3, 0.72)), ("an early Holy Water", False, (0.72, 0.85)):
        plans += [(name, partial(_multiply_early, stats=stats), share) for share in shares]
    episodes = []
    for seed, (name, way, share) in enumerate(plans):
        player, turn = _Player(start, route, seed), int(share * len(route))
        player.keep_to_the_route(until=lambda player=player, turn=turn: len(player.moves) == turn)
        planted = way(player)
        player.keep_to_the_route()
        episodes.append(Spoiled(f"{name} after turn {planted - 1 if planted else turn}", player.moves, planted))
    return episodes
