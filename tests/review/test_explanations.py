"""The published shortfalls, each kind of explanation, and floors on which the answer is easy to get wrong."""

import pytest
from msgspec.structs import replace

from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from mota_core.game.floor import Scale
from mota_core.game.pieces import Resources
from mota_core.values.value_table import solve_floor
from tests.conftest import judge_episodes
from tests.judging import AMPLE, judge_plays
from tests.random_floors import as_floor

RAT, BOSS = {"hp": 20, "atk": 10, "def": 0}, {"hp": 20, "atk": 20, "def": 0, "boss": True}


def published_game(shared, tmp_path, name):
    (log,) = find_logs(next((shared / "episodes").glob(f"{name}_*.json")), tmp_path)
    (episode,) = read_episodes(log)
    return judge_episodes(episode.floor, [episode], 10**7)


def test_published_1(shared, tmp_path):
    game = published_game(shared, tmp_path, "published1")
    short = dict(game.decisions["turn", "hp_short_after"].rows())
    assert [short[turn] for turn in (8, 9, 15, 22)] == [0, 8, 75, 575]
    assert game.episodes["hp_short_at_loss", "hp_short_at_end"].row(0) == (8, 768)
    text = game.mistakes.filter(turn=9)["explanation"].item()
    assert text.startswith(
        "The Red Slime (11,8) was fought too early: 103 HP now, 23 on the best line, which first gets"
    )
    assert "8 HP short: 80 HP lost at the Red Slime (11,8), 41 made up by spare HP, " in text


def test_published_7(shared, tmp_path):
    mistake = published_game(shared, tmp_path, "published7").mistakes.filter(turn=15)
    assert mistake["target", "cause", "principle", "regret"].row(0) == ("Slime Lord", "too_early", "S3", 11)


def floor_of(rows, hero=(), rat=(), boss=()):
    return as_floor(
        {
            "goal": "boss",
            "map": [rows.split()],
            "hero": {"hp": 100, "atk": 10, "def": 0} | dict(hero),
            "monsters": {"1": RAT | {"name": "Rat"} | dict(rat), "Z": BOSS | {"name": "Boss"} | dict(boss)},
            "items": {"a": {"atk": 10}, "p": {"hp": 50}},
            "shop": {"price": 5, "rise": 1, "hp": 5, "atk": 10, "def": 0, "mdef": 0},
        }
    )


def after_move(floor, x, choice=None):
    """The rows of a game of one move, on the top row of the map."""
    return judge_plays(solve_floor(floor, AMPLE), {0: [(0, x, 0, choice)]})


def doubling(stats):
    floor = floor_of("a@p #Z#")
    elixir = replace(floor.nodes[0], gain=Resources(), scale=Scale(2, 1, stats), name="Elixir")
    return replace(floor, nodes=(elixir, *floor.nodes[1:]))


def rat_with_an_event():
    """As in a tower, the tile has one node for before the gem is taken and one for after."""
    floor = floor_of("Z1@a")
    boss, rat, gem = floor.nodes
    return replace(floor, nodes=(boss, replace(rat, barred_by=(2, 3)), replace(rat, needs=(3,), barred_by=(1,)), gem))


EARLY_RAT = (
    "The Rat (1,0) was fought too early: 10 HP now, 0 on the best line, which first gets 10 ATK from the Item (3,0). "
    "That lowers the best final HP from 100 to 90."
)
EARLY_ELIXIR = (
    "The Elixir (0,0) was taken too early: it multiplies {} by 2, and the best line first gets 50 HP from the "
    "Item (2,0). That lowers the best final HP from {}: 50 HP lost at the Elixir (0,0)."
)
VAMPIRE = {"abilities": ["vampire"], "vampire": 0.5}
CASES = {
    "lethal": (floor_of("Z@a", {"hp": 20}), [0], None, "The Boss (0,0) costs 20 HP, and the hero had only 20."),
    "needless fight": (
        floor_of("1@Z", {"hp": 25}),
        [0],
        "S5",
        "The Rat (0,0) was fought needlessly: it costs 10 HP, and the best line does without it. That leaves the "
        "game 6 HP short: 10 HP lost at the Rat (0,0) and 4 made up by spare HP.",
    ),
    "early fight": (floor_of("Z1@a"), [1], "S3", EARLY_RAT),
    "early fight with an event": (rat_with_an_event(), [1], "S3", EARLY_RAT),
    "early boss": (
        floor_of("Z@p"),
        [0],
        "S3",
        "The Boss (0,0) was fought too early: it ends the game, and the best line first gets 50 HP from the "
        "Item (2,0). That lowers the best final HP from 130 to 80: 50 HP lost by missing the Item (2,0).",
    ),
    "skipped purchase": (
        floor_of("Z@$", {"gold": 5, "atk": 20}),
        [0],
        "S9",
        "A purchase was skipped: the Boss (0,0) ends the game, and the best line first gets 5 HP from 1 purchase at "
        "the Shop (2,0). That lowers the best final HP from 105 to 100: "
        "5 HP lost by buying less HP at the Shop (2,0).",
    ),
    "a fight that is free later and guards nothing": (
        floor_of("1@aZ"),
        [0],
        "S5",
        "The Rat (0,0) was fought needlessly: it costs 10 HP, and the best line does without it. "
        "That lowers the best final HP from 100 to 90.",
    ),
    "wasted key": (
        floor_of("1pY@YZ", {"yellow": 1}),
        [2],
        "S6",
        "The Yellow Door (2,0) was opened needlessly: its yellow key was needed for the Yellow Door (4,0) on the best "
        "line. Behind it lie the Item (1,0) and the Rat (0,0). "
        "After it, no amount of HP would win, for lack of a yellow key.",
    ),
    "purchase": (
        floor_of("$@Z", {"gold": 5}),
        [0, "hp"],
        "S9",
        "5 HP at the Shop (0,0) was the wrong purchase: the best line buys 10 ATK first. "
        "That lowers the best final HP from 100 to 85: 20 HP lost at the Boss (2,0) and 5 won back by buying more HP "
        "at the Shop (0,0).",
    ),
    "holy water": (doubling(stats=False), [0], "S14", EARLY_ELIXIR.format("HP", "280 to 230")),
    "cross": (doubling(stats=True), [0], "S10", EARLY_ELIXIR.format("HP, ATK and DEF", "300 to 250")),
}


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_explanation(name):
    floor, move, principle, words = CASES[name]
    assert after_move(floor, *move).mistakes["principle", "explanation"].rows() == [(principle, words)]


def test_a_potion_before_a_vampire():
    cause, principle, words = (
        after_move(floor_of("p@1Z", rat=VAMPIRE), 0).mistakes["cause", "principle", "explanation"].row(0)
    )
    assert (cause, principle) == ("too_early", None)
    assert "the Rat (2,0) costs 85 HP after it, and 60 before" in words


def test_costs_are_quoted_without_borrowed_hp():
    vampire = VAMPIRE | {"hp": 5, "atk": 0}
    floor = floor_of("p@1Z", {"hp": 20}, vampire, {"atk": 55})
    assert after_move(floor, 0).mistakes["explanation"].item() == (
        "The Item (0,0) was taken too early: the Rat (2,0) costs 35 HP after it, and 10 before. The best play that is "
        "left meets the Boss (3,0) with 35 HP, and it costs 55. That leaves the game 41 HP short: 21 HP missing there "
        "and 20 that would be drained on the way."
    )


@pytest.mark.parametrize(
    ("floor", "lacking"),
    [
        (floor_of("p@Z", boss={"def": 10}), "atk"),
        (floor_of("p@Z", {"def": 50}, boss={"abilities": ["mimic"]}), "atk"),
        (floor_of("p@#Z"), "way"),
        (floor_of("p@YZ", boss={"def": 10}), "atk"),
        # The rat leaves 20 HP of any amount, so that a key is enough only for the weaker boss.
        (floor_of("p@1YZ", {"mdef": 30}, VAMPIRE | {"vampire": 1.0}), "yellow"),
        (floor_of("p@1YZ", {"mdef": 30}, VAMPIRE | {"vampire": 1.0}, {"atk": 90}), None),
    ],
)
def test_what_is_lacking_where_no_hp_would_do(floor, lacking):
    assert after_move(floor, 0).decisions["hp_short_after", "short_of"].row(0) == (None, lacking)
