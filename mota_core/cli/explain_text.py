"""What `mota explain` prints: the verdict, the mistakes and the turns."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from mota_core.cli.console import show, show_table
from mota_core.game.pieces import Kind, Position
from mota_core.game.wording import counted, describe_bracket, describe_shortfall

if TYPE_CHECKING:
    from mota_core.analysis.schema import Judgement

Row = dict[str, Any]
_ESTIMATES_SHOWN = 3
_OPENING_MOVES = 5  # of a better line, shown even if the played line has them at the same cost
_PICKUPS_NAMED = 2

Steps = dict[tuple[str, int], Row]  # by the action and how often the line has taken it before, as at a shop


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
    return turn["kind"] == Kind.COLLECT and turn["routine"] is not False and not least_regret(turn)


def verdict(about: Row, turns: list[Row], optimum: int, upper_bound: int) -> Iterator[str]:
    agent = f" by {about['agent']}" if about["agent"] else ""
    yield f"{about['episode']}{agent} on {about['floor']}: {about['outcome']} with {about['final_hp']} HP"
    if about["rules"]:
        yield f"rules: {about['rules']}; highest floor: {about['highest_floor']}; ending: {about['ending'] or 'none'}"
    if about["other_rules"]:
        yield f"It also fits {about['other_rules']}. Only what holds under all of them is claimed."
    if about["interrupted"]:
        yield "interrupted: the run was cut off before the game had ended, so win rates leave it out"
    if about["status"] == "diverged":
        yield f"diverged at turn {about['diverged_turn']}: it is judged under today's rules, as far as it is legal"
    if upper_bound:
        yield f"The optimum is {describe_bracket(optimum, upper_bound)}. {_count_mistakes(turns, about)}"
    yield from _estimates(turns)
    yield from _loss(about, turns)
    yield from _stop(about, turns[-1]["turn"] if turns else 0)


def _stop(about: Row, last_turn: int) -> Iterator[str]:
    how = {
        "illegal_answer": f"gave an illegal answer at turn {last_turn + 1}",
        "turn_limit": f"reached the turn limit after turn {last_turn}",
        "gave_up": f"gave up after turn {last_turn}" if last_turn else "gave up at the start",
    }.get(about["ended_by"])
    if how:
        yield f"It failed because the agent {how}." if about["failure"] == about["ended_by"] else f"The agent {how}."
    if about["last_reply"]:
        yield f"Its last reply: {about['last_reply']}"


def _count_mistakes(turns: list[Row], about: Row) -> str:
    costly = [str(turn["turn"]) for turn in turns if least_regret(turn)]
    is_settled = all(turn["regret"] is not None or not turn["value_before_max"] for turn in turns)
    if not costly and about["failure"] and about["failure"] == about["ended_by"]:
        return "The moves that were played kept it." if is_settled else "No move is proven to have lowered it."
    if not costly:
        return "No turn cost anything." if is_settled else "No turn is proven to have cost anything."
    which = f"turn{'s' * (len(costly) > 1)} {', '.join(costly)}"
    return f"{counted(len(costly), 'mistake' if is_settled else 'proven mistake')}: {which}."


def _estimates(turns: list[Row]) -> Iterator[str]:
    unproven = [turn for turn in turns if turn["regret"] is None and turn["estimated_regret"] and turn["value_after"]]
    if unproven:
        yield "Estimated from the best routes known, and not proven, these turns cost most:"
    for turn in sorted(unproven, key=lambda turn: -turn["estimated_regret"])[:_ESTIMATES_SHOWN]:
        yield f"  turn {turn['turn']}, {action(turn)}: about {turn['estimated_regret']} HP"


def _loss(about: Row, turns: list[Row]) -> Iterator[str]:
    won, lost = about["last_winnable_turn"], about["first_lost_turn"]
    reason = f": {about['loss_reason']}." if about["loss_reason"] else "."
    if lost == 0:
        yield f"The floor had no win from the start{reason}"
    elif about["loss_turn"] is not None:
        yield f"Lost at turn {lost}{reason}"
    elif lost is not None:
        yield f"Proven lost after turn {lost}{reason}"
        yield f"The turn that lost it is unknown. {_last_known_win(won)}"
    elif about["outcome"] != "won":
        is_winnable = won == (turns[-1]["turn"] if turns else 0)
        yield "It could still be won." if is_winnable else f"Whether it is lost is unknown. {_last_known_win(won)}"
    if lost is not None and turns and turns[-1]["turn"] > lost:
        yield from _end(about, turns[-1])


def _last_known_win(turn: int | None) -> str:
    if turn is None:
        return "No win is known at any turn."
    return f"A win is known up to {f'turn {turn}' if turn else 'the start'}."


def _end(about: Row, last: Row) -> Iterator[str]:
    if last["hp_after"] <= 0:
        yield f"The hero died at turn {last['turn']}."
    elif short := describe_shortfall(about["hp_short_at_end"], last["short_of"]):
        yield f"At the end, after turn {last['turn']}, it is {short}."


def describe_mistake(judgement: "Judgement", turn: Row, unfolded: bool) -> Iterator[str]:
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


def _steps(judgement: "Judgement", turn: int, line: str) -> Steps:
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
