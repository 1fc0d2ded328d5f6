"""How much a hero can ever hold, the limits within which the kernels' arithmetic is exact, and the default budgets."""

from collections.abc import Iterable, Sequence

from mota_core.game.abilities import STRENGTHS
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor, Goal, Node
from mota_core.game.pieces import RESOURCE_LABELS, Kind, Monster, Resources, total
from mota_core.game.trade import EndlessTradeError, Market, Offer, market_of

SOLVE_BUDGET = 30_000_000  # about a minute and 4 GB
PIPELINE_BUDGET = 3_000_000  # within 1 GB
MAX_LEVELS = 200
MAX_SIDE = 200
MAX_TILES = 200_000
MAX_NODES = 5_000
MAX_PURCHASES = 30_000
MOST = Resources(10**12, 2 * 10**6, 2 * 10**6, 2 * 10**6, 10**9, 10**9, 4_000, 2_000, 2_000, 2_000)
_MONSTER_RANGES = {
    "hp": (1, 10**9),
    "atk": (0, MOST.atk),
    "defense": (0, MOST.defense),
    "gold": (0, MOST.gold),
    "exp": (0, MOST.exp),
    **{strength.field: (0, strength.most) for strength in STRENGTHS.values()},
}


def income(nodes: Iterable[Node]) -> Resources:
    """The sum of all that the nodes can give, leaving out what shops sell."""
    gains = []
    for node in nodes:
        if node.monster:
            forms = node.monsters
            gains.append(Resources(gold=max(form.gold for form in forms), exp=max(form.exp for form in forms)))
        if node.kind != Kind.SHOP and any(node.gain):
            gains.append(node.gain)
    return total(gains)


def _market(nodes: Iterable[Node]) -> Market:
    # Shops on several tiles may repeat one offer, and the same gold cannot be spent at each.
    offers = {Offer(node.price, node.price_rise, node.gain): node for node in nodes if node.kind == Kind.SHOP}
    try:
        return market_of(tuple(offers))
    except EndlessTradeError as error:
        shop = offers[error.offer]
        raise InputError(
            f"{shop.name} at {shop.at}: its offer for {shop.price.describe() or 'nothing'} is part of a round of "
            "trades that loses next to nothing, so play need never end",
            "unsupported",
        ) from None


def ceiling(hero: Resources, nodes: Sequence[Node], *, whole_purchases: bool = False) -> Resources:
    """For each resource, an amount that no play on these nodes exceeds. `whole_purchases` may lower ATK's."""
    market, means = _market(nodes), hero.plus(income(nodes))
    most = market.most_held(means)
    if whole_purchases:
        most = most._replace(atk=market.most_atk(means))
    # Of several nodes that would remove the same tile only one can be played, so their multiplier counts once.
    for _, scale in dict.fromkeys((n.at if n.leaves else i, n.scale) for i, n in enumerate(nodes) if n.scale):
        fields = ("hp", "atk", "defense") if scale.stats else ("hp",)
        most = most._replace(**{f: -(-getattr(most, f) * scale.numerator // scale.denominator) for f in fields})
    return most


def most_purchases(floor: Floor) -> int:
    """A number of purchases that no play exceeds. It sizes the search's arrays."""
    return _market(floor.nodes).most_purchases(floor.hero.plus(income(floor.nodes)))


def check_size(levels: int, rows: int, columns: int) -> None:
    if min(levels, rows, columns) < 1:
        raise InputError(f"a map needs at least one level, row and column, not {levels}, {rows} and {columns}")
    if levels > MAX_LEVELS or max(rows, columns) > MAX_SIDE or levels * rows * columns > MAX_TILES:
        raise InputError(
            f"{levels} levels of {rows} by {columns} tiles are past the limits of {MAX_LEVELS} levels, "
            f"{MAX_SIDE} tiles a side and {MAX_TILES:,} tiles",
            "too_large",
        )


def check_floor(floor: Floor) -> Floor:
    """Return the floor, or say which of its numbers is out of range."""
    if len(floor.nodes) > MAX_NODES:
        raise InputError(f"{len(floor.nodes):,} monsters, doors and items; the limit is {MAX_NODES:,}", "too_large")
    if floor.hero.hp < 1:
        raise InputError(f"the hero starts with {floor.hero.hp} HP and needs at least 1")
    _check_amounts(floor.hero, "the hero starts with")
    for node in {(n.monster, n.upgrades, n.gain, n.price, n.price_rise): n for n in floor.nodes[::-1]}.values():
        where = f"{node.name} at {node.at}"
        _check_amounts(node.gain, f"{where} gives")
        _check_amounts(node.price, f"{where} costs")
        _check_amounts(Resources(gold=node.price_rise), f"{where} raises its price by")
        for monster in node.monsters:
            _check_monster(monster, where)
    for node in floor.nodes if floor.goal == Goal.CLEAR else ():
        if node.monster and (node.needs or node.barred_by):
            raise InputError(
                f"{node.name} at {floor.place(node.at)} depends on an event, so the goal cannot be every monster",
                "unsupported",
            )
    if most_purchases(floor) > MAX_PURCHASES:
        raise InputError(f"the shops allow more than {MAX_PURCHASES:,} purchases; raise their prices", "too_large")
    _check_amounts(ceiling(floor.hero, floor.nodes), "the hero could gather")
    return floor


def _check_amounts(amounts: Resources, subject: str) -> None:
    for amount, most, label in zip(amounts, MOST, RESOURCE_LABELS, strict=True):
        if not 0 <= amount <= most:
            raise InputError(f"{subject} {amount:,} {label}; the range is 0 to {most:,}")


def _check_monster(monster: Monster, where: str) -> None:
    for field, (least, most) in _MONSTER_RANGES.items():
        if not least <= getattr(monster, field) <= most:
            raise InputError(f"{where} has {field} {getattr(monster, field)}; the range is {least} to {most:,}")
