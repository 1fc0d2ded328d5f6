"""What is left of a game in one state, and what must be cleared before what."""

from functools import cache, cached_property

from mota_core.encoding.board import Board
from mota_core.encoding.guards import find_guards
from mota_core.encoding.packing import as_integer, bit_set, members, purchases_of, unpack
from mota_core.encoding.pruning import NO_PRUNING
from mota_core.engine.layout import BITS
from mota_core.game.floor import Goal
from mota_core.game.limits import MOST, ceiling
from mota_core.game.pieces import Resources
from mota_core.jit.arrays import Ints


class Remainder:
    """The rest of the game. Sets of nodes are bit sets.

    Attributes:
        before: For each node that can still be taken, those that every play must clear before it.
        openers: For each of them that is not in reach yet, those whose clearing brings it into reach.
        goals: The nodes of which one ends the game. Empty where the goal is every monster.
        unavoidable: The nodes that every win clears.
        is_possible: False if no order of play reaches the goal, whatever the hero holds.
    """

    def __init__(self, board: Board, state: Ints) -> None:
        self.board, self.nodes, blueprint = board, board.floor.nodes, board.encoding(NO_PRUNING).blueprint
        self.state = state
        self.cheapest, self.cheapest_beyond = cache(board.hazards.fights.cheapest), board.hazards.fights.cheapest_beyond
        self.hero, self.purchases = Resources(*unpack(state).tolist()), purchases_of(state)
        bits, is_node = as_integer(state[BITS:]), (1 << blueprint.won) - 1
        self.cleared = bit_set(index for index, bit in blueprint.cleared_bit.items() if bits >> bit & 1)
        barred = bit_set(index for index, node in enumerate(self.nodes) if bit_set(node.barred_by) & self.cleared)
        winners = bit_set(index for index, node in enumerate(self.nodes) if node.wins)
        standing = is_node & ~self.cleared & ~barred
        self._in_reach = bits & standing
        self._opens = [0 if winners >> index & 1 else opens & standing for index, opens in enumerate(blueprint.opens)]
        needs = {i: [n for n in node.needs if not self.cleared >> n & 1] for i, node in enumerate(self.nodes)}
        too_late = bit_set(index for index, others in needs.items() if bit_set(others) & winners)
        self.before = find_guards([opens & ~too_late for opens in self._opens], self._in_reach & ~too_late, needs)
        self._direct: dict[int, list[int]] = {}
        self.openers: dict[int, list[int]] = {index: [] for index in self.before if not self._in_reach >> index & 1}
        for opener in self.before:
            for index in members(self._opens[opener] & ~(1 << opener)):
                if index in self.openers and not self.before[opener] >> index & 1:
                    self.openers[index].append(opener)

        if board.floor.goal == Goal.CLEAR:
            self.goals = []
            # A boss may end the game before every monster is dead.
            required = [] if winners else [i for i in members(standing) if self.nodes[i].monster]
            self.is_possible = all(index in self.before for index in required)
            self.unavoidable = self.with_predecessors(required) if self.is_possible else 0
        else:
            self.goals = [index for index in members(winners) if index in self.before]
            self.is_possible, self.unavoidable = bool(self.goals), is_node * bool(self.goals)
            for index in self.goals:
                self.unavoidable &= self.with_predecessors([index])

    def with_predecessors(self, nodes: list[int]) -> int:
        found = bit_set(nodes)
        for index in nodes:
            found |= self.before[index]
        return found

    def direct_predecessors(self, index: int) -> list[int]:
        """Those of its predecessors that come before none of the others."""
        if index not in self._direct:
            found, left = self._direct.setdefault(index, []), self.before[index]
            while left:
                found.append(max(members(left), key=lambda other: self.before[other].bit_count()))
                left &= ~self.with_predecessors(found[-1:])
        return self._direct[index]

    @cached_property
    def most(self) -> Resources:
        """For each resource, an amount that the hero never exceeds."""
        return self._most_from(list(self.before))

    def most_before(self, index: int) -> Resources:
        """The same, until the hero takes this node."""
        return self._most_from([other for other in self.before if not self.with_predecessors([other]) >> index & 1])

    def _most_from(self, nodes: list[int]) -> Resources:
        return Resources(*map(min, MOST, ceiling(self.hero, [self.nodes[index] for index in nodes])))
