"""The action labels of run logs, such as `Fight Red Slime at (11,8) dmg=103`."""

import re
from functools import lru_cache
from typing import NamedTuple

from mota_core.game.pieces import Kind

_VERBS = {
    "Fight": Kind.FIGHT,
    "Collect": Kind.COLLECT,
    "Open": Kind.DOOR,
    "Use": Kind.STAIRS,
    "Return": Kind.STAIRS,
    "Shop": Kind.SHOP,
}
DETAIL_KINDS = {
    "fight": Kind.FIGHT,
    "collect": Kind.COLLECT,
    "open_door": Kind.DOOR,
    "use_stairs": Kind.STAIRS,
    "shop_buy": Kind.SHOP,
}
_PREFIX = re.compile(r"\[([^\]]*)\] ")
_POSITION = re.compile(r"at \(([0-9]{1,6}), ?([0-9]{1,6})\)")
_TALK_ELSEWHERE = re.compile(r"Collect .*? on (\w+) \(talk")
_DAMAGE = re.compile(r"dmg=([0-9]{1,15})")
_PURCHASE = re.compile(r"Shop buy (\w+)(?: for ([0-9]{1,15}))?")
_LONGEST_KEPT = 200  # characters


class Label(NamedTuple):
    kind: str | None
    x: int | None = None
    y: int | None = None
    choice: str | None = None
    damage: int | None = None
    price: int | None = None


def floor_prefix(label: str) -> str | None:
    """An override's label names the floor of a choice that was not on the hero's own."""
    return found[1] if (found := _PREFIX.match(label)) else None


def floor_of_talk(label: str) -> str | None:
    return found[1] if (found := _TALK_ELSEWHERE.match(label)) else None


def parse_label(label: str) -> Label:
    """Names may hold brackets and coordinates, so only the verb and the last position count."""
    return _parse_once(label) if len(label) <= _LONGEST_KEPT else _parse(label)


def _parse(label: str) -> Label:
    label = label.strip()
    if prefix := _PREFIX.match(label):
        label = label[prefix.end() :]
    kind = _VERBS.get(label.partition(" ")[0])
    if purchase := _PURCHASE.match(label):
        return Label(kind, choice=purchase[1], price=int(purchase[2]) if purchase[2] else None)
    positions = list(_POSITION.finditer(label))
    if not positions or label.startswith("Return"):  # a return only moves the hero, wherever it says why
        return Label(kind)
    damage = _DAMAGE.search(label, positions[-1].end())
    return Label(kind, int(positions[-1][1]), int(positions[-1][2]), None, int(damage[1]) if damage else None)


_parse_once = lru_cache(maxsize=8192)(_parse)  # the episodes of a floor repeat the same few labels
