"""The first lines of `mota explain`: how the episode ended, and where and why it was lost."""

from collections.abc import Iterator

from mota_core.cli.explain_rows import Row, action, least_regret
from mota_core.game.wording import counted, describe_bracket, describe_shortfall

_ESTIMATES_SHOWN = 3


def verdict(about: Row, turns: list[Row], optimum: int | None, upper_bound: int) -> Iterator[str]:
    agent = f" by {about['agent']}" if about["agent"] else ""
    yield f"{about['episode']}{agent} on {about['floor']}: {about['outcome']} with {about['final_hp']} HP"
    if about["rules"]:
        yield f"rules: {about['rules']}; highest floor: {about['highest_floor']}; ending: {about['ending'] or 'none'}"
    if about["other_rules"]:
        yield f"It also fits {about['other_rules']}. Only what holds under all of them is claimed."
    if about["interrupted"]:
        yield "interrupted: the run was cut off before it was decided, so win rates leave it out"
    if about["status"] == "diverged":
        yield f"diverged at turn {about['diverged_turn']}: it is judged under today's rules, as far as it is legal"
    if upper_bound:
        yield f"The optimum is {describe_bracket(optimum, upper_bound)}. {_count_mistakes(turns)}"
    yield from _estimates(turns)
    yield from _loss(about, turns)
    if about["interrupted"] is None:
        yield "These outputs are from release 1. Run the workflow again to add reasons, shortfalls and better lines."


def _count_mistakes(turns: list[Row]) -> str:
    costly = [str(turn["turn"]) for turn in turns if least_regret(turn)]
    is_settled = all(turn["regret"] is not None or not turn["value_before_max"] for turn in turns)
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
