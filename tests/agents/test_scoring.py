"""`mota score`, on positions small enough to score by hand."""

import gzip
import json

import numpy as np
import polars as pl
import pytest

import mota_core
from mota_core.study.statistics import clustered_interval
from tests.commands import mota, mota_json
from tests.conftest import ROOT
from tests.doc_examples import example

OPTIONS = ["fight Bat at (1,0)", "fight Slime at (2,0)", "door Yellow at (3,0)"]
ANSWERS = [{"position": "pa", "answer": 0}, {"position": "pb", "answer": 1}, {"position": "pc", "answer": 2}]
LINES = "\n".join(map(json.dumps, ANSWERS))


@pytest.fixture
def score(tmp_path):
    rows = {"position": ["pa", "pb", "pc", "pd"], "split": ["train", "train", "test", "test"]}
    pl.DataFrame(rows | {"options": [OPTIONS] * 4, "values": [[10, 4, 0]] * 4}).write_parquet(tmp_path / "p.parquet")

    def scored(content, *flags, name="answers.txt", status=0):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = "score", tmp_path / "p.parquet", tmp_path / name, *flags
        return mota(*arguments, status=status).stderr if status else mota_json(*arguments)

    return scored


def test_the_figures(score):
    names = "split", "positions", "accuracy", "mean_regret", "wins_thrown_away", "worse", "losing", "missing"
    assert [tuple(map(row.get, names)) for row in score(LINES)["splits"]] == [
        ("train", 2, 0.5, 3, 0, 1, 0, 0),
        ("test", 2, 0, 10, 2, 0, 1, 1),
        ("all", 4, 0.25, 6.5, 2, 1, 1, 1),
    ]
    only = score(LINES, "--split", "train")
    assert (only["splits"][-1]["accuracy"], only["problems"], only["counts"]["other_splits"]) == (0.5, [], 1)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        LINES.encode("utf-16"),
        json.dumps(ANSWERS, indent=2),
        "position,answer\npa,0\npb,1\npc,2",
        "My run\n\n;Answer; Position \r\n0;0,0;PA\r\n;;\r\n1;1,0;pb\r\n2;2,0;pc\r\n",
        "position\tanswer\npa\t0.000e+00\nposition\tanswer\npb\t Option 1 \npc\t2.",
        'why,position,answer\n"two\nlines, ""quoted""",pa,"fight Bat at (1,0)"\n,pb,"1: fight Slime at (2,0)"\n,pc,2',
    ],
)
def test_answers_as_people_save_them(score, content):
    assert score(content) == score(LINES)


def test_packed_files_and_another_column(score, tmp_path):
    pl.DataFrame(ANSWERS).write_parquet(tmp_path / "a.parquet")
    assert score((tmp_path / "a.parquet").read_bytes()) == score(LINES)
    assert score(gzip.compress(LINES.encode()), name="a.jsonl.gz") == score(LINES)
    assert score(f"```json\n{LINES}\n```")["splits"] == score(LINES)["splits"]
    assert score(LINES.replace("answer", "Reply"), "--column", "Reply") == score(LINES)


def test_nothing_is_dropped(score, tmp_path):
    given = [("pa", 1), ("pa", 0), ("pz", 0), ("pb", 3)]
    lines = [json.dumps({"position": position, "answer": answer}) for position, answer in given]
    result = score("\n".join([*lines, '{"position": "pc"}', '{"position": "pd", "ans']))
    assert [(problem["code"], problem["place"]) for problem in result["problems"]] == [
        *(("duplicate", "line 2"), ("unknown", "line 3"), ("unreadable", "line 5"), ("unreadable", "line 6")),
        *(("illegal", "line 4"), ("missing", None), ("missing", None)),
    ]
    assert [row["regret"] for row in result["positions"]] == [6, 10, 10, 10]
    printed = mota("score", tmp_path / "p.parquet", tmp_path / "answers.txt").stdout
    assert "2 missing, 1 illegal, 1 duplicate, 1 unknown, 2 unreadable" in printed


@pytest.mark.parametrize("answer", [None, "", True, -1, 0.5, "0 or 1", [0], "1,000"])
def test_an_answer_is_not_guessed(score, answer):
    assert score(json.dumps({"position": "pa", "answer": answer}))["positions"][0]["status"] == "illegal"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("position,answer\n", "it holds no answers"),
        ("id,choice\npa,0", "no header names the columns"),
        ('{"position": "pa", "reply": 0}', "line 1: it has no `answer`"),
        ('position,answer\npa,0\npb,"1\npc,2', "line 3: a quote is not closed"),
        ("position,answer,answer\npa,0,1", "two columns"),
    ],
)
def test_a_file_that_cannot_be_scored(score, content, cause):
    assert cause in score(content, status=2)


def test_baselines_by_hand():
    boss, rat = "fight Boss at (0,0): costs 5 HP; wins the game", "fight Rat at (1,0): costs 1 HP"
    ogre = "fight Ogre at (2,0): costs 99 HP, which kills the hero"
    rows = [
        ("a", [boss, rat, ogre], [5, 1, 99], [9, 0, 0]),
        ("a", [ogre, rat], [99, 1], [0, 4]),
        ("b", [boss, rat], [5, 1], [9, 20]),
        ("b", [ogre, rat, rat], [99, 1, 1], [0, 0, 4]),
    ]
    table = pl.DataFrame(rows, ["floor_hash", "options", "costs", "values"], orient="row")
    table = table.with_columns(position=pl.Series(list("wxyz")), split=pl.lit("test"))
    scores = mota_core.score_positions(table, {"w": 0, "x": "ANSWER: 1", "y": 0})
    baselines = {row["baseline"]: row["accuracy"] for row in scores.baselines}
    expected = {
        "random": 5 / 12,
        "random_survivable": 5 / 8,
        "first": 1 / 4,
        "cheapest": 1 / 2,
        "boss_or_cheapest": 1 / 2,
    }
    assert baselines == pytest.approx(expected)
    overall = scores.splits[-1]
    assert (overall["floors"], overall["accuracy"]) == (2, 0.5) and overall["accuracy_low"] < 0.05
    assert mota_core.score_positions(table.head(2), [0, 1]).splits[-1]["accuracy_low"] is None


# Near 1, a few floors often lack the rare hard one, which no interval from them alone can know.
@pytest.mark.parametrize(("floors", "rate", "coverage"), [(5, 0.5, 0.93), (30, 0.3, 0.93), (10, 0.9, 0.87)])
def test_the_interval_covers_the_rate_where_floors_differ_in_size_and_difficulty(floors, rate, coverage):
    rng, covered, widths = np.random.default_rng(floors), 0, []
    for _ in range(600):
        sizes = np.ceil(rng.lognormal(3, 1, floors)).astype(int)
        low, high = clustered_interval(rng.binomial(sizes, rng.beta(4 * rate, 4 - 4 * rate, floors)), sizes)
        covered += low <= rate <= high
        widths.append(high - low)
    assert covered / 600 > coverage and np.mean(widths) < 1.7 / floors**0.5


def test_the_files_in_the_wrong_order(score, tmp_path):
    score(LINES)
    assert "not a Parquet file" in mota("score", tmp_path / "answers.txt", tmp_path / "p.parquet", status=2).stderr


def test_the_example_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mota("positions", ROOT / "floors" / "tight1_01.txt", "--shares", "0,0,100")
    exec(example("positions.md", "python"), {})
    result, rows = mota_json("score", "positions.parquet", "answers.jsonl"), pl.read_parquet("positions.parquet")
    assert result["problems"] == [] and result["splits"][0]["accuracy"] == rows["best"].list.contains(0).mean()
