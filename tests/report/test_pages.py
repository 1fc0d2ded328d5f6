"""The pages, in a real browser."""

from tests.commands import mota
from tests.conftest import ROOT
from tests.report_corpus import HOSTILE


def test_from_the_overview_through_an_episode(report_outputs, page):
    page.goto((report_outputs / "report" / "index.html").as_uri())
    page.get_by_role("link", name="roomy").first.click()
    page.get_by_role("heading", name="What lost the game").wait_for()
    page.get_by_role("link", name="a #50% slip").click()
    page.get_by_role("heading", name="Turn 1 of 3").wait_for()
    assert page.locator("#options tr").all_inner_texts()[1].split() == [
        "Slime",
        "(1,0)",
        "10",
        "34",
        "→",
        "34",
        "this",
        "was",
        "best",
    ]
    assert page.locator("blockquote").inner_text() == f"Turn 1: {HOSTILE}"
    for key, heading, standing in (
        ("n", "Turn 3", 2),
        ("ArrowLeft", "Turn 2", 3),
        ("p", "Turn 1", 4),
        ("End", "The end", 1),
    ):
        page.keyboard.press(key)
        page.get_by_role("heading", name=heading).wait_for()
        assert page.locator("svg.map .node").count() == standing
    page.reload()
    page.get_by_role("heading", name="The end").wait_for()


def test_filters_sorting_and_problems(report_outputs, page):
    page.goto((report_outputs / "report" / "index.html").as_uri())
    page.get_by_role("heading", name="Overview").wait_for()
    facts = [" ".join(fact.split()) for fact in page.locator(".facts > div:has(b)").all_inner_texts()]
    assert {"3 of 6 won", "1 interrupted, so not counted"} <= set(facts)
    ids = page.locator("#episodes tbody td:first-child")
    assert ids.first.inner_text() == "a #50% slip"
    page.get_by_label("outcome").select_option("died")
    page.get_by_role("button", name="regret").click()
    assert ids.all_inner_texts() == ["died", "a #50% slip"]
    page.get_by_role("link", name="Problems (2)").click()
    page.get_by_text("the log has 1 HP").wait_for()


def test_unknown_is_not_lost(tmp_path, page):
    floors = ROOT / "floors" / "lighthouse"
    mota("play", floors, "--agent", "random", "--out", tmp_path / "a.jsonl")
    mota(
        "run", "--episodes", tmp_path / "a.jsonl", "--floors", floors, "--outputs", tmp_path / "out", "--max-states", 1
    )
    page.goto((tmp_path / "out" / "report" / "index.html").as_uri() + "#/episode/lighthouse_200hp_random_0_1")
    page.locator("#options .tag.unknown").first.wait_for()
    assert page.locator("#options .tag.lost").count() == 0
    page.get_by_label("level").select_option(label="T2")
    assert page.locator("svg.map .node").count() == 7
