"""A value and its upper bound in words. The terminal and the exported tables share this one wording."""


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
