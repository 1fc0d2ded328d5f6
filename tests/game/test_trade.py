"""The bounds on what shops allow, against trying every order of purchases."""

import random

import pytest

from mota_core.game.pieces import Resources
from mota_core.game.trade import EndlessTradeError, Market, Offer

CURRENCIES = "gold", "exp", "yellow"


def random_offer(rng):
    price = {name: rng.randint(1, 4) for name in rng.sample(CURRENCIES, rng.choice([1, 1, 2]))}
    gain = rng.choice([name for name in ("hp", "atk", *CURRENCIES) if name not in price])
    return Offer(Resources(**price), 0, Resources(**{gain: rng.randint(1, 3)}))


def test_no_play_passes_the_bounds():
    chains = 0
    for seed in range(300):
        rng = random.Random(seed)
        offers, means = [random_offer(rng) for _ in range(3)], Resources(gold=7, exp=3, yellow=1)
        try:
            market = Market(offers)
        except EndlessTradeError:
            continue
        most, states = market.most_held(means)._replace(atk=market.most_atk(means)), {means}
        for _ in range(market.most_purchases(means) + 1):
            assert all(held <= bound for state in states for held, bound in zip(state, most, strict=True)), seed
            paid = ((state.plus(offer.price, -1), offer.gain) for state in states for offer in offers)
            states = {left.plus(gain) for left, gain in paid if min(left) >= 0}
        assert not states, seed
        chains += any(any(map(min, one.gain, other.price)) for one in offers for other in offers)
    assert chains > 100


def test_atk_is_bought_in_whole_lots():
    market = Market([Offer(Resources(exp=price), 0, Resources(atk=atk)) for price, atk in ((30, 5), (95, 17))])
    assert (market.most_held(Resources(exp=149)).atk, market.most_atk(Resources(exp=149))) == (26, 17 + 5)


def test_a_round_that_loses_nothing_is_endless():
    coin, key = Resources(gold=3), Resources(yellow=1)
    with pytest.raises(EndlessTradeError):
        Market([Offer(coin, 0, key), Offer(key, 0, coin)])
