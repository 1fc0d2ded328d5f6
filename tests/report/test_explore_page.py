"""The page of `mota explore`, in a real browser."""

import pytest
from msgspec.structs import replace

import mota_core
from tests.commands import mota
from tests.conftest import ROOT
from tests.random_floors import as_floor
from tests.report_corpus import HOSTILE
from tests.short_cut import SHORT_CUT

COURTYARD = ROOT / "floors" / "courtyard.toml"


@pytest.fixture
def open_page(tmp_path):
    def opened(page, floor, **options):
        (tmp_path / "a.html").write_text(mota_core.explore(floor, **{"max_steps": 30} | options), encoding="utf-8")
        page.goto((tmp_path / "a.html").as_uri())

    return opened


def results(page):
    return [row.split("\t")[1:] for row in page.locator("#results tbody tr").all_inner_texts()]


def fits(page):
    boxes = "[document.documentElement, ...document.querySelectorAll('.card')]"
    return page.evaluate(f"{boxes}.every((box) => box.scrollWidth <= box.clientWidth)")


def test_stepping_to_the_end(tmp_path, sized_page):
    page = sized_page
    mota("explore", COURTYARD, "--out", tmp_path / "a.html", "--max-steps", 30)
    page.goto((tmp_path / "a.html").as_uri())
    assert "courtyard" in page.title() and "merged into one node" in page.get_by_label("legend").inner_text()
    page.get_by_role("button", name="Step").focus()
    for _ in range(3):
        page.keyboard.press("Enter")
    assert page.locator("#counters b").first.inner_text() == "3" and page.locator("svg.map .edge").count() > 10
    assert fits(page)
    page.get_by_role("button", name="End").click()
    assert page.evaluate("document.activeElement.textContent") == "End"
    for name in ("published", "corrected"):
        page.get_by_role("radio", name=name).check()
        found = mota_core.thesis_search(mota_core.load_floor(COURTYARD), published=name == "published")
        assert f"Best win: {found.optimum} HP" in page.locator("#ending").inner_text()
        assert page.locator("#counters b").nth(1).inner_text() == str(found.states)


def test_controls_work_while_it_plays(open_page, sized_page):
    page = sized_page
    page.clock.install(time=0)
    page.clock.pause_at(1)
    open_page(page, mota_core.load_floor(COURTYARD))
    taken, slider = page.locator("#counters b").first, page.get_by_role("slider")
    page.get_by_role("button", name="Play").press("Space")
    page.clock.run_for(700)
    assert (taken.inner_text(), page.evaluate("document.activeElement.textContent")) == ("2", "Pause")
    page.get_by_role("button", name="Start").hover()
    page.mouse.down()
    page.clock.run_for(700)
    page.mouse.up()
    assert taken.inner_text() == "0"
    slider.hover()
    page.mouse.down()
    held = int(slider.input_value())
    page.clock.run_for(700)
    page.mouse.up()
    assert int(slider.input_value()) == held > 10
    page.clock.run_for(350)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(700)
    assert int(slider.input_value()) == held + 1


def test_the_drop_is_on_the_map_though_the_steps_stop_before_it(open_page, sized_page):
    page = sized_page
    open_page(page, replace(as_floor(SHORT_CUT), name=HOSTILE), max_steps=1)
    assert results(page) == [["40 HP", "58 HP", "1"], ["58 HP", "58 HP", "1"]]
    assert "70 HP" in page.locator(".kept svg").text_content()
    assert "88 HP" in page.locator(".dropped svg").text_content()
    assert fits(page) and page.locator("h1").text_content() == f"The search on {HOSTILE}"


def test_crypt_is_lost_to_the_habit(open_page, sized_page):
    open_page(sized_page, mota_core.load_floor(ROOT / "floors" / "crypt.toml"))
    assert [row[:2] for row in results(sized_page)] == [["25 HP", "51 HP"]] * 2
    [reason] = sized_page.locator("#gaps li").all_inner_texts()
    assert all(words in reason for words in ("at once", "Vampire", "from 25 HP to 51 HP")) and fits(sized_page)


def test_a_small_budget_claims_no_loss(open_page, page):
    open_page(page, mota_core.load_floor(COURTYARD), max_states=1)
    assert [row[0] for row in results(page)] == ["unknown"] * 2
    text = page.locator("#results").inner_text()
    assert "--max-states" in text and "no win" not in text


def test_complex(open_page, page, published):
    open_page(page, published("complex"))
    assert results(page) == [["22 HP", "68 HP", "13"], ["68 HP", "68 HP", "32"]]
    assert "The report counts 33 winning sets" in page.locator("#results").inner_text()
    assert "merges" in page.locator("#gaps").inner_text()
    assert "176 HP" in page.locator(".dropped h3").first.inner_text()
    assert "166 HP" in page.locator(".kept h3").first.inner_text()
    assert "Where 22 HP comes from" in page.locator("#published-win").inner_text()
    page.get_by_role("button", name="Where they part").click()
    seen = {}
    for name in ("corrected", "published"):
        page.get_by_role("radio", name=name).check()
        seen[name] = [entry.split(":")[0] for entry in page.locator("#log li").all_inner_texts()]
    assert seen["corrected"][1:] == seen["published"][1:]
    assert "Skipped" in seen["corrected"][0] and "Expanded" in seen["published"][0]
    page.get_by_role("button", name="The published win").click()
    assert "A win: 22 HP" in page.locator("#log li").first.inner_text()
    page.get_by_role("slider").fill("30")  # the last of the first steps
    assert page.locator("#queue tbody tr").count() == 5
    page.get_by_role("radio", name="published").press("ArrowRight")
    assert "are not in this page" in page.locator("#log").inner_text()
