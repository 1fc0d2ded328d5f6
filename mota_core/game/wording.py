"""Values, shortfalls and counts in words. The terminal and the exported tables share this one wording."""

from collections.abc import Sequence

from mota_core.game.floor import Floor, Node, Scale
from mota_core.game.pieces import RESOURCE_LABELS, Monster, Position, Resources

# Each value of the column `failure`, as it reads after a number of games.
FAILURE_WORDS = {
    "lost_by_move": "lost by a move",
    "illegal_answer": "by an illegal answer",
    "turn_limit": "at the turn limit",
    "gave_up": "given up",
    "no_win": "with no win known",
    "diverged": "no longer replay",
}


def describe_bracket(value: int | None, upper_bound: int, no_win: str = "lost") -> str:
    """For example `68`, `40 to 68` or `unknown (at most 68)`.

    `value` is the best final HP known, and None or 0 if no win is known. The text `no_win` is returned only if the
    bound proves that none exists, so an unknown value never reads as lost.
    """
    if upper_bound == 0:
        return no_win
    if not value:
        return f"unknown (at most {upper_bound})"
    return str(value) if value == upper_bound else f"{value} to {upper_bound}"


def describe_shortfall(hp_short: int | None, short_of: str | None) -> str | None:
    """For example `8 HP short` or `short of a blue key`. None if nothing is known to be lacking."""
    if hp_short:
        return f"{hp_short} HP short"
    if short_of in (None, "hp"):
        return None
    names = {"atk": "ATK", "gold": "gold", "exp": "EXP", "way": "a way to the goal"}
    return f"short of {names.get(str(short_of), f'a {short_of} key')}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def listed(things: Sequence[str]) -> str:
    """For example `a, b and c`."""
    return " and ".join(filter(None, [", ".join(things[:-1]), *things[-1:]]))


def describe_scale(scale: Scale) -> str:
    factor = f"{scale.numerator}/{scale.denominator}".removesuffix("/1")
    return f"multiplies {'HP, ATK and DEF' if scale.stats else 'HP'} by {factor}"


def _describe_monster(monster: Monster) -> str:
    abilities = "".join(f", {ability.label}" for ability in monster.abilities)
    spoils = Resources(gold=monster.gold, exp=monster.exp).describe()
    return f"{monster.hp} HP, {monster.atk} ATK, {monster.defense} DEF{abilities}" + (spoils and f"; gives {spoils}")


def describe_node(node: Node, price: Resources) -> str:
    """A monster's stats, or what a thing costs and gives. `price` is its price at present."""
    parts = [_describe_monster(node.monster)] if node.monster else []
    parts += [
        f"{verb} {amounts.describe()}" for verb, amounts in (("costs", price), ("gives", node.gain)) if any(amounts)
    ]
    parts += [describe_scale(node.scale)] if node.scale else []
    return "; ".join(parts + ["wins the game"] * node.wins)


def amounts_text(amounts: Resources) -> str:
    labels = zip(amounts, RESOURCE_LABELS, strict=True)
    return ", ".join(f"{count} {label.removesuffix('s') if count == 1 else label}" for count, label in labels if count)


def one_line_name(node: Node) -> str:
    """On one line, whatever the floor's author typed."""
    return " ".join((f"{node.name} ({node.choice})" if node.choice else node.name).split())


def full_place(floor: Floor, at: Position) -> str:
    """Where there are several levels, even the first is named, so that a list of places cannot be misread."""
    return f"{floor.level_name(at.level)} " * (len(floor.terrain) > 1) + f"({at.x},{at.y})"


def name_at(floor: Floor, node: Node) -> str:
    return f"{one_line_name(node)} at {full_place(floor, node.at)}"
