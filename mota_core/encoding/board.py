"""A floor with its encodings, each built on first use."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mota_core.encoding.encode import Encoding
from mota_core.encoding.formula import Formula, formula_of
from mota_core.encoding.hazards import Hazards
from mota_core.encoding.packing import is_set
from mota_core.encoding.projection_kernels import Projection, project
from mota_core.encoding.pruning import NO_PRUNING, Pruning
from mota_core.engine import replay
from mota_core.engine.layout import HP
from mota_core.engine.moves import list_costs
from mota_core.game.errors import SolverError
from mota_core.game.floor import Floor
from mota_core.game.pieces import Kind, Resources
from mota_core.jit.arrays import Ints


class Route(NamedTuple):
    """Replayed play, as nodes of the floor. `final_hp` is 0 unless it wins."""

    final_hp: int
    nodes: list[int]


NO_ROUTE = Route(0, [])


class Board:
    """A floor and its graphs.

    The full graph prunes nothing: every pickup is a move, and a node's number is its index in the floor. States here
    are rows of that graph, and `project` carries them over to a search graph.
    """

    def __init__(self, floor: Floor, *, formula: Formula | None = None, weakest: Resources | None = None) -> None:
        """`weakest` is for a board that will be asked about heroes with lower stats than its own start has."""
        self.floor = floor
        self.hazards = Hazards(floor, formula or formula_of(floor.engine), weakest or floor.hero)
        self._encodings: dict[Pruning, Encoding] = {}
        self._projections: dict[Pruning, Projection] = {}
        self.longest_game = len(floor.nodes) + self.hazards.most_purchases  # in moves
        self.graph = self.encoding(NO_PRUNING).graph
        self.start = self.encoding(NO_PRUNING).start.copy()
        replay.open_passages(self.graph, self.start)

    def encoding(self, pruning: Pruning) -> Encoding:
        if pruning not in self._encodings:
            self._encodings[pruning] = Encoding(self.floor, self.hazards, pruning)
        return self._encodings[pruning]

    @cached_property
    def cleared_bits(self) -> Ints:
        """For each node, the bit that says it is cleared. A shop never is, so it gets the bit of a win."""
        cleared = self.encoding(NO_PRUNING).blueprint.cleared_bit
        return np.array([cleared.get(index, self.graph.won) for index in range(len(self.floor.nodes))], np.int64)

    def has_won(self, states: Ints) -> np.ndarray:
        return np.asarray(is_set(states, self.graph.won) & (states[..., HP] > 0))

    def costs(self, state: Ints) -> list[int]:
        """What each node would cost this hero if it were in reach."""
        costs = np.empty(len(self.floor.nodes), np.int64)
        list_costs(self.graph, state, costs)
        return list(costs.tolist())

    def options(self, states: Ints) -> Ints:
        """Every legal move of every state, as rows of `replay.STATE`, `NODE` and `COST`."""
        options = np.empty((16 * len(states), 3), np.int64)
        count = replay.list_options(self.graph, states, options)
        if count > len(options):
            options = np.empty((count, 3), np.int64)
            replay.list_options(self.graph, states, options)
        return options[:count]

    def results(self, states: Ints, options: Ints) -> Ints:
        """The state after each option."""
        results = np.empty((len(options), states.shape[1]), np.int64)
        replay.play_options(self.graph, states, options, results)
        return results

    def project(self, pruning: Pruning, states: Ints) -> Ints:
        """The same states in a search graph."""
        search = self.encoding(pruning)
        if pruning not in self._projections:
            blueprint, cleared = search.blueprint, self.cleared_bits
            items = np.array([(node, cleared[node], room) for node, room in blueprint.room_bit.items()], np.int64)
            self._projections[pruning] = Projection(
                search.start, cleared[list(blueprint.kept)], items.reshape(-1, 3), -1 if blueprint.counts_coins else 0
            )
        results = np.empty((len(states), len(search.start)), np.int64)
        project(self.graph, search.graph, self._projections[pruning], states, results)
        return results

    def replay_route(self, pruning: Pruning, state: Ints, moves: list[int], promised_hp: int) -> Route:
        """Check a search graph's moves on the full graph, and add the pickups between them."""
        blueprint, state = self.encoding(pruning).blueprint, state.copy()
        nodes = np.array(
            [blueprint.kept[move] for move in moves if blueprint.nodes[move].kind != Kind.PASSAGE], np.int64
        )
        route = np.empty(len(nodes) + len(blueprint.folded), np.int64)
        length = replay.complete_route(self.graph, state, nodes, np.array(blueprint.folded, np.int64), route)
        final_hp = int(state[HP] * self.has_won(state))
        if length < 0 or final_hp < promised_hp:
            raise SolverError(f"the route found on {self.floor.name} does not replay to {promised_hp} HP")
        return Route(final_hp, route[:length].tolist())
