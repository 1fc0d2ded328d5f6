"""Which split a floor is in. That depends on nothing but the floor, so adding others never moves it."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.jit.fingerprint import digest

SPLITS = "train", "validation", "test"


def read_shares(text: str) -> list[int]:
    parts = [part.strip().removesuffix("%") for part in text.replace("/", ",").split(",")]
    shares = [int(part) for part in parts if part.isdecimal() and len(part) <= 3]
    if not len(parts) == len(shares) == len(SPLITS) or sum(shares) != 100:
        raise InputError(f"--shares {text}: give the whole percentages of {', '.join(SPLITS)}, which sum to 100")
    return shares


def split_of(floor: Floor, shares: Sequence[int]) -> str:
    """Only the walls and the places of things count, so the same map with another hero or other stats cannot leak."""
    layout = digest(floor.terrain, sorted({tuple(node.at) for node in floor.nodes}))
    return SPLITS[bisect_right(list(accumulate(shares)), int(layout, 16) % 100)]
