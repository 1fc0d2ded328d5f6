"""What a model is told to answer, and what its reply then means."""

from mota_core.agents.shown import USUAL, read_shown
from mota_core.agents.state_text import option_texts
from mota_core.formats.replies import option_meant
from mota_core.values.state import State

BY_NUMBER = "Choose one option. End your reply with a line of this form:\nANSWER: <the option's number>"


def instruction(state: State, show: str) -> str:
    if read_shown(show).menu:
        return BY_NUMBER
    floor = state.board.floor
    place = "<its level> " * (len(floor.terrain) > 1) + "(<x>,<y>)"
    offer = " <at a shop, the offer's name>" * any(node.choice for node in floor.nodes)
    return (
        "Choose one thing that the hero can walk up to and act on now. "
        f"End your reply with a line of this form:\nANSWER: {place}{offer}"
    )


def read_reply(state: State, reply: str, show: str = USUAL) -> int | None:
    """Find the option that a model's reply chooses, such as 2 in "... so **ANSWER:** 2". docs/prompts.md has the rules.

    Args:
        state: The state that the model was asked about.
        reply: All that it wrote.
        show: The parts of the text that it saw. Without a menu, only a place such as (4,2) names an option.

    Returns:
        An index into `state.actions()`, or None if the reply names no legal option, or more than one.
    """
    return option_meant(reply, option_texts(state), read_shown(show).menu)
