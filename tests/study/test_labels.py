"""Grouping by the user's own labels."""

import json

import polars as pl
import pytest

from mota_core.analysis.schema import empty, from_rows
from mota_core.analysis.tables import TABLES
from mota_core.formats.floors.drawn import write_drawn
from mota_core.game.errors import InputError
from tests.commands import mota
from tests.judging import corpus_of, tables_of
from tests.run_logs import write_json
from tests.yard import FLOOR


def outputs(folder, metadata, settings=None):
    """One won episode for each entry of `metadata`."""
    for name in TABLES:
        empty(name).write_parquet(folder / f"{name}.parquet")
    won = {"outcome": "won", "interrupted": False, "settings": settings and json.dumps(settings)}
    rows = [won | {"episode": f"e{n}", "metadata": json.dumps(labels)} for n, labels in enumerate(metadata)]
    from_rows("episodes", rows).write_parquet(folder / "episodes.parquet")
    return folder


@pytest.mark.parametrize(
    ("values", "groups"),
    [
        ([10, 2, 2.0, None], [(None, 1), (2, 2), (10, 1)]),
        ([1, 0.5, 1.0], [(0.5, 1), (1.0, 2)]),
        ([True, False, True], [(False, 1), (True, 2)]),
        (["10", "2"], [("2", 1), ("10", 1)]),
        ([10, "auto", 2], [("auto", 1), ("2", 1), ("10", 1)]),
        ([1, 1.0, "1", True], [('"1"', 1), ("true", 1), ("1", 2)]),
        ([2**64, 2**64 + 1], [(str(2**64), 1), (str(2**64 + 1), 1)]),
    ],
)
def test_equal_values_share_a_group_and_numbers_are_in_order(tmp_path, values, groups):
    summary = tables_of(outputs(tmp_path, [{"t": value} for value in values]), ["t"])["summary"]
    assert summary["t", "wins"].rows() == groups


@pytest.mark.parametrize("key", ["turn", "wins", "episode", "is_error", "*", "^.*$", "-x", "=1+1"])
def test_a_key_that_cannot_name_a_column_gets_its_full_name(tmp_path, key):
    summary = tables_of(outputs(tmp_path, [{key: "a"}, {key: "a"}]), [key])["summary"]
    assert summary[f"metadata.{key}", "wins"].rows() == [("a", 2)]
    with pytest.raises(InputError, match=r"write metadata\."):
        corpus_of(tmp_path, ["agent"]).labelled([key])


def test_a_key_in_both_places_must_agree(tmp_path):
    corpus = corpus_of(outputs(tmp_path, [{"t": 1, "u": 1.0}, {}], {"t": 2, "u": 1, "env": {"N": "3"}}), ["agent"])
    keys = ["metadata.t", "settings.t", "u", "env.N"]
    assert corpus.labelled(keys).select(keys).rows() == [(1, 2, 1, "3"), (None, 2, 1, "3")]
    with pytest.raises(InputError, match=r"write metadata\.t or settings\.t"):
        corpus.labelled(["t"])
    with pytest.raises(InputError, match=r"Did you mean 'env\.N'.* condition, arm, env\.N, rep, t, u$"):
        corpus.labelled(["env.n"])
    assert corpus.labelled(["rep"])["rep"].dtype == pl.String


def test_labels_reach_the_tables_of_a_run(tmp_path):
    line = {"episode": "same", "floor": "yard", "map": write_drawn(FLOOR), "actions": [], "note": "?"}
    a = line | {"condition": "a", "seed": 7, "metadata": {"t_%|": 1e-5}, "llm_calls": 4}
    write_json(tmp_path / "results" / "r.json", {"config": {"n": 3}, "runs": [{"run_log": "own.json", "run_idx": 2}]})
    (tmp_path / "logs").mkdir()
    for name, lines in ("x", [a, line | {"condition": "b"}]), ("y", [a, a | {"episode": "own", "llm_calls": None}]):
        (tmp_path / "logs" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run, out = ("run", "--episodes", "logs", "--results", "results", "--outputs", "out", "--group-by"), tmp_path / "out"
    mota(*run, "condition,t_%|,seed", cwd=tmp_path)
    summary = pl.read_parquet(out / "tables" / "summary.parquet")
    assert summary["condition", "t_%|", "seed", "episodes", "mean_llm_calls"].rows() == [
        ("a", 1e-5, 7, 2, 4),
        ("b", None, None, 1, None),
    ]
    own = pl.read_parquet(out / "episodes.parquet").filter(episode="own")
    assert json.loads(own["metadata"].item()) == {"rep": 2, "seed": 7, "t_%|": 1e-5}
    codes = pl.read_parquet(out / "problems.parquet")["code"].sort().to_list()
    assert codes == ["condition_mismatch", "duplicate_id", "duplicate_id", "unknown_key"]
    assert r"t\_\%\textbar{}" in (out / "tables" / "summary.tex").read_text(encoding="utf-8")
    assert all(text in (out / "tables" / "summary.md").read_text(encoding="utf-8") for text in (r"t\_%\|", "0.00001"))
    failed = mota(*run, "sead", cwd=tmp_path, status=1).stderr
    assert "Did you mean 'seed'" in failed and "Traceback" not in failed
    assert pl.read_parquet(out / "tables" / "summary.parquet").equals(summary)
