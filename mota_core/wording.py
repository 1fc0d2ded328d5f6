"""Values, shortfalls and counts in words. The terminal and the exported tables share this one wording."""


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
