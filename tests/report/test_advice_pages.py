"""In a real browser: findings, versions of a floor, deaths, what is hypothetical, and the pages on a phone."""

import pytest
from msgspec.structs import replace

import mota_core
from tests.browsing import MARKET, cells, visit
from tests.commands import mota
from tests.conftest import read_tables
from tests.report_corpus import game
from tests.run_logs import write_json
from tests.yard import BOSS, FLOOR, GEM, SLIME

PHONE = {"width": 390, "height": 700}


def with_an_edited_floor(folder):
    hopeless = replace(FLOOR.with_hp(20), name="hopeless")
    games = {"won": game([SLIME, GEM, BOSS], model="a"), "died": game([SLIME, BOSS], model="a")}
    games |= {"again": game([SLIME, GEM, BOSS], FLOOR.with_hp(70), "a"), "doomed": game([SLIME, BOSS], hopeless, "b")}
    for name, log in games.items():
        write_json(folder / "logs" / f"{name}.json", log)
    (folder / "floors").mkdir()
    mota_core.save_floor(FLOOR.with_hp(70), folder / "floors" / "yard.toml")
    mota("run", "--episodes", "logs", "--floors", "floors", "--outputs", "out", cwd=folder)


@pytest.fixture
def edited_url(build_once):
    return (build_once(with_an_edited_floor) / "out" / "report" / "index.html").as_uri()


def test_the_overview_begins_with_findings_in_plain_words(edited_url, review_url, page):
    visit(page, edited_url, "Overview")
    findings = page.locator("#findings").inner_text()
    # Half on one floor and all on the other. Two floors tell next to nothing about other floors.
    assert "a won 2 of 3 games on 2 floors. Its mean win rate over floors is 75% (95% interval 0% to 100%)" in findings
    assert "b won 0 of 1 game. Its win rate is 0% (95% interval 0% to 79%)" in findings
    assert "did not all play the same floors" in findings and "1 killed the hero" in findings
    visit(page, review_url, "Overview")
    assert len(page.locator("#findings h3").all()) == 4 and page.locator("#findings").bounding_box()["y"] < 300
    for box in page.get_by_label("Show all").all():
        box.check()
    assert not [words for words in page.locator("th").all_inner_texts() if "_" in words or " hp" in words]
    assert "too early" in cells(page, "mistake_kinds", "cause")
    assert not [words for words in cells(page, "summary", "mean_hp_short_at_loss") if len(words.partition(".")[2]) > 1]
    notes = page.locator(".card", has=page.locator("#mistake_kinds"))
    notes.get_by_text("What these mean").click()
    assert {"Games lost", "too early", "S3"} <= set(notes.locator("dt").all_inner_texts())


def test_each_version_of_a_floor_has_one_label_and_leads_to_the_other(edited_url, page):
    old, current = f"yard (old map #{FLOOR.hash[:6]})", "yard (current)"
    visit(page, edited_url, "Overview")
    assert "2 episodes were judged on the map in their logs" in page.locator(".notice").inner_text()
    for table in ("summary", "floors", "episodes"):
        assert set(cells(page, table, "floor")) == {old, current, "hopeless"}
    assert old in cells(page, "losses_by_target", "floor")  # where it is the only version
    page.get_by_label("floor", exact=True).select_option(current)
    assert cells(page, "episodes", "episode") == ["again"]
    visit(page, f"{edited_url}#/episode/won", "won")
    page.locator(".notice").get_by_role("link", name=current).click()
    page.get_by_role("heading", name=current).wait_for()
    page.locator(".notice").get_by_role("link", name=old).click()
    page.get_by_role("heading", name=old).wait_for()


def test_a_death_is_told_and_the_killer_stands(edited_url, page):
    for episode in ("died", "doomed"):
        visit(page, f"{edited_url}#/episode/{episode}/2", episode)
        assert "The hero dies here" in page.locator("#turn").inner_text()
        page.keyboard.press("End")
        assert any(tip.startswith("Boss") for tip in page.locator("#board svg.map title").all_text_contents())
        assert page.locator("#board .mark-killer").count() == 1
    assert "No agent could have won" in page.locator("#loss").inner_text()


def test_a_line_is_marked_as_not_played_and_takes_the_arrow_keys(review_url, review_outputs, page):
    short = read_tables(review_outputs, ["episodes"])["episodes"].filter(episode=MARKET)["hp_short_at_loss"].item()
    visit(page, f"{review_url}#/episode/{MARKET}", MARKET)
    page.get_by_role("button", name="Step through the better line").click()
    page.keyboard.press("ArrowRight")
    played = page.locator("#played-line")
    assert played.locator(".line-step").inner_text().startswith("2 of") and f"borrows {short} HP" in played.inner_text()
    assert (played.locator(".mark-played").count(), played.locator(".mark-supposed").count()) == (0, 1)
    page.get_by_role("slider").press("End")
    assert f"only with the {short} borrowed HP" in played.inner_text()
    assert page.locator("#turn h2").inner_text() == "Turn 17 of 38"
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    page.get_by_label("level", exact=True).press("ArrowRight")
    assert page.locator("#turn h2").inner_text() == "Turn 19 of 38"


def test_an_episode_on_a_phone(review_url, page):
    page.set_viewport_size(PHONE)
    visit(page, f"{review_url}#/episode/{MARKET}", MARKET)
    page.locator("#mistakes button").first.click()
    box = page.locator("#board svg.map").first.bounding_box()
    assert box["y"] >= 44 and box["y"] + box["height"] <= PHONE["height"]
    page.locator("#board svg.map .node", has_text="Rat").first.click()
    assert "ATK" in page.locator(".tile-words").inner_text()
    page.get_by_role("link", name="assist").click()
    assert page.locator("dt.wanted").inner_text() == "assist"
    assert 0 < page.locator("dt.wanted").bounding_box()["y"] < PHONE["height"]


def test_the_overview_on_a_phone(review_url, page):
    page.set_viewport_size(PHONE)
    visit(page, review_url, "Overview")
    scrolls = "(box) => getComputedStyle(box).overflowY !== 'visible' && box.scrollHeight > box.clientHeight + 1"
    assert page.evaluate(f"[...document.querySelectorAll('main *')].filter({scrolls}).length") == 0
    assert page.locator("#episodes").get_by_role("button", name="Lost at").bounding_box()["x"] < 350
    assert page.locator("img.chart").first.evaluate("image => image.currentSrc").endswith("win_rates.column.svg")
    page.locator("#episodes").get_by_role("button", name="Show more").click()
    link = page.locator("#episodes td[data-name=episode] a").nth(15)
    link.scroll_into_view_if_needed()
    name, place = link.inner_text(), link.bounding_box()["y"]
    link.click()
    page.get_by_role("heading", name=name).wait_for()
    page.go_back()
    page.wait_for_function(f"Math.abs(document.activeElement.getBoundingClientRect().y - {place}) < 2")
    assert page.locator(":focus").inner_text() == name
    page.get_by_label("search ids").fill("  thrown ")
    assert cells(page, "episodes", "episode") == ["thrown"]
    page.get_by_label("search ids").fill("no such id")
    assert "Nothing matches" in page.locator("#episodes").inner_text()
