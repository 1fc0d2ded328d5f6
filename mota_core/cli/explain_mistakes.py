"""The mistakes in `mota explain`: each with its reason, and the better line."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from mota_core.analysis.judgement import Judgement
from mota_core.cli.explain_rows import Row, action, least_regret, value_after
from mota_core.game.pieces import Kind
from mota_core.game.wording import counted, describe_bracket

_OPENING_MOVES = 5  # of a better line, shown even if the played line has them at the same cost
_PICKUPS_NAMED = 2

Steps = dict[tuple[str, int], Row]  # by the action and how often the line has taken it before, as at a shop


def describe_mistake(judgement: Judgement, turn: Row, unfolded: bool) -> Iterator[str]:
    before = describe_bracket(turn["value_before"], turn["value_before_max"])
    yield f"Turn {turn['turn']}: {action(turn)} took the value {before} -> {value_after(turn)}."
    for mistake in judgement.mistakes.filter(turn=turn["turn"]).to_dicts():
        labels = ", ".join(filter(None, [mistake["severity"].capitalize(), mistake["principle"]]))
        yield f"  {labels}: {mistake['explanation']}"
    if turn["regret"] is None:
        yield f"  It gave up at least {least_regret(turn)} HP. The budget does not settle how much, or why."
    if turn["best_value"]:
        options = judgement.options.filter(turn=turn["turn"], value=turn["best_value"]).to_dicts()
        known = "" if turn["best_value"] == turn["value_before_max"] else " known"
        yield f"  Best{known}: {_list_options(options, unfolded)}, worth {turn['best_value']}."
    best, played = (_steps(judgement, turn["turn"], line) for line in ("best", "played"))
    if best:
        yield from _better_line(best, played, unfolded)


def _list_options(options: list[Row], unfolded: bool) -> str:
    others = [action(option) for option in options if option["kind"] != Kind.COLLECT]
    pickups = len(options) - len(others)
    is_long = pickups > _PICKUPS_NAMED and not unfolded
    return "; ".join([*others, f"one of {pickups} pickups"] if is_long else map(action, options))


def _steps(judgement: Judgement, turn: int, line: str) -> Steps:
    steps, seen = Steps(), Counter[str]()
    for step in judgement.lines.filter(turn=turn, line=line).to_dicts():
        steps[action(step), seen[action(step)]] = step
        seen[action(step)] += 1
    return steps


def _better_line(best: Steps, played: Steps, unfolded: bool) -> Iterator[str]:
    notes = _differences(best, played)
    moves = [key for key, step in best.items() if step["kind"] != Kind.COLLECT]
    shown = set(best) if unfolded else {next(iter(best)), *moves[:_OPENING_MOVES], *notes}
    rows: list[tuple[str, str]] = []
    for is_shown, keys in groupby(best, shown.__contains__):
        if is_shown:
            rows += [(_with_hp(best[key]), notes.get(key, "")) for key in keys]
            continue
        folded = [best[key] for key in keys]
        if rows and all(step["kind"] == Kind.COLLECT for step in folded):
            rows[-1] = f"{rows[-1][0]}, {counted(len(folded), 'pickup')}", rows[-1][1]
        else:
            rows.append((f"... {counted(len(folded), 'step')}", ""))
    yield f"  Better line, to {list(best.values())[-1]['hp_after']} HP:"
    width = max(len(text) for text, _ in rows)
    yield from (f"    {text:{width}}  {note and f'<- {note}'}".rstrip() for text, note in rows)
    if skipped := [_with_hp(step) for key, step in played.items() if key not in best and step["kind"] != Kind.COLLECT]:
        yield f"  It does without: {'; '.join(skipped)}."


def _differences(best: Steps, played: Steps) -> dict[tuple[str, int], str]:
    """A note for each step of the best line that goes otherwise after the mistake."""
    mistake, notes = next(iter(played)), {}
    for key, step in best.items():
        if key in played and played[key]["hp_change"] != step["hp_change"]:
            notes[key] = (
                f"{played[key]['hp_change']:+} HP {'as played' if key == mistake else 'on the line that was left'}"
            )
        elif key == mistake:
            notes[key] = "the move played"
        # A played line of one step has no sequel to compare with.
        elif key not in played and len(played) > 1 and step["kind"] != Kind.COLLECT:
            notes[key] = "only on this line"
    return notes


def _with_hp(step: Row) -> str:
    return action(step) + (f" {step['hp_change']:+} HP" if step["hp_change"] else "")
