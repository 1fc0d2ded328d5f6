"""Which parts a state's text has. docs/prompts.md describes them."""

import re
from functools import lru_cache
from typing import NamedTuple

from mota_core.game.errors import InputError

USUAL = "map+costs"
_USUAL_DEPTH, _MOST_DEPTH = 3, 8
_WITH_DEPTH = "lookahead", "plans"
_HELP = "map, menu, costs, lookahead, gems, keys and plans, joined by +; lookahead-2 or plans-2 sets a depth"


class Shown(NamedTuple):
    map: bool = False
    menu: bool = False
    costs: bool = False
    lookahead: int = 0  # how many fights and doors deep
    gems: bool = False
    keys: bool = False
    plans: int = 0  # how many decisions long

    @property
    def has_notes(self) -> bool:
        return bool(self.lookahead or self.gems or self.keys or self.plans)

    @property
    def depth(self) -> int:
        """How far the notes look behind an option."""
        return self.lookahead or _USUAL_DEPTH

    def __str__(self) -> str:
        """One spelling for each choice of parts, without those that others imply, so that it can be a condition."""
        parts = self._replace(menu=self.menu and not self.costs, costs=self.costs and not self.has_notes)._asdict()
        return "+".join(f"{name}-{amount}" if name in _WITH_DEPTH else name for name, amount in parts.items() if amount)


@lru_cache(maxsize=64)
def read_shown(text: str) -> Shown:
    parts: dict[str, int] = {}
    for part in re.split(r"[+,]", str(text).lower()):
        found = re.fullmatch(r"([a-z]+)(?:-([0-9]{1,9}))?", part.strip())
        if not found or found[1] not in Shown._fields or (found[2] and found[1] not in _WITH_DEPTH):
            raise InputError(f"show: {part.strip()[:40]!r} is not known; use {_HELP}")
        amount = int(found[2] or _USUAL_DEPTH) if found[1] in _WITH_DEPTH else True
        if not 1 <= amount <= _MOST_DEPTH or parts.setdefault(found[1], amount) != amount:
            raise InputError(f"show: give {found[1]} one depth, from 1 to {_MOST_DEPTH}")
    shown = Shown._make(parts.get(name, False) for name in Shown._fields)
    has_costs = shown.costs or shown.has_notes
    return shown._replace(menu=shown.menu or has_costs, costs=has_costs)


def condition_of(show: str) -> str | None:
    """Episodes played with the usual text have no condition of their own."""
    return None if (name := str(read_shown(show))) == USUAL else name
