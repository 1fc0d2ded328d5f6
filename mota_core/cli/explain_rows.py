"""What the parts of `mota explain` ask of a table's row."""

from typing import Any

from mota_core.game.pieces import Kind, Position
from mota_core.game.wording import describe_bracket

Row = dict[str, Any]


def action(row: Row) -> str:
    choice = f" ({row['choice']})" if row["choice"] else ""
    at = f" at {Position(row['level'], row['x'], row['y'])}" if row["x"] is not None else ""
    return f"{row['kind']} {row['target']}{choice}{at}"


def value_after(turn: Row) -> str:
    return describe_bracket(turn["value_after"], turn["value_after_max"])


def least_regret(turn: Row) -> int:
    """The value that the turn is proven to give up."""
    return max(0, int((turn["value_before"] or 0) - turn["value_after_max"]))


def is_plain_pickup(turn: Row) -> bool:
    """Release 1 did not write `routine`, so there a multiplier that cost nothing passes for one too."""
    return turn["kind"] == Kind.COLLECT and turn["routine"] is not False and not least_regret(turn)
