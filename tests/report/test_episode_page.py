"""The episode page, in a real browser."""

import re
from itertools import pairwise

import polars as pl
import pytest

from tests.conftest import read_tables
from tests.report_corpus import HOSTILE

MARKET, TOWER = "market_360hp_heuristic_0_1", "lighthouse_200hp_random_1_1"
# Goes through an episode with the arrow key, and notes what each position shows.
WALK = """(turns) => Array.from({ length: turns + 1 }, () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const maps = (mark) => all(`#board svg.map:has(${mark})`).map((map) => map.getAttribute("aria-label"));
  const seen = {
    hero: maps(".mark-hero"),
    best: maps(".mark-best"),
    tooltips: all("#board svg.map title").map((title) => title.textContent),
    ticks: all("#curve .tick").map((tick) => tick.textContent),
    verdict: document.querySelector("#turn").innerText,
    options: document.querySelector("#options").innerText,
    width: document.documentElement.scrollWidth,
    buttons: JSON.stringify(all(".turn-controls button").map((button) => button.getBoundingClientRect())),
  };
  dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  return seen;
})"""


def rows(outputs, table, episode, **equal):
    return read_tables(outputs, [table])[table].filter(episode=episode, **equal)


def visit(page, url, episode, turn=""):
    page.goto(f"{url}#/episode/{episode}/{turn}")
    page.get_by_role("heading", name=episode, exact=True).wait_for()


def walk(page, outputs, episode):
    """Each turn's row with what the page shows before it, and what it shows at the end."""
    turns = rows(outputs, "decisions", episode).to_dicts()
    visit(page, (outputs / "report" / "index.html").as_uri(), episode, 1)
    *seen, end = page.evaluate(WALK, len(turns))
    return list(zip(turns, seen, strict=True)), end


def test_a_lost_episode_opens_at_its_loss(review_outputs, review_url, sized_page):
    page, mistakes = sized_page, rows(review_outputs, "mistakes", MARKET)
    episode, loss = rows(review_outputs, "episodes", MARKET).row(0, named=True), mistakes.row(-1, named=True)
    visit(page, review_url, MARKET)
    assert page.locator("#turn h2").inner_text() == "Turn 17 of 38"
    assert episode["loss_reason"] in page.locator("#loss").inner_text()
    assert loss["explanation"] in page.locator("#turn").inner_text()
    better = page.get_by_text("Best was Shop: atk (6,3) on level 0").bounding_box()
    assert better["y"] + better["height"] < 800
    labels = page.locator("#board svg.map .mark-value").all_text_contents()
    assert labels[0] == f"−{loss['hp_short_after']}"
    assert "32" not in labels
    assert f"{loss['hp_short_after']} HP short" in page.locator("#options .chosen").inner_text()
    deepest = rows(review_outputs, "decisions", MARKET)["hp_short_after"].max()
    assert f"−{deepest}" in page.locator("#curve .tick").all_text_contents()
    assert page.locator("#mistakes b").all_inner_texts() == [f"Turn {turn}" for turn in mistakes["turn"]]
    assert page.get_by_role("link", name="shortfall").get_attribute("href").startswith("#/help")


@pytest.mark.parametrize("episode", [MARKET, TOWER])
def test_the_lines_step_as_the_table_has_them(review_outputs, review_url, sized_page, episode):
    page, turn = sized_page, rows(review_outputs, "episodes", episode)["loss_turn"].item()
    lines = rows(review_outputs, "lines", episode, turn=turn)
    visit(page, review_url, episode)
    page.get_by_role("button", name="Step through the better line").click()
    best, played = (page.locator(f"#{line}-line").bounding_box() for line in ("best", "played"))
    aligned = "y" if page.viewport_size["width"] == 1280 else "x"
    assert best[aligned] == played[aligned]
    for step in range(1, lines["step"].max() + 1):
        for row in lines.filter(step=step).to_dicts():
            words = page.locator(f"#{row['line']}-line .line-step").inner_text()
            assert re.match(
                rf"{step} of \d+: (borrows \d+ HP then )?{re.escape(row['target'])}.*\({row['x']},{row['y']}\) on ",
                words,
            )
            assert f"leaving {row['hp_after']} HP" in words
        page.keyboard.press("Enter")
    assert page.locator("#lines .line-step").first.inner_text().startswith("It would end with")


def test_the_hero_and_the_best_move_are_on_their_levels(review_outputs, page):
    seen, end = walk(page, review_outputs, TOWER)
    assert len(end["hero"]) == 1
    level = 0
    for turn, shown in seen:
        assert shown["hero"] == [f"map of T{level}"], turn["turn"]
        level = turn["level"] + (turn["kind"] == "stairs")
        assert f"({turn['x']},{turn['y']}) on T{turn['level']}" in shown["verdict"]
        if turn["regret"]:
            best = rows(review_outputs, "lines", TOWER, turn=turn["turn"], line="best", step=1)
            assert shown["best"] == [f"map of T{best['level'].item()}"]


def test_tooltips_show_present_prices(review_outputs, page):
    seen, _ = walk(page, review_outputs, MARKET)
    prices = set()
    for (before, _), (turn, shown) in pairwise(seen):
        if turn["kind"] == "shop":
            prices.add(paid := before["gold_after"] - turn["gold_after"])
            assert f"{turn['choice']}: costs {paid} gold; gives" in "\n".join(shown["tooltips"])
    assert len(prices) > 1


def test_tooltips_show_upgrades_and_multipliers(review_outputs, review_url, page):
    turn = rows(review_outputs, "decisions", TOWER, target="Captain")["turn"].item()
    for at, is_upgraded in (turn, False), (turn + 1, True):
        page.goto("about:blank")
        visit(page, review_url, TOWER, at)
        page.get_by_label("level", exact=True).select_option(label="T2")
        tooltips = page.locator("#board svg.map title").all_text_contents()
        assert ("40 ATK" in next(tip for tip in tooltips if tip.startswith("Drowned Sailor"))) == is_upgraded
        assert "multiplies HP" in next(tip for tip in tooltips if tip.startswith("Elixir"))


@pytest.mark.parametrize("folder", ["out", "bracketed"])
def test_nothing_is_claimed_without_proof_and_nothing_moves(review_outputs, sized_page, folder):
    outputs = review_outputs.with_name(folder)
    for episode in MARKET, TOWER:
        seen, end = walk(sized_page, outputs, episode)
        options = rows(outputs, "options", episode).with_columns(pl.col("value").fill_null(0))
        for turn, shown in seen:
            here = options.filter(turn=turn["turn"]).sort("value", "value_max", descending=True)
            is_proven = here["value"][0] > 0 and (here["value_max"][1:] <= here["value"][0]).all()
            assert ("★" in shown["options"]) == is_proven
            assert len(re.findall("lost|lethal", shown["options"])) == (here["value_max"] == 0).sum()
            is_drop = turn["value_after_max"] < (turn["value_before"] or 0)
            assert bool(re.search(r"\b(blunder|mistake|inaccuracy|drop) The", shown["verdict"])) == is_drop
            assert "1" not in shown["ticks"]
            assert (shown["width"], shown["buttons"]) == (sized_page.viewport_size["width"], end["buttons"])
        is_open = any(not turn["exact"] for turn, _ in seen)
        assert sized_page.get_by_text("--max-states").count() == is_open
    assert is_open == (folder == "bracketed")


def test_controls_keep_the_focus(review_url, page):
    visit(page, review_url, MARKET, 36)
    page.get_by_role("button", name="turn ›").focus()
    for heading in "Turn 37 of 38", "Turn 38 of 38", "The end", "The end":
        page.keyboard.press("Enter")
        assert page.locator("#turn h2").inner_text() == heading
    assert page.locator(":focus").inner_text() == "turn ›"
    page.locator("#mistakes button").first.press("Enter")
    page.wait_for_url("**/1")
    assert "Turn 1 " in page.locator(":focus").inner_text()
    page.get_by_label("level", exact=True).press("ArrowDown")
    assert page.locator(":focus").input_value() == "1"
    assert page.locator("#board svg.map").first.get_attribute("aria-label") == "map of level 1"


def test_a_turn_that_does_not_exist_says_so(review_url, page):
    visit(page, review_url, MARKET, 99)
    assert page.get_by_role("alert").inner_text() == "This episode has no turn 99. Its turns run from 1 to 38."
    page.keyboard.press("ArrowRight")
    assert page.locator("#notice").inner_text() == ""


def test_overrides_reasoning_and_divergence(review_url, sized_page):
    visit(sized_page, review_url, "thrown")
    assert "The agent wanted Slime (1,0)" in sized_page.locator("#turn").inner_text()
    assert "<img src=x" in sized_page.locator("blockquote").inner_text()
    assert sized_page.evaluate("document.documentElement.scrollWidth") == sized_page.viewport_size["width"]
    assert "Red Gem" in sized_page.locator("#board .map-legend").inner_text()
    visit(sized_page, review_url, "diverged")
    sized_page.get_by_role("link", name="diverged at turn 1").wait_for()


def test_keys_step_through_turns_and_mistakes(review_url, page):
    page.goto(review_url)
    page.locator("#episodes").get_by_role("button", name="Show more").click()
    page.locator("#episodes").get_by_role("link", name="a #50% slip").click()
    page.get_by_role("heading", name="Turn 3 of 3").wait_for()
    page.keyboard.press("Home")
    assert page.locator("#options tr").all_inner_texts()[1].split() == ["Slime", "(1,0)", "★", "best", "10", "34"]
    assert page.locator("blockquote").inner_text() == f"Turn 1: {HOSTILE}"
    for key, heading, standing in (
        ("n", "Turn 3", 2),
        ("ArrowLeft", "Turn 2", 3),
        ("p", "Turn 1", 4),
        ("End", "The end", 2),
    ):
        page.keyboard.press(key)
        page.get_by_role("heading", name=heading).wait_for()
        assert page.locator("#board svg.map .node").count() == standing
    page.reload()
    page.get_by_role("heading", name="The end").wait_for()
