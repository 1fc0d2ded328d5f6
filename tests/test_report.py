"""The error-analysis tables, the figures, and the pages in a real browser."""

import csv
import shutil
import subprocess
from xml.etree import ElementTree

import polars as pl
import pytest
from msgspec.structs import replace

import mota_core
from mota_core.study.summaries import Summaries
from tests.conftest import ROOT, mota
from tests.run_logs import run_log, turns_of, write_json
from tests.test_logs import BAT, BOSS, FLOOR, GEM, SLIME

HOSTILE = "=1+1 | <img src=x onerror=alert(1)> </script> \\input{x} 50% & $_#^~ [模型]"
TABLES = ["summary", "loss_census", "decision_census", "departures", "blame", "overrides", "floors", "routes"]
# With 80 HP the bat is only a waste: 34 HP are left at best, and 14 after it.
ROOMY = replace(FLOOR.with_hp(80), name="roomy")


def game(moves, floor=FLOOR, model=HOSTILE, **first_turn):
    log = run_log(mota_core.start(floor), moves, model, lambda turn: f"Turn {turn}: {HOSTILE}")
    turns_of(log)[0].update(first_turn)
    return log


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    logs = {
        "won": game([SLIME, GEM, BOSS]),
        "saved": game([SLIME, GEM, BOSS], corrected_from=2, corrected_from_label="Fight Bat at (2,1)"),
        "thrown": game([BAT, SLIME, GEM], corrected_from=1, corrected_from_label="Fight Slime at (1,0)"),
        "died": game([SLIME, BOSS]),
        "unfinished": game([SLIME]),
        "diverged": game([SLIME, GEM, BOSS], hero={"hp": 1}),
        "a #50% slip": game([BAT, SLIME, BOSS], ROOMY, "plain"),
    }
    for name, log in logs.items():
        write_json(folder / "logs" / f"{name}.json", log)
    runs = [{"run_log": f"{name}.json"} for name in list(logs)[:-1]] + [{"error": "timeout"}]
    write_json(folder / "results" / "a.json", {"label": "a", "config": {"floor": "yard.txt"}, "runs": runs})
    mota("run", "--episodes", "logs", "--results", "results", "--outputs", "out", cwd=folder)
    return folder / "out"


def table(outputs, name, **conditions):
    return pl.read_parquet(outputs / "tables" / f"{name}.parquet").filter(**conditions)


def test_summary(outputs):
    row = table(outputs, "summary", floor="yard").row(0, named=True)
    counts = (
        "episodes",
        "wins",
        "deaths",
        "stuck",
        "diverged",
        "unfinished",
        "interrupted",
        "crashed",
        "decisions",
        "errors",
    )
    assert [row[name] for name in counts] == [5, 3, 1, 1, 1, 1, 1, 1, 8, 1]
    assert (row["win_rate"], row["mean_hp_ratio"]) == (0.6, 1)
    assert (row["win_rate_low"], row["win_rate_high"]) == pytest.approx((0.23072, 0.88238), abs=1e-5)


def test_census_and_departures(outputs):
    losses = table(outputs, "loss_census", floor="roomy")["turn", "target", "best_target", "earlier_drops"]
    assert losses.rows() == [(3, "Boss", "Red Gem", "34 → 14 at turn 1, Bat (2,1)")]
    assert table(outputs, "departures", floor="roomy")["turn", "value_after", "fatal"].rows() == [(1, 14, False)]
    first = table(outputs, "decision_census", floor="yard", turn=1)["actor", "target", "value_after", "episodes"]
    assert sorted(first.rows()) == [
        ("agent", "Slime", 14, 4),
        ("override", "Bat", None, 1),
        ("override", "Slime", 14, 1),
    ]


def test_blame_stops_at_the_loss(outputs):
    blame = table(outputs, "blame", floor="yard")["actor", "decisions", "regret", "losses", "overrides_that_saved"]
    assert blame.rows() == [("agent", 8, 14, 1, 0), ("assist", 3, 0, 0, 0), ("override", 2, 14, 1, 1)]
    overrides = table(outputs, "overrides", floor="yard")["own_value", "value_after", "verdict"]
    assert overrides.rows() == [(None, 14, "saved"), (14, None, "lost")]


@pytest.mark.parametrize("keys", [["agent"], ["condition", "arm"], ["floor"]])
def test_other_groupings(outputs, keys):
    summary = Summaries(outputs, keys).all()["summary"]
    assert summary.columns[0] == keys[0] and (summary["episodes"].sum(), summary["crashed"].sum()) == (6, 1)


def test_text_stays_text(outputs):
    with (outputs / "tables" / "summary.csv").open(encoding="utf-8") as file:
        assert [row["agent"] for row in csv.DictReader(file)] == ["plain", f"'{HOSTILE}"]
    assert r"=1+1 \| \<img src=x" in (outputs / "tables" / "summary.md").read_text(encoding="utf-8")
    for path in (outputs / "figures").glob("*.svg"):
        assert "img" not in {element.tag.rpartition("}")[2] for element in ElementTree.parse(path).iter()}
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert len(list((outputs / "figures").iterdir())) == 2 * 7


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(outputs, tmp_path):
    body = "\n\n".join((outputs / "tables" / f"{name}.tex").read_text(encoding="utf-8") for name in TABLES)
    document = f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "a.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-800:]


def test_explain_exports_a_figure(outputs, tmp_path):
    mota("explain", "died", "--outputs", outputs, "--figure", tmp_path / "a.svg")
    assert "optimum 14" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, troubles = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.set_default_timeout(10_000)
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request))
        yield page
        assert not troubles


def test_from_the_overview_through_an_episode(outputs, page):
    page.goto((outputs / "report" / "index.html").as_uri())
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


def test_filters_sorting_and_problems(outputs, page):
    page.goto((outputs / "report" / "index.html").as_uri())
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
