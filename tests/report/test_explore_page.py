"""The page of `mota explore`, in a real browser."""

import mota_core
from tests.commands import mota
from tests.conftest import ROOT


def test_explore(tmp_path, page):
    floor = ROOT / "floors" / "courtyard.toml"
    mota("explore", floor, "--out", tmp_path / "a.html", "--max-steps", 30)
    page.goto((tmp_path / "a.html").as_uri())
    for _ in range(3):
        page.get_by_role("button", name="Step").click()
    assert page.locator("#counters b").first.inner_text() == "3" and page.locator("svg.map .edge").count() > 10
    page.get_by_role("button", name="End").click()
    for name in ("published", "corrected"):
        page.get_by_label(name).check()
        found = mota_core.thesis_search(mota_core.load_floor(floor), published=name == "published")
        assert f"Best win: {found.optimum} HP" in page.locator("#ending").inner_text()
        assert page.locator("#counters b").nth(1).inner_text() == str(found.states)
