"""How far lost states are from a win: the HP that they are short of, or what else they lack."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mota_core.encoding.board import Board
from mota_core.encoding.packing import pack
from mota_core.encoding.pruning import ON_DEMAND
from mota_core.engine.layout import AMOUNTS, HP, Ints
from mota_core.game.limits import MOST, ceiling
from mota_core.game.pieces import KEY_COLOURS, Kind, Resources, total
from mota_core.search.needs import Needs
from mota_core.search.needs_kernels import NEVER
from mota_core.values.columns import Flags, Partial, partial

NO_WAY = "way"  # what is lacking where nothing that a hero can hold would help


class Shortfall(NamedTuple):
    """For each of some lost states. A state that is in neither column is past the budget, or dead."""

    hp: Partial  # the least extra HP that wins
    hopeless: Flags  # proven to be lost at any HP


class Shortfalls:
    """Answers for lost states of one floor. In each call, `games` numbers the game of each state, in rising order."""

    def __init__(self, board: Board, max_states: int) -> None:
        self._board = board
        # The time for each state grows with the size of the map, and a large one passes any budget anyway.
        self._budget = max_states // board.encoding(ON_DEMAND).graph.words + 1

    @cached_property
    def _at_any_hp(self) -> Needs:
        return Needs(self._board, self._budget, any_hp=True)

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self._board, self._budget)

    def of(self, states: Ints, games: Ints) -> Shortfall:
        needs, projected = np.zeros(len(states), np.int64), self._board.project(ON_DEMAND, states)
        alive = states[:, HP] > 0
        needs[alive] = self._at_any_hp.of(projected[alive], games[alive])
        hopeless, hopeful = needs == NEVER, needs == 1
        if hopeful.any():
            needs[hopeful] = self._needs.of(projected[hopeful], games[hopeful])
        short = partial(needs - projected[:, HP], (needs > 0) & (needs < NEVER))
        if (short.entries[short.known] <= 0).any():
            raise AssertionError(f"on {self._board.floor.name}, a state that was proven lost has the HP that it needs")
        return Shortfall(short, hopeless)

    def lacking(self, states: Ints, games: Ints) -> np.ndarray:
        """What each hopeless state lacks, or None past the budget.

        That is the first resource of which more would be enough by itself. If it takes several, more of each is added
        in turn, and it is the one that completes the win.
        """
        names, projected = np.full(len(states), None, object), self._board.project(ON_DEMAND, states)
        gifts, waiting = self._gifts, np.arange(len(states))
        together = {name: total(list(gifts.values())[: place + 1]) for place, name in enumerate(gifts)}
        for name, gift in [*gifts.items(), *together.items()]:
            if any(map(int.__gt__, ceiling(self._board.floor.hero.plus(gift), self._board.floor.nodes), MOST)):
                return names
            richer = projected[waiting]
            richer[:, :AMOUNTS] += pack(gift)
            needs = self._at_any_hp.of(richer, games[waiting])
            names[waiting[needs == 1]] = name
            waiting = waiting[needs == NEVER]
            if not len(waiting):
                break
        names[waiting] = NO_WAY
        return names

    @cached_property
    def _gifts(self) -> dict[str, Resources]:
        """For each resource that can be lacking on this floor, an amount that is enough for everything."""
        nodes = self._board.floor.nodes
        prices = total(node.price for node in nodes if node.kind != Kind.SHOP)._asdict()
        prices["atk"] = max((form.defense + 1 for node in nodes for form in node.monsters), default=0)
        names = (*KEY_COLOURS, "atk", "gold", "exp")
        return {name: Resources(**{name: prices[name]}) for name in names if prices[name]}
