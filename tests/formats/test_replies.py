"""Replies as models write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mota_core.formats.replies import option_meant

OPTIONS = [
    "collect Red Gem at (0,0): gives 2 ATK",
    "fight Bat at (2,1): costs 20 HP",
    "fight Boss at (3,0): costs 63 HP, which kills the hero",
    "shop Shop (atk) at (4,4): costs 20 gold; gives 2 ATK",
    "shop Shop (def) at (4,4): costs 20 gold; gives 2 DEF",
]
IN_A_TOWER = [
    "fight Bat at MT1 (2,1): costs 20 HP",
    "fight Bat at MT11 (2,1): costs 20 HP",
    "stairs Stairs at MT1 (5,5): leads to MT2 (2,1)",
    "shop Key Shop (buy_red) at MT_1 (7,7): costs 100 gold",
    "shop Key Shop (buy_blue) at MT_1 (7,7): costs 50 gold",
]


@pytest.mark.parametrize(
    "reply",
    [
        "1",
        " **1**.\n",
        "Option 1",
        "1: fight Bat at (2,1): costs 20 HP",
        "fight Bat at (2,1)",
        "The gem can wait, and 2 kills.\n\n1",
        "**ANSWER:** 1",
        "**ANSWER: 1**",
        "__Answer__: `1`",
        "ANSWER:\n\n1",
        "ANSWER:\n```\n1\n```",
        "## Answer\n1",
        "answer: option #1 (fight Bat at (2,1), costs 20 HP)",
        "ANSWER: 1 - 20 HP is cheap",
        "ANSWER: 1, because it opens the way to (3,0)",
        "ANSWER: [1]",
        "ANSWER: <1>",
        "ANSWER: (1)",
        "ANSWER: Plan 1",
        "ANSWER：１",
        "ANSWER: (2,1)",
        "ANSWER: the Bat at (2, 1).",
        "FINAL_CHOICE: 1",
        "**Final Answer**: $\\boxed{1}$",
        "So \\(\\boxed{\\text{1}}\\)",
        "<answer>1</answer>",
        '```json\n{"reasoning": "not 2", "answer": 1}\n```',
        '{"answer": "1", "hp": 30}',
        "{'answer': 1}",
        "ANSWER: 2\nNo, that kills.\nANSWER: 1",
        "ANSWER: 1\n\nThis answer is safe, where I would choose 2 with more HP.",
        "<think>ANSWER: 2</think>\n1",
        "ANSWER: 2?</think>The answer is 1.",
        "I’ll choose option 1.",
        "1. The gem is free.\n2. The boss kills.\nChoice: 1",
    ],
)
def test_a_reply_that_chooses_the_bat(reply):
    assert option_meant(reply, OPTIONS) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I have 1 key.",
        "ANSWER:",
        "ANSWER: <number>",
        "ANSWER: 5",
        "ANSWER: -1",
        "ANSWER: 1.5",
        "ANSWER: 1 or 2",
        "ANSWER: 1 (or maybe 0)",
        "ANSWER: 0, 1",
        "ANSWER: 0 -> 1",
        "ANSWER: 0, then option 1",
        "ANSWER: 1-2",
        "ANSWER: [0, 1]",
        "ANSWER: 2 HP",
        "ANSWER: 1st",
        "ANSWER: 0 (fight Bat at (2,1))",
        "ANSWER: 1: fight Bat at (9,9)",
        "ANSWER: (4,4)",
        "ANSWER: (9,9)",
        "ANSWER: (2,1) or (3,0)",
        "ANSWER: 1\nOn second thought, ANSWER: none",
        "<think>So far ANSWER: 1, but",
        "0: collect Red Gem at (0,0): gives 2 ATK\n1: fight Bat at (2,1): costs 20 HP",
        "1. First I look at the map.",
        "Do not fight Bat at (2,1)",
    ],
)
def test_a_reply_that_chooses_nothing(reply):
    assert option_meant(reply, OPTIONS) is None


@pytest.mark.parametrize(
    ("reply", "options", "meant"),
    [
        ("ANSWER: 1", OPTIONS, None),
        ("ANSWER: 2, 1", OPTIONS, 1),
        ("ANSWER: x=2, y=1", OPTIONS, 1),
        ("**ANSWER:** (4,4) DEF", OPTIONS, 4),
        ("ANSWER: (2,1)", IN_A_TOWER, None),
        ("ANSWER: MT1 (2,1)", IN_A_TOWER, 0),
        ("ANSWER: (2,1) on MT11", IN_A_TOWER, 1),
        ("ANSWER: (5,5)", IN_A_TOWER, 2),
        (IN_A_TOWER[2], IN_A_TOWER, 2),
        ("ANSWER: MT3 (5,5)", IN_A_TOWER, None),
        ("ANSWER: MT_1 (7,7) buy_blue", IN_A_TOWER, 4),
        ("ANSWER: level 1 (2,1)", ["fight Bat at level 0 (2,1)", "fight Bat at level 1 (2,1)"], 1),
    ],
)
def test_without_a_menu_only_places_count(reply, options, meant):
    assert option_meant(reply, options, is_numbered=False) == meant


@given(st.text(), st.integers(0, 4))
def test_whatever_comes_first_the_last_answer_counts(before, number):
    assert option_meant(f"{before}\nANSWER: {number}", OPTIONS) == number
