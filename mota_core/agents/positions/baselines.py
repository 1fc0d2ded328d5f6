"""What rules of thumb score on positions. A model has shown something only where it does better."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from mota_core.agents.state_text import KILLS, WINS
from mota_core.study.statistics import clustered_interval


def is_trivial(values: Iterable[int], wins_at_once: Iterable[bool]) -> bool:
    """Whether a move that ends the game is optimal. Then "fight the boss if you survive it" is the answer."""
    best = max(values := list(values))
    return any(wins and value == best for value, wins in zip(values, wins_at_once, strict=True))


def winning_options(options: Sequence[str]) -> list[bool]:
    return [option.endswith(WINS) for option in options]


def baseline_hits(options: Sequence[str], values: Sequence[int], costs: Sequence[int] | None) -> dict[str, float]:
    """For each rule, the chance that its answer is optimal. Of equally cheap options, a rule takes the first."""
    best = max(values)
    hits = [float(value == best) for value in values]
    survivable = [hit for hit, option in zip(hits, options, strict=True) if hit or not option.endswith(KILLS)]
    found = {"random": fmean(hits), "random_survivable": fmean(survivable), "first": hits[0]}
    if costs is not None:
        cheapest, wins = costs.index(min(costs)), winning_options(options)
        found |= {"cheapest": hits[cheapest], "boss_or_cheapest": hits[wins.index(True) if any(wins) else cheapest]}
    return found


def accuracy(hits: Sequence[float], floors: Sequence[str | None]) -> Mapping[str, float | None]:
    """The mean of the positions' hits, and its interval with the floor as the unit. One floor gives no interval."""
    by_floor: dict[str | None, list[float]] = {}
    for hit, floor in zip(hits, floors, strict=True):
        by_floor.setdefault(floor, []).append(hit)
    low = high = None
    if len(by_floor) > 1 and None not in by_floor:
        low, high = clustered_interval(list(map(sum, by_floor.values())), list(map(len, by_floor.values())))
    return {"accuracy": fmean(hits), "accuracy_low": low, "accuracy_high": high}
