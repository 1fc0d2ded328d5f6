"""How far shops can take a hero, where what one offer gives may pay for another.

Each bound comes from rates of exchange: a worth for each resource, such that no purchase adds to the worth of what
the hero holds. These are the dual of the linear programme over the numbers of purchases.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import isqrt
from operator import mul
from typing import NamedTuple

from mota_core.game.pieces import NOTHING, Resources

_ONE = 1 << 48  # rates are in fixed point, and rounded up
_MAX_ROUNDS = 20_000
_MAX_RATE = _ONE << 64
_MOST_COINS_COUNTED = 5_000  # with more, rounding to whole purchases changes little


class Offer(NamedTuple):
    price: Resources
    price_rise: int
    gain: Resources


class EndlessTradeError(Exception):
    def __init__(self, offer: Offer) -> None:
        self.offer = offer


def _worth(amounts: Sequence[int], rates: Sequence[int]) -> int:
    return sum(map(mul, amounts, rates))


def _rates(offers: Sequence[Offer], held: int | None = None, counted: Sequence[Offer] = ()) -> list[int]:
    """For one unit of each resource, the most that trading can yield of resource `held`, or of `counted` purchases."""
    rates = [_ONE * (field == held) for field in range(len(NOTHING))]
    rewards = [_ONE * (offer in counted) for offer in offers]
    # An offer's profit can be cancelled by raising the rate of any resource in its price. One that no shop sells is
    # preferred, because raising its rate cannot make another offer profitable.
    sold = [any(offer.gain[field] for offer in offers) for field in range(len(NOTHING))]
    paid_in = [min((f for f, amount in enumerate(offer.price) if amount), key=sold.__getitem__) for offer in offers]
    for _ in range(_MAX_ROUNDS):
        raised = None
        for offer, reward, field in zip(offers, rewards, paid_in, strict=True):
            if (profit := reward + _worth(offer.gain, rates) - _worth(offer.price, rates)) > 0:
                rates[field] += -(-profit // offer.price[field])
                raised = offer
        if not raised:
            return rates
        if max(rates) > _MAX_RATE:
            break
    raise EndlessTradeError(raised or offers[0])


def _purchases_at_a_rising_price(offer: Offer, gold: int) -> int:
    linear = 2 * offer.price.gold - offer.price_rise
    return (isqrt(linear**2 + 8 * offer.price_rise * gold) - linear) // (2 * offer.price_rise)


@lru_cache(maxsize=64)
def _knapsack(lots: frozenset[tuple[int, int]]) -> list[int]:
    """For each number of coins, the most that they buy in whole lots. A lot is a price and a gain."""
    most = [0]
    for coins in range(1, _MOST_COINS_COUNTED + 1):
        most.append(max((most[coins - price] + gain for price, gain in lots if price <= coins), default=0))
    return most


class Market:
    """Upper bounds on what a set of offers allows.

    In each method, `means` is all that the hero starts with or can find outside the shops.
    """

    def __init__(self, offers: Sequence[Offer]) -> None:
        self._rising = [offer for offer in offers if offer.price_rise]
        self._fixed = fixed = [offer for offer in offers if not offer.price_rise]
        for offer in offers:
            # Offers with rising prices are bounded separately. That is valid only if their gains cannot pay for others.
            resold = offer.gain.gold or any(any(map(min, offer.gain, other.price)) for other in fixed)
            if resold if offer.price_rise else not any(offer.price):
                raise EndlessTradeError(offer)
        self._to_any_purchase = _rates(fixed, counted=fixed)
        self._to_purchase = [_rates(fixed, counted=[offer]) for offer in fixed]
        self._to_resource = [_rates(fixed, held=field) for field in range(len(NOTHING))]

    def _fixed_purchases(self, means: Resources) -> list[int]:
        return [_worth(means, rates) // _ONE for rates in self._to_purchase]

    def _held_at_fixed_prices(self, means: Resources) -> Resources:
        """The lower of two upper bounds.

        One comes from the rates, and allows fractions of a purchase. The other buys each offer as often as it could be
        bought alone, and so spends the same gold several times.
        """
        whole = means
        for offer, count in zip(self._fixed, self._fixed_purchases(means), strict=True):
            whole = whole.plus(offer.gain, count)
        return Resources(*map(min, whole, (_worth(means, rates) // _ONE for rates in self._to_resource)))

    def most_held(self, means: Resources) -> Resources:
        most = self._held_at_fixed_prices(means)
        for offer in self._rising:
            most = most.plus(offer.gain, _purchases_at_a_rising_price(offer, most.gold))
        return most

    def most_atk(self, means: Resources) -> int:
        """Where ATK is simply bought for gold or EXP, this counts only whole purchases, unlike `most_held`."""
        most, lots = self.most_held(means), {"gold": set[tuple[int, int]](), "exp": set[tuple[int, int]]()}
        for price, rise, gain in (offer for offer in (*self._fixed, *self._rising) if offer.gain.atk):
            coin = "gold" if price.gold else "exp"
            pays_for_others = gain.gold or gain.exp or any(gain.key_counts)
            if rise or pays_for_others or not getattr(price, coin) or getattr(most, coin) > _MOST_COINS_COUNTED:
                return most.atk
            lots[coin].add((getattr(price, coin), gain.atk))
        bought = sum(_knapsack(frozenset(sold))[getattr(most, coin)] for coin, sold in lots.items() if sold)
        return min(most.atk, means.atk + bought)

    def most_purchases(self, means: Resources) -> int:
        gold = self._held_at_fixed_prices(means).gold
        prices = {offer._replace(gain=NOTHING) for offer in self._rising}
        rising = sum(_purchases_at_a_rising_price(offer, gold) for offer in prices)
        return rising + min(sum(self._fixed_purchases(means)), _worth(means, self._to_any_purchase) // _ONE)


@lru_cache(maxsize=256)
def market_of(offers: tuple[Offer, ...]) -> Market:
    return Market(offers)
