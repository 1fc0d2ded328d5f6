"""The table of turns in `mota explain`."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from mota_core.cli.console import show, show_table
from mota_core.cli.explain_rows import Row, action, is_plain_pickup, value_after
from mota_core.game.wording import counted, describe_shortfall


def show_turns(turns: list[Row], first_lost: int | None, unfolded: bool) -> None:
    listed = [turn for turn in turns if unfolded or first_lost is None or turn["turn"] <= first_lost]
    if listed:
        show()
        rows = map(_row, listed) if unfolded else _folded_rows(listed, first_lost)
        show_table(["turn", "actor", "action", "HP", "value", "regret", "stakes"], rows)
    if rest := turns[len(listed) :]:
        show(f"\n{counted(len(rest), 'turn')} after the loss; --all shows every turn.")
        for line in _growth(rest, listed[-1] if listed else None):
            show(f"  {line}")


def _shortfall(turn: Row) -> str | None:
    return "dead" if turn["hp_after"] <= 0 else describe_shortfall(turn["hp_short_after"], turn["short_of"])


def _stakes(turn: Row) -> str:
    if is_plain_pickup(turn):
        return ""
    return (
        "LOST HERE" if turn["is_loss_point"] else "forced" if turn["forced"] else "critical" if turn["critical"] else ""
    )


def _row(turn: Row) -> list[object]:
    value = ", ".join(filter(None, [value_after(turn), _shortfall(turn)]))
    return [turn["turn"], turn["actor"], action(turn), turn["hp_after"], value, turn["regret"] or None, _stakes(turn)]


def _folded_rows(turns: list[Row], first_lost: int | None) -> Iterator[list[object]]:
    for are_pickups, group in groupby(turns, lambda turn: is_plain_pickup(turn) and turn["turn"] != first_lost):
        run = list(group)
        if are_pickups and len(run) > 1:
            actors = ", ".join(dict.fromkeys(turn["actor"] for turn in run))
            yield [f"{run[0]['turn']}-{run[-1]['turn']}", actors, counted(len(run), "pickup"), *_row(run[-1])[3:]]
        else:
            yield from map(_row, run)


def _growth(turns: list[Row], loss: Row | None) -> Iterator[str]:
    """The turns after which the shortfall is known, and is not the one last stated."""
    first = _shortfall(loss) if loss else describe_shortfall(turns[0]["hp_short_before"], None)
    known = [(turn, short) for turn in turns if (short := _shortfall(turn))]
    for turn, (old, new) in zip((turn for turn, _ in known), pairwise([first, *(s for _, s in known)]), strict=True):
        if new != old:
            yield f"After turn {turn['turn']}, {action(turn)}: {new}."
