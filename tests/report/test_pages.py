"""The overview, the lists and the floor page, in a real browser."""

import re

import polars as pl
import pytest

import mota_core
from tests.browsing import cells, visit
from tests.conftest import ROOT
from tests.report_corpus import HOSTILE


def floor_url(url, outputs, name):
    floors = pl.read_parquet(outputs / "floors.parquet")
    return f"{url}#/floor/{floors.filter(floor=name)['floor_hash'].item()}"


def sort_by(page, table, column):
    page.locator(f"#{table}").get_by_role("button", name=column, exact=True).click()


def test_the_overview_leads_from_the_largest_loss_to_its_turn(review_url, sized_page):
    page = sized_page
    visit(page, f"{review_url}#/?episodes.rows=50&losses_by_target.rows=50", "Overview")
    headings = page.locator("h2").all_inner_texts()
    assert headings[:4] == ["Findings", "Win rates", "Comparisons", "What loses games"]
    facts = {" ".join(fact.split()) for fact in page.locator(".facts > div").all_inner_texts()}
    assert {"6 of 19 won", "13 lost", "1 interrupted, so not counted"} <= facts
    sizes = list(map(int, cells(page, "losses_by_target", "episodes")))
    assert sizes == sorted(sizes, reverse=True) and sum(sizes) == 13
    assert all(cells(page, "losses_by_target", "explanation"))
    assert HOSTILE in cells(page, "episodes", "agent")
    bat = page.locator("#losses_by_target tr", has_text="Bat (2,1)")
    bat.get_by_role("link", name="2", exact=True).click()
    page.get_by_role("heading", name="Episodes: lost").wait_for()
    assert cells(page, "episodes", "episode") == ["added", "thrown"]
    page.go_back()
    bat.get_by_role("link", name="turn").click()
    page.wait_for_function("document.title.startsWith('added')")
    assert page.url.endswith("#/episode/added/1")


def test_each_count_leads_to_that_many_episodes(review_url, page):
    visit(page, review_url, "Overview")
    links = page.locator("td a[href^='#/episodes/']").evaluate_all(
        "links => links.map((link) => [link.closest('.sortable').id, link.hash, link.textContent])"
    )
    assert {table for table, _, _ in links} == {"losses_by_target", "mistake_kinds", "comparisons", "grid", "summary"}
    sizes = page.evaluate(
        "theRun.then((run) => Object.entries(run.selections).map(([k, s]) => [k, s.episodes.length]))"
    )
    for table, address, text in links:
        assert dict(sizes)[address.rpartition("/")[2]] == int(re.match(r"(?:\d+/)?(\d+)", text)[1]), table


def test_filters_and_sort_outlive_back_and_keep_the_focus(review_url, sized_page):
    page = sized_page
    visit(page, review_url, "Overview")
    page.get_by_label("floor", exact=True).select_option("yard")
    page.get_by_label("outcome").select_option("lost")
    assert sorted(cells(page, "episodes", "outcome")) == ["died", "stuck", "unfinished"]
    page.locator("#episodes").get_by_role("button", name="turns").focus()
    for expected in (["thrown", "died", "added"], ["added", "died", "thrown"]):
        page.keyboard.press("Enter")
        assert cells(page, "episodes", "episode") == expected
    page.locator("#episodes").get_by_role("link", name="yard").first.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator("#episodes").get_by_role("link", name="yard").first.click()
    page.wait_for_function("document.title === 'yard · mota-core'")
    page.go_back()
    page.wait_for_function("document.title === 'Overview · mota-core'")
    assert cells(page, "episodes", "episode") == expected
    assert page.get_by_label("outcome").input_value() == "lost"
    page.wait_for_function(f"scrollY === {place} && scrollY > 0")


def test_numbers_and_brackets_sort_by_size(bracketed_url, page):
    visit(page, bracketed_url, "Overview")
    sort_by(page, "floors", "Start HP")
    assert cells(page, "floors", "start_hp") == ["360", "200", "80", "60"]
    sort_by(page, "floors", "Optimum")
    lower_ends = [int(text.split()[0]) for text in cells(page, "floors", "optimum")]
    assert lower_ends == sorted(lower_ends, reverse=True)


def test_a_long_list_keeps_its_place_and_says_what_it_lacks(review_url, review_outputs, sized_page):
    page, total = sized_page, len(pl.read_parquet(review_outputs / "problems.parquet"))
    visit(page, f"{review_url}#/problems", "rejected")
    assert f"Only 2000 of {total} rows" in page.locator(".notice").inner_text()
    page.get_by_role("button", name="Show more").focus()
    place = page.locator("#problems tbody tr").nth(99).bounding_box()["y"]
    for length in (500, 2000):
        page.keyboard.press("Enter")
        assert page.locator("#problems tbody tr").count() == length
        assert page.locator("#problems tbody tr").nth(99).bounding_box()["y"] == place
        assert page.evaluate("document.activeElement.closest('#problems') !== null")


def test_changes_say_added_and_gone(review_url, page):
    visit(page, f"{review_url}#/changes?changes.rows=2000", "Changes")
    changes = set(zip(cells(page, "changes", "episode"), cells(page, "changes", "change"), strict=True))
    assert {("added", "episode added"), ("gone", "episode gone"), ("", "optimum")} <= changes
    assert "present" not in page.locator("main").inner_text()


def test_conclusions_lead_the_changes_and_turns_wait_behind_a_filter(review_url, review_outputs, page):
    visit(page, f"{review_url}#/changes", "Changes")
    assert page.locator("h2").all_inner_texts() == ["Conclusions", "Floors and episodes", "Turns"]
    sentences = pl.read_parquet(review_outputs / "conclusions.parquet")["text"].to_list()
    assert page.locator("#conclusions li").all_inner_texts() == sentences != []
    assert not cells(page, "turn_changes", "turn")
    page.get_by_role("checkbox").check()
    assert cells(page, "turn_changes", "turn")


@pytest.mark.parametrize("path", ["lighthouse", "market.toml"])
def test_the_route_can_be_played_as_it_stands(review_outputs, path):
    floor = mota_core.load_floor(ROOT / "floors" / path)
    moves = pl.read_parquet(review_outputs / "route_moves.parquet").filter(floor=floor.name)
    state = mota_core.start(floor)
    for *where, hp_after in moves["level", "x", "y", "choice", "hp_after"].rows():
        state = state.play(next(action for action in state.actions() if list(action[1:5]) == where))
        assert state.hero.hp == hp_after
    assert state.won and state.hero.hp == mota_core.solve(floor).optimum
    steps = pl.read_parquet(review_outputs / "routes.parquet").filter(floor=floor.name)
    assert moves.drop_nulls("step").select(steps.columns).equals(steps)


def test_the_floor_page_has_pickups_levels_and_traps(review_url, review_outputs, page):
    visit(page, floor_url(review_url, review_outputs, "lighthouse"), "lighthouse")
    assert "collect" in cells(page, "route_moves", "kind")
    for table in ("route_moves", "losses_by_target", "departures"):
        assert all(re.search(r" on T\d$", target) for target in cells(page, table, "target"))
    assert page.locator(".notice").count() == 0 and cells(page, "comparisons", "difference")
    visit(page, floor_url(review_url, review_outputs, "yard"), "yard")
    assert "Bat (2,1)" in cells(page, "losses_by_target", "target")
    visit(page, floor_url(review_url, review_outputs, "market"), "market")
    traps = pl.read_parquet(review_outputs / "tables" / "traps.parquet").filter(floor="market")
    assert list(map(int, cells(page, "traps", "fell"))) == traps["fell"].to_list() != []


def test_a_small_budget_is_named_as_the_cause(bracketed_url, review_outputs, page):
    visit(page, floor_url(bracketed_url, review_outputs, "market"), "market")
    text = page.locator("main").inner_text()
    assert "None." not in text and "The best route known" in text
    assert "--max-states" in page.locator(".notice").inner_text()
    assert cells(page, "floors", "critical") == ["unknown"]


def test_help_is_linked_and_explains_the_words(review_url, page):
    visit(page, review_url, "Overview")
    page.get_by_role("link", name="Help").click()
    page.wait_for_function("document.title === 'Help · mota-core'")
    words = "value regret shortfall stuck critical forced assist bracket needless blunder S3"
    assert set(words.split()) <= set(page.locator("dt").all_inner_texts())


def test_nothing_is_off_the_screen_of_a_phone(review_url, review_outputs, page):
    page.set_viewport_size({"width": 390, "height": 800})
    pages = {name: floor_url(review_url, review_outputs, name) for name in ("yard", "lighthouse")}
    pages |= {name: f"{review_url}#/{name.lower()}" for name in ("Episodes", "Changes", "Help")}
    for heading, url in (pages | {"rejected": f"{review_url}#/problems", "Overview": f"{review_url}#/"}).items():
        visit(page, url, heading)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, heading
        edges = page.locator("td").evaluate_all("cells => cells.map((cell) => cell.getBoundingClientRect().right)")
        assert max(edges, default=0) <= 390, heading
