"""Gives each group a colour, with a dash and a shape for readers who cannot tell the colours apart."""

import colorsys
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mota_core.jit.fingerprint import digest
from mota_core.report.figures.tiles import SERIES

_DASHES = (1, 0), (5, 1.5), (1.2, 1.2), (5, 1.2, 1.2, 1.2), (2.8, 1.6), (9, 2)
_SHAPES = "circle", "square", "triangle-up", "diamond", "triangle-down", "cross"
# The two lengths have no common factor, so the numbers below this one give every pair of colour and dash.
STYLES = len(SERIES) * len(_DASHES)
_GOLDEN_TURN = 0.381966  # further groups get hues this far apart, which never come round again


class Series(NamedTuple):
    """A group as it is drawn."""

    label: str
    style: int

    @property
    def colour(self) -> str:
        if self.style < STYLES:
            return SERIES[self.style % len(SERIES)]
        hue = self.style * _GOLDEN_TURN % 1
        return "#{:02x}{:02x}{:02x}".format(*(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.38, 0.8)))

    @property
    def dash(self) -> tuple[float, ...]:
        return _DASHES[self.style % len(_DASHES)]

    @property
    def shape(self) -> str:
        return _SHAPES[self.style % len(_SHAPES)]


def assign_styles(groups: Iterable[str], earlier: Mapping[str, int]) -> dict[str, int]:
    """The styles of these groups and of all earlier ones, which keep theirs in case they come back."""
    names, present = sorted(set(groups)), dict[str, int]()
    for name in names:
        if name in earlier and earlier[name] not in present.values():
            present[name] = earlier[name]
    for name in names:
        if name not in present:
            present[name] = _free_style(name, list(present.values()), list(earlier.values()))
    return {**earlier, **present}


def _free_style(name: str, present: list[int], earlier: list[int]) -> int:
    """The name alone picks a style, so that it is the same in a fresh folder. A clash moves it on to the next."""
    if set(range(STYLES)) <= set(present):
        return max(present) + 1
    first = int(digest(name), 16)
    colours, dashes = Counter(s % len(SERIES) for s in present), Counter(s % len(_DASHES) for s in present)
    uses, earlier_colours = Counter(present), {style % len(SERIES) for style in earlier}
    # All dashes of one colour come before the next colour, so that a clash of dashes does not change the colour.
    styles = sorted(range(STYLES), key=lambda s: ((s - first) % len(SERIES), s % len(_DASHES)))
    return min(
        styles,
        key=lambda s: (
            uses[s],
            s in earlier,
            colours[s % len(SERIES)],
            s % len(SERIES) in earlier_colours,
            dashes[s % len(_DASHES)],
        ),
    )
