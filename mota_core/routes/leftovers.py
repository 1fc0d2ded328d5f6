"""Values in HP the gold, EXP and stats that an agenda leaves over, and the stats that it lacks.

HP and stats are sold in large lots, so a small saving changes nothing until a whole lot is saved. Crediting what is
left lets annealing get there in small steps.
"""

from mota_core.engine.layout import COIN_BITS, COIN_MASK, COINS, HP, IMPOSSIBLE, STAT_BITS, STATS, Graph
from mota_core.engine.moves import hp_cost
from mota_core.game.floor import Node
from mota_core.game.pieces import Resources
from mota_core.jit.arrays import Ints
from mota_core.jit.compiler import helper, inline
from mota_core.routes.agenda import CHANGE, DEBT, KEPT, LOGGED, UNSPENT, WHOLE, Currency, Walker, Worth, stat_of

_MOST_BORROWED_LOTS = 4
_INTEREST = 1.5  # a borrowed point must be dearer than a bought one
_FORTUNE = 20  # times the price of a point


def _currency(offers: list[tuple[int, Resources]], point: float) -> Currency:
    """`offers` are prices with their gains, and `point` is what a point of ATK or DEF is worth."""
    hp = max(((gain.hp + point * (gain.atk + gain.defense)) / price for price, gain in offers if gain.hp), default=0.0)
    points, lot = max((((gain.atk + gain.defense) / price, price) for price, gain in offers), default=(0.0, 0))
    return Currency(hp, points, lot)


def worth_at(offers: list[Node]) -> Worth:
    """A point of ATK or DEF is worth the HP that its gold would have bought."""
    for_gold = [(offer.price.gold, offer.gain) for offer in offers if offer.price.gold]
    for_exp = [(offer.price.exp, offer.gain) for offer in offers if offer.price.exp]
    gold = _currency(for_gold, 0)
    point = gold.hp / gold.points if gold.points else 0.0
    exp = _currency(for_exp, point)
    most_change = sum(
        currency.hp * max((price for price, gain in lots if gain.hp), default=0)
        for currency, lots in ((gold, for_gold), (exp, for_exp))
    )
    return Worth(gold, exp, most_change, point, max((gain.atk + gain.defense for _, gain in for_gold), default=0))


@inline
def wealth(worth: Worth, walk: Ints) -> float:
    """The hero's HP, ATK and DEF."""
    return float(walk[HP] + worth.point * (stat_of(walk, 0) + stat_of(walk, STAT_BITS)))


@inline
def worth_of_coins(worth: Worth, walk: Ints) -> float:
    return float(worth.gold.hp * (walk[COINS] & COIN_MASK) + worth.exp.hp * (walk[COINS] >> COIN_BITS))


@inline
def _missed(worth: Worth, currency: Currency, held: int, factor: float) -> float:
    return min(held, currency.lot) * max(0.0, factor * currency.points * worth.point - currency.hp)


@inline
def missed_by_saving(worth: Worth, walk: Ints, factor: float) -> int:
    """What up to a lot of the hero's coins would gain, if they were stats when those are multiplied by `factor`."""
    gold, exp = walk[COINS] & COIN_MASK, walk[COINS] >> COIN_BITS
    return int(_missed(worth, worth.gold, gold, factor) + _missed(worth, worth.exp, exp, factor))


@inline
def value_the_change(graph: Graph, worth: Worth, walker: Walker) -> None:
    """At the end, add the ATK and DEF without which the last move would have cost no more, up to a few lots."""
    walk = walker.walk
    if not (walk[KEPT] and walk[LOGGED]):
        return
    node, stats, spare = walker.log[walk[LOGGED] - 1], walk[STATS], 0
    cost = hp_cost(graph, walk, node)
    for shift in (0, STAT_BITS):
        points = 1
        while points < worth.largest_lot:
            points *= 2
        while points:
            if stat_of(walk, shift) >= points:
                walk[STATS] -= points << shift
                is_needed = hp_cost(graph, walk, node) > cost
                walk[STATS] += is_needed * points << shift
                spare += points * (not is_needed)
            points //= 2
    walk[STATS] = stats
    walk[CHANGE] = int((walk[CHANGE] + walk[UNSPENT] + worth.point * spare) * walk[KEPT] / WHOLE)


@helper
def borrow_stats(graph: Graph, worth: Worth, walk: Ints, node: int) -> None:
    """Borrow the few points of ATK and DEF without which a fight is hopeless, or each of which saves a fortune.

    A good route has hardly a point to spare in its last fight. Without loans, most changes would fail on that alone.
    """
    price = _INTEREST * worth.point * max(1, walk[KEPT] / WHOLE)
    for shift in (0, STAT_BITS):
        stats, cost = walk[STATS], hp_cost(graph, walk, node)
        for _ in range(_MOST_BORROWED_LOTS * worth.largest_lot):
            walk[STATS] += 1 << shift
            lower = hp_cost(graph, walk, node)
            if cost - lower > _FORTUNE * price:
                walk[DEBT] += int(((walk[STATS] - stats) >> shift) * price + 1)
                stats, cost = walk[STATS], lower
            elif cost < IMPOSSIBLE:
                break
        walk[STATS] = stats
