"""How far lost states are from a win: the HP that they are short of, or what else they lack."""

from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mota_core.encoding.board import Board
from mota_core.encoding.packing import pack
from mota_core.encoding.pruning import ON_DEMAND
from mota_core.engine.layout import AMOUNTS, HP, IMPOSSIBLE
from mota_core.game.errors import InputError, SolverError
from mota_core.game.limits import MOST, check_floor
from mota_core.game.pieces import KEY_COLOURS, Kind, Monster, Resources, total
from mota_core.jit.arrays import Flags, Ints
from mota_core.search.needs import Needs
from mota_core.search.needs_kernels import NEVER
from mota_core.values.brackets import Partial, partial

NO_WAY = "way"  # what is lacking where no keys, ATK, gold or EXP would help


class Shortfall(NamedTuple):
    """For each of some lost states. A state that is in neither column is dead, or its shortfall is unknown."""

    hp: Partial  # the least extra HP that wins
    hopeless: Flags  # proven to be lost at any HP


class Shortfalls:
    """Answers for lost states of one floor. In each call, `games` numbers the game of each state, in rising order."""

    def __init__(self, board: Board, max_states: int) -> None:
        self._board, self._max_states = board, max_states
        # The time for each state grows with the size of the map, and a large one passes any budget anyway.
        self._budget = max_states // board.encoding(ON_DEMAND).graph.words + 1

    @cached_property
    def _at_any_hp(self) -> Needs:
        return Needs(self._board, self._budget, any_hp=True)

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self._board, self._budget)

    def of(self, states: Ints, games: Ints) -> Shortfall:
        if not self._board.hazards.more_hp_helps:  # no need can be found by bisection then
            return Shortfall(Partial(np.zeros(len(states), np.int64), none := np.zeros(len(states), bool)), none.copy())
        needs, projected = np.zeros(len(states), np.int64), self._board.project(ON_DEMAND, states)
        # With more HP, play might leave the modelled part of a tower, so there the need is unknown.
        alive = (states[:, HP] > 0) & (not self._board.floor.beyond)
        needs[alive] = self._at_any_hp.of(projected[alive], games[alive])
        hopeless, hopeful = needs == NEVER, needs == 1
        if hopeful.any():
            needs[hopeful] = self._needs.of(projected[hopeful], games[hopeful])
        # A drain can take all the HP that there is, so a way to the goal does not prove that some HP wins.
        if self._board.hazards.hp_sets_costs:
            hopeless = needs == NEVER
        short = partial(needs - projected[:, HP], (needs > 0) & (needs < NEVER))
        if (short.entries[short.known] <= 0).any():
            raise SolverError(f"on {self._board.floor.name}, a state that was proven lost has the HP that it needs")
        return Shortfall(short, hopeless)

    def lacking(self, states: Ints, games: Ints) -> np.ndarray:
        """What each hopeless state lacks, or None past the budget.

        That is the first resource of which more would be enough by itself. If it takes several, more of each is added
        in turn, and it is the one that completes the win.
        """
        if not self._richer:
            return np.full(len(states), None, object)
        return self._richer._first_enough(self._gifts, states, games)

    @cached_property
    def _richer(self) -> "Shortfalls | None":
        """The same floor for a hero with every gift, or None if that is past the limits.

        It has the same states, but its own prunings, and room for the purchases that the gifts allow.
        """
        floor = self._board.floor
        try:
            richer = Board(
                check_floor(replace(floor, hero=total([floor.hero, *self._gifts.values()]))), weakest=floor.hero
            )
        except InputError:
            return None
        return Shortfalls(richer, self._max_states) if richer.hazards.more_hp_helps else None

    def _first_enough(self, gifts: dict[str, Resources], states: Ints, games: Ints) -> np.ndarray:
        names, projected = np.full(len(states), None, object), self._board.project(ON_DEMAND, states)
        waiting, has_way = np.arange(len(states)), np.zeros(len(states), bool)
        together = {name: total(list(gifts.values())[: place + 1]) for place, name in enumerate(gifts)}
        for name, gift in [*gifts.items(), *together.items()]:
            richer = projected[waiting]
            richer[:, :AMOUNTS] += pack(gift)
            needs = self._at_any_hp.of(richer, games[waiting])
            has_way[waiting] = way = needs == 1
            if self._board.hazards.hp_sets_costs and way.any():
                needs[way] = self._needs.of(richer[way], games[waiting[way]])
            names[waiting[(needs > 0) & (needs < NEVER)]] = name
            waiting = waiting[needs == NEVER]
        # If a monster can still stop a hero who has the gifts, more of them might have helped.
        floor, fights = self._board.floor, self._board.hazards.fights
        if all(fights.survivable(form, floor.hero.atk) for node in floor.nodes for form in node.monsters):
            names[waiting[~has_way[waiting]]] = NO_WAY
        return names

    @cached_property
    def _gifts(self) -> dict[str, Resources]:
        """For each resource that can be lacking on this floor, an amount that is enough for everything."""
        nodes = self._board.floor.nodes
        prices = total(node.price for node in nodes if node.kind != Kind.SHOP)._asdict()
        prices["atk"] = max(map(self._least_atk, {form for node in nodes for form in node.monsters}), default=0)
        names = (*KEY_COLOURS, "atk", "gold", "exp")
        return {name: Resources(**{name: prices[name]}) for name in names if prices[name]}

    def _least_atk(self, monster: Monster) -> int:
        """The ATK from which the monster can be hurt, by a hero with the most DEF and MDEF."""
        best, fights = self._board.hazards.best, self._board.hazards.fights
        return bisect_left(
            range(MOST.atk), True, key=lambda atk: fights.cost(monster, 1, atk, best.defense, best.mdef) < IMPOSSIBLE
        )
