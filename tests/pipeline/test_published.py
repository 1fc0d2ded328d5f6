"""The thesis's figures, with the errata applied."""

import json

import polars as pl
import pytest

from tests.commands import mota
from tests.conftest import read_tables


@pytest.fixture(scope="module")
def outputs(shared, build_once):
    def build(folder):
        mota("run", "--episodes", shared / "episodes", "--floors", shared / "floors", "--outputs", folder, "--strict")

    return build_once(build)


def test_optima_and_winning_sets(outputs):
    floors = read_tables(outputs)["floors"]
    assert floors["exact"].all()
    assert dict(floors["floor", "optimum"].rows()) == {
        **{"simple": 13, "complex": 68, "hand01": 14, "hand03": 9, "three-levels": None, "four-levels": None},
        **{"gen01": 168, "gen02": 232, "gen03": 13, "gen04": 225, "gen05": 172},
    }
    sets = dict(floors["floor", "winning_sets"].rows())
    assert [sets[name] for name in ("simple", "complex", "hand01", "hand03", "three-levels")] == [1, 33, 1, 1, 0]


def test_the_route_of_table_4_4(outputs):
    route = read_tables(outputs)["routes"].filter(floor="simple")
    targets = "6,4 5,6 4,7 3,7 7,0 8,0 9,0 3,5 7,5 9,5 1,9 10,7 9,9 4,2 2,1 5,9 5,10"
    assert " ".join(f"{x},{y}" for x, y in route["x", "y"].rows()) == targets
    assert route["cost"].to_list() == [55, 24, 0, 55, 0, 0, 16, 144, 0, 35, 52, 24, 39, 22, 22, 81, 588]
    losing = "3/3 3/5 6/6 4/4 5/6 5/6 5/5 3/4 4/4 4/4 3/4 3/3 3/3 1/2 1/2 1/1 1/1"
    assert " ".join(f"{lost}/{count - 1}" for lost, count in route["n_losing", "n_options"].rows()) == losing


@pytest.mark.parametrize(("floor", "critical", "forced"), [("simple", 17, 10), ("hand01", 13, 3), ("hand03", 8, 8)])
def test_critical_and_forced_counts(outputs, floor, critical, forced):
    route = read_tables(outputs)["routes"].filter(floor=floor)
    assert (route["critical"].sum(), route["forced"].sum()) == (critical, forced)


def test_every_published_value(shared, outputs):
    tables = read_tables(outputs)
    published = json.loads((shared / "spec" / "published-values.json").read_text())
    assert tables["episodes"]["episode"].to_list() == sorted(published)
    for episode, known in published.items():
        assert tables["decisions"].filter(episode=episode)["value_after"].to_list() == known["value_after"]
        assert tables["episodes"].filter(episode=episode)["final_hp"].item() == known["final_hp"]
    assert tables["loss_points"]["turn", "earlier_regret"].rows() == [(9, 26), (9, 38), (13, 46)]
    assert tables["episodes"].filter(pl.col("outcome") == "won")["hp_ratio"].to_list() == [22 / 68, 1, 1, 2 / 13]


def test_explain_names_the_costly_turns(outputs):
    text = mota("explain", "published1_complex_llm", "--outputs", outputs).stdout
    assert "Turn 3: door Yellow Door at (8,7) took the value 68 -> 42" in text
    assert "42 -> lost" in text
