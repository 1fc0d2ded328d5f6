"""Improves what a route buys, by an integer programme. Its other moves stay as they are.

HP and stats come in lots, so a route ends with coins and points to spare. Using them up takes several changes at once,
such as two lots of 5 DEF in place of one of 17, which annealing rarely makes.

The route is cut into stretches. In each, an offer may be bought more often, at the stretch's end, or less often, by
leaving out its last purchases. No fight may get dearer. The result is replayed, so the programme need not be exact.
"""

from bisect import bisect_left
from collections import defaultdict
from itertools import groupby, pairwise

from mota_core.bounds.linear import IntegerProgramme
from mota_core.encoding.board import Board, Route
from mota_core.encoding.packing import hero_of, pack
from mota_core.engine.layout import HP, IMPOSSIBLE, SPARE, STAT_BITS, STATS
from mota_core.engine.replay import step
from mota_core.game.pieces import Kind, Resources
from mota_core.jit.arrays import Ints

_HP, _ATK, _DEFENSE = range(3)  # fields of `Resources`
_SPENT = range(Resources._fields.index("gold"), len(Resources._fields))


class _Purchases:
    """Follows the route, with a variable for how much more of each resource the hero has than in it."""

    def __init__(self, board: Board, state: Ints) -> None:
        self._board, self._nodes, self._state = board, board.floor.nodes, state.copy()
        self._programme = IntegerProgramme()
        self._extra = [self._programme.variable(0)] * len(Resources._fields)
        self._spare: dict[int, int] = {}  # how far below 0 such a variable may be
        # Sales come first, since they pay for the others.
        offers = (index for index, node in enumerate(self._nodes) if node.kind == Kind.SHOP)
        self._offers = sorted(offers, key=lambda offer: -self._nodes[offer].gain.gold)

    def add_stretch(self, moves: list[int]) -> dict[int, int]:
        """Returns for each offer the variable that says how much more often to buy it."""
        parts, most = defaultdict(list), self._board.hazards.most_purchases
        for index, run in groupby(moves):
            if self._nodes[index].kind == Kind.SHOP:
                costs = [step(self._board.graph, self._state, offer) for offer in run]
                parts[index].append(self._vary(index, -len(costs), 0))
            else:
                self._move(index)
        for offer in self._offers:
            if self._is_open(offer):
                parts[offer].append(self._vary(offer, 0, most))
        # Only these totals are whole. Otherwise the search would try every way to share one total among the visits.
        totals = {offer: self._programme.variable(most, -most, whole=True) for offer in self._offers if parts[offer]}
        for offer, total in totals.items():
            for sign in 1, -1:
                self._programme.row([(total, -sign), *((part, sign) for part in parts[offer])], 0)
        return totals

    def solution(self) -> list[float]:
        for variable, spare in self._spare.items():
            self._programme.row([(variable, -1)], spare)
        self._programme.objective = self._extra[_HP]
        return self._programme.solution()

    def _is_open(self, offer: int) -> bool:
        node, state = self._nodes[offer], self._state.copy()
        state[:SPARE] += pack(node.price)
        return bool(step(self._board.graph, state, offer) != IMPOSSIBLE)

    def _carry_over(self, field: int, terms: list[tuple[int, float]], offset: float = 0, whole: bool = False) -> None:
        most = self._board.hazards.best[field]
        self._extra[field] = self._programme.variable(most, -most, whole)
        self._programme.row([(self._extra[field], 1), *((variable, -factor) for variable, factor in terms)], offset)

    def _keep(self, field: int, spare: int) -> None:
        self._spare[self._extra[field]] = min(spare, self._spare.get(self._extra[field], spare))

    def _keep_solvent(self) -> None:
        hero = hero_of(self._state)
        for field in _SPENT:
            self._keep(field, hero[field])

    def _vary(self, offer: int, least: int, most: int) -> int:
        change, node = self._programme.variable(most, least), self._nodes[offer]
        for field, amount in enumerate(node.gain.plus(node.price, -1)):
            if amount:
                self._carry_over(field, [(self._extra[field], 1), (change, amount)])
        self._keep_solvent()
        return change

    def _keep_cost(self, index: int) -> None:
        """Keep the ATK and DEF without which the fight would cost more."""
        graph, weaker, hero = self._board.graph, self._state.copy(), hero_of(self._state)
        cost = step(graph, weaker.copy(), index)
        for field in _DEFENSE, _ATK:

            def is_too_many(points: int, point: int = 1 << STAT_BITS * (field - _ATK)) -> bool:
                state = weaker.copy()
                state[STATS] -= points * point
                return bool(step(graph, state, index) > cost)

            spare = bisect_left(range(1, hero[field] + 1), True, key=is_too_many)
            weaker[STATS] -= spare << STAT_BITS * (field - _ATK)
            self._keep(field, spare)

    def _move(self, index: int) -> None:
        node, hazards, before = self._nodes[index], self._board.hazards, hero_of(self._state)
        if node.monster:
            self._keep_cost(index)
        step(self._board.graph, self._state, index)
        if node.monster and index in hazards.dearer_with:
            self._carry_over(_HP, [(self._extra[_HP], 1 - hazards.fights.drained_share(node.monster))])
        if scale := node.scale:
            factor = scale.numerator / scale.denominator
            self._carry_over(_HP, [(self._extra[_HP], factor)])
            for field in (_ATK, _DEFENSE) if scale.stats else ():
                rounded_off = before[field] * scale.numerator % scale.denominator / scale.denominator
                self._carry_over(field, [(self._extra[field], factor)], rounded_off, whole=True)
        self._keep(_HP, self._state[HP] - 1)
        self._keep_solvent()


def _changed(moves: list[int], changes: dict[int, int]) -> list[int]:
    backwards = moves[::-1]
    for offer, change in changes.items():
        for _ in range(-change):
            backwards.remove(offer)
    return backwards[::-1] + [offer for offer, change in changes.items() for _ in range(change)]


def with_best_purchases(board: Board, state: Ints, route: Route) -> Route:
    """The route with better purchases, or else as it is. It must win from the state."""
    nodes, moves = board.floor.nodes, route.nodes
    visits = [place for place, index in enumerate(moves) if nodes[index].kind == Kind.SHOP]
    if not visits or any(node.price_rise for node in nodes):
        return route
    multipliers = [place for place, index in enumerate(moves) if nodes[index].scale]
    cuts = sorted({0, *multipliers, visits[-1] + 1, len(moves) - 1, len(moves)})
    stretches, purchases = [moves[first:end] for first, end in pairwise(cuts)], _Purchases(board, state)
    totals = [purchases.add_stretch(stretch) for stretch in stretches]
    values, end = purchases.solution(), state.copy()
    played: list[int] = []
    for stretch, variables in zip(stretches, totals, strict=True):
        put_off: list[int] = []  # purchases that cannot be paid for yet
        for index in _changed(stretch, {offer: round(values[total]) for offer, total in variables.items()}):
            (put_off if step(board.graph, end, index) == IMPOSSIBLE else played).append(index)
        played += [index for index in put_off if step(board.graph, end, index) != IMPOSSIBLE]
    return max(route, Route(int(end[HP]), played)) if board.has_won(end) else route
